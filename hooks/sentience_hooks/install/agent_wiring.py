"""Puts the hooks of an agent other than Claude Code in the user's settings, and takes them out."""

from __future__ import annotations

import shlex

from sentience_engine.sources.hooks import Hooks
from sentience_hooks.install.commands import script_path, variables_before
from sentience_hooks.install.settings import unwire, wire, wired

AGENT_HOOK = "sentience-agent-hook"


def wire_agent(agent: str, hooks: Hooks) -> list[str]:
    """Returns what was done. Entries that are right stay where they are, as an approval may depend on their place."""
    path = hooks.settings_file()
    command = variables_before(wired(path, AGENT_HOOK).values()) + shlex.join([script_path(AGENT_HOOK), agent])
    changed = wire(path, AGENT_HOOK, {event: hooks.handler(event, command) for event in hooks.moments})
    return [f"{'Wired' if changed else 'Already wired'}: {path}", f"  {len(hooks.moments)} events run {command}"]


def unwire_agent(hooks: Hooks) -> list[str]:
    path = hooks.settings_file()
    return [f"Removed the hook from {path}"] if unwire(path, AGENT_HOOK) else []
