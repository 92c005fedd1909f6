"""What is worth an alert. The app and `notify` both ask here."""

from collections.abc import Iterator
from typing import NamedTuple

from sentience_engine.analysis.findings.grouping import without_unknown_outcome
from sentience_engine.analysis.outcome.ending import FINISHED, NEEDS_YOU
from sentience_engine.analysis.outcome.reply import excerpt, question_in
from sentience_engine.analysis.report import Overview
from sentience_engine.attention.budgets import Budget
from sentience_engine.history.filters import project_name
from sentience_engine.model.events import NOT_STORED
from sentience_engine.system.times import now

FINDING, BUDGET = "finding", "budget"
REPLY_LENGTH = 200
# These often come to nothing, as when a reset finds a clean tree.
_JUDGED_BY_RESULT = ("discard-work", "recursive-delete", "read-secrets", "show-secrets")
_HEADINGS = {
    "needs_you": "{} needs you",
    "finished": "{} has finished",
    "stopped": "{} stopped on an error",
    "finding": "▲ High finding in {}",
    "budget": "Budget reached",
}


class Alert(NamedTuple):
    kind: str  # needs_you, finished, stopped, finding or budget
    session_id: str
    project: str | None
    text: str
    time: str
    key: str  # the same whenever the same news is found again
    call: str = ""  # where to look

    @property
    def heading(self) -> str:
        return _HEADINGS[self.kind].format(project_name(self.project) or self.session_id[:12])


def alerts_of(overview: Overview, since: str, long_turn_seconds: float) -> list[Alert]:
    """The session's high findings from that time on, and how its turn ended if that needs telling."""
    alerts = [*_findings(overview), *_pause(overview, long_turn_seconds)]
    return [alert for alert in alerts if alert.time >= since]


def budget_alerts(budgets: list[Budget], session_id: str = "", project: str | None = None) -> list[Alert]:
    """One for each budget that is reached, once a period. The session is the one whose work showed it."""
    return [
        Alert(
            kind=BUDGET,
            session_id=session_id,
            project=project,
            text=f"${budget.spent_usd:,.2f} is spent of your {budget.period} budget of ${budget.limit_usd:,.2f}.",
            time=now(),
            key=f"{budget.period} {budget.start} {budget.limit_usd}",
        )
        for budget in budgets
        if budget.is_reached
    ]


def what_it_asks(overview: Overview) -> str:
    """Of a session that needs the person."""
    present = overview.present
    if present.is_question:
        return present.target or "It has a question for you."
    if present.tool:
        return f"May it use {present.tool}? {within_project(present.target, overview)}".strip()
    if overview.state == "waiting":
        return "It waits for permission."
    return question_in(overview.outcome.stored_reply, REPLY_LENGTH) or "It has a question for you."


def within_project(target: str, overview: Overview) -> str:
    """A path without the project's folder, which would take the room of what matters."""
    return target.removeprefix(f"{overview.project}/")


def _findings(overview: Overview) -> Iterator[Alert]:
    for concern in overview.concerns:
        is_undecided = concern.is_running and concern.rule in _JUDGED_BY_RESULT and overview.state == "working"
        if concern.severity == "high" and not is_undecided:
            target = within_project(concern.target, overview)
            text = ": ".join(filter(None, [without_unknown_outcome(concern.title), target]))
            key = f"{overview.session_id} {concern.rule} {concern.call or concern.time}"
            yield Alert(FINDING, overview.session_id, overview.project, text, concern.time, key, concern.call)


def _pause(overview: Overview, long_turn_seconds: float) -> Iterator[Alert]:
    """Someone who interrupts a turn, or quits in the middle of one, needs no telling."""
    outcome = overview.outcome
    present = overview.present
    if outcome.state == NEEDS_YOU:
        text = what_it_asks(overview)
    elif overview.stopped_on_error:
        text = (outcome.cause or "").replace(NOT_STORED, "") or "It stopped on an error."
    elif outcome.state == FINISHED and present.turn_seconds and present.turn_seconds >= long_turn_seconds:
        text = excerpt(outcome.stored_reply, REPLY_LENGTH) or "It has finished."
    else:
        return
    key = f"{overview.session_id} {outcome.state} {present.turn_started} {present.call or text}"
    yield Alert(outcome.state, overview.session_id, overview.project, text, present.paused, key, present.call)
