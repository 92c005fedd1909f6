"""What capture calls around each tool call, prompt and stop. Trouble with the disk, git or a lock becomes a `gap`."""

from __future__ import annotations

import os
import time

from sentience_engine.checkpoints import comparison, journal, layout, open_calls, scope, settings
from sentience_engine.checkpoints.journal import Change, Entry
from sentience_engine.checkpoints.named import resolved
from sentience_engine.checkpoints.open_calls import Meanwhile, OpenCall, Start
from sentience_engine.checkpoints.results import Changes
from sentience_engine.errors import explained

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# How long a client may take to report a call's end.
REPORTING_DELAY_SECONDS = 3.0
NEVER = float("inf")  # since when a call is known to have run, if it reported no end


def before_call(
    session_id: str,
    call_id: str,
    project: str,
    cwd: str,
    named: Iterable[str] = (),
    scan: bool = False,
    folders: Iterable[str] = (),
    subagent: bool = False,
    only_git: bool = False,
    detaches: bool = False,
) -> None:
    """Saves what a call may change: the paths that it names and, with `scan`, the trees of `cwd` and `folders`."""
    if os.path.exists(layout.open_call(session_id, call_id)):
        return  # the hook was delivered twice
    try:
        paths, root = resolved(named), scope.project_root(project, cwd)
        call = OpenCall(
            session_id=session_id,
            call_id=call_id,
            started=time.time(),
            root=root,
            roots=scope.roots_to_scan(root, [cwd, *folders], paths) if scan else [],
            named=paths,
            keep=settings.load().enabled is True,
            subagent=subagent,
            only_git=only_git,
            detaches=detaches,
        )
        with layout.using_store():
            _open(call)
    except (OSError, ValueError):
        return  # after_call finds no start, and says so


def after_call(
    session_id: str,
    call_id: str,
    ran: bool = True,
    failed: bool = False,
    background: bool = False,
    duration_ms: int | None = None,
    reported_late: bool = False,
) -> Changes | None:
    """What a call changed, or None if it was not watched. One that goes on in the `background` stays watched."""
    call, _, _ = open_calls.load(layout.open_call(session_id, call_id))
    if call is None or (call.background and (background or call.detaches)):
        return None
    if not ran or (failed and not call.roots):  # an edit that fails has changed nothing
        open_calls.close(call)
        return None
    running_since = 0.0
    if call.background or reported_late:
        running_since = NEVER
    elif duration_ms is not None:
        running_since = time.time() - duration_ms / 1000 - REPORTING_DELAY_SECONDS
    return _finish(call, running_since, stays_open=background or call.detaches)


def at_prompt(session_id: str, project: str, cwd: str) -> list[Changes]:
    """Closes the calls that were interrupted, and scans the tree, so that the next call finds little left to save."""
    late = settle(session_id, work_goes_on=True)
    try:
        root, keep = scope.project_root(project, cwd), settings.load().enabled is True
        if not scope.is_too_broad(root):
            from sentience_engine.checkpoints import objects, trees

            with layout.using_store():
                _note_session(session_id, root, keep)
                trees.take(root, objects.Saver(keep))
    except (OSError, ValueError):
        pass  # the next call tries again, and reports it
    return late


def at_stop(session_id: str, work_goes_on: bool = False) -> list[Changes]:
    """Collects what background and interrupted calls changed, and starts the upkeep if it is due."""
    from sentience_engine.checkpoints import upkeep

    late = settle(session_id, work_goes_on)
    upkeep.start_if_due()
    return late


def settle(session_id: str, work_goes_on: bool) -> list[Changes]:
    """Finishes a session's calls that reported no end. Nothing says when they ran, so their changes are uncertain."""
    found = []
    for call in open_calls.every():
        if call.session_id != session_id or (call.subagent and work_goes_on and not call.background):
            continue
        if not call.roots:
            open_calls.close(call)  # an edit that reports no end was never made
            continue
        changes = _finish(call, running_since=NEVER, stays_open=call.background and work_goes_on)
        if changes and (changes.files or changes.heads or changes.gap):
            found.append(changes)
    return found


def _open(call: OpenCall) -> None:
    # The call is announced first, so that one which finishes during the scan tells it so.
    open_calls.add(call, call)
    _note_session(call.session_id, call.root, call.keep)
    open_calls.add(call, comparison.look_before(call))


def _note_session(session_id: str, root: str, keep: bool) -> None:
    if keep and not os.path.exists(journal.path_of(session_id)):
        journal.append(Entry(session_id=session_id, time=time.time(), root=root))


def _finish(call: OpenCall, running_since: float, stays_open: bool) -> Changes | None:
    try:
        with layout.using_store():
            changes = _collect(call, running_since)
            if stays_open and call.roots:
                _open(call.replace(background=True, started=time.time()))
            return changes
    except OSError as error:
        open_calls.close(call)
        return Changes(call_id=call.call_id, gap=explained(error))


def _collect(call: OpenCall, running_since: float) -> Changes | None:
    _, start, _ = open_calls.load(call.path)
    if start is None:
        raise OSError("the files could not be saved before the call")
    compared = comparison.Comparison(call, start)
    seen = [_doubted_if_earlier(change, call, running_since) for change in compared.changes()]
    own = _share_out(call, seen)
    if own is None:
        return None
    entry = Entry(
        session_id=call.session_id,
        call_id=call.call_id,
        started=call.started,
        time=compared.time,
        root=call.root,
        bases=sorted(compared.bases),
        changes=own,
        heads=[] if call.background else compared.head_moves(),
        gap=compared.gap,
    )
    entry.from_git = call.only_git or any(not move.commits for move in entry.heads)
    return _recorded(entry, call, start, compared)


def _doubted_if_earlier(change: Change, call: OpenCall, running_since: float) -> Change:
    """A change from before the call ran, as while it waited for permission, may be the person's."""
    if running_since <= call.started or (change.named and running_since != NEVER):
        return change
    path = change.path
    while not os.path.lexists(path):  # a deletion changes the folder that held it
        path = os.path.dirname(path)
    if os.lstat(path).st_ctime >= running_since:
        return change
    return change.replace(doubt=journal.UNWATCHED)


def _share_out(call: OpenCall, seen: list[Change]) -> list[Change] | None:
    """Closes a call, and tells the open ones what it changed. Returns its own changes, or None if it was closed."""
    with layout.Lock(layout.CALLS):
        still_open, _, finished = open_calls.load(call.path)
        if still_open is None:
            return None
        now = time.time()
        running = [other for other in open_calls.every() if other.path != call.path and not other.is_abandoned(now)]
        own = seen
        if finished or running:
            from sentience_engine.checkpoints import overlaps

            own = overlaps.attribute(call, seen, finished, running)
        open_calls.close(call)
        for other in running:
            overlap = [change for change in own if other.covers(change.path)]
            if overlap:
                _tell(other, call, overlap)
        return own


def _tell(other: OpenCall, call: OpenCall, changes: list[Change]) -> None:
    news = Meanwhile(
        session_id=call.session_id,
        call_id=call.call_id,
        started=call.started,
        background=call.background,
        changes=changes,
    )
    open_calls.add(other, news)


def _recorded(entry: Entry, call: OpenCall, start: Start, compared: comparison.Comparison) -> Changes:
    lost, kept = [], call.keep
    if call.keep and (entry.changes or entry.heads or entry.gap or call.named):
        try:
            journal.append(entry)
            if any(change.old for change in entry.changes):
                from sentience_engine.checkpoints import lost_work

                lost = lost_work.find(entry, start, compared.scanned)
        except OSError:
            kept = False
    listed = set(lost)
    files = {
        each.path: each
        for each in entry.changes
        if each.kind and (not each.ignored or each.path in listed or each.named)
    }
    return Changes(
        call_id=call.call_id,
        files=[change for path, change in files.items() if not path.endswith("/.git")],
        lost=lost,
        heads=entry.heads,
        kept=kept,
        scanned=bool(call.roots),
        from_git=entry.from_git,
        gap=entry.gap,
        git_folders=[*map(layout.base, entry.bases), *(head[0] for head in start.heads.values())],
    )
