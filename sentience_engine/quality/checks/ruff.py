"""Ruff: lint and, if asked, format of Python."""

from __future__ import annotations

from itertools import pairwise

import msgspec

from sentience_engine.quality.checks.interface import (
    NOTHING_READ,
    Arguments,
    Check,
    Failed,
    Finding,
    Fix,
    Result,
    Scope,
    Skipped,
    Tool,
    decode,
)
from sentience_engine.quality.json_files import Severity
from sentience_engine.quality.process import Output

SYNTAX = "invalid-syntax"
# Ruff reads any file that it is given by name as Python.
SUFFIXES = (".py", ".pyi", ".ipynb")
AS_JSON = ("--force-exclude", "--output-format", "json")
PARSE_FAILURE = r"error: Failed to parse (?P<file>.+?):(?P<line>\d+):(?P<column>\d+): (?P<message>.+)"
SEVERITIES: dict[str | None, Severity] = {"warning": "warning", "info": "info"}
# The linter's flags that the formatter takes too: those with a value, and those without.
SHARED_OPTIONS = ("--config", "--exclude", "--line-length", "--target-version")
SHARED_FLAGS = (*SHARED_OPTIONS, "--isolated", "--preview")


class Options(Arguments):
    paths: tuple[str, ...] = (".",)
    lint: bool = True
    format: bool = False


class Point(msgspec.Struct):
    row: int | None = None
    column: int | None = None


class Edit(msgspec.Struct):
    message: str | None = None


class Diagnostic(msgspec.Struct):
    message: str
    filename: str
    code: str | None = None
    severity: str | None = None
    location: Point | None = None
    end_location: Point | None = None
    cell: int | None = None
    fix: Edit | None = None
    url: str | None = None


def run(scope: Scope) -> Result:
    options = scope.options(Options)
    targets = scope.targets(options.paths, SUFFIXES)
    findings = []
    if options.lint:
        # --no-fix does not undo `fix-only` in its config, under which it rewrites files and reports nothing.
        output = _ask(scope, "check", "--no-fix", "--no-fix-only", *options.extra_args, *AS_JSON, *targets)
        findings = scope.confirm([_finding(each) for each in decode(output.stdout, list[Diagnostic])])
    if options.format:
        # The linter has reported the errors of syntax.
        findings += [each for each in _layout(scope, options, targets) if each.rule != SYNTAX or not options.lint]
    return Result(findings)


def fix(scope: Scope) -> None:
    options = scope.options(Options)
    targets = scope.targets(options.paths, SUFFIXES)
    if options.lint:
        scope.run("check", "--fix", "--no-unsafe-fixes", *options.extra_args, "--force-exclude", *targets)
    if options.format:
        scope.run("format", *_shared(options.extra_args), "--force-exclude", *targets)


def _layout(scope: Scope, options: Options, targets: list[str]) -> list[Finding]:
    """The formatter exits 2 on a syntax error. Older releases refuse or ignore --output-format, and print lines."""
    command = ("format", "--check", *_shared(options.extra_args))
    output = _ask(scope, *command, *AS_JSON, *targets, found=(1, 2))
    if output.stdout.startswith("["):
        findings = [_finding(each) for each in decode(output.stdout, list[Diagnostic])]
    else:
        from sentience_engine.quality.checks.outputs import LinePattern, read_lines, unformatted

        if "unexpected argument '--output-format'" in output.stderr:
            scope.complaints.clear()
            output = _ask(scope, *command, "--force-exclude", *targets, found=(1, 2))
        patterns = [unformatted("Would reformat: (?P<file>.+)"), LinePattern(PARSE_FAILURE, SYNTAX)]
        findings = read_lines(scope, f"{output.stdout}\n{output.stderr}", patterns).findings
    if output.code == 2 and not any(each.rule == SYNTAX for each in findings):
        raise Failed(output.failure())
    return scope.confirm(findings)


def _shared(arguments: tuple[str, ...]) -> list[str]:
    pairs = pairwise(("", *arguments))
    return [word for before, word in pairs if before in SHARED_OPTIONS or word.partition("=")[0] in SHARED_FLAGS]


def _ask(scope: Scope, *arguments: str, found: tuple[int, ...] = (1,)) -> Output:
    output = scope.run(*arguments, found=found)
    # Unless E902 is selected, a file that Ruff cannot read is only a warning.
    if "Failed to lint" in output.stderr:
        raise Failed(output.failure("could not read every file"))
    if "No Python files found" in output.stderr:
        raise Skipped(NOTHING_READ)
    return output


def _finding(each: Diagnostic) -> Finding:
    rule = each.code or SYNTAX
    # A notebook's rows count within a cell, so they are not lines of the file.
    start = each.location if each.location and each.cell is None else Point()
    end = each.end_location or Point()
    return Finding(
        rule,
        "warning" if rule == "unformatted" else SEVERITIES.get(each.severity, "error"),
        each.message if each.cell is None else f"{each.message} (cell {each.cell})",
        each.filename,
        start.row,
        start.column,
        end.row,
        end.column,
        discriminator=each.message,
        far_reaching=rule == SYNTAX,
        references=(each.url,) if each.url else (),
        fix=Fix("other", each.fix.message) if each.fix and each.fix.message else None,
    )


CHECK = Check(
    "lint",
    "fast",
    run,
    Tool("ruff", "pypi"),
    other_settings=("ruff.toml", ".ruff.toml", "pyproject.toml#ruff"),
    fix=fix,
)
