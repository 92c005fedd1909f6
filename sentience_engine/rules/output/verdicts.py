"""Reads what an output says of a test run."""

from __future__ import annotations

import re

from sentience_engine.masking.secrets import excerpt
from sentience_engine.rules.output import runners
from sentience_engine.rules.output.text import LONGEST_LINE
from sentience_engine.system.substrings import Substrings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.facts import TestOutput
    from sentience_engine.rules.output.text import OutputText

MOST_NAMES = 10
LONGEST_NAME = 160

_NOTHING_RAN = Substrings((*runners.NOTHING_RAN, *runners.NO_SUCH_PACKAGE))
_PASSED = "pass|passed|passing|successful|succeeded"
_FAILED = "fail|failed|failing|failures?|errors?"
_RAN = "tests?|examples?|specs?|runs?|run"
_LEFT_OUT = r"(\d{1,9}) (?:skipped|skips|pending)|(?:skipped|incomplete): +(\d{1,9})"
_COUNT_THEN_WORD = (
    rf"(?<![\w.])(?P<count>\d{{1,9}})(?:/\d+)? (?:tests? |scenarios? )?(?P<word>{_PASSED}|{_FAILED}|{_RAN})\b"
)
_WORD_THEN_COUNT = rf"\b(?P<word>{_PASSED}|{_FAILED}|{_RAN}):? +(?P<count>\d{{1,9}})(?=[,.]|$| +\w+:)"


def read_tests(output: OutputText) -> TestOutput | None:
    """What the output shows of tests. Any failure outweighs every success, since it may hold several runs."""
    found = _in_a_runners_words(output) or _in_any_words(output)
    if found:
        return found
    if _NOTHING_RAN.found_in(output.text):
        return {"shows": "nothing"}
    return None


def _in_a_runners_words(output: OutputText) -> TestOutput | None:
    passed, failed = _totals(output.matches(runners.SUMMARIES))
    failures = output.matches(runners.FAILURES)
    cargo_passed, cargo_failed = _totals(output.matches(runners.CARGO_SUMMARIES))
    counts = _counts(passed + cargo_passed, failed + cargo_failed)
    if "[setup failed]" in output.text and all(found.string == "FAIL" for found in failures):
        if any(phrase in output.text for phrase in runners.NO_SUCH_PACKAGE):
            return {"shows": "nothing"}
        return {"shows": "failed", "generic": True}  # Go says so when it only builds, too
    if failed or failures:
        return {"shows": "failed", **counts, "failing": _names(output, failures)}
    if output.matches(runners.BROKEN_BUILDS):
        return {"shows": "failed", "generic": True}
    if _starts_amid_failures(output):
        return {"shows": "cut"}
    if passed or _ends_well(output):
        return {"shows": "passed", **counts}
    if _has_passing_part(output, cargo_passed):
        return {"shows": "passing", **counts}
    return None


def _in_any_words(output: OutputText) -> TestOutput | None:
    summaries = output.matches(runners.GENERIC_SUMMARIES)
    passed, failed = _totals(summaries)
    if failed or (not passed and output.matches(runners.GENERIC_FAILURES)):
        return {"shows": "failed", "generic": True, **_counts(passed, failed)}
    if passed or output.matches(runners.GENERIC_PASSES):
        return {"shows": "passed", "generic": True, **_counts(passed, failed)}
    return None


def _starts_amid_failures(output: OutputText) -> bool:
    """Whether the output opens in Playwright's closing list of the tests that failed or were flaky."""
    return bool(output.lines) and re.match(runners.LISTED_TEST, output.lines[0][:LONGEST_LINE]) is not None


def _ends_well(output: OutputText) -> bool:
    if output.matches(runners.UNITTEST_COUNT) and output.matches(runners.UNITTEST_PASS):
        return True
    return bool(output.matches(runners.PASSES))


def _has_passing_part(output: OutputText, cargo_passed: int) -> bool:
    if cargo_passed:
        return True
    if "no tests to run" in output.text:  # Go prints PASS for a package in which the filter matched nothing.
        return bool(output.matches(runners.GO_PACKAGES))
    return bool(output.matches(runners.PARTS))


def _totals(summaries: list[re.Match[str]]) -> tuple[int, int]:
    """How many tests passed and failed."""
    passed = failed = 0
    for summary in summaries:
        line = summary.string
        counts = _counts_by_word(line.lower())
        failures = sum(count for word, count in counts.items() if word.startswith(("fail", "error")))
        passes = [count for word, count in counts.items() if word.startswith(("pass", "succe"))]
        ratio = re.search(r"(\d{1,9})/(\d{1,9}) (?:tests? )?passed", line)
        if ratio and "failed" not in line:
            failures = max(int(ratio[2]) - int(ratio[1]), 0)
        if "Test Suites" in line or "Test Files" in line:  # a file may fail to load, with no test failing
            failed = failed or failures
            continue
        if passes:
            passed += passes[0]
        elif counts:
            left_out = sum(int("".join(groups)) for groups in re.findall(_LEFT_OUT, line.lower()))
            passed += max(max(counts.values()) - failures - left_out, 0)
        failed += failures
    return passed, failed


def _counts_by_word(line: str) -> dict[str, int]:
    """Reads "3 passed, 1 failed", or else "passed: 3, failed: 1"."""
    if re.search(r"(?:passed|failed|failures|assertions): +\d|(?:[#ℹ] \w+|, failed) +\d", line.strip()):
        pattern = _WORD_THEN_COUNT
        line = line.replace("tests:", "run:")
    else:
        pattern = _COUNT_THEN_WORD
    return {found["word"]: int(found["count"]) for found in re.finditer(pattern, line)}


def _counts(passed: int, failed: int) -> TestOutput:
    counts: TestOutput = {}
    if passed:
        counts["passed"] = passed
    if failed:
        counts["failed"] = failed
    return counts


def _names(output: OutputText, failures: list[re.Match[str]]) -> list[str]:
    named = [*failures, *output.matches(runners.NAMES)]
    names = dict.fromkeys(found[found.lastindex].rstrip(":") for found in named if found.lastindex)
    return [excerpt(name, LONGEST_NAME) for name in list(names)[:MOST_NAMES]]
