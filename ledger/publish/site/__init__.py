"""The static site: permanent pages, a database, and Datasette in the browser beside them."""
