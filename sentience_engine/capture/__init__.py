"""Turns what a source reports into a session's record. It is the same for every agent."""
