"""What a call's output shows: test results, commits, pushes, the state of CI, credentials and lost data."""
