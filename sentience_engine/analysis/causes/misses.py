"""Finds the turns that paid again for context which the cache should have held, and says why."""

from typing import NamedTuple

from sentience_engine.model.events import Counts, TurnUsage
from sentience_engine.system.times import seconds

SMALLEST_MISS = 4096  # tokens: providers cache in blocks, and nothing shorter than a minimum
_SHORT_LIFETIME = 5 * 60
_LONG_LIFETIME = 60 * 60


class Miss(NamedTuple):
    tokens: int
    reason: str
    label: str


class Cache:
    """The provider's cache of the main agent's context."""

    def __init__(self) -> None:
        self.misses = 0
        self.missed_tokens = 0
        self._in_use = False
        self._lifetime = _SHORT_LIFETIME
        self._model = ""
        self._time = ""

    def miss_in(self, turn: TurnUsage, counts: Counts, known_tokens: int, after_compaction: bool) -> Miss | None:
        """Takes each turn in order. `known_tokens` of its context were in the turn before too."""
        _, _, read, written = counts
        missed = known_tokens - read
        miss = None
        if self._in_use and missed >= SMALLEST_MISS:
            miss = Miss(missed, *self._why(turn, after_compaction))
            self.misses += 1
            self.missed_tokens += missed
        if read or written:
            self._in_use = True
        if written:
            self._lifetime = _LONG_LIFETIME if turn.cached_write_1h else _SHORT_LIFETIME
        self._model = turn.model
        self._time = turn.time
        return miss

    def _why(self, turn: TurnUsage, after_compaction: bool) -> tuple[str, str]:
        idle = (seconds(turn.time) or 0) - (seconds(self._time) or 0)
        if after_compaction:
            return "compaction", "Cache miss after compaction"
        if idle > self._lifetime:
            return "idle", f"Cache miss after an idle gap of {_length_of(idle)}"
        if turn.model != self._model:
            return "model", f"Cache miss after a change to {turn.model}"
        return "unknown", "Unexplained cache miss"


def _length_of(gap_seconds: float) -> str:
    minutes = round(gap_seconds / 60)
    if minutes < 120:
        return f"{minutes} minutes"
    if minutes < 48 * 60:
        return f"{round(minutes / 60)} hours"
    return f"{round(minutes / (24 * 60))} days"
