"""Reads the lines of one of Claude Code's transcripts as prompts, replies, results and notices, in file order.

Their text is as the client wrote it: mask it before you store or show it.
"""

from __future__ import annotations

import json

from sentience_engine.sources.claude_code import message_patterns as patterns
from sentience_engine.sources.claude_code.background import NOTIFICATIONS
from sentience_engine.sources.claude_code.locations import subagent_of
from sentience_engine.sources.claude_code.prompt_queue import PromptQueue
from sentience_engine.sources.jsonl import Lines
from sentience_engine.system import times
from sentience_engine.system.json_values import first_text, object_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sentience_engine.sources.jsonl import Loads
    from sentience_engine.system.json_values import Json

MADE_UP_MODEL = "<synthetic>"  # of replies that the client wrote itself
TITLE_RANKS = {"summary": 1, "ai-title": 2, "custom-title": 3}


class Line:
    offset: int
    id: str
    time: str  # empty if no line so far had one
    cwd: str
    branch: str
    agent: str | None
    permission_mode: str


class PromptLine(Line):
    def __init__(self, text: str, prompt_id: str, kind: str, queued: bool) -> None:
        self.text = text
        self.prompt_id = prompt_id
        self.kind = kind  # as in messages.Prompt
        self.queued = queued  # it was typed during a turn


class ReplyLine(Line):
    """One line of a turn: mostly one text or one call, with the turn's usage as far as it was known."""

    def __init__(self, message: Json, fields: Json) -> None:
        self.message_id = text_of(message, "id")
        self.request_id = text_of(fields, "requestId")
        self.copied = fields.get("requestSessionId") not in (None, fields.get("sessionId"))
        self.model = text_of(message, "model")
        self.usage = object_of(message, "usage")
        self.stop_reason = message.get("stop_reason")
        self.text = ""
        self.call_ids: list[str] = []
        self.calls: list[Json] = []  # their blocks
        self._take(message.get("content"))

    def _take(self, content: object) -> None:
        if isinstance(content, str):
            self.text = content
        if not isinstance(content, list):
            return
        texts = []
        for block in content:
            kind = isinstance(block, dict) and block.get("type")
            if kind == "text":
                texts.append(text_of(block, "text"))
            elif kind == "tool_use" and text_of(block, "id"):
                self.call_ids.append(block["id"])
                self.calls.append(block)
        self.text = "\n".join(texts)


class ResultLine(Line):
    def __init__(self, block: Json, fields: Json, position: int) -> None:
        self.block = position  # among its line's results
        self.call_id = text_of(block, "tool_use_id")
        self.text = content_text(block.get("content"))
        self.details = object_of(fields, "toolUseResult")  # an edit's patch, a subagent's id
        self.outcome = self._outcome(block, fields)

    def _outcome(self, block: Json, fields: Json) -> str:
        if block.get("is_error") is not True:
            return "interrupted" if self.details.get("interrupted") is True else "ok"
        denial = text_of(fields, "toolDenialKind")
        if denial in ("cancelled", "interrupted") or fields.get("toolCallEnded") == "stopped_during_run":
            return "interrupted"  # the client calls it denied, though it may have done part of its work
        if denial:
            return "refused"
        return patterns.failure_outcome(self.text)


class Notice(Line):
    """Anything else that matters, such as a title, a compaction, an api-error or a subagent's task."""

    def __init__(self, kind: str, text: str = "", data: Any = None) -> None:
        self.kind = kind
        self.text = text
        self.data = data


class Transcript:
    def __init__(self, path: str, start: int = 0, loads: Loads = json.loads) -> None:
        self.path = path
        self.objects = Lines(path, start, loads)
        self.agent = subagent_of(path)
        self.project = ""  # the first folder that the lines read so far name
        self._sidechains: dict[str, str] = {}

    def __iter__(self) -> Iterator[Line]:
        time = cwd = mode = ""
        for offset, fields in self._whole_lines():
            time = times.normalised(fields.get("timestamp")) or time
            cwd = text_of(fields, "cwd") or cwd
            mode = text_of(fields, "permissionMode") or mode
            line_id = text_of(fields, "uuid")
            agent = text_of(fields, "nestedAgent") or self.agent
            if not agent and fields.get("isSidechain") is True:
                agent = self._sidechain(fields, line_id)
            for line in _lines_in(fields, agent):
                self.project = self.project or cwd
                line.offset = offset
                line.id = line_id
                line.time = time
                line.cwd = cwd
                line.agent = agent
                line.permission_mode = mode
                line.branch = text_of(fields, "gitBranch")
                yield line

    def _whole_lines(self) -> Iterator[tuple[int, Json]]:
        """The file's lines, with those that some clients nest in another or leave out."""
        queue = PromptQueue()
        for offset, fields in self.objects:
            if fields.get("type") == "progress":
                if nested := _nested_line(fields):
                    yield offset, nested
                continue
            if not fields.get("isSidechain"):
                for missing in queue.lines_missing_before(fields):
                    yield offset, missing
            yield offset, fields

    def _sidechain(self, fields: Json, line_id: str) -> str:
        """Early clients kept subagents in the main file, unnamed: each chain is named after its first line."""
        agent = text_of(fields, "agentId") or self._sidechains.get(text_of(fields, "parentUuid")) or line_id[:8]
        self._sidechains[line_id] = agent or "sidechain"
        return self._sidechains[line_id]


def content_text(content: object) -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join([text_of(block, "text") for block in _blocks(content, "text")])


def _nested_line(progress: Json) -> Json | None:
    """The subagent's line inside a progress line. The subagent's own file may be missing."""
    data = object_of(progress, "data")
    if data.get("type") != "agent_progress":
        return None
    nested = progress | object_of(data, "message")
    nested["nestedAgent"] = text_of(data, "agentId") or text_of(progress, "parentToolUseID")
    if content_text(object_of(nested, "message").get("content")) == data.get("prompt"):
        nested["parentUuid"] = None  # its task, which starts its chain
    return nested


def _lines_in(fields: Json, agent: str | None) -> list[Line]:
    kind = fields.get("type")
    if kind == "assistant":
        return _from_assistant(fields)
    if kind == "user":
        return _from_user(fields, agent)
    if kind == "attachment":
        return _from_attachment(fields, agent)
    if kind == "system" and fields.get("subtype") == "compact_boundary":
        return [Notice("compaction", text_of(object_of(fields, "compactMetadata"), "trigger"))]
    if kind == "call-started":  # written once the call has any permission that it needs
        return [Notice("running", text_of(fields, "toolUseId"))]
    if kind == "queue-operation" and text_of(fields, "content").startswith(NOTIFICATIONS):
        return [Notice("notification", fields["content"])]
    if kind == "cost-state" and type(fields.get("totalCostUSD")) in (int, float):
        return [Notice("cost", data=fields["totalCostUSD"])]
    if isinstance(kind, str) and kind in TITLE_RANKS:
        title = first_text(fields, ("customTitle", "aiTitle", "summary"))
        return [Notice(kind, title, fields.get("leafUuid"))] if title else []
    return []


def _from_assistant(fields: Json) -> list[Line]:
    message = object_of(fields, "message")
    if not message:
        return []
    if message.get("model") != MADE_UP_MODEL:
        return [ReplyLine(message, fields)]
    if fields.get("isApiErrorMessage"):
        return [Notice("api-error", content_text(message.get("content")))]
    return []


def _from_user(fields: Json, agent: str | None) -> list[Line]:
    content = object_of(fields, "message").get("content")
    if results := _blocks(content, "tool_result"):
        lines: list[Line] = [ResultLine(block, fields, at) for at, block in enumerate(results)]
        if not agent and content != results and (typed := patterns.typed_with_approval(content_text(content))):
            lines.append(PromptLine(typed, "", "human", queued=True))
        return lines
    if (text := content_text(content)).startswith(NOTIFICATIONS):
        return [Notice("notification", text)]
    if not agent:
        return _prompt(fields, content, queued=False)
    if fields.get("parentUuid"):
        return []
    return [Notice("task", text, text_of(fields, "parentToolUseID"))]


def _from_attachment(fields: Json, agent: str | None) -> list[Line]:
    attachment = object_of(fields, "attachment")
    kind = attachment.get("type")
    if kind == "queued_command":
        if (text := content_text(attachment.get("prompt"))).startswith(NOTIFICATIONS):
            return [Notice("notification", text)]
        if attachment.get("commandMode") == "prompt" and not agent:
            return _prompt(fields | attachment, attachment.get("prompt"), queued=True)
    if kind in ("file", "already_read_file") and text_of(attachment, "filename"):
        shown = text_of(object_of(object_of(attachment, "content"), "file"), "content")
        return [Notice("file", attachment["filename"], shown)]
    folders = object_of(attachment, "snapshot").get("additionalWorkingDirectories")
    if folders and isinstance(folders, list):
        return [Notice("folders", data=folders)]
    return []


def _prompt(fields: Json, content: object, queued: bool) -> list[Line]:
    written = content_text(content)
    prompt_id = text_of(fields, "promptId")
    if task := patterns.teammate_task(written):
        return [PromptLine(task, prompt_id, "task", queued)]
    if fields.get("turnOrigin") == "scheduled" and not fields.get("turnCompanion"):
        return [PromptLine(patterns.human_prompt(written) or written, prompt_id, "scheduled", queued)]
    author = object_of(fields, "origin").get("kind")
    if fields.get("isCompactSummary") or written.startswith(patterns.OWN_OUTPUT):
        return [Notice("history", written)]
    if fields.get("isMeta") or author not in (None, "human"):
        return []
    if written.startswith(patterns.INTERRUPT):
        return [Notice("interrupt")]
    if typed := patterns.typed_for_the_client(written):
        return [Notice("remark", typed)]
    if not queued and written.partition(" ")[0] == "/compact":  # the client writes it again, expanded
        return []
    text = patterns.human_prompt(written)
    if text is None and _blocks(content, "image"):
        text = patterns.human_prompt(f"{written}[image]")
    if not text:
        return []
    is_command = patterns.looks_like_command(text) if queued else patterns.is_expanded_command(written)
    kind = "command" if is_command else "human"
    return [PromptLine(text, prompt_id, kind, queued)]


def _blocks(content: object, kind: str) -> list[Json]:
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") == kind]
