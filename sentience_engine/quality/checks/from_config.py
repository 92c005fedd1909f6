"""A check that the config defines, by giving it a `command`."""

from __future__ import annotations

import re
import shlex
from typing import Any

import msgspec

from sentience_engine.quality.checks.command import Command, Format
from sentience_engine.quality.checks.interface import Check, Failed, Shape, Tool
from sentience_engine.quality.checks.outputs import LinePattern
from sentience_engine.quality.checks.test_runs import PASS_RATE
from sentience_engine.quality.json_files import Category, Severity

COMMON_LINE = (
    r"[ \t]*(?P<file>[^\s:][^:\n]*):(?P<line>\d+)(?::(?P<column>\d+))?:? +(?:- )?"
    r"(?:(?P<severity>(?i:error|warning|note|info)): *)?(?:(?P<rule>[A-Z]+\d+):? )?(?P<message>.+)"
)
SHELL_WORDS = {"&&", "||", "|", ";", ">", "<", "2>&1"}
# A shell gives the codes from 126 to a program that could not start or was killed.
ANY_FAILURE = tuple(range(1, 126))


class Definition(Shape):
    command: list[str] | str
    output: Format = "exit-code"
    category: Category | None = None
    report_path: str | None = None
    pattern: str = COMMON_LINE
    severity: Severity = "error"
    exit_codes: tuple[int, ...] = ANY_FAILURE
    suffixes: tuple[str, ...] = ()
    fix_args: tuple[str, ...] | None = None


def defined_check(id: str, settings: dict[str, Any]) -> Check:
    try:
        definition = msgspec.convert(settings, Definition)
        program, *arguments = _words(definition.command)
        _require_groups(definition.pattern)
    except (msgspec.ValidationError, ValueError) as error:
        raise Failed(f"Bad option of checks.{id}: {str(error).replace('$.', '')}") from None
    command = Command(
        arguments,
        [LinePattern(definition.pattern, severity=definition.severity)],
        definition.output,
        definition.report_path,
        found=definition.exit_codes,
        suffixes=definition.suffixes,
        fix_arguments=definition.fix_args,
    )
    category = definition.category or ("test-quality" if definition.output == "junit" else "lint")
    return command.check(category, "standard", Tool(program, "host", version_arguments=None), directions=PASS_RATE)


def _words(command: list[str] | str) -> list[str]:
    words = shlex.split(command) if isinstance(command, str) else command
    if not (words and words[0]):
        raise ValueError("`command` is empty")
    if isinstance(command, str) and (SHELL_WORDS & set(words) or "=" in words[0]):
        raise ValueError('`command` runs without a shell. For one, write ["sh", "-c", "..."]')
    return words


def _require_groups(pattern: str) -> None:
    try:
        groups = re.compile(f"^(?:{pattern})").groupindex
    except re.error as error:
        raise ValueError(f"`pattern` is not a regular expression: {error.msg}") from None
    if not {"file", "message"} <= groups.keys():
        raise ValueError("`pattern` needs the groups (?P<file>...) and (?P<message>...)")
