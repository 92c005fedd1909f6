"""Five-hour windows, in which subscriptions count use. One opens on the hour before the first turn outside any."""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import UTC, datetime

from msgspec import Struct

from sentience_engine.system.times import seconds

WINDOW_SECONDS = 5 * 3600


class Burn(Struct):
    """The pace of a window that is still open."""

    window: str  # its row's key
    ends: str
    usd_per_hour: float | None
    tokens_per_minute: int
    projected_usd: float | None  # by its end, at this pace


class Windows:
    def __init__(self, turn_times: Iterable[str]) -> None:
        self._starts: list[float] = []
        for time in sorted(filter(None, map(seconds, set(turn_times)))):
            if not self._starts or time >= self._starts[-1] + WINDOW_SECONDS:
                self._starts.append(time - time % 3600)

    def start_of(self, time: str) -> str:
        """Empty for a time that cannot be read."""
        at = bisect_right(self._starts, seconds(time) or 0)
        return _written(self._starts[at - 1]) if at else ""


def burn_of(window: str, start: str, first_turn: str, tokens: int, cost_usd: float | None, now: float) -> Burn | None:
    """None if the window has closed."""
    end = (seconds(start) or 0) + WINDOW_SECONDS
    if now >= end:
        return None
    hours = max(now - (seconds(first_turn) or 0), 60) / 3600
    burn = Burn(window, _written(end), None, round(tokens / hours / 60), None)
    if cost_usd is not None:
        burn.usd_per_hour = round(cost_usd / hours, 4)
        burn.projected_usd = round(cost_usd + burn.usd_per_hour * (end - now) / 3600, 4)
    return burn


def _written(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
