"""Decides which rows of a session deserve attention."""
