"""Claude Code: its hooks, transcripts, tools and folders."""
