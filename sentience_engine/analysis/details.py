"""What the record leaves out of a call, read from the transcript on demand and masked. Nothing here is stored."""

import difflib
import json
import os
from collections.abc import Iterable, Iterator
from threading import Lock
from typing import Any, NamedTuple

import msgspec

from sentience_engine.analysis.report import Row
from sentience_engine.analysis.session import Session
from sentience_engine.capture import facts, sources
from sentience_engine.capture.transcript import Entry, Prompt, Reply, Result, Transcript, text_of
from sentience_engine.masking.secrets import excerpt
from sentience_engine.rules.scope import Places, home_of

TEXT_LIMIT = 20_000


class Details(NamedTuple):
    """Each text is masked, and ends in … if it went past TEXT_LIMIT."""

    text: str = ""  # the whole command, path or prompt
    arguments: str = ""  # what else the tool was given
    diff: str = ""
    output: str = ""
    said_before: str = ""
    said_after: str = ""
    missing: str = ""  # why there is nothing else


class _Place(msgspec.Struct, gc=False):
    """Where the lines about one call or prompt start."""

    path: str
    start: int
    before: int | None = None
    result: int | None = None
    after: int | None = None


class _Progress:
    def __init__(self) -> None:
        self.size, self.last_line = 0, -1
        self.words: dict[str | None, int] = {}  # by agent: what it said since its last result
        self.answered: dict[str | None, list[_Place]] = {}  # by agent: calls that it has not yet spoken of


class Transcripts:
    """Indexes a session's transcripts as they grow. Safe to share between threads."""

    def __init__(self, session_id: str) -> None:
        self._session_id = session_id
        self._places: dict[str, _Place] = {}
        self._files: dict[str, _Progress] = {}
        self._lock = Lock()
        self.was_sought = False  # only the first look can take long

    def details(self, row: Row, last_known: str = "") -> Details:
        try:
            if not self._index(last_known):
                return Details(missing="The transcript is gone, so only what the record kept is shown.")
            if not (place := self._places.get(row.id)):
                return Details(missing="The transcript does not have this, or not yet.")
            return _details(row.id, place)
        except OSError as error:
            return Details(missing=f"The transcript could not be read: {error}")

    def complete(self, session: Session) -> None:
        if session.repeats.governor_calls and session.is_claude_code:
            self.fill(session.trace, session.transcript)

    def fill(self, rows: Iterable[Row], last_known: str = "") -> None:
        """Gives the calls that sentience-governor recorded their commands, paths and outcomes, in memory."""
        from sentience_engine.rules.describe import describe

        if not self._index(last_known):
            return
        for row in rows:
            if row.kind == "call" and not row.target and (place := self._places.get(row.id)):
                if reply := _reply(place.path, place.start):
                    act = describe(
                        row.tool, _given(reply, row.id), Places(reply.cwd, reply.cwd, home_of(reply.cwd), [])
                    )
                    row.target = excerpt(act.target, facts.TARGET_LIMIT)
                if row.outcome == "unknown" and (result := _result(place, row.id)):
                    row.outcome = result.outcome

    def _index(self, last_known: str) -> bool:
        if not (main := sources.find_transcript(self._session_id, last_known)):
            self.was_sought = True
            return False
        with self._lock:
            sizes = {path: os.path.getsize(path) for path in (main, *sources.subagent_files(main))}
            if any(sizes.get(path, -1) < progress.size for path, progress in self._files.items()):
                self._places, self._files = {}, {}  # moved or rewritten
            for path, size in sizes.items():
                progress = self._files.get(path) or _Progress()
                if size > progress.size:
                    self._read_on(path, progress)
                progress.size, self._files[path] = size, progress
        self.was_sought = True
        return True

    def _read_on(self, path: str, progress: _Progress) -> None:
        done = progress.last_line
        for entry in Transcript(path, max(done, 0), msgspec.json.decode):
            if entry.offset > done:
                progress.last_line = entry.offset
                self._note(entry, path, progress)

    def _note(self, entry: Entry, path: str, progress: _Progress) -> None:
        agent = entry.agent
        if isinstance(entry, Prompt):
            place = _Place(path, entry.offset)
            self._places |= {key: place for key in (entry.line_id, entry.prompt_id) if key and key not in self._places}
            progress.words.pop(agent, None)
            progress.answered[agent] = [place]
        elif isinstance(entry, Reply):
            if entry.text.strip():
                progress.words[agent] = entry.offset
                for place in progress.answered.pop(agent, ()):
                    place.after = entry.offset
            for call_id, _, _ in entry.calls:
                self._places[call_id] = _Place(path, entry.offset, progress.words.get(agent))
                progress.answered.pop(agent, None)
        elif isinstance(entry, Result) and (called := self._places.get(entry.call_id)) and called.path == path:
            called.result = entry.offset
            progress.words.pop(agent, None)
            progress.answered.setdefault(agent, []).append(called)


def _details(key: str, place: _Place) -> Details:
    before, after = (reply.text if (reply := _reply(place.path, at)) else "" for at in (place.before, place.after))
    reply, result = _reply(place.path, place.start), _result(place, key)
    given = _given(reply, key) if reply else {}
    prompts = (entry.text for entry in _line(place.path, place.start) if isinstance(entry, Prompt))
    text = text_of(given, "command") or text_of(given, "file_path") or next(prompts, "")
    diff = _diff(given, result.details if result else {})
    shown = ("command", "file_path", *(("old_string", "new_string", "edits", "content") if diff else ()))
    arguments = "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in given.items()
        if name not in shown and value is not False
    )
    texts = (text, arguments, diff, result.text if result else "", before, after)
    return Details(*(excerpt(each.strip("\n"), TEXT_LIMIT) for each in texts))


def _diff(given: dict[str, Any], done: dict[str, Any]) -> str:
    """The client's own patch has line numbers and context. An edit that did not happen has only its input."""
    try:
        if hunks := msgspec.convert(done.get("structuredPatch", []), list[_Hunk]):
            return "\n".join(line for hunk in hunks for line in (f"@@ line {hunk.start}", *hunk.lines))
    except msgspec.ValidationError:
        pass
    edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
    lines: list[str] = []
    for edit in (each for each in edits if isinstance(each, dict)):
        new = text_of(edit, "new_string") or (text_of(edit, "content") if "file_path" in edit else "")
        # Masked first: a key that is cut short, or split by a hunk, may no longer look like one.
        sides = (excerpt(text, TEXT_LIMIT).splitlines() for text in (text_of(edit, "old_string"), new))
        changes = list(difflib.unified_diff(next(sides), next(sides), lineterm="", n=TEXT_LIMIT))[3:]
        lines += ["@@", *changes] if lines and changes else changes
    return "\n".join(lines)


class _Hunk(msgspec.Struct):
    lines: list[str]
    start: int = msgspec.field(name="newStart")


def _line(path: str, offset: int | None) -> Iterator[Entry]:
    for entry in Transcript(path, offset, msgspec.json.decode) if offset is not None else ():
        if entry.offset != offset:
            break
        yield entry


def _reply(path: str, offset: int | None) -> Reply | None:
    return next((entry for entry in _line(path, offset) if isinstance(entry, Reply)), None)


def _result(place: _Place, call_id: str) -> Result | None:
    results = (entry for entry in _line(place.path, place.result) if isinstance(entry, Result))
    return next((result for result in results if result.call_id == call_id), None)


def _given(reply: Reply, call_id: str) -> dict[str, Any]:
    return next((given for each, _, given in reply.calls if each == call_id and isinstance(given, dict)), {})
