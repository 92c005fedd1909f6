"""Files, paths, times, hashes, git and processes. Nothing here reads a session."""
