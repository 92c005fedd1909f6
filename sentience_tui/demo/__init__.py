"""The demo: made-up sessions, played to the real hook in a scratch home, with real files to diff and undo."""
