"""Turns a session's events into its report. It opens no file and knows no agent."""
