"""Moved to `ledger.readers.paths.picking`."""

from ledger.readers.paths.picking import check_path as check_path
from ledger.readers.paths.picking import field_mentions as field_mentions
from ledger.readers.paths.picking import fields_in as fields_in
from ledger.readers.paths.picking import picker as picker
