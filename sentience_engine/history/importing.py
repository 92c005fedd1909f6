"""Brings past sessions into the records, on every core, and indexes them as they arrive."""

import os
import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import msgspec

from sentience_engine import cache
from sentience_engine.capture import store
from sentience_engine.capture.quick_json import quick_json
from sentience_engine.capture.reconcile import Reconciler
from sentience_engine.capture.recorder import Recorder, claude_agent_id
from sentience_engine.capture.state import State
from sentience_engine.errors import SentienceError
from sentience_engine.history.discovery import Discovery, Found
from sentience_engine.history.index.database import using_index
from sentience_engine.history.index.entries import current_entries
from sentience_engine.record.format import record_path
from sentience_engine.rules.profile.cache import load_policy
from sentience_engine.system.parallel import in_parallel

LOCK_PATIENCE_SECONDS = 30
PROBLEMS_PER_SESSION = 10


class Imported(msgspec.Struct):
    """How many sessions came to each end."""

    places: list[str]
    problems: list[str]
    found: int
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    empty: int = 0  # they did nothing, so they get no record
    failed: int = 0


class Outcome(NamedTuple):
    end: str  # a count in Imported
    problems: list[str]


def import_sessions(discovery: Discovery, progress: Callable[[int, int], object] = lambda *_: None) -> Imported:
    """`progress` hears how many sessions are done, of how many. To stop, raise from it: what is done stays done."""
    waiting = [(_size(found), found) for found in discovery.sessions if not _is_current(found)]
    for _, found in waiting:
        if fault := load_policy(claude_agent_id(found.session_id)).fault:
            raise SentienceError(f"nothing was imported, as calls are judged only once. Mend this first. {fault}")
    total = len(discovery.sessions)
    result = Imported(discovery.places, [*discovery.problems], total, unchanged=total - len(waiting))
    progress(result.unchanged, total)
    due = time.monotonic()
    with closing(in_parallel(import_session, waiting)) as outcomes:
        for done, outcome in enumerate(outcomes, result.unchanged + 1):
            setattr(result, outcome.end, getattr(result, outcome.end) + 1)
            result.problems += outcome.problems
            progress(done, total)
            # Often, so that little is left for the end; but each round also looks at every session.
            if time.monotonic() > due:
                _index()
                due = time.monotonic() + 0.2 + total / 2000
    _index()
    result.problems.sort()
    return result


def import_session(found: Found) -> Outcome:
    problems: list[str] = []
    is_new = False

    def work(recorder: Recorder) -> None:
        nonlocal is_new
        state, is_new = recorder.state, not recorder.state.sequence
        if not os.path.exists(state.transcript):
            state.transcript = found.mains[-1]
        recorder.encode = quick_json
        reconciler = Reconciler(recorder, bounded=False, thorough=True, loads=msgspec.json.decode)
        reconciler.catch_up(found.files, flush=True)
        problems[:] = reconciler.problems
        if problems and not state.project and not any(key.startswith("turn:") for key in state.seen):
            recorder.did_something = False  # nothing here could be read, so it may not even be a session

    try:
        recorder = store.update(found.session_id, work, patience=LOCK_PATIENCE_SECONDS)
    except (OSError, SentienceError, UnicodeError) as error:
        return Outcome("failed", [f"{found.mains[-1]} could not be imported: {error}."])
    if more := problems[PROBLEMS_PER_SESSION:]:
        # Every file is still named: each message begins with one.
        named = (path for path in found.files if any(problem.startswith(path) for problem in more))
        problems[PROBLEMS_PER_SESSION:] = [f"{path} has more that could not be read." for path in named]
    if is_new and not recorder.did_something:
        return Outcome("failed" if problems else "empty", problems)
    return Outcome("new" if is_new else "updated" if recorder.lines else "unchanged", problems)


def _is_current(found: Found) -> bool:
    try:
        cursors = State.load(found.session_id, record_path(found.session_id)).all_cursors()
    except (OSError, ValueError):
        return False
    return not os.path.isdir(store.spool_folder(found.session_id)) and all(
        (at := cursors.get(path)) and at["flushed"] and not at["skipped"] and tuple(at["stamp"]) == cache.stamp(path)
        for path in found.files
    )


def _size(found: Found) -> int:
    return sum((cache.stamp(path) or (0,))[0] for path in found.files)


def _index() -> None:
    """For search, and for telling a fork's copies. Costs are worked out when someone first asks for them."""
    using_index(lambda database: current_entries(database, []))
