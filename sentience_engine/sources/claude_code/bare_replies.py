"""Decodes only a transcript's reply lines, and only the fields that turns are made from: a sliver of its bytes."""

import os
from collections.abc import Iterator
from typing import Any

import msgspec
import stringzilla

from sentience_engine.sources.claude_code.transcript import MADE_UP_MODEL, Transcript
from sentience_engine.sources.jsonl import LINE_LIMIT
from sentience_engine.system.times import normalised

_PIECE_BYTES = 1 << 18


class _Block(msgspec.Struct, gc=False):
    type: str = ""
    id: str = ""


class _Message(msgspec.Struct, gc=False):
    id: str = ""
    model: str = ""
    usage: dict[str, Any] | None = None
    stop_reason: str | None = None
    content: list[_Block] | str = ""


class _Progress(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    agent_id: str = ""
    message: "_Line | None" = None


class _Line(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    uuid: str = ""
    timestamp: str = ""
    session_id: str | None = None
    request_id: str | None = None
    request_session_id: str | None = None
    is_sidechain: bool = False
    agent_id: str = ""
    message: _Message | None = None
    data: _Progress | None = None


class BareReply(msgspec.Struct, gc=False):
    """As much of a ReplyLine as Turns needs."""

    offset: int
    id: str
    time: str
    agent: str | None
    message_id: str
    request_id: str
    copied: bool
    model: str
    usage: dict[str, Any]
    stop_reason: Any
    call_ids: list[str]


_decode = msgspec.json.Decoder(_Line).decode


def bare_replies(transcript: Transcript) -> Iterator[BareReply]:
    """Raises ValueError at a line that only a whole reading understands."""
    for offset, text in _lines_holding(transcript.path, b'"assistant"'):
        outer = line = _decode(text)
        agent = transcript.agent
        if outer.type == "progress" and outer.data and outer.data.type == "agent_progress" and outer.data.message:
            line, agent = outer.data.message, outer.data.agent_id
        elif outer.is_sidechain:
            agent = agent or outer.agent_id
        message = line.message
        if line.type != "assistant" or not message or message.model == MADE_UP_MODEL:
            continue
        time = normalised(line.timestamp)
        if not time or not message.id or agent == "":
            raise ValueError("its time, its turn or its subagent shows only in other lines")
        blocks = [] if isinstance(message.content, str) else message.content
        yield BareReply(
            offset,
            line.uuid or outer.uuid,
            time,
            agent,
            message.id,
            line.request_id or "",
            line.request_session_id not in (None, outer.session_id),
            message.model,
            message.usage or {},
            message.stop_reason,
            [block.id for block in blocks if block.type == "tool_use" and block.id],
        )


def _lines_holding(path: str, wanted: bytes) -> Iterator[tuple[int, bytes]]:
    """The lines that have these bytes in them, each with its offset. The others are never split off."""
    for offset, piece, length in _pieces(path):
        end = 0
        while (position := stringzilla.find(piece, wanted, end, length)) >= 0:
            start = piece.rfind(b"\n", 0, position) + 1
            end = piece.find(b"\n", position) + 1 or length
            yield offset + start, piece[start:end]


def _pieces(path: str) -> Iterator[tuple[int, bytes, int]]:
    """A file in pieces that start a line, each with its offset and the length of its whole lines."""
    offset, size = 0, _PIECE_BYTES
    with open(path, "rb", buffering=0) as file:
        while piece := os.pread(file.fileno(), size, offset):
            length = piece.rfind(b"\n") + 1 if len(piece) == size else len(piece)
            if length:
                yield offset, piece, length
                offset, size = offset + length, _PIECE_BYTES
            elif size < LINE_LIMIT:
                size *= 2
            else:
                raise ValueError("a line is too long to read")
