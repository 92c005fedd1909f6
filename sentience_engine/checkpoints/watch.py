"""What capture calls around each tool call, prompt and stop. Trouble with the disk, git or a lock becomes a `gap`."""

from __future__ import annotations

import os
import time

from sentience_engine.checkpoints import comparison, journal, layout, objects, open_calls
from sentience_engine.checkpoints.journal import Change, Entry
from sentience_engine.checkpoints.named import resolved
from sentience_engine.checkpoints.open_calls import Meanwhile, OpenCall, Start
from sentience_engine.errors import explained
from sentience_engine.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sentience_engine.checkpoints.journal import HeadMove

# How long a client may take to report a call's end.
REPORTING_DELAY_SECONDS = 3.0
NEVER = float("inf")  # when a call is known to have begun, if it reported no end
_FEW_CHANGES = 20  # of more, reading each to spare the judgement would cost more than it


class Changes(Value):
    call_id: str
    files: Sequence[Change] = ()  # all of them, by path; an ignored one only if the call named it or it lost work
    lost: Sequence[str] = ()  # the paths that lost work which git lacks and the session did not make
    heads: Sequence[HeadMove] = ()
    kept: bool = False  # contents were kept, so the call can be undone and, but for a gap, `lost` was judged
    scanned: bool = False  # whole trees were compared, and not only the paths that the call names
    from_git: bool = False  # the new contents came out of git, as in a checkout
    gap: str = ""  # why some changes or losses may be missing
    git_folders: Sequence[str] = ()  # where contents are that the content store lacks

    @property
    def uncertain(self) -> bool:
        return any(change.uncertain for change in self.files)


class Command(Value):
    """What the text of a shell command tells. `OpenCall` explains the fields that it shares."""

    reach: str = ""
    folders: Sequence[str] = ()  # those that it may work in
    aims: Sequence[str] = ()
    scripts: Sequence[str] = ()
    detaches: bool = False
    only_git: bool = False


def before_call(
    session_id: str,
    call_id: str,
    project: str,
    cwd: str,
    named: Iterable[str] = (),
    scan: bool = False,
    command: Command | None = None,
    subagent: bool = False,
    in_part: bool = False,
) -> None:
    """Saves what a call may change: the paths that it names and, with `scan`, the trees that it works in."""
    from sentience_engine.checkpoints import scope, settings

    if os.path.exists(layout.open_call(session_id, call_id)):
        return  # the hook was delivered twice
    command = command or Command()
    try:
        paths, root, chosen = resolved(named), scope.project_root(project, cwd), settings.load()
        folders = [cwd, *command.folders]
        call = OpenCall(
            session_id=session_id,
            call_id=call_id,
            started=time.time(),
            root=root,
            roots=scope.roots_to_scan(root, folders, paths) if scan else [],
            named=paths,
            keep=chosen.enabled,
            quota=chosen.quota,
            reach=command.reach,
            aims=command.aims,
            scripts=[(folder, script) for folder in folders for script in command.scripts],
            subagent=subagent,
            only_git=command.only_git,
            in_part=in_part,
            detaches=command.detaches,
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
    call, start, _ = open_calls.load(layout.open_call(session_id, call_id))
    if call is None or (call.background and (background or call.detaches)):
        return None
    if not ran or (failed and not call.roots):  # an edit that fails has changed nothing
        open_calls.close(call)
        return None
    began = start.time if start else 0.0
    if call.background or reported_late:
        began = NEVER
    elif duration_ms is not None:
        began = max(began, time.time() - duration_ms / 1000)
    return _finish(call, start, began, stays_open=background or call.detaches)


def at_prompt(session_id: str, project: str, cwd: str) -> list[Changes]:
    """Closes the calls that were interrupted, and scans the tree, so that the next call finds little left to save."""
    from sentience_engine.checkpoints import scope, settings, trees

    late = settle(session_id, work_goes_on=True)
    try:
        root, chosen = scope.project_root(project, cwd), settings.load()
        if not scope.is_too_broad(root):
            with layout.using_store():
                _note_session(session_id, root, chosen.enabled)
                trees.take(root, objects.Saver(chosen.enabled, chosen.quota))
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
        _, start, _ = open_calls.load(call.path)
        changes = _finish(call, start, began=NEVER, stays_open=call.background and work_goes_on)
        if changes and (changes.files or changes.heads or changes.gap):
            found.append(changes)
    return found


def _open(call: OpenCall) -> None:
    # The call is announced first, so that one which finishes during the scan tells it so.
    open_calls.add(call, call)
    _note_session(call.session_id, call.root, call.keep)
    if call.roots:
        from sentience_engine.checkpoints import tree_comparison

        open_calls.add(call, tree_comparison.look_before(call))
    else:
        open_calls.add(call, comparison.look_before(call, list(call.named)))


def _note_session(session_id: str, root: str, keep: bool) -> None:
    if keep and not os.path.exists(journal.path_of(session_id)):
        journal.append(Entry(session_id=session_id, time=time.time(), root=root))


def _finish(call: OpenCall, start: Start | None, began: float, stays_open: bool) -> Changes | None:
    try:
        if start is None:
            raise OSError("the files could not be saved before the call")
        with layout.using_store():
            changes = _collect(call, start, began)
            if stays_open and call.roots:
                _open(call.replace(background=True, started=time.time()))
            return changes
    except OSError as error:
        open_calls.close(call)
        return Changes(call_id=call.call_id, gap=explained(error))


def _collect(call: OpenCall, start: Start, began: float) -> Changes | None:
    ended = time.time()
    compared = _compared(call, start)
    seen = [_doubted_if_earlier(change, call, began) for change in compared.changes()]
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
        scanned=bool(call.roots),
        listings=start.listings,
        gap=compared.gap,
    )
    entry.from_git = call.only_git or any(not move.commits for move in entry.heads)
    if own and (call.roots or call.reach):
        from sentience_engine.checkpoints.authorship import Run

        entry.changes = Run(call, start, entry, began, ended).judged()
    return _recorded(entry, call, start, compared)


def _compared(call: OpenCall, start: Start) -> comparison.Comparison:
    if not call.roots:
        return comparison.Comparison(call, start)
    from sentience_engine.checkpoints.tree_comparison import TreeComparison

    return TreeComparison(call, start)


def _doubted_if_earlier(change: Change, call: OpenCall, began: float) -> Change:
    """A change from before the call ran, as while it waited for permission, may be the person's."""
    running_since = began - REPORTING_DELAY_SECONDS
    if running_since <= call.started or (change.named and began != NEVER):
        return change
    if change.happened_at() >= running_since:
        return change
    return change.replace(doubt=journal.UNWATCHED)


def _share_out(call: OpenCall, seen: list[Change]) -> list[Change] | None:
    """Closes a call, and tells the open ones what it changed. Returns its own changes, or None if it was closed."""
    with layout.Lock(layout.CALLS):
        still_open, _, finished = open_calls.load(call.path)
        if still_open is None:
            return None
        now = time.time()
        running = [other for other in open_calls.every(but=call.path) if not other.is_abandoned(now)]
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
    lost, kept, gap = [], call.keep, entry.gap
    if call.keep and (entry.scanned or call.named):
        try:
            journal.append(entry)
        except OSError:
            kept = False
    if kept and not call.in_part and any(_may_take_away(change, entry) for change in entry.changes):
        from sentience_engine.checkpoints import lost_work

        try:
            lost = lost_work.find(entry, start, compared.scanned)
        except OSError as error:
            gap = gap or explained(error)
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
        scanned=entry.scanned,
        from_git=entry.from_git,
        gap=gap,
        git_folders=[*map(layout.base, entry.bases), *(head[0] for head in start.heads.values())],
    )


def _may_take_away(change: Change, entry: Entry) -> bool:
    """A first test, which spares most writes the whole judgement."""
    if change.old is None:
        return False
    if change.new is None:
        return True
    if not entry.scanned:
        return comparison.is_overwritten(change, objects.of_version)
    return len(entry.changes) > _FEW_CHANGES or not comparison.only_adds(change, objects.of_version)
