"""Opens one session: its stream of events, and the analysis of them."""
