"""Finds fail-then-pass in a session: a distinctive error, then a changed command or an edit, then the job passing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sentience_engine.memory.learning.jobs import Change, only_checks
from sentience_engine.memory.learning.runs import Item, Run
from sentience_engine.memory.signatures import error_signatures

MOST_CALLS = 30
"""A pass that comes later than this has too many possible causes."""
RETRY_CALLS = 4
"""A changed command counts as another try for this many calls after the error."""
MOST_FILES = 3
MOST_COMMANDS = 3
# After this many edits, an error that another edit mends is most likely the agent's slip in its own new code.
EDITS_BEFORE_A_CHECK = 2
EDITS_BEFORE_ANY_JOB = 4

# What compilers, linters and assertions say of code that is still being written.
_ROUTINE = (
    r"\.\w{1,6}(?::\d+|\(\d+,\d+\))|\b(?:TS|CS)\d{4}\b|error\[\w+\]|(?i:assert|\bexpect|\bwant\b|\bunused\b)"
    r"|\b(?:Syntax|Indentation|Name|Reference)Error\b|^[×✖✘]"
)
_CRASH = r"^panic|\w(?:Error|Exception)\b"
_TEST_FILE = r"(?:[._](?:test|spec)\.\w+|/test_\w+\.py|Tests?\.\w+)$"
_LONG_OUTPUT = 15  # lines


@dataclass(eq=False)
class Setback:
    """One error, from when a command first gave it until that job passed or the agent moved on."""

    signature: str
    failures: list[Run]
    items: list[Item]
    """Everything from the first failure on."""
    edits_before: int
    last_failure_at: int = 0
    passed: Run | None = None
    change: Change | None = None

    @property
    def error(self) -> str:
        return self.failures[0].errors[self.signature]

    @property
    def since_last_failure(self) -> list[Item]:
        return self.items[self.last_failure_at + 1 :]

    @property
    def remedies(self) -> list[Run]:
        """The edits and commands between the last failure and the pass."""
        return actions(self.since_last_failure[:-1])

    @property
    def preparation(self) -> list[str]:
        """What the passing command did first, if it is otherwise the same."""
        if self.change or not self.passed:
            return []
        return self.passed.job.preparation_for(self.failures[-1].job)

    @property
    def is_in_own_work(self) -> bool:
        if self.change or not any(run.changes_files for run in self.remedies):
            return False
        if self._is_routine:
            return self.edits_before > 0
        if only_checks(self.failures[0].command):
            return self.edits_before >= EDITS_BEFORE_A_CHECK
        return self.edits_before >= EDITS_BEFORE_ANY_JOB

    @property
    def _is_routine(self) -> bool:
        return bool(re.search(_ROUTINE, self.error))

    @property
    def _blames_a_log_line(self) -> bool:
        """A long test run prints errors on purpose. If only tests were then edited, an assertion was what failed."""
        paths = [edit.path for run in self.remedies for edit in run.edits]
        is_in_tests = bool(paths) and all(re.search(_TEST_FILE, path) for path in paths)
        is_long = self.failures[0].result.output.count("\n") > _LONG_OUTPUT
        return is_in_tests and is_long and not re.search(_CRASH, self.signature)

    @property
    def _hides_the_work(self) -> bool:
        steps = [*self.preparation, *(run.command for run in self.remedies)]
        return only_checks(self.failures[0].command) and any("git stash" in step for step in steps)

    @property
    def is_mended(self) -> bool:
        """Whether it passed for a reason that can be told. The same command passing by itself is only flaky."""
        if not self.passed or (self.is_in_own_work and self._is_routine):
            return False
        if self.change:
            return True
        if self._blames_a_log_line or self._hides_the_work:
            return False
        files = {edit.path for run in self.remedies for edit in run.edits}
        commands = [run for run in self.remedies if run.command]
        return bool(self.preparation or self.remedies) and len(files) <= MOST_FILES and len(commands) <= MOST_COMMANDS


def actions(items: Sequence[Item]) -> list[Run]:
    """The calls that may have changed something."""

    def acts(run: Run) -> bool:
        return run.changes_files or (run.has_passed and not run.job.only_looks and not only_checks(run.command))

    return [item for item in items if isinstance(item, Run) and acts(item)]


def find_setbacks(items: Sequence[Item]) -> list[Setback]:
    """Every setback, mended or not. Each subagent is followed apart, as their calls are interleaved."""
    threads: dict[str | None, list[Item]] = {}
    for item in items:
        threads.setdefault(item.agent, []).append(item)
    found = [setback for thread in threads.values() for setback in _in_thread(thread)]
    return [setback for setback in found if not _is_harmless(setback)]


def _is_harmless(setback: Setback) -> bool:
    """Whether the job prints the error even when it passes, as a test of some failure does."""
    return setback.passed is not None and setback.signature in error_signatures(setback.passed.result.output)


def _in_thread(items: list[Item]) -> Iterator[Setback]:
    unsettled: dict[str, Setback] = {}
    edits = 0
    for item in items:
        for setback in list(unsettled.values()):
            if _advance(setback, item):
                yield unsettled.pop(setback.signature)
        if not isinstance(item, Run):
            continue
        edits += item.changes_files
        if item.errors and unsettled.keys().isdisjoint(item.errors):
            signature = next(iter(item.errors))
            unsettled[signature] = Setback(signature, [item], [item], edits)
    yield from unsettled.values()


def _advance(setback: Setback, item: Item) -> bool:
    """Adds what happened next. Returns whether the setback is over."""
    setback.items.append(item)
    if not isinstance(item, Run):
        return False
    if setback.signature in item.errors:
        setback.failures.append(item)
        setback.last_failure_at = len(setback.items) - 1
        return False
    calls = sum(isinstance(each, Run) for each in setback.since_last_failure)
    if item.has_passed:
        failed = setback.failures[-1]
        if calls <= RETRY_CALLS:
            setback.change = item.job.change_from(failed.job, failed.errors[setback.signature], failed.is_known_to_fail)
        if setback.change or item.job.repeats(failed.job):
            setback.passed = item
            return True
    return calls >= MOST_CALLS
