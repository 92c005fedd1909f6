"""Says which session, prompt and call wrote each line of a file, from checkpoints and from logged or archived edits."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import msgspec

from sentience_engine.analysis.identity import Identity
from sentience_engine.checkpoints import attribution, from_log, git, journal, lines, objects, scope
from sentience_engine.checkpoints.attribution import Rewrite
from sentience_engine.checkpoints.contents import Contents, is_binary
from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.history.all_at_once import every_session
from sentience_engine.history.filters import Filters
from sentience_engine.history.search import search
from sentience_engine.masking.known import KnownSecrets
from sentience_engine.model.tools import FileEdit
from sentience_engine.record.catalog import SessionRef
from sentience_engine.sessions.changes import LoggedEdit, logged_edits
from sentience_engine.sessions.loader import SessionLoader
from sentience_engine.sessions.points import Points
from sentience_engine.system.git import checkouts
from sentience_engine.system.times import seconds, timestamp

MOST_RENAMES = 10


class Author(NamedTuple):
    session_id: str
    call: str
    time: float
    uncertain: bool = False
    is_from_log: bool = False


class Blamed(msgspec.Struct):
    """One line. The other fields are None where no agent wrote it."""

    line: int
    session_id: str | None = None
    call: str | None = None
    prompt: int | None = None  # its number in the session
    prompt_text: str | None = None
    time: str | None = None
    uncertain: bool = False
    partial: bool = False  # it comes from the agent's log, and not from a checkpoint


class Blame(NamedTuple):
    content: bytes
    lines: list[Blamed]
    problems: list[str]


Dated = tuple[float, Rewrite[Author]]


def blame(path: str) -> Blame:
    path = os.path.realpath(path)
    content = _read(path)
    history = _History(path)
    rewrites = [rewrite for _, rewrite in sorted(history.rewrites(), key=lambda each: each[0])]
    authors = attribution.authors(rewrites, content)
    if any(author is None for author in authors):
        authors = _with_masked_lines(authors, rewrites, content)
    blamed = [history.described(number, author) for number, author in enumerate(authors, 1)]
    return Blame(content, blamed, history.problems)


def _read(path: str) -> bytes:
    found = os.stat(path)
    if not os.path.isfile(path):
        raise SentienceError(f"{path} is not a file")
    if found.st_size > objects.LARGEST_FILE:
        raise SentienceError(f"{path} is over {objects.LARGEST_FILE // 10**6} MB, which is too large to blame")
    content = objects.read_file(path, found.st_mode)
    if is_binary(content):
        raise SentienceError(f"{path} is binary, so it has no lines")
    return content


def _with_masked_lines(
    authors: list[Author | None], rewrites: list[Rewrite[Author]], content: bytes
) -> list[Author | None]:
    """The archive has a line with a secret only masked, so such a line is looked for in that form too."""
    masked = KnownSecrets().mask(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    if masked == content or len(lines.split(masked)) != len(authors):
        return authors
    return [first or second for first, second in zip(authors, attribution.authors(rewrites, masked), strict=True)]


class _History:
    """Gathers a file's changes: under its earlier names too, and in the repository's other worktrees."""

    def __init__(self, path: str) -> None:
        self.problems: list[str] = []
        self._root = scope.repository_root(os.path.dirname(path))
        self._trees = [os.path.realpath(each) for each in checkouts(self._root)]
        self._path = path
        self._checkpointed: set[tuple[str, str]] = set()  # the sessions and calls that need no log
        self._came_from: tuple[str, float] | None = None  # the earlier name, and until when the file had it
        self._sessions: dict[str, tuple[Points, Identity]] = {}

    def rewrites(self) -> Iterator[Dated]:
        path, until = self._path, float("inf")
        for _ in range(MOST_RENAMES):
            self._came_from = None
            checkpointed = list(self._from_checkpoints(path))
            found = [*checkpointed, *self._from_logs(path)]
            yield from (each for each in found if each[0] <= until)
            self._came_from = self._came_from or self._renamed_in_git(path)
            if not self._came_from or self._came_from[1] >= until:
                return
            path, until = self._came_from

    def described(self, number: int, author: Author | None) -> Blamed:
        if author is None:
            return Blamed(number)
        points, _ = self._session(author.session_id)
        prompt = points.prompt_of.get(author.call) or None
        return Blamed(
            line=number,
            session_id=author.session_id,
            call=author.call,
            prompt=prompt,
            prompt_text=points.prompts[prompt - 1].target if prompt else None,
            time=timestamp(author.time),
            uncertain=author.uncertain,
            partial=author.is_from_log,
        )

    def _renamed_in_git(self, path: str) -> tuple[str, float] | None:
        rename = self._root and git.last_rename(self._root, self._name(path).lstrip("/"))
        return (f"{self._root}/{rename[0]}", rename[1] + 1) if rename else None  # a commit's time is in whole seconds

    def _name(self, path: str) -> str:
        """A path from the top of its working tree, with a slash before it."""
        return path.removeprefix(self._root) if self._root else path

    def _is_same_file(self, other: str, path: str) -> bool:
        if other == path or not self._root or not other.endswith(self._name(path)):
            return other == path
        tree = other.removesuffix(self._name(path))
        was_inner_worktree = tree.startswith(f"{self._trees[0]}/") and os.path.dirname(tree).endswith("worktrees")
        # The project has been moved since, or the log comes from another machine.
        was_elsewhere = os.path.basename(tree) == os.path.basename(self._trees[0]) and not os.path.exists(tree)
        return tree in self._trees or was_inner_worktree or was_elsewhere

    def _from_checkpoints(self, path: str) -> Iterator[Dated]:
        entries = journal.of_all_sessions([self._name(path)])
        contents = Contents.of(entries)
        histories = [each for other, each in journal.by_path(entries).items() if self._is_same_file(other, path)]
        pairs = [pair for history in histories for pair in history]
        contents.fetch(version for _, change in pairs for version in (change.old, change.new))
        for entry, change in pairs:
            new = contents.text(change.new) if change.new else b""
            if new is None:
                continue
            self._checkpointed.add((entry.session_id, entry.call_id))
            if change.moved_from:
                self._came_from = (change.moved_from, change.time - 1e-6)
                yield change.time, Rewrite(author=None, old=None, new=new)
                continue
            author = None
            if not (entry.is_restore or entry.from_git):
                author = Author(entry.session_id, entry.call_id, change.time, change.uncertain)
            yield change.time, Rewrite(author, contents.text(change.old) if change.old else b"", new)

    def _from_logs(self, path: str) -> Iterator[Dated]:
        found = search("", Filters(file=self._name(path).lstrip("/")))
        self.problems += found.problems
        wanted: dict[str, set[str]] = {}
        for hit in found.hits:
            if hit.id and hit.access != "read" and (hit.session_id, hit.id) not in self._checkpointed:
                wanted.setdefault(hit.session_id, set()).add(hit.id)
        for session_id, calls in wanted.items():
            for call, time, edit in self._edits_of(session_id):
                if call in calls and self._is_same_file(os.path.realpath(edit.moved_to or edit.path), path):
                    author = Author(session_id, call, seconds(time) or 0.0, is_from_log=True)
                    if edit.moved_to:
                        self._came_from = (edit.path, author.time - 1e-6)
                    yield from ((author.time, rewrite) for rewrite in _rewrites_of(edit, author))

    def _edits_of(self, session_id: str) -> list[LoggedEdit]:
        _, identity = self._session(session_id)
        try:
            return logged_edits(session_id, identity.source, identity.log)
        except (SentienceError, OSError) as error:
            self.problems.append(str(error))
            return []

    def _session(self, session_id: str) -> tuple[Points, Identity]:
        if session_id not in self._sessions:
            try:
                state = self._read(session_id).state
                self._sessions[session_id] = Points(state.trace.rows, session_id), state.identity
            except (SentienceError, OSError) as error:
                self.problems.append(str(error))
                self._sessions[session_id] = Points([]), Identity()
        return self._sessions[session_id]

    def _read(self, session_id: str) -> SessionLoader:
        if session_id not in self._listed:
            return sessions.read(sessions.find(session_id), keep_rows=True)
        ref, copies = self._listed[session_id]
        return SessionLoader(ref, keep_rows=True, copies=copies).read_all()

    @cached_property
    def _listed(self) -> dict[str, tuple[SessionRef, frozenset[str]]]:
        return {ref.session_id: (ref, copies) for ref, copies in every_session([])}


def _rewrites_of(edit: FileEdit, author: Author) -> Iterator[Rewrite[Author]]:
    """The whole file before and after where the log has it, and otherwise the passages that changed."""
    if edit.file_before is not None or edit.change == "added" or (edit.whole_file and not edit.hunks):
        for diff in from_log.file_diffs([(author.call, edit)]):
            if not diff.missing and from_log.NO_PLACE not in diff.remarks:
                yield Rewrite(author, None if diff.remarks else diff.old or b"", diff.new or b"")
                return
    for old, new in from_log.passages(edit):
        yield Rewrite(author, old, new, is_passage=True)
