"""The files that changed during a reply, whatever changed them. The session's marker holds the tree as it was."""

from __future__ import annotations

import json
import os
import time

from sentience_engine.capture import live_sessions, observer, worktree
from sentience_engine.model.events import FilesChanged
from sentience_engine.system.files import open_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.events import CallFinished, CallStarted
    from sentience_engine.model.tools import ToolCall
    from sentience_engine.rules.effects import CallEffects
    from sentience_engine.sources.jsonl import Json


class TreeChanges:
    """What a hook tells the working tree's watcher. Each method returns the events to record."""

    def __init__(self, session_id: str, project: str, cwd: str, is_on: bool) -> None:
        self._session_id = session_id
        self._project = project
        self._cwd = cwd
        self._is_on = is_on

    def at_prompt(self) -> list[FilesChanged]:
        if self._is_on:
            begin(self._session_id, self._project, self._cwd)
        return []

    def before_call(self, call: CallStarted, tool: ToolCall, effects: CallEffects) -> None:
        pass

    def after_call(self, result: CallFinished) -> list[FilesChanged]:
        return []

    def at_stop(self, work_goes_on: bool) -> list[FilesChanged]:
        return collect(self._session_id, self._project, self._cwd, work_goes_on) if self._is_on else []


def begin(session_id: str, project: str, cwd: str) -> None:
    """At a prompt. The earlier picture stays if work has gone on since it, as before an interrupt."""
    if not _is_at_work(_load(session_id)):
        _save(session_id, _picture(project, cwd))


def collect(session_id: str, project: str, cwd: str, work_goes_on: bool) -> list[FilesChanged]:
    """At the end of a reply. Another can follow with no prompt, so this picture is the start of the next."""
    if not (before := _load(session_id)):
        return []
    _save(session_id, {})  # the same hook, delivered twice, finds nothing to compare
    after = _picture(project, cwd)
    try:
        files, is_whole = _compare(before, after)
    except OSError:
        files, is_whole = [], False
    _save(session_id, after | {"idle": not work_goes_on})
    if is_whole and not files:
        return []
    return [FilesChanged(changes=observer.paths(files), count=len(files), not_compared=not is_whole)]


def collect_unfinished(session_id: str, project: str, cwd: str) -> list[FilesChanged]:
    """At the end of the session, for a reply that was interrupted or left work in the background."""
    return collect(session_id, project, cwd, work_goes_on=False) if _is_at_work(_load(session_id)) else []


def _is_at_work(picture: Json) -> bool:
    return bool(picture) and not picture.get("idle")


def _picture(project: str, cwd: str) -> Json:
    """It has no root outside a git project. The project's folder stays put when the agent enters a worktree."""
    taken = {"time": time.time_ns()}
    try:
        return taken | (worktree.snapshot(worktree.linked_worktree(cwd) or project) or {"empty": _if_empty(project)})
    except (OSError, ValueError):  # git is missing, failed or took too long
        return {"not_compared": True}


def _if_empty(project: str) -> str | None:
    """The real path of a folder that holds nothing but Claude Code's settings."""
    try:
        with os.scandir(project) as entries:
            return os.path.realpath(project) if all(each.name in (".claude", ".mcp.json") for each in entries) else None
    except OSError:
        return None


def _compare(before: Json, after: Json) -> tuple[list[str], bool]:
    """The changed files, and whether that is all of them."""
    if "not_compared" in before | after:
        return [], False
    old_root, new_root = before.get("root"), after.get("root")
    if old_root == new_root:
        return worktree.changed(before, after) if old_root else [], True
    # A repository was made or removed, or the agent went into or out of a worktree.
    files = worktree.written_since(after, before.get("time", 0), committed_too=not old_root) if new_root else []
    if old_root and (old := worktree.snapshot(old_root)) and old["root"] == old_root:
        files += worktree.changed(before, old)
    # Only in a folder that began empty can nothing have been removed unseen.
    return sorted(set(files)), new_root is not None and new_root == before.get("empty")


def _load(session_id: str) -> Json:
    try:
        with open(live_sessions.marker(session_id), "rb") as file:
            picture = json.load(file)
    except (OSError, ValueError):
        return {}
    return picture if isinstance(picture, dict) else {}


def _save(session_id: str, picture: Json) -> None:
    try:
        with open(open_private(live_sessions.marker(session_id), os.O_WRONLY | os.O_TRUNC), "w") as file:
            file.write(json.dumps(picture))
    except OSError:
        pass  # the event matters more than the comparison
