"""Semgrep: code that matches a rule for a security fault."""

from __future__ import annotations

from typing import Any

import msgspec

from sentience_engine.quality.checks.interface import (
    NOTHING_READ,
    Alternate,
    Arguments,
    Check,
    Failed,
    Finding,
    Result,
    Scope,
    Shape,
    Tool,
    decode,
)
from sentience_engine.quality.json_files import Severity

# What Semgrep gives as every fingerprint when logged out, and so what existing baselines hold.
LOGGED_OUT = "requires login"
SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("ERROR", "HIGH", "CRITICAL"), "error"),
    **dict.fromkeys(("INFO", "INVENTORY", "EXPERIMENT", "LOW"), "info"),
}
# Only warnings to Semgrep, though it gave up on a rule or a file.
GAVE_UP = ("Timeout", "Out of memory", "Stack overflow", "Fatal error", "Too many matches", "Internal matching error")


class Options(Arguments):
    config: str = "p/javascript"
    paths: tuple[str, ...] = (".",)


class Point(Shape):
    line: int | None = None
    col: int | None = None


class Extra(Shape):
    message: str
    severity: str
    fingerprint: str | None = None
    metadata: dict[str, Any] | None = None


class Match(msgspec.Struct):
    check_id: str
    path: str
    start: Point
    extra: Extra
    end: Point = msgspec.field(default_factory=Point)


class Problem(Shape):
    level: str = "error"
    message: str = ""
    type: Any = ""

    def __str__(self) -> str:
        return self.message.strip()[:500] or str(self.type)


class Paths(Shape):
    scanned: list[str]


class Output(Shape):
    results: list[Match]
    errors: tuple[Problem, ...] = ()
    paths: Paths | None = None


def run(scope: Scope) -> Result:
    options = scope.options(Options)
    offline = ("--metrics=off", "--disable-version-check")
    # Its failures are read too, because their cause is in the JSON.
    ran = scope.run(
        "scan", "--config", options.config, "--json", *offline, *options.extra_args, *options.paths, found=range(1, 100)
    )
    output = decode(ran.stdout, Output)
    failures = [str(each) for each in output.errors if each.level == "error"]
    if failures or ran.code > 1:
        raise Failed(f"semgrep failed: {'; '.join(failures[:3])}" if failures else ran.failure())
    warnings = [each for each in output.errors if each.level == "warn"]
    abandoned = [str(each) for each in warnings if str(each.type).startswith(GAVE_UP)]
    notes = [f"Some code was not fully scanned. {each}" for each in warnings[:3]]
    return Result(
        [_finding(scope, match) for match in output.results],
        notes=[NOTHING_READ] if output.paths and not output.paths.scanned else notes,
        unfinished=f"semgrep gave up: {'; '.join(abandoned[:3])}" if abandoned else None,
    )


def _finding(scope: Scope, match: Match) -> Finding:
    references = (match.extra.metadata or {}).get("references") or []
    return Finding(
        match.check_id,
        SEVERITIES.get(match.extra.severity.upper(), "warning"),
        match.extra.message,
        match.path,
        match.start.line,
        match.start.col,
        match.end.line,
        match.end.col,
        discriminator=LOGGED_OUT,
        alternate=Alternate(match.extra.fingerprint or match.extra.message),
        key=f"{match.check_id}:{scope.relative(match.path)}:{match.start.line}",
        references=list(map(str, references if isinstance(references, list) else [references])),
    )


CHECK = Check("security", "slow", run, Tool("semgrep", "pypi"), other_settings=(".semgrepignore",))
