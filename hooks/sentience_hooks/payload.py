"""Reads the JSON object that an agent gives a hook on standard input."""

from __future__ import annotations

import json
import os
import re
import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SIZE_LIMIT = 64 << 20
PATIENCE_SECONDS = 2.0
_BLOCK = 1 << 16
_PLAIN_FIELDS = "session_id|transcript_path|cwd|hook_event_name|tool_name|tool_use_id|agent_id|prompt_id"


def read_payload() -> dict[str, Any]:
    """Empty for empty input; ValueError for anything but an object.

    Stops at the object's end, as the input may stay open.
    Past the limits on size and nesting only the identifying fields are kept, and `over_limit` is set.
    """
    data = bytearray()
    while select.select([0], [], [], PATIENCE_SECONDS)[0] and (block := os.read(0, _BLOCK)):
        data += block
        if len(data) > SIZE_LIMIT:
            return _identify(data[:_BLOCK] + _last_block(data[-_BLOCK:]))
        # Each try parses everything so far, so a large input must first have fallen silent.
        if block.rstrip().endswith(b"}") and not select.select([0], [], [], len(data) // _BLOCK * 0.0002)[0]:
            try:
                return _parse(data)
            except ValueError:
                continue
    return _parse(data) if data.strip() else {}


def _parse(data: bytearray) -> dict[str, Any]:
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except RecursionError:
        return _identify(data[:_BLOCK] + data[-_BLOCK:])
    if not isinstance(payload, dict):
        raise ValueError("the hook's input is not a JSON object")
    return payload


def _last_block(last: bytearray) -> bytearray:
    while select.select([0], [], [], PATIENCE_SECONDS)[0] and (block := os.read(0, _BLOCK)):
        last = last[-_BLOCK:] + block
    return last


def _identify(ends: bytearray) -> dict[str, Any]:
    fields = re.findall(rf'"({_PLAIN_FIELDS})"\s*:\s*("(?:[^"\\]|\\.){{0,4096}}")', ends.decode("utf-8", "replace"))
    return {"over_limit": True, **{name: json.loads(value) for name, value in reversed(fields)}}
