"""From bytes to documents, tables and rows."""
