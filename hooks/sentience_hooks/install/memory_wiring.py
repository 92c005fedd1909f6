"""The memory's hooks in Claude Code's settings."""

from __future__ import annotations

import math
import shlex
from contextlib import suppress

from sentience_engine.errors import SentienceError
from sentience_hooks.install.commands import script_path
from sentience_hooks.install.settings import settings_files, unwire, wire, wired
from sentience_hooks.memory import EVENTS, SESSION_EVENTS

SCRIPT = "sentinel"
SPARE_SECONDS = 5


def wire_memory(path: str, provider_seconds: float) -> bool:
    program = shlex.quote(script_path(SCRIPT))
    timeout = math.ceil(provider_seconds) + SPARE_SECONDS
    handlers = {
        event: {"type": "command", "command": f"{program} --hook {hook}", "timeout": timeout}
        for hook, event in EVENTS.items()
    }
    # Of the calls that succeed, only a shell command can hide a failure.
    handlers["PostToolUse"]["if"] = "Bash"
    return wire(path, SCRIPT, handlers)


def unwire_memory(path: str) -> bool:
    return unwire(path, SCRIPT)


def wired_files(folder: str) -> list[str]:
    """The settings files that run the memory's hooks for a session in `folder`, the most specific last."""
    files = []
    for path in settings_files(folder):
        with suppress(SentienceError):  # Claude Code cannot read that file either
            if set(wired(path, SCRIPT)) >= set(SESSION_EVENTS.values()):
                files.append(path)
    return files


def hears_failures(path: str) -> bool:
    return "PostToolUseFailure" in wired(path, SCRIPT)
