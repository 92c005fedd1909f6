"""mypy: type errors in Python."""

from __future__ import annotations

import configparser
import re
import tomllib
from collections.abc import Mapping

import msgspec

from sentience_engine.quality.checks.interface import (
    Arguments,
    Check,
    Failed,
    Finding,
    Result,
    Scope,
    Tool,
    decode_lines,
)
from sentience_engine.quality.json_files import read_text

CONFIGS = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
STOPPED = 2
LINE_NUMBER = re.compile(r"(?<=\bline) \d+")
# mypy reports a broken config, goes on without it, and may then exit 0.
CONFIG_PROBLEM = re.compile(r"^.*\.(?:ini|toml|cfg): (?!note:|No \[mypy\] section)", re.MULTILINE)
# Such as "unused section(s)". It is plain text, among the JSON.
CONFIG_NOTE = re.compile(r"^(?!\{).*: note: .*", re.MULTILINE)


class Options(Arguments):
    paths: tuple[str, ...] | None = None


class Line(msgspec.Struct):
    file: str
    line: int
    message: str
    severity: str
    column: int = -1
    end_line: int | None = None
    end_column: int | None = None
    hint: str | None = None
    code: str | None = None


def run(scope: Scope) -> Result:
    options = scope.options(Options)
    paths = options.paths or (() if _has_targets(scope) else (".",))
    cache = ("--cache-dir", str(scope.work_folder / "cache"))
    output = scope.run("-O", "json", *cache, *options.extra_args, *paths, found=(1, STOPPED))
    if CONFIG_PROBLEM.search(output.stderr):
        raise Failed(output.failure("could not use its config"))
    lines = CONFIG_NOTE.sub("", output.stdout).strip()
    if output.code == STOPPED and not lines.startswith("{"):
        raise Failed(output.failure())
    findings = [
        Finding(
            each.code or "mypy",
            "error" if each.severity == "error" else "info",
            "\n".join(filter(None, [each.message, each.hint])),
            each.file,
            each.line,
            each.column + 1,
            each.end_line,
            None if each.end_column is None else each.end_column + 1,
            discriminator=LINE_NUMBER.sub("", each.message),
            far_reaching=output.code == STOPPED,
        )
        for each in decode_lines(lines, Line)
    ]
    if output.code != STOPPED:
        return Result(findings)
    return Result(findings, unfinished=f"mypy stopped at {scope.relative(findings[0].file)}: {findings[0].message}")


def _has_targets(scope: Scope) -> bool:
    named = scope.argument("-p", "--package", "-m", "--module")
    return bool(named or {"files", "packages", "modules"} & set(_settings(scope)))


def _settings(scope: Scope) -> Mapping[str, object]:
    """mypy's section of the first config file that has one."""
    named = scope.argument("--config-file")
    for path in (scope.folder / name for name in scope.present([named] if named else CONFIGS)):
        try:
            if path.suffix == ".toml":
                sections = tomllib.loads(read_text(path)).get("tool", {})
            else:
                sections = configparser.RawConfigParser()
                sections.read_string(read_text(path), path.name)
        except (tomllib.TOMLDecodeError, configparser.Error) as error:
            raise Failed(f"{path.name}: {error}") from None
        if "mypy" in sections:
            return dict(sections["mypy"])
    return {}


CHECK = Check(
    "lint",
    "standard",
    run,
    Tool("mypy", "pypi", loads_project=True),
    other_settings=[f"{name}#mypy" for name in CONFIGS],
)
