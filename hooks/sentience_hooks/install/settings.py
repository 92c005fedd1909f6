"""Where Claude Code's settings files are, and putting one script's hooks into any agent's or taking them out."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress

from sentience_engine.errors import SentienceError
from sentience_engine.sources.claude_code.locations import claude_home
from sentience_engine.system.git import checkouts
from sentience_engine.system.json_values import objects_in
from sentience_hooks.install.commands import programs
from sentience_hooks.install.json_file import Json, read_object, write_object

SCOPES = ("local", "project", "user")
# Claude Code ignores a matcher on these.
UNMATCHED_EVENTS = ("UserPromptSubmit", "PostToolBatch", "Stop")
# Put before a command, so that it runs to its end when the client exits. Python starts too slowly to see to that.
OUTLAST_CLIENT = "trap '' TERM; "


def settings_path(scope: str, folder: str) -> str:
    """The file that holds this scope's settings for a session that starts in `folder`."""
    if scope == "user":
        return claude_home("settings.json")
    folder = os.path.realpath(os.path.expanduser(folder))
    if scope == "project":
        return os.path.join(folder, ".claude", "settings.json")
    root = main_checkout(folder)
    is_ours = os.path.isdir(root) and os.stat(root).st_uid == os.getuid()
    at_root = is_ours and root != os.path.realpath(os.path.expanduser("~"))
    return os.path.join(root if at_root else folder, ".claude", "settings.local.json")


def settings_files(folder: str) -> dict[str, str]:
    """Every file of the user's that such a session reads, with its scope. A later file overrides an earlier one."""
    project = settings_path("project", folder)
    files = {settings_path("user", folder): "user"}
    if os.path.realpath(project) != os.path.realpath(*files):
        files[project] = "project"
    # Below a repository's root, the folder's own local file is read as well as the root's.
    files[os.path.join(os.path.dirname(project), "settings.local.json")] = "local"
    files[settings_path("local", folder)] = "local"
    return files


def main_checkout(start: str) -> str:
    """What Claude Code takes for the project: a repository's root, one for all of its worktrees, or else the folder."""
    return next(iter(checkouts(start)), start)


def wired(path: str, script: str) -> dict[str, str]:
    """The command that runs `script`, for each event that has one."""
    return {event: _command(handler) for event, _, handler in _handlers(path, read_object(path), script)}


def placed_handlers(path: str, script: str) -> list[tuple[str, tuple[int, int], Json]]:
    """Each handler that runs `script`, with its event, the place of its group and its own place in that."""
    content = read_object(path)
    return [
        (event, (content["hooks"][event].index(group), group["hooks"].index(handler)), handler)
        for event, group, handler in _handlers(path, content, script)
    ]


def events_heard_in_full(path: str, script: str) -> set[str]:
    """A matcher or a condition keeps some calls from a hook, and the client may exit before one in the background."""
    return {
        event
        for event, group, handler in _handlers(path, read_object(path), script)
        if _matches_all(event, group) and handler.get("type") == "command"
        if not any(map(handler.get, ("if", "async", "asyncRewake")))
    }


def _matches_all(event: str, group: Json) -> bool:
    return event in UNMATCHED_EVENTS or group.get("matcher") in (None, "", "*", ".*")


def wire(path: str, script: str, hooks: dict[str, Json]) -> bool:
    """Makes these the only handlers that run `script`, one for each event. Returns whether the file changed."""
    content = read_object(path)
    missing = dict(hooks)
    for event, group, handler in _handlers(path, content, script):
        if handler == missing.get(event) and _matches_all(event, group):
            del missing[event]
        else:
            _remove(path, content, event, group, handler)
    for event, handler in missing.items():
        events = content["hooks"] = content.get("hooks") or {}
        events[event] = [*(events.get(event) or []), {"hooks": [handler]}]
    if hooks and os.path.basename(path) == "settings.local.json" and not os.path.exists(path):
        _keep_out_of_git(os.path.dirname(os.path.dirname(path)))
    return write_object(path, content)


def _keep_out_of_git(root: str) -> None:
    """The file holds this machine's paths. Claude Code has git ignore it only when it is the one to create it."""
    pattern = b"/.claude/settings.local.json"
    info = os.path.join(root, ".git", "info")
    with suppress(OSError):  # not a repository
        if not os.path.isdir(info):
            os.mkdir(info)
        with open(os.path.join(info, "exclude"), "a+b") as file:
            file.seek(0)
            if pattern not in file.read().splitlines():
                file.write(b"\n" + pattern + b"\n")


def unwire(path: str, script: str) -> bool:
    return wire(path, script, {})


def _command(handler: Json) -> str:
    command = handler["command"].replace(OUTLAST_CLIENT, "", 1)
    # With `args`, the command is a path and no shell reads it.
    args = handler.get("args")
    return shlex.join([command, *map(str, args)]) if isinstance(args, list) else str(command)


def _handlers(path: str, content: Json, script: str) -> list[tuple[str, Json, Json]]:
    """The event, matcher group and handler of each hook that runs `script`."""
    events = content.get("hooks") or {}
    if isinstance(events, dict):  # Gemini CLI once kept switches among the events
        events = {event: groups for event, groups in events.items() if event not in ("enabled", "notifications")}
    if not isinstance(events, dict) or not all(isinstance(groups or [], list) for groups in events.values()):
        raise SentienceError(f'{path}: "hooks" must give a list for each event; the file was left as it is')
    return [
        (event, group, handler)
        for event, groups in events.items()
        for group in objects_in(groups)
        for handler in objects_in(group.get("hooks"))
        if _runs(script, handler)
    ]


def _runs(script: str, handler: Json) -> bool:
    if not isinstance(handler.get("command"), str):
        return False
    command = _command(handler)
    return script in command and script in map(os.path.basename, programs(command))


def _remove(path: str, content: Json, event: str, group: Json, handler: Json) -> None:
    if len(set(programs(_command(handler))) - {"true", "exit", ":"}) > 1:
        raise SentienceError(
            f"{path}: a {event} hook runs other programs along with ours; give them a hook of their own, then try again"
        )
    group["hooks"] = [other for other in group["hooks"] if other is not handler]
    if not group["hooks"]:
        content["hooks"][event] = [other for other in content["hooks"][event] if other is not group]
    if not content["hooks"][event]:
        del content["hooks"][event]
    if not content["hooks"]:
        del content["hooks"]
