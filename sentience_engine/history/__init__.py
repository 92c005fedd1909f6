"""Across sessions: import, the index, lists, search and usage."""
