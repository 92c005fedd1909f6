"""The calls that have started and not finished, each a file of JSON lines that other hooks can see and add to.

The first line says what the call may change. The second holds what it found at its start. Each further line is
from a call that finished meanwhile, and says what that one changed.
"""

from __future__ import annotations

import json
import os
import time

from sentience_engine.checkpoints import journal, layout, objects
from sentience_engine.model.value import Value
from sentience_engine.rules.scope import inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# A call that has been open for longer belongs to a client that was killed.
LONGEST_CALL_SECONDS = 3600
# A client ends a command after ten minutes, so a call that has been open for longer is not running.
LONGEST_RUN_SECONDS = 660
LONGEST_BACKGROUND_SECONDS = 12 * 3600


class OpenCall(Value):
    session_id: str
    call_id: str
    started: float
    root: str  # the project's working tree
    roots: Sequence[str]  # the trees that are scanned
    named: Sequence[str]
    keep: bool
    quota: int = objects.MOST_BYTES_AT_ONCE
    reach: str = ""  # how far a shell command can change files
    aims: Sequence[str] = ()  # patterns for the files that it is meant to edit
    scripts: Sequence[Sequence[str]] = ()  # a folder that it may run a script in, and that script's path from there
    subagent: bool = False
    only_git: bool = False  # it runs nothing but git, so it writes no new lines
    in_part: bool = False  # it is an edit that replaces only a small part of its file
    detaches: bool = False  # it leaves a process running
    background: bool = False

    @property
    def path(self) -> str:
        return layout.open_call(self.session_id, self.call_id)

    def snapshot_path(self, root: str) -> str:
        return f"{self.path}.{layout.key(root)}"

    def saver(self, seconds: float = objects.SAVING_SECONDS) -> objects.Saver:
        return objects.Saver(self.keep, self.quota, seconds)

    def names(self, path: str) -> bool:
        """Whether it names this path, or a folder that holds it and is less than a whole tree."""
        return any(inside(path, each) and each not in self.roots for each in self.named)

    def covers(self, path: str) -> bool:
        return self.names(path) or any(inside(path, root) for root in self.roots)

    def may_be_running(self) -> bool:
        return not self.background and time.time() - self.started < LONGEST_RUN_SECONDS

    def is_abandoned(self, now: float) -> bool:
        return now - self.started > (LONGEST_BACKGROUND_SECONDS if self.background else LONGEST_CALL_SECONDS)


class Start(Value):
    """What a call found at its start, beside the snapshots of its trees."""

    watched: Sequence[str]  # the named paths that no snapshot covers
    versions: dict[str, str]  # of those that exist
    missing_folders: Sequence[str]
    recent: Sequence[str]  # those that were written since the session began
    base: str  # for any repository among them
    heads: dict[str, tuple[str, str, str, int]]  # a tree's top -> its git folder, branch, commit and reflog's size
    listings: Sequence[str] = ()  # as in the journal
    gap: str
    time: float = 0.0  # when all this was saved, and the call could begin


class Meanwhile(Value):
    """What another call changed while this one was open."""

    session_id: str
    call_id: str
    started: float
    background: bool
    changes: Sequence[journal.Change]


def add(call: OpenCall, line: OpenCall | Start | Meanwhile) -> None:
    fields = {type(line).__name__: line}
    journal.append_line(call.path, json.dumps(fields, default=vars).encode() + b"\n")


def load(path: str) -> tuple[OpenCall | None, Start | None, list[Meanwhile]]:
    """A call, its start and what happened meanwhile, as far as they were written whole."""
    call, start, meanwhile = None, None, []
    try:
        with open(path, "rb", buffering=0) as file:
            lines = file.read().decode(errors="replace").splitlines()
    except FileNotFoundError:
        lines = []
    for line in lines:
        try:
            [(kind, fields)] = json.loads(line).items()
        except ValueError:
            continue
        if kind == "OpenCall":
            call = OpenCall(**fields)
        elif kind == "Start":
            start = Start(**fields)
        else:
            meanwhile.append(Meanwhile(**fields | {"changes": [journal.Change(**each) for each in fields["changes"]]}))
    return call, start, meanwhile


def every(but: str = "") -> list[OpenCall]:
    """All open calls of all sessions, oldest first, `but` for the one in that file."""
    calls = []
    for path in layout.listing(layout.CALLS):
        is_snapshot = "." in os.path.basename(path)
        if is_snapshot or path == but:
            continue
        try:
            with open(path, "rb") as file:
                calls.append(OpenCall(**json.loads(file.readline())["OpenCall"]))
        except (OSError, ValueError, KeyError):
            continue  # it has just finished, or is just starting
    return sorted(calls, key=lambda call: call.started)


def close(call: OpenCall) -> None:
    layout.remove(call.path)
    for root in call.roots:
        layout.remove(call.snapshot_path(root))
