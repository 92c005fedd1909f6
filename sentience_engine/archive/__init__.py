"""Keeps what was said in each session, masked and compressed, after the agent has deleted its log."""
