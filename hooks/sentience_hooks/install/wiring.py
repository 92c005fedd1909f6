"""The capture hook's place in Claude Code's settings: one handler per event, however it was set up before."""

from __future__ import annotations

import os
import shlex
import time
from contextlib import suppress

from sentience_engine.errors import SentienceError
from sentience_engine.system import paths
from sentience_hooks.install.commands import is_on_path, programs, script_path, variables_before
from sentience_hooks.install.json_file import Json, read_object, write_object
from sentience_hooks.install.settings import OUTLAST_CLIENT, settings_files, settings_path, unwire, wire, wired

HOOK = "sentience-claude-code-hook"
EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PreSkillShellCommand",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "PermissionRequest",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "StopFailure",
    "SessionEnd",
)
TIMEOUT_SECONDS = 10


def wire_capture(folder: str, scope: str | None) -> list[str]:
    """Wires the hook, and takes it out of files that would run it a second time. Returns what was done."""
    hook = script_path(HOOK)
    files = settings_files(folder)
    target = settings_path(scope or "local", folder)
    found = _found(files, target)
    team_file = settings_path("project", folder)
    team_wired = files.get(team_file) == "project" and _runs_by_name(found.get(team_file, {}))
    if not scope and team_wired and is_on_path(HOOK):
        target = team_file

    # Variables may be private, or a stranger's, so they move to no file that reaches further than their own.
    sources = [path for path in found if path == target or files.get(target) == "local"]
    variables = variables_before(command for path in sources for command in found[path].values())
    by_name = target == team_file and scope != "user"
    command = variables + (HOOK if by_name else shlex.quote(hook))
    changed = _wire(target, command, hook)
    report = [f"{'Wired' if changed else 'Already wired'}: {target}", f"  {len(EVENTS)} events run {command}"]
    for path in found:
        if os.path.realpath(path) == os.path.realpath(target):
            continue
        if path == team_file and team_wired and scope != "local":
            report.append(f"Left the shared entry in {path}")
        elif _serves_more_than(path, target, files):
            # Claude Code runs identical commands once.
            if _wire(path, variables_before(found[path].values()) + shlex.quote(hook), hook):
                report.append(f"Updated the entry in {path}")
        elif _unwire(path):
            report.append(f"Took over the entry in {path}")
    return report


def unwire_capture(folder: str, scope: str | None) -> list[str]:
    """Without a scope, clears the project's files and leaves the user's."""
    if scope in ("project", "user"):
        files = [settings_path(scope, folder)]
    else:
        files = [path for path, own in settings_files(folder).items() if own in ("local", scope or "project")]
    for path in files:
        wired(path, HOOK)  # a file that cannot be read stops the command before anything changes
    return [f"Removed the hook from {path}" for path in files if _unwire(path)]


def wired_events(path: str) -> dict[str, str]:
    """Nothing for a file that cannot be read, as Claude Code skips it too."""
    with suppress(SentienceError):
        return wired(path, HOOK)
    return {}


def wirings() -> dict[str, Json]:
    """The settings files that `init` wired, each with `since` (seconds) and `hook` (the program it chose)."""
    with suppress(SentienceError):
        entries = read_object(paths.home("wired.json")).items()
        return {path: it for path, it in entries if isinstance(it, dict) and isinstance(it.get("since"), int | float)}
    return {}


def _found(files: dict[str, str], target: str) -> dict[str, dict[str, str]]:
    """Where the hook is now. Raises for a project file that cannot be read, as it may hold a second hook."""
    found = {
        path: wired_events(path) if scope == "user" and path != target else wired(path, HOOK)
        for path, scope in files.items()
    }
    return {path: events for path, events in found.items() if events}


def _runs_by_name(commands: dict[str, str]) -> bool:
    return any(HOOK in programs(command) for command in commands.values())


def _serves_more_than(path: str, target: str, files: dict[str, str]) -> bool:
    """Whether sessions in other folders rely on `path`, and would not be covered by `target`."""
    if files.get(target, "user") == "user":
        return False
    at_repository_root = path == list(files)[-1]
    return files[path] == "user" or (at_repository_root and os.path.dirname(path) != os.path.dirname(target))


def _wire(path: str, command: str, hook: str) -> bool:
    handler = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
    handlers = dict.fromkeys(EVENTS, handler)
    # A headless client ends this hook as soon as it has started it, and may write no transcript that has the error.
    handlers["StopFailure"] = handler | {"command": OUTLAST_CLIENT + command}
    changed = wire(path, HOOK, handlers)
    if changed or wirings().get(path, {}).get("hook") != hook:
        _remember({**wirings(), path: {"since": time.time(), "hook": hook}})
    return changed


def _unwire(path: str) -> bool:
    changed = unwire(path, HOOK)
    _remember({other: entry for other, entry in wirings().items() if other != path})
    return changed


def _remember(entries: dict[str, Json]) -> None:
    path = paths.home("wired.json")
    # The list only sharpens the health check, so it never stops a setup, and a damaged one is started afresh.
    with suppress(SentienceError, OSError):
        if os.path.exists(path) and not wirings():
            os.unlink(path)
        write_object(path, entries)
