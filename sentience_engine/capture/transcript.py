"""The one reader of Claude Code's transcripts. It yields prompts, replies, results and notices, in file order.

Their text is as the client wrote it: mask it before you store or show it.
"""

from __future__ import annotations

import json
import os
from itertools import groupby

from sentience_engine.capture import wording
from sentience_engine.sources.jsonl import Lines
from sentience_engine.system import times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sentience_engine.sources.jsonl import Json, Loads

_TOO_MANY = 1 << 40
_BLOCK_BYTES = 1 << 17


class Entry:
    offset: int
    line_id: str
    time: str  # empty if no line so far had one
    cwd: str
    agent: str | None


class Prompt(Entry):
    def __init__(self, text: str, prompt_id: str, is_command: bool, queued: bool) -> None:
        self.text, self.prompt_id, self.is_command, self.queued = text, prompt_id, is_command, queued


class Reply(Entry):
    """One line of a turn: mostly one text or one call, with the turn's usage as far as it was known."""

    def __init__(self, message: Json, line: Json) -> None:
        self.message_id, self.request_id = text_of(message, "id"), text_of(line, "requestId")
        self.copied = "requestSessionId" in line and line["requestSessionId"] not in (None, line.get("sessionId"))
        self.model = text_of(message, "model")
        self.usage = object_of(message, "usage")
        self.finished = bool(message.get("stop_reason"))
        self.content = message.get("content")
        self.calls: list[tuple[str, str, object]] = []
        for block in self.content if isinstance(self.content, list) else ():
            if isinstance(block, dict) and block.get("type") == "tool_use" and text_of(block, "id"):
                self.calls.append((block["id"], text_of(block, "name"), block.get("input")))

    @property
    def text(self) -> str:
        return content_text(self.content)


class Result(Entry):
    def __init__(self, block: Json, line: Json) -> None:
        self.call_id = text_of(block, "tool_use_id")
        self.text = content_text(block.get("content"))
        self.details = object_of(line, "toolUseResult")  # an edit's patch, a subagent's id
        denial = text_of(line, "toolDenialKind")
        if block.get("is_error") is not True:
            self.outcome = "interrupted" if self.details.get("interrupted") is True else "ok"
        elif denial in ("cancelled", "interrupted") or line.get("toolCallEnded") == "stopped_during_run":
            self.outcome = "interrupted"  # the client calls it denied, though it may have done part of its work
        else:
            self.outcome = "refused" if denial else wording.failure_outcome(self.text)


class Notice(Entry):
    """A custom-title, ai-title, summary, compaction, api-error, interrupt, folders, or a subagent's task."""

    def __init__(self, kind: str, text: str = "", data: Any = None) -> None:
        self.kind, self.text, self.data = kind, text, data


class Transcript:
    def __init__(self, path: str, start: int = 0, loads: Loads = json.loads) -> None:
        self.lines = Lines(path, start, loads)
        self.agent = subagent_of(path)
        self._sidechains: dict[str, str] = {}

    def __iter__(self) -> Iterator[Entry]:
        time = cwd = ""
        # A block of lines is decoded, then read, then passed on: the CPU does that faster than a line at a time.
        for _, block in groupby(self.lines, lambda each: each[0] // _BLOCK_BYTES):
            entries = []
            for offset, line in list(block):
                time = times.normalised(line.get("timestamp")) or time
                cwd, line_id = text_of(line, "cwd") or cwd, text_of(line, "uuid")
                agent = self.agent or (self._sidechain(line, line_id) if line.get("isSidechain") is True else None)
                for entry in _entries(line, agent):
                    entry.offset, entry.line_id, entry.time, entry.cwd, entry.agent = offset, line_id, time, cwd, agent
                    entries.append(entry)
            yield from entries

    def _sidechain(self, line: Json, line_id: str) -> str:
        """Early clients kept subagents in the main file, unnamed: each chain is named after its first line."""
        agent = text_of(line, "agentId") or self._sidechains.get(text_of(line, "parentUuid")) or line_id[:8]
        self._sidechains[line_id] = agent or "sidechain"
        return self._sidechains[line_id]


def _entries(line: Json, agent: str | None) -> list[Entry]:
    kind, message = line.get("type"), object_of(line, "message")
    if kind == "assistant" and message:
        if message.get("model") != "<synthetic>":
            return [Reply(message, line)]
        return [Notice("api-error", content_text(message.get("content")))] if line.get("isApiErrorMessage") else []
    if kind == "user":
        content = message.get("content")
        results: list[Entry] = [Result(block, line) for block in _blocks(content, "tool_result")]
        if agent and not results:
            return [] if line.get("parentUuid") else [Notice("task", content_text(content))]
        return results or _prompt(line, content, queued=False)
    if kind == "attachment":
        attachment = object_of(line, "attachment")
        if attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt" and not agent:
            return _prompt({**line, **attachment}, attachment.get("prompt"), queued=True)
        folders = object_of(attachment, "snapshot").get("additionalWorkingDirectories")
        return [Notice("folders", data=folders)] if folders and isinstance(folders, list) else []
    if kind == "system" and line.get("subtype") == "compact_boundary":
        return [Notice("compaction", text_of(object_of(line, "compactMetadata"), "trigger"))]
    if kind in ("custom-title", "ai-title", "summary"):
        title = text_of(line, "customTitle") or text_of(line, "aiTitle") or text_of(line, "summary")
        return [Notice(kind, title, line.get("leafUuid"))] if title else []
    return []


def _prompt(line: Json, content: object, queued: bool) -> list[Entry]:
    if (
        line.get("isMeta")
        or line.get("isCompactSummary")
        or object_of(line, "origin").get("kind") not in (None, "human")
    ):
        return []
    written = content_text(content)
    if written.startswith(wording.INTERRUPT):
        return [Notice("interrupt")]
    text = wording.human_prompt(written)
    if text is None and _blocks(content, "image"):
        text = wording.human_prompt(f"{written}[image]")
    return [Prompt(text, text_of(line, "promptId"), wording.is_expanded_command(written), queued)] if text else []


def subagent_of(path: str) -> str | None:
    name = os.path.basename(path)
    return name[len("agent-") : -len(".jsonl")] if name.startswith("agent-") and name.endswith(".jsonl") else None


def content_text(content: object) -> str:
    if isinstance(content, str):
        return content
    return "\n".join([text_of(block, "text") for block in _blocks(content, "text")])


def text_of(fields: Json, key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def object_of(fields: Json, key: str) -> Json:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def count_of(fields: Json, key: str) -> int:
    value: Any = fields.get(key)
    if type(value) is int and 0 <= value < _TOO_MANY:
        return value
    if isinstance(value, str) and value.isdecimal():
        value = float(value)
    return int(value) if type(value) in (int, float) and 0 <= value < _TOO_MANY else 0


def _blocks(content: object, kind: str) -> list[Json]:
    blocks = content if isinstance(content, list) else ()
    return [block for block in blocks if isinstance(block, dict) and block.get("type") == kind]
