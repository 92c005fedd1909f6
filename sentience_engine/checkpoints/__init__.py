"""The bytes of files before and after each call, for diffs, blame and undo. It knows no agent and no record."""
