"""The daily, weekly and monthly budgets, against the spending as it was last added up. It stays light for the hook."""

from __future__ import annotations

import json
import os
import time

from sentience_engine.model.value import Value
from sentience_engine.system import paths
from sentience_engine.system.files import open_private, write_atomically
from sentience_engine.system.hashing import file_stamp
from sentience_engine.system.json_values import object_of, read_object
from sentience_engine.system.settings import SettingsError, read_section, settings_path

PERIODS = ("daily", "weekly", "monthly")
RECOUNT_SECONDS = 120


class Budget(Value):
    period: str = ""
    start: str = ""  # its first day
    limit_usd: float = 0.0
    spent_usd: float = 0.0

    @property
    def is_reached(self) -> bool:
        return self.spent_usd >= self.limit_usd


def limits() -> dict[str, float]:
    """Of the periods that have one. Raises SettingsError if the settings cannot be understood."""
    chosen = read_section("budgets", dict.fromkeys(PERIODS, 0.0))
    for period, limit in chosen.items():
        if not 0 <= limit < float("inf"):
            raise SettingsError(f"{settings_path()}: budgets.{period} must be an amount in dollars, or 0 for none")
    return {period: limit for period, limit in chosen.items() if limit}


def has_limits() -> bool:
    try:
        return bool(limits())
    except SettingsError:  # `status` says so
        return False


def first_days() -> dict[str, str]:
    """The local date on which each current period began. A week begins on Monday."""
    from datetime import date, timedelta

    today = date.fromtimestamp(time.time())
    days = (today, today - timedelta(days=today.weekday()), today.replace(day=1))
    return dict(zip(PERIODS, map(str, days), strict=True))


def against(spending: dict[str, float]) -> list[Budget]:
    """`spending` has what was spent since each of some days."""
    starts = first_days()
    return [
        Budget(period=period, start=starts[period], limit_usd=limit, spent_usd=spending[starts[period]])
        for period, limit in limits().items()
        if isinstance(spending.get(starts[period]), float)
    ]


def last_counted() -> list[Budget]:
    """Without reading any session."""
    return against(object_of(read_object(_count_path()), "since")) if has_limits() else []


def save_count(spending: dict[str, float]) -> None:
    write_atomically(_count_path(), json.dumps({"since": spending}).encode())


def claim_recount() -> bool:
    """Whether the count is old enough to be made again. The caller is then taken to be making it."""
    _, counted = file_stamp(_count_path()) or (0, 0)
    if abs(time.time() - counted / 1e9) < RECOUNT_SECONDS:
        return False
    os.close(open_private(_count_path(), os.O_WRONLY))
    os.utime(_count_path())
    return True


def _count_path() -> str:
    return paths.home("cache", "spending.json")
