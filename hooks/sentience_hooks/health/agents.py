"""Which agents are on this machine, and whether their hooks will run."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sentience_engine.errors import SentienceError
from sentience_engine.sources import registry
from sentience_engine.sources.hooks import Hooks
from sentience_engine.sources.interface import Discovery, Source
from sentience_hooks.health.checks import Problem
from sentience_hooks.install.agent_wiring import AGENT_HOOK
from sentience_hooks.install.commands import find_program
from sentience_hooks.install.settings import placed_handlers, wired

NO_HOOKS = "none"  # the agent is read from its logs alone
NOT_WIRED = "not_wired"
NOT_APPROVED = "not_approved"
BROKEN = "broken"
WIRED = "wired"


class AgentStatus(NamedTuple):
    name: str
    title: str
    sessions: int
    hooks: str
    problems: list[Problem]


def other_agents() -> list[AgentStatus]:
    """Those besides Claude Code that have logs or hooks here."""
    statuses = [status_of(source) for source in registry.all_sources() if source.name != registry.DEFAULT]
    return [each for each in statuses if each.sessions or each.problems or each.hooks == WIRED]


def status_of(source: Source) -> AgentStatus:
    found = Discovery()
    for place in filter(os.path.exists, source.usual_places()):
        source.discover(place, found)
    state, problems = _check(source, source.hooks) if source.hooks else (NO_HOOKS, [])
    problems += [Problem(what, "Other sessions are not affected.") for what in found.problems]
    return AgentStatus(source.name, source.title, len(found.logs), state, problems)


def _check(source: Source, hooks: Hooks) -> tuple[str, list[Problem]]:
    path = hooks.settings_file()
    commands = {}
    with suppress(SentienceError):  # `init` cannot have wired a file that it cannot read
        commands = wired(path, AGENT_HOOK)
    if not commands:
        return NOT_WIRED, []
    problems = list(_faults(source, hooks, commands))
    if problems:
        return BROKEN, problems
    if not all(hooks.is_approved(*placed) for placed in placed_handlers(path, AGENT_HOOK)):
        what = f"{source.title} skips Sentience's hooks until you approve them: no checkpoints, and no alerts."
        return NOT_APPROVED, [Problem(what, hooks.approval)]
    return WIRED, []


def _faults(source: Source, hooks: Hooks, commands: dict[str, str]) -> Iterator[Problem]:
    run_init = f"Run: sentience init {source.name}"
    for command in set(commands.values()):
        program = find_program(command, AGENT_HOOK, os.path.dirname(hooks.settings_file()))
        if not program or not os.access(program, os.X_OK):
            yield Problem(f"The hook that is wired for {source.title} cannot be run: {command}", run_init)
    missing = [event for event in hooks.moments if event not in commands]
    if missing:
        yield Problem(f"{source.title}'s hook is not wired for {', '.join(missing)}.", run_init)
    if hooks.switched_off():
        yield Problem(f"{source.title}'s hooks are turned off by {hooks.switched_off()}.", "Remove that setting.")
