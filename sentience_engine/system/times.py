"""Writes and reads times. In records they are UTC text of one fixed shape, so they sort as strings."""

from __future__ import annotations

import time
from functools import lru_cache

from sentience_engine.system.fast_imports import LaterModule

TYPE_CHECKING = False
if TYPE_CHECKING:
    import datetime
else:
    datetime = LaterModule("_datetime")  # its C half alone, and most hook calls never parse a time

_QUARTERS = {f"{minute:02}": f"{minute // 15 * 15:02}:00.000Z" for minute in range(60)}


def now() -> str:
    return _text(int(time.time() * 1000))


def timestamp(epoch: float) -> str:
    whole, fraction = divmod(epoch, 1)
    return _text(int(whole) * 1000 + int(fraction * 1000 + 0.001))  # a float may fall just short of its millisecond


@lru_cache(1)  # an import asks for the time many times a millisecond
def _text(millisecond: int) -> str:
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(millisecond // 1000))}.{millisecond % 1000:03}Z"


def seconds(text: str | None) -> float | None:
    """A time as seconds since the epoch, or None for what is not a time."""
    moment = moment_of(text)
    return moment.timestamp() if moment else None


def moment_of(text: str | None) -> datetime.datetime | None:
    """A time that names no zone is in UTC."""
    try:
        moment = datetime.datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=datetime.UTC)


def quarter_hour(text: str) -> str:
    """The start of the quarter of an hour that a time lies in, or empty."""
    text = normalised(text)
    quarter = _QUARTERS.get(text[14:16])
    return text[:14] + quarter if quarter else ""


def normalised(value: object) -> str:
    """Any ISO time in the record's shape, or empty."""
    if not isinstance(value, str):
        return ""
    if len(value) == 24 and value[23] == "Z" and value[10] == "T" and value[:4].isdigit():
        return value
    epoch = seconds(value)
    return "" if epoch is None else timestamp(epoch)
