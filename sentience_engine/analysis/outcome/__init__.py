"""What came of a session: its commits, pushes, pull requests and other acts, and the state of its tests."""
