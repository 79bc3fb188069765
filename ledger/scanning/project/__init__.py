"""The dependencies that a project declares, read without running anything."""
