"""What the probe kinds do differently for an npm package."""
