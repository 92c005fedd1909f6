"""The quality gate's hooks in Claude Code's settings."""

from __future__ import annotations

import shlex
from typing import Any

from sentience_hooks.install.commands import script_path
from sentience_hooks.install.settings import settings_path, wire
from sentience_hooks.quality import EVENTS

SCRIPT = "sentiness"


def wire_quality(folder: str, enabled: bool) -> dict[str, Any]:
    """Puts them in or takes them out of the project's local settings, which are one person's."""
    path = settings_path("local", folder)
    command = f"{shlex.quote(script_path(SCRIPT))} agent-hook"
    handlers = {event: {"type": "command", "command": command, "timeout": seconds} for event, seconds in EVENTS.items()}
    changed = wire(path, SCRIPT, handlers if enabled else {})
    return {"manager": "claude-code", "hooks": [{"hook": event, "path": path, "changed": changed} for event in EVENTS]}
