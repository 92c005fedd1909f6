"""The baseline as a check reads it: without pydantic, and without the fields that only people need."""

from __future__ import annotations

from typing import NamedTuple

import msgspec

from sentience_engine.quality.json_files import Direction

Metrics = dict[str, tuple[int | float, Direction]]


class Known(NamedTuple):
    """An entry of the baseline, and its place there."""

    number: int
    fingerprint: str
    file: str
    check: str
    rule: str


class Accepted(msgspec.Struct):
    entries: list[Known]
    metrics: Metrics
