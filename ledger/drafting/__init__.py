"""Claims from a vendor's own words."""
