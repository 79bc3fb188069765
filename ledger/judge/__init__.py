"""Pure functions from an observation and its matchers to a verdict."""
