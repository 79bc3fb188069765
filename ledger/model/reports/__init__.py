"""What each action returns: plain data, which `publish` puts into words."""
