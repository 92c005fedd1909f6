"""Tells the checkpoints about each call, and makes events of the changes that they find in the files."""

from __future__ import annotations

import os

from sentience_engine.model.events import FilesChanged
from sentience_engine.model.tools import AgentCall, FileWrite, OtherCall, ShellCall
from sentience_engine.system.hashing import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sentience_engine.checkpoints.watch import Changes, Command
    from sentience_engine.model.events import CallFinished, CallStarted
    from sentience_engine.model.facts import ResultFacts
    from sentience_engine.model.tools import ToolCall
    from sentience_engine.rules.effects import CallEffects

MOST_PATHS = 1000
# The next word that is no option is a folder that the command works in, or a worktree that it removes.
_BEFORE_A_FOLDER = ("cd", "pushd", "-C", "remove")
_MOST_FOLDERS = 4


class TreeChanges:
    """What a hook tells the checkpoints. Most calls change no file, and for those it imports next to nothing."""

    def __init__(self, session_id: str, project: str, cwd: str, is_on: bool) -> None:
        self._session_id = session_id
        self._project = project
        self._cwd = cwd
        self._is_on = is_on

    def at_prompt(self) -> list[FilesChanged]:
        if not self._is_on:
            return []
        from sentience_engine.checkpoints import watch

        return [_event(changes) for changes in watch.at_prompt(self._session_id, self._project, self._cwd)]

    def before_call(self, call: CallStarted, tool: ToolCall, effects: CallEffects) -> None:
        if not (self._is_on and call.call_id):
            return
        if isinstance(tool, ShellCall):
            self._before_command(call, tool.command or "", effects)
        else:
            self._before_tool(call, tool, effects)

    def _before_command(self, call: CallStarted, text: str, effects: CallEffects) -> None:
        from sentience_engine.rules.shell.reach import NOTHING, reach_of

        reach = reach_of(effects, text)
        if reach == NOTHING and not effects.changes:
            return
        from sentience_engine.checkpoints import watch
        from sentience_engine.rules.shell.aims import aims_of, scripts_of

        words = text.split()
        # `git clean` reaches into ignored folders, where no scan looks.
        cleans = "clean" in words and any(word.endswith("git") for word in words)
        command = watch.Command(
            reach=reach,
            folders=_folders_among(words, self._cwd),
            aims=aims_of(effects, text),
            scripts=scripts_of(effects),
            detaches="&" in words,
            only_git=_only_runs_git(effects),
        )
        named = [*effects.changes, self._cwd, self._project] if cleans else effects.changes
        self._watch(call, named, scan=reach != NOTHING, command=command)

    def _before_tool(self, call: CallStarted, tool: ToolCall, effects: CallEffects) -> None:
        scan = _may_change_any_file(tool, effects)
        if scan or effects.changes:
            self._watch(call, effects.changes, scan, in_part=_edits_a_small_part(tool, effects))

    def _watch(
        self, call: CallStarted, named: list[str], scan: bool, command: Command | None = None, in_part: bool = False
    ) -> None:
        from sentience_engine.checkpoints import watch

        watch.before_call(
            self._session_id,
            call.call_id,
            self._project,
            self._cwd,
            named=named,
            scan=scan,
            command=command,
            subagent=call.agent is not None,
            in_part=in_part,
        )

    def after_call(self, result: CallFinished) -> list[FilesChanged]:
        from sentience_engine.checkpoints import layout

        if not os.path.exists(layout.open_call(self._session_id, result.call_id)):
            return []
        from sentience_engine.checkpoints import watch

        changes = watch.after_call(
            self._session_id,
            result.call_id,
            ran=result.outcome != "refused",
            failed=result.outcome == "failed",
            background=result.in_background,
            duration_ms=result.duration_ms,
        )
        # An edit's own event already says which file it changed.
        if changes and (changes.scanned or changes.lost or changes.gap):
            return [_event(changes)]
        return []

    def at_stop(self, work_goes_on: bool) -> list[FilesChanged]:
        from sentience_engine.checkpoints import watch

        return [_event(changes) for changes in watch.at_stop(self._session_id, work_goes_on)]


def _may_change_any_file(tool: ToolCall, effects: CallEffects) -> bool:
    if isinstance(tool, FileWrite):
        return False
    if isinstance(tool, AgentCall):
        return tool.discards_work
    if isinstance(tool, OtherCall) and "unknown_tool" in effects.traits:
        from sentience_engine.rules.outside_tools import is_named_for_reading

        return effects.operation != "read" or not is_named_for_reading(tool)
    return effects.operation != "read" or "not_understood" in effects.traits


def _edits_a_small_part(tool: ToolCall, effects: CallEffects) -> bool:
    """Whether a call replaces under a quarter of one file, and so cannot destroy it."""
    if not isinstance(tool, FileWrite) or len(effects.changes) != 1:
        return False
    if any(edit.whole_file or edit.every_match or edit.change != "modified" for edit in tool.edits):
        return False
    size, _ = file_stamp(effects.changes[0]) or (0, 0)
    return 0 < 4 * sum(len(edit.old) + len(edit.hunks) for edit in tool.edits) < size


def _only_runs_git(effects: CallEffects) -> bool:
    """Whether all that a command can write is what git had already."""
    writers = {domain for domain, action, _ in effects.effects if action != "read"}
    return writers == {"version_control"}


def _folders_among(words: list[str], cwd: str) -> list[str]:
    """A guess that is cheap to get wrong: a folder counts only if it is in another working tree."""
    folders, expects_folder = [], False
    for word in words:
        if expects_folder and not word.startswith("-"):
            folders.append(os.path.join(cwd, os.path.expanduser(word.strip("\"';&|()"))))
        expects_folder = word.lstrip("(") in _BEFORE_A_FOLDER or (expects_folder and word.startswith("-"))
    return folders[:_MOST_FOLDERS]


def _event(changes: Changes) -> FilesChanged:
    lost = set(changes.lost)
    listed = sorted(changes.files, key=lambda change: change.path not in lost)[:MOST_PATHS]
    return FilesChanged(
        call_id=changes.call_id,
        changes=_stored(change.path for change in listed),
        count=len(changes.files),
        added=_stored(change.path for change in listed if change.kind == "added"),
        deleted=_stored(change.path for change in listed if change.kind == "deleted"),
        lost=_stored(changes.lost[:MOST_PATHS]),
        lost_count=len(lost),
        unsaved=_stored(change.path for change in listed if change.is_unsaved),
        uncertain=changes.uncertain,
        kept=changes.kept,
        not_compared=bool(changes.gap),
        facts=_facts(changes) or None,
    )


def _facts(changes: Changes) -> ResultFacts:
    from sentience_engine.masking.secrets import excerpt
    from sentience_engine.rules import facts

    found: ResultFacts = {}
    for move in changes.heads:
        for commit, subject in move.commits[: facts.MOST_ACTS]:
            subject = excerpt(subject, facts.LONGEST_SUBJECT)
            found.setdefault("commits", []).append({"hash": commit, "subject": subject})
    if changes.scanned and changes.files and not changes.from_git:
        from sentience_engine.checkpoints.edited_texts import edited_texts

        acts = facts.of_changed_files(edited_texts(changes))
        if acts:
            found["acts"] = acts
    return found


def _stored(some: Iterable[str]) -> tuple[str, ...]:
    from sentience_engine.capture.observer import PATH_LIMIT
    from sentience_engine.masking.secrets import excerpt

    return tuple([excerpt(path, PATH_LIMIT) for path in some])
