"""The short form of a reproduction, for the site's pages."""

from ledger.probes.reproduction import short_form

__all__ = ["short_form"]
