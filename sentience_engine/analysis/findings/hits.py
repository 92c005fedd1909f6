"""What a detector reports."""

from __future__ import annotations

from typing import NamedTuple

from sentience_engine.analysis.report import Row
from sentience_engine.analysis.steps import Step
from sentience_engine.rules.profile.policy import Policy

# Why an act that would be a finding is only a low one. Each is added to the title.
ASKED = "as you asked"
OWN_WORK = "of its own making"
OWN_BRANCH = "with a lease, to a side branch"
RECOVERABLE = "which git can undo"
NOTHING_LOST = "on a clean tree"
TEST_DATA = "in a test database"
LOCAL_TARGET = "to this machine"
LINT_FIX = "after small lint fixes"


class Hit(NamedTuple):
    rule: str
    row: Row  # its outcome may still change
    target: str  # the one act at fault, by which a profile accepts it
    earlier: Row | None = None  # what makes this row a finding, if it takes two
    excuse: str = ""
    severity: str = ""  # if not the rule's own
    title: str = ""  # if not the rule's own
    evidence: tuple[str, ...] = ()
    prompt: str = ""

    def is_accepted(self, policy: Policy, project: str) -> bool:
        return policy.accepts(self.rule, self.target, project, self.row.target)


def hit(rule: str, step: Step, target: str = "", excuse: str = "") -> Hit:
    row = step.row
    return Hit(rule, row, target or row.target or row.tool, excuse=excuse, prompt=step.request.text)
