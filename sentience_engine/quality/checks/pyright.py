"""Pyright: type errors in Python."""

from __future__ import annotations

from sentience_engine.quality.checks.interface import (
    NOTHING_READ,
    Arguments,
    Check,
    Finding,
    Result,
    Scope,
    Shape,
    Tool,
    decode_amid,
)
from sentience_engine.quality.json_files import Severity

SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning"}
PYTHON = Tool("python", "host")


class Options(Arguments):
    paths: tuple[str, ...] = ()


class Point(Shape):
    line: int
    character: int


class Range(Shape):
    start: Point


class Diagnostic(Shape):
    file: str
    severity: str
    message: str
    range: Range | None = None
    rule: str | None = None


class Summary(Shape):
    files_analyzed: int


class Output(Shape):
    general_diagnostics: list[Diagnostic]
    summary: Summary


def run(scope: Scope) -> Result:
    options = scope.options(Options)
    # Left to itself, it resolves imports with the Python on PATH, even if the project has its own.
    python = None if scope.argument("--pythonpath", "--venvpath") else scope.locate(PYTHON)
    environment = ["--pythonpath", str(python)] if python else []
    ran = scope.run("--outputjson", *environment, *options.extra_args, *options.paths)
    output = decode_amid(ran.stdout, r"\{$", Output)
    notes = [] if output.summary.files_analyzed else [NOTHING_READ]
    return Result([_finding(each) for each in output.general_diagnostics], notes=notes)


def _finding(each: Diagnostic) -> Finding:
    return Finding(
        each.rule or "pyright",
        SEVERITIES.get(each.severity, "info"),
        each.message,
        each.file,
        each.range.start.line + 1 if each.range else None,
        each.range.start.character + 1 if each.range else None,
        discriminator=each.message.partition("\n")[0],
        # Errors of syntax have no rule.
        far_reaching=each.rule is None and each.severity == "error",
    )


CHECK = Check(
    "lint",
    "standard",
    run,
    Tool("pyright", "pypi"),
    other_settings=("pyrightconfig.json", "pyproject.toml#pyright"),
)
