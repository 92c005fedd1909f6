"""pytest: Python tests that fail and, if asked, their line coverage."""

from __future__ import annotations

import os
import re
from xml.etree import ElementTree

import msgspec

from sentience_engine.quality.checks import line_coverage
from sentience_engine.quality.checks.interface import (
    HIGHER,
    Arguments,
    Check,
    Finding,
    Result,
    Scope,
    Skipped,
    Tool,
    decode,
)
from sentience_engine.quality.checks.test_runs import LONGEST_MESSAGE

INTERRUPTED, NO_TESTS = 2, 5
UNDER_FAIL_UNDER = 2
RULES = {"failure": "pytest-test-failed", "error": "pytest-test-error"}
# After --maxfail it exits 1, and after pytest.exit() with any code that the caller chose.
CUT_SHORT = re.compile(r"^!+ (?:stopping after|_pytest\.outcomes\.Exit)", re.MULTILINE)


class Options(Arguments):
    # Without any, the choice is left to the project's testpaths.
    paths: tuple[str, ...] = ()
    coverage: bool = False


class Summary(msgspec.Struct):
    covered_lines: int
    num_statements: int


class File(msgspec.Struct):
    summary: Summary


class Coverage(msgspec.Struct):
    files: dict[str, File]


def run(scope: Scope) -> Result:
    options = scope.options(Options)
    junit = scope.fresh(scope.work_folder / "junit.xml")
    data = {"COVERAGE_FILE": str(scope.work_folder / "coverage-data")}
    for stale in scope.work_folder.glob("coverage-data*"):
        stale.unlink()
    output = scope.run(
        *("-q", f"--junitxml={junit}", "-o", "junit_family=xunit1", *options.extra_args, *options.paths),
        clean=(0, NO_TESTS),
        found=(1, INTERRUPTED),
        subcommand=("-m", "coverage", "run", "-m", "pytest") if options.coverage else None,
        env=_import_path(scope) | (data if options.coverage else {}),
    )
    if output.code == NO_TESTS:
        raise Skipped("pytest found no tests")
    cases = list(ElementTree.parse(junit).iter("testcase"))
    findings = [_finding(scope, case, child) for case in cases for child in case if child.tag in RULES]
    result = Result(scope.confirm(findings))
    if output.code == INTERRUPTED or CUT_SHORT.search(output.stdout) or not cases:
        result.unfinished = output.failure("stopped before it had run every test")
        return result
    # By name, since a test that fails and then breaks its teardown is listed twice.
    failed = {each.discriminator for each in findings}
    if ran := failed | {_name(case) for case in cases if case.find("skipped") is None}:
        result.metrics["passRate"] = line_coverage.percent(len(ran - failed), len(ran))
    if options.coverage:
        covered = _coverage(scope, data)
        result.findings += covered.findings
        result.metrics |= covered.metrics
        result.notes += covered.notes
    return result


def _import_path(scope: Scope) -> dict[str, str]:
    """In a copy of what is staged, an editable install would still lead to the working tree's `src`."""
    if scope.project.origin is None:
        return {}
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(scope.folder / "src"), os.environ.get("PYTHONPATH")]))}


def _coverage(scope: Scope, data: dict[str, str]) -> Result:
    report = scope.fresh(scope.work_folder / "coverage.json")
    if any(scope.work_folder.glob("coverage-data.*")):  # the project measures in parallel mode
        scope.run("combine", subcommand=("-m", "coverage"), found=(), env=data)
    scope.run("json", "-o", report, subcommand=("-m", "coverage"), clean=(0, UNDER_FAIL_UNDER), found=(), env=data)
    summaries = {path: file.summary for path, file in decode(report, Coverage).files.items()}
    return line_coverage.judge(scope, {path: (s.covered_lines, s.num_statements) for path, s in summaries.items()})


def _name(case: ElementTree.Element) -> str:
    return f"{case.get('classname', '')}::{case.get('name', '')}"


def _finding(scope: Scope, case: ElementTree.Element, problem: ElementTree.Element) -> Finding:
    name = _name(case)
    message = problem.get("message") or ""
    # An error's own message is a formula such as "collection failure". The cause is on the lines marked E.
    causes = re.findall(r"^E +(.*)", problem.text or "", re.MULTILINE) if problem.tag == "error" else []
    line = case.get("line")
    return Finding(
        RULES[problem.tag],
        "error",
        f"{name.removeprefix('::')}: {' '.join(causes) or message}"[:LONGEST_MESSAGE],
        scope.from_above(case.get("file") or "."),
        int(line) + 1 if line else None,
        content="",
        discriminator=name,
        far_reaching=True,
    )


CHECK = Check(
    "test-quality",
    "slow",
    run,
    Tool(
        "python",
        "pypi",
        "pytest",
        ("coverage",),
        subcommand=("-m", "pytest"),
        absent="No module named pytest",
        loads_project=True,
    ),
    directions={"passRate": HIGHER, "lineCoverage": HIGHER},
    other_settings=["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", ".coveragerc", ".coveragerc.toml"]
    + [f"{name}#{tool}" for name in ("pyproject.toml", "setup.cfg", "tox.ini") for tool in ("pytest", "coverage")],
)
