"""The neutral vocabulary that every agent is translated into: messages, kinds of tool, and events."""
