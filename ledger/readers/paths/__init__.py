"""Picking a part of a value or a row with JMESPath."""
