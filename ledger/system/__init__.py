"""This machine: files, the cache, downloads, processes, the sandbox and scrubbing."""
