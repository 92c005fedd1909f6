"""Checks that capture is set up and working."""
