"""The app's background threads."""
