"""What came of running a check."""

from __future__ import annotations

from dataclasses import dataclass, field

from sentience_engine.quality.checks.interface import Check, Finding, Result
from sentience_engine.quality.git import Diff
from sentience_engine.quality.json_files import Category
from sentience_engine.quality.settings import check_name

NO_FINGERPRINT = "0" * 64


@dataclass(slots=True)
class Found:
    """A finding, with paths relative to the project's root, and what became of it."""

    check: str
    zone: str
    finding: Finding
    fingerprint: str
    baselined: bool = False
    in_diff: bool = False
    # It lies outside the diff, but the diff seems to be its cause.
    from_diff: bool = False

    def touched_by(self, diff: Diff) -> bool:
        twin = self.finding.twin
        return diff.touches(self.finding.file, self.finding.line) or bool(twin and diff.touches(*twin))


@dataclass
class Outcome:
    """How one check went in one zone."""

    id: str
    zone: str
    check: Check | None
    found: list[Found] = field(default_factory=list)
    result: Result = field(default_factory=lambda: Result([]))
    error: str | None = None
    skip_reason: str | None = None
    duration_ms: int = 0

    @property
    def category(self) -> Category:
        return self.check.category if self.check else "platform"

    @property
    def name(self) -> str:
        return check_name(self.id, self.zone)

    @property
    def trouble(self) -> str | None:
        """Why its findings may not be all that there are."""
        return self.error or self.result.unfinished
