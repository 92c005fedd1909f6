"""What the checks that run tests share."""

from __future__ import annotations

from dataclasses import dataclass, field

from sentience_engine.masking.colours import without_colours
from sentience_engine.quality.checks.interface import HIGHER, Finding, Result, Scope, Skipped
from sentience_engine.quality.checks.line_coverage import percent

PASS_RATE = {"passRate": HIGHER}
LONGEST_MESSAGE = 500


@dataclass
class TestRun:
    """Collects the outcome of each test."""

    scope: Scope
    passed: int = 0
    findings: list[Finding] = field(default_factory=list)
    unfinished: str | None = None

    def fail(self, name: str, cause: str, file: str, line: int | None = None) -> None:
        """A failed test is known by its name, since its message and its line vary."""
        message = ": ".join(filter(None, [name, " ".join(without_colours(cause).split())]))[:LONGEST_MESSAGE]
        self.findings.append(
            Finding("test-failed", "error", message, file, line, content="", discriminator=name, far_reaching=True)
        )

    def stop(self, reason: str, findings: list[Finding] | None = None) -> None:
        """Some tests did not run. The findings say why."""
        self.unfinished = self.unfinished or reason
        self.findings += findings or []

    def result(self) -> Result:
        self.scope.confirm(self.findings)
        if not (self.passed or self.findings or self.unfinished):
            raise Skipped(f"{self.scope.id} ran no test")
        rate = percent(self.passed, self.passed + len(self.findings))
        return Result(self.findings, {"passRate": rate}, unfinished=self.unfinished)
