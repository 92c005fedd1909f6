"""Pairs each result in a conversation with its call."""

from __future__ import annotations

from sentience_engine.system.times import seconds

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
        if result.duration_ms is None:
            began = seconds(call.time)
            ended = seconds(result.time)
            if began and ended:
                result.duration_ms = round(max(0, ended - began) * 1000)
        return call.tool
