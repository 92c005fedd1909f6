"""The hooks' side of the memory: noting which sessions to learn from, and advising on a prompt or a failed call."""
