"""npm packages, through the npm and the Node of this machine."""

# Where npm keeps its own files, within our cache.
INSTALLER_FOLDER = "npm"
