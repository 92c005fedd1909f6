"""Carries out a restore plan. At every moment each file is whole, and what it held before is on disk in the store."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from sentience_engine.checkpoints import journal, layout, objects, open_calls, versions
from sentience_engine.checkpoints.contents import Contents
from sentience_engine.checkpoints.restore_plan import MAY_BE_ONLY_COPY, Action, Plan, leads_through_link, on_disk
from sentience_engine.errors import SentienceError, explained
from sentience_engine.rules.scope import inside

CHANGED_MEANWHILE = "it changed after the preview"

_OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


@dataclass
class Outcome:
    restore_id: str = ""  # stands for this restore where a call's id would, so that it can be undone
    done: list[Action] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # path -> why


def running_calls(plan: Plan) -> list[open_calls.OpenCall]:
    """The calls that may be changing the plan's files right now."""
    recent = [call for call in open_calls.every() if call.may_be_running()]
    return [call for call in recent if any(call.covers(action.path) for action in plan.actions)]


def carry_out(plan: Plan) -> Outcome:
    """Restores the files in place, having saved and journaled what they hold now."""
    outcome = Outcome(f"{journal.RESTORE_PREFIX}{os.urandom(3).hex()}")
    with layout.using_store(), layout.Lock("restore"):
        _checkpoint(plan, outcome.restore_id)
        for action, step in _steps(plan.actions):
            if action.path in outcome.failed:
                continue
            if outcome.failed and action.wanted is None and _may_be_moved(action, outcome):
                outcome.failed[action.path] = MAY_BE_ONLY_COPY
                continue
            try:
                _take(step, plan.contents)
            except OSError as error:
                outcome.failed[action.path] = _cause(error)
        _set_folder_modes(plan.actions, outcome)
    outcome.done = [action for action in plan.actions if action.path not in outcome.failed]
    return outcome


def write_copies(plan: Plan, folder: str) -> Outcome:
    """Writes the plan's files under another folder, and overwrites nothing there."""
    outcome = Outcome()
    for action in plan.actions:
        step = Action(destination(action.path, plan.root, folder), None, action.wanted)
        try:
            if os.path.lexists(step.path):
                raise OSError(f"{step.path} is already there")
            _take(step, plan.contents)
            outcome.done.append(action)
        except OSError as error:
            outcome.failed[action.path] = _cause(error)
    return outcome


def destination(path: str, root: str, folder: str) -> str:
    """Where a copy goes. A file from outside the project keeps its whole path."""
    return os.path.join(os.path.realpath(folder), os.path.relpath(path, root if inside(path, root) else "/"))


def _checkpoint(plan: Plan, restore_id: str) -> None:
    now = time.time()
    changes = [journal.Change(path=each.path, old=each.current, new=each.wanted, time=now) for each in plan.actions]
    try:
        for action in plan.actions:
            for version in (action.current, action.wanted if action.merged else None):
                content = plan.contents.get(version)
                if content is not None:
                    objects.put_durably(versions.content_id(version), content)
        entry = journal.Entry(
            session_id=plan.session_id, call_id=restore_id, time=now, root=plan.root, bases=plan.bases, changes=changes
        )
        journal.append(entry, durably=True)
    except OSError as error:
        raise SentienceError(
            f"nothing was restored, since the files could not be saved first: {_cause(error)}"
        ) from None


def _steps(actions: list[Action]) -> Iterator[tuple[Action, Action]]:
    """Each action with its steps, in an order in which a moved file is back before its other name is removed."""
    in_the_way = [each for each in actions if each.current and each.wanted and _swaps_kind(each)]
    cleared = [each for each in actions if any(inside(each.path, other.path) for other in in_the_way)]
    cleared_paths = {each.path for each in cleared if each.current}
    for action in reversed(cleared):
        if action.current:
            yield action, Action(action.path, action.current, None)
    for action in actions:
        if action.wanted:
            yield action, Action(action.path, None if action.path in cleared_paths else action.current, action.wanted)
    for action in reversed(actions):
        if action.wanted is None and action.path not in cleared_paths:
            yield action, action


def _may_be_moved(removal: Action, outcome: Outcome) -> bool:
    """Whether a file that is to be removed may be one that could not be put back under its old name."""
    is_any_missing = any(not os.path.lexists(path) for path in outcome.failed)
    return is_any_missing and versions.is_file(removal.current)


def _swaps_kind(action: Action) -> bool:
    return versions.is_folder(action.current) != versions.is_folder(action.wanted)


def _take(step: Action, contents: Contents) -> None:
    parent, name = os.path.split(step.path)
    with _opened(parent, make=step.wanted is not None) as folder, _writable(folder):
        if step.wanted is None:
            _check_unchanged(step)
            remove = os.rmdir if versions.is_folder(step.current) else os.unlink
            remove(name, dir_fd=folder)
        elif versions.is_folder(step.wanted):
            with suppress(FileExistsError):
                os.mkdir(name, stat.S_IMODE(versions.mode(step.wanted)) | stat.S_IRWXU, dir_fd=folder)
        else:
            _write(step, contents.get(step.wanted), folder)


def _write(step: Action, content: bytes | None, folder: int) -> None:
    """Writes a draft beside the file, looks once more at what it replaces, and renames."""
    assert step.wanted is not None and content is not None
    draft = f".sentience-{layout.key(step.path)}.tmp"
    with suppress(FileNotFoundError):
        os.unlink(draft, dir_fd=folder)  # a restore that was killed left it
    try:
        if versions.is_link(step.wanted):
            os.symlink(content, draft, dir_fd=folder)
        else:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder), "wb") as file:
                file.write(content)
                file.flush()
                _take_owner(file.fileno(), step.path)
                os.fchmod(file.fileno(), stat.S_IMODE(versions.mode(step.wanted)))
                if step.current:
                    os.fsync(file.fileno())
        _check_unchanged(step)
        os.replace(draft, os.path.basename(step.path), src_dir_fd=folder, dst_dir_fd=folder)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft, dir_fd=folder)


def _take_owner(draft: int, path: str) -> None:
    with suppress(OSError):
        replaced = os.lstat(path)
        os.fchown(draft, replaced.st_uid, replaced.st_gid)


def _check_unchanged(step: Action) -> None:
    if on_disk(step.path, Contents()) != step.current:
        raise OSError(CHANGED_MEANWHILE)


def _set_folder_modes(actions: list[Action], outcome: Outcome) -> None:
    """Comes last and goes upward, since a mode may forbid writing."""
    for action in reversed(actions):
        if action.wanted and versions.is_folder(action.wanted) and action.path not in outcome.failed:
            try:
                with _opened(action.path, make=False) as folder:
                    os.fchmod(folder, stat.S_IMODE(versions.mode(action.wanted)))
            except OSError as error:
                outcome.failed[action.path] = _cause(error)


@contextmanager
def _opened(path: str, make: bool) -> Iterator[int]:
    """Opens a folder, but never through a link."""
    if leads_through_link(path):
        raise OSError(f"a link is on the way to {path}")
    if make:
        os.makedirs(path, exist_ok=True)
    folder = os.open(path, _OPEN_FOLDER)
    try:
        yield folder
    finally:
        os.close(folder)


@contextmanager
def _writable(folder: int) -> Iterator[None]:
    """Lets its owner write in a read-only folder for a moment."""
    found = os.fstat(folder)
    is_closed = found.st_uid == os.geteuid() and not found.st_mode & stat.S_IWUSR
    if is_closed:
        os.fchmod(folder, stat.S_IMODE(found.st_mode) | stat.S_IWUSR)
    try:
        yield
    finally:
        if is_closed:
            os.fchmod(folder, stat.S_IMODE(found.st_mode))


def _cause(error: OSError) -> str:
    """Without the name of a draft, which means nothing to the user."""
    return explained(OSError(error.errno, error.strerror) if error.errno else error)
