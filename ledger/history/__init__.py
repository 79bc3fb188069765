"""The journal, its SQLite index, and the standing verdicts. `docs/history.md` has the format."""
