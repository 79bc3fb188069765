"""The dependencies that a project declares, read without running anything."""

from ledger.scanning.declared.nearest import read_project
from ledger.scanning.declared.records import Declared, Project

__all__ = ["Declared", "Project", "read_project"]
