"""Picks the rows that tell a session's story."""

from collections import deque
from typing import Any

from sentience_engine.analysis.listener import Listener
from sentience_engine.analysis.report import Row
from sentience_engine.model import events

KEY_EVENTS_KEPT = 300


class KeyEvents(Listener):
    def __init__(self) -> None:
        self.rows: deque[Row] = deque(maxlen=KEY_EVENTS_KEPT)
        self.count = 0

    def remark(self, row: Row, event: events.Event) -> None:
        self._add(row)

    def call(self, row: Row, event: events.CallStarted) -> None:
        if _is_telling(row):
            self._add(row)

    def result(self, row: Row, event: events.CallFinished) -> None:
        if row.outcome != "ok" and not _is_telling(row):
            self._add(row)

    def work(self, flagged: list[Row]) -> list[Any]:
        return []

    def _add(self, row: Row) -> None:
        self.rows.append(row)
        self.count += 1


def _is_telling(call: Row) -> bool:
    return bool(call.changes) or "subagent" in call.traits
