"""What the packages of a lock ship and need, and what an upgrade would make of it."""
