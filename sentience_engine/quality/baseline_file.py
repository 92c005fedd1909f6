"""`.sentiness/baseline.json`. Fields that are not ours are kept."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from sentience_engine.quality.accepted import Accepted, Known
from sentience_engine.quality.json_files import Direction
from sentience_engine.quality.models import OpenDocument


class Spot(OpenDocument):
    file: str
    start_line: int | None = None


class Entry(OpenDocument):
    check_id: str
    rule_id: str
    fingerprint: str
    location: Spot
    added_at: str
    reason: str


class StoredMetric(OpenDocument):
    value: int | float = Field(allow_inf_nan=False)
    direction: Direction


class Baseline(OpenDocument):
    schema_version: Literal["1.0"]
    created_at: str
    created_at_commit: str
    suppressed: list[Entry]
    metrics: dict[str, StoredMetric]

    def accepted(self) -> Accepted:
        return Accepted(
            [
                Known(number, each.fingerprint, each.location.file, each.check_id, each.rule_id)
                for number, each in enumerate(self.suppressed)
            ],
            {key: (each.value, each.direction) for key, each in self.metrics.items()},
        )
