"""The files under `history/`, and the index over them."""
