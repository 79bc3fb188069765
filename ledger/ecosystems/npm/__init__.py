"""npm packages, through the npm and the Node of this machine."""
