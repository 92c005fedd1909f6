"""Pairs each result in a conversation with its call."""

from __future__ import annotations

from sentience_engine.model.tools import FileWrite
from sentience_engine.system.times import moment_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.messages import Call, Result
    from sentience_engine.model.tools import ToolCall


class Pairing:
    """Holds each call only until its end is seen."""

    def __init__(self) -> None:
        self._running: dict[str, Call] = {}
        self._in_background: set[str] = set()

    def start(self, call: Call) -> None:
        self._running[call.id] = call

    def finish(self, result: Result) -> ToolCall | None:
        """The tool that was called, if that is known. A result with no duration gets the time since its call."""
        call = self._running.get(result.id)
        if not call:
            return None
        if result.in_background:
            self._in_background.add(result.id)
        else:
            del self._running[result.id]
            result.ends_background |= result.id in self._in_background
        if result.duration_ms is None and not _only_waited(call, result):
            result.duration_ms = milliseconds_between(call.time, result.time)
        return call.tool


def milliseconds_between(start: str, end: str) -> int | None:
    began = moment_of(start)
    ended = moment_of(end)
    if not began or not ended:
        return None
    return round((ended - began).total_seconds() * 1000) if ended > began else 0


def _only_waited(call: Call, result: Result) -> bool:
    """An edit takes no time and a refused call never ran, so what passed was spent waiting for permission."""
    return result.outcome == "refused" or isinstance(call.tool, FileWrite)
