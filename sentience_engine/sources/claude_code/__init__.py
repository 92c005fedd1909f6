"""Claude Code: its hooks, transcripts, tools and folders."""

NAME = "claude-code"
