"""Terminal reports, JSON, citations and the site. It reads; it never probes or posts."""
