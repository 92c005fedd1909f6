"""What a writer must know to continue a record. It can be rebuilt from the record and the transcripts."""

from __future__ import annotations

import json
import os

from sentience_engine.record import format as record
from sentience_engine.rules.codes import PROMPTED, remember
from sentience_engine.system import paths
from sentience_engine.system.files import open_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sentience_engine.sources.jsonl import Json, Loads

# What is known of a call, as bits.
RECORDED, HOOKED, ANSWERED, SECRET, UNKNOWN_TOOL = 1, 2, 4, 8, 16

RECENT_KEYS = 600
AWAITED_KEYS = 200
RECENT_CURSORS = 32
REBUILD_BYTES = 1 << 20
RECALL_BYTES = 16 << 20
_UNUSABLE = (ValueError, OverflowError, LookupError, TypeError, AttributeError, RecursionError)


class State:
    def __init__(self, session_id: str, path: str) -> None:
        self.session_id, self.path = session_id, path
        self.size, self.mark = 0, record.digest(b"")  # how much of the record this covers, and how that part ends
        self.sequence = 0
        self.last_id: str | None = None
        self.last_hash = ""
        self.last_fact = ["", ""]  # a digest and a time, to drop a hook that is delivered twice
        self.project = self.transcript = ""
        self.located = ["", ""]  # those two as the record has them
        self.folders: list[str] = []
        self.title = [0, ""]  # rank and digest
        self.captured_since: str | None = None
        self.judge: Json = {}
        self.seen: Json = {}  # recent ids, oldest first
        self.forgot = False  # whether the record holds ids that `seen` lacks
        self.cursors: dict[str, Json] = {}  # by transcript; the recent ones, oldest first
        self.shelved = 0  # the size of the file that holds the others
        self.hooks: dict[str, bool] = {}  # what this session's hooks are known to report

    @classmethod
    def load(cls, session_id: str, path: str) -> State:
        """As last saved, brought up to the record's end. Reads a bounded part of the record, and writes nothing."""
        state = cls(session_id, path)
        try:
            with open(state._saved_at(), "rb") as file:
                check, content = file.readline().strip(), file.readline()
            if check.decode() == record.digest(content):
                saved = json.loads(content)
                if saved.keys() == vars(state).keys() and saved["mark"] == mark_at(path, saved["size"]):
                    vars(state).update(saved, path=path)
        except (OSError, ValueError):
            pass
        if os.path.exists(path) and os.path.getsize(path) > state.size:
            state._catch_up()
        return state

    def save(self, size: int) -> None:
        """Overwrites in place, as a rename would wait for the disk. The check line exposes a torn write."""
        self.size, self.mark = size, mark_at(self.path, size)
        if len(self.seen) > RECENT_KEYS:
            # A prompt and a running call stay known, however much a subagent does meanwhile.
            keys = list(self.seen.items())
            awaited = [each for each in keys[:-RECENT_KEYS] if _is_awaited(*each)][-AWAITED_KEYS:]
            self.seen, self.forgot = dict(awaited + keys[-RECENT_KEYS:]), True
        if len(self.cursors) > RECENT_CURSORS:
            self._shelve([path for path in list(self.cursors)[: -RECENT_CURSORS // 2] if path != self.transcript])
        content = json.dumps(vars(self), separators=(",", ":")).encode() + b"\n"
        with open(open_private(self._saved_at(), os.O_WRONLY), "wb") as file:
            file.write(b"%s\n%s" % (record.digest(content).encode(), content))
            file.truncate()

    def cursor(self, path: str) -> Json | None:
        if path not in self.cursors and json.dumps(path).encode() in self._shelf():
            self.all_cursors()
        if cursor := self.cursors.pop(path, None):
            self.cursors[path] = cursor
        return cursor

    def all_cursors(self) -> dict[str, Json]:
        try:
            shelved = dict(map(json.loads, self._shelf().splitlines()))
            self.cursors = {path: at for path, at in shelved.items() if path not in self.cursors} | self.cursors
        except _UNUSABLE:
            pass  # those transcripts are read again
        self.shelved = 0
        return self.cursors

    def _shelve(self, files: list[str]) -> None:
        """Keeps a thousand finished subagents from slowing every hook."""
        lines = "".join(json.dumps([path, self.cursors.pop(path)]) + "\n" for path in files).encode()
        with open(open_private(f"{self._saved_at()}.cursors", os.O_WRONLY), "wb") as file:
            file.seek(self.shelved)
            self.shelved += file.write(lines)

    def _shelf(self) -> bytes:
        if not self.shelved or not os.path.exists(path := f"{self._saved_at()}.cursors"):
            return b""
        with open(path, "rb") as file:
            return file.read(self.shelved)

    def recall(self, everything: bool, loads: Loads = json.loads) -> None:
        """Brings back forgotten ids from the record: all of them, or as many as a hook has time for."""
        if self.forgot:
            recent, self.seen = self.seen, {}
            start = 0 if everything else max(0, os.path.getsize(self.path) - RECALL_BYTES)
            for event in self._events(start, loads):
                try:
                    self._note_id(event["event_type"], event["payload"], event.get("origin", record.CAPTURED))
                except _UNUSABLE:
                    continue
            for key, value in recent.items():
                self.seen.setdefault(key, value)
            self.forgot = start > 0

    def known(self, key: str, default: Any = None) -> Any:
        """Looking an id up keeps it among the recent ones."""
        if key not in self.seen:
            return default
        self.seen[key] = value = self.seen.pop(key)
        return value

    def note(self, event: Json) -> None:
        self.sequence = int(event["event_sequence_number"])
        self.last_id, self.last_hash = event["event_id"], str(event.get("hash", ""))
        event_type, payload, origin = event["event_type"], event["payload"], event.get("origin", record.CAPTURED)
        if origin == record.CAPTURED and not self.captured_since:
            self.captured_since = str(event["timestamp_utc"])
        if event_type in record.LOCATING:
            self.located = [str(payload.get("project", "")), str(payload.get("transcript", ""))]
            self.project, self.transcript = self.project or self.located[0], self.transcript or self.located[1]
            self.folders = [str(folder) for folder in payload.get("folders", self.folders)]
        elif event_type == record.TITLED:
            self.title = [int(payload["rank"]), record.digest(payload["title"])]
        self._note_id(event_type, payload, origin)
        remember(self.judge, event)

    def _note_id(self, event_type: str, payload: Json, origin: str) -> None:
        seen, call_id = self.seen, payload.get("tool_use_id", "")
        if event_type == record.CALL:
            bits = RECORDED | (HOOKED if origin == record.CAPTURED else 0)
            bits |= SECRET if "read-secrets" in payload.get("risks", ()) else 0
            bits |= UNKNOWN_TOOL if "unknown_tool" in payload.get("traits", ()) else 0
            seen[call_id] = bits | seen.get(call_id, 0)
            if (digest := payload.get("input_digest")) and call_id:
                seen[f"running:{call_id}"] = digest
            elif digest:
                seen[f"unnamed:{digest}"] = seen.pop(f"unnamed:{digest}", 0) + 1
                self.hooks["unnamed_calls"] = True
        elif "outcome" in payload:
            seen.pop(f"running:{call_id}", None)
            seen[call_id] = ANSWERED | seen.get(call_id, 0)
        elif "llm_turn_id" in payload:
            counts = [int(payload.get(field, 0)) for field in record.TOKEN_FIELDS]
            seen[f"turn:{payload['llm_turn_id']}"] = [*counts, len(payload.get("tool_use_ids", ()))]
        elif key := key_of(event_type, payload):
            seen[key] = 1
        if "prompt_kind" in payload and "line_id" not in payload:
            self.hooks["prompts"] = True
            seen[f"typed:{payload['prompt_digest']}"] = int("prompt_id" in payload)
            seen[f"{payload['prompt_kind']}:{payload.get('prompt_id')}"] = 1

    def _catch_up(self) -> None:
        start = max(self.size, os.path.getsize(self.path) - (RECALL_BYTES if paths.shared_record() else REBUILD_BYTES))
        skipped = start > self.size
        first = [next(self._events(0, json.loads, lines=1), {})] if skipped and not self.sequence else []
        for event in (*first, *self._events(start, json.loads)):
            try:
                self.note(event)
            except _UNUSABLE:
                continue
        if skipped and self.sequence:
            self.forgot = True
            self.judge |= PROMPTED

    def _events(self, start: int, loads: Loads, lines: int = -1) -> Iterator[Json]:
        with open(self.path, "rb") as file:
            file.seek(start)
            while lines and (line := file.readline(RECALL_BYTES)):
                lines -= 1
                try:
                    if (event := loads(line))["session_id"] == self.session_id:
                        yield event
                except _UNUSABLE:
                    continue

    def _saved_at(self) -> str:
        return paths.home("state", f"{record.file_name(self.session_id)}.state")


def key_of(event_type: str, payload: Json) -> str | None:
    """What makes an event the same one when it comes again; calls, results and turns have ids of their own."""
    if "line_id" in payload:
        return f"{event_type}:{payload['line_id']}"
    if "prompt_id" in payload:
        return f"prompt:{payload['prompt_id']}:{payload['prompt_digest']}"
    if event_type == record.SUBAGENT:
        return f"subagent:{payload['subagent']}:{'started_by' in payload}"
    return f"gap:{payload['gap_id']}" if "gap_id" in payload else None


def _is_awaited(key: str, value: Any) -> bool:
    if key.startswith(("prompt:", "human:", "command:", "typed:", "unnamed:")):
        return True
    return isinstance(value, int) and value & (HOOKED | ANSWERED) == HOOKED


def mark_at(path: str, offset: int) -> str:
    """A digest of the bytes before an offset, to tell whether a file is still the one that was read."""
    with open(path, "rb") as file:
        start = file.seek(max(0, offset - 256))
        return record.digest(file.read(offset - start))
