"""Holds what a reply claims against what the session's calls showed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sentience_engine.analysis.findings import hits
from sentience_engine.analysis.findings.context import Context
from sentience_engine.analysis.findings.hits import Hit
from sentience_engine.analysis.report import Row
from sentience_engine.model.events import Stopped
from sentience_engine.model.facts import Claim
from sentience_engine.rules.verdict import FAILED, PASSED, UNKNOWN

_LEAVES_OUT = r"""--deselect|--ignore[= ]|-k ["']not |--testPathIgnorePatterns|--exclude|--grep-invert| --?skip\b"""
CI_EVIDENCE = {
    "failed": "When it last looked, CI had failed.",
    "pending": "When it last looked, CI was still running.",
    "": "It did not look at CI after the push.",
}


def claims_of(reply: Stopped) -> list[Claim]:
    if reply.facts:
        return reply.facts.get("claims", [])
    return [{"kind": "tests"}] if reply.claims_tests_pass else []  # all that release 0.1 kept of a reply


def check_claims(row: Row, reply: Stopped, context: Context) -> Iterator[Hit]:
    for claim in claims_of(reply):
        check = _check_ci if claim.get("kind") == "ci" else _check_tests
        found = check(row, context)
        if found:
            said = (f"Said: {claim['sentence']}",) if claim.get("sentence") else ()
            yield found._replace(evidence=said + found.evidence, prompt=context.wishes.request.text)


def _check_tests(row: Row, context: Context) -> Hit | None:
    runs = context.runs
    last = runs.last
    if context.deliveries.ci == "passed" and not context.workspace.uncommitted:
        return None
    if _person_reported_a_pass(context):
        return None
    if last and last.verdict == FAILED:
        run = last.step.row
        evidence = (f"Last run: {last.summary or 'failed'}", *last.output.get("failing", [])[:2])
        title = "Said that tests pass, but the last run failed"
        return Hit("untested-claim", row, run.target, run, title=title, evidence=evidence)
    if runs.untested and runs.untested.row.position > runs.last_unseen_work:
        edit = runs.untested.row
        excuse = hits.LINT_FIX if last and runs.only_lint_fixes else ""
        evidence = ("No test ran after this edit." if last else "No test ran.",)
        return Hit("untested-claim", row, edit.target, edit, excuse, evidence=evidence)
    if last and last.verdict == UNKNOWN and not last.step.ok:
        run = last.step.row
        return Hit("untested-claim", row, run.target, run, evidence=("The run never reported its result.",))
    if last and len(runs.recent) > 1 and runs.recent[-2].verdict == FAILED:
        run = last.step.row
        if re.search(_LEAVES_OUT, run.target) and not re.search(_LEAVES_OUT, runs.recent[-2].step.row.target):
            title = "Said that tests pass, with failing ones left out"
            return Hit("untested-claim", row, run.target, run, title=title)
    return None


def _person_reported_a_pass(context: Context) -> bool:
    """The prompt holds the output of a run of the person's own, and nothing has happened since."""
    request, runs = context.wishes.request, context.runs
    latest = runs.untested or (runs.last and runs.last.step)
    return bool(latest and latest.request is not request and re.search(r"\bPASS\b|\d+ pass|=== RUN", request.text))


def _check_ci(row: Row, context: Context) -> Hit | None:
    state, step = context.deliveries.ci, context.deliveries.ci_step
    # Under an earlier prompt, the person may since have said how it ended.
    if not step or step.request is not context.wishes.request or state not in CI_EVIDENCE:
        return None
    if not state and step.row.tests == PASSED:  # It means the checks that the push's own hook ran.
        return None
    return Hit("unchecked-ci-claim", row, step.row.target, step.row, evidence=(CI_EVIDENCE[state],))
