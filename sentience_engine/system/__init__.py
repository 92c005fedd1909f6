"""Files, paths, times, hashes, git and processes. Nothing here knows what a session is."""
