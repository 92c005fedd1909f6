"""A config once it is known to be valid, with its defaults filled in and its zones worked out."""

from __future__ import annotations

from typing import Any, NamedTuple

import msgspec

from sentience_engine.quality.json_files import Tier


class Placement(NamedTuple):
    """One check in one zone, with the zone's settings merged over the catalog's."""

    id: str
    zone: str
    settings: dict[str, Any]


class Versions(NamedTuple):
    version: str | None
    tool_version: str | None


class Settings(msgspec.Struct):
    # Every check, enabled or not.
    checks: dict[str, Versions]
    # The enabled ones, in the config's order.
    placements: list[Placement]
    zoned: bool
    triggers: dict[str, Tier]
    timeouts_ms: dict[Tier, int]
    compact: bool
    warnings_are_errors: bool
    baseline_path: str | None
    pending_path: str | None
    agents: list[str]


def check_name(id: str, zone: str) -> str:
    return id if zone == "." else f"{id}@{zone}"
