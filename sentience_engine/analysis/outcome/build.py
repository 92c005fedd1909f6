"""Puts a session's outcome together."""

from msgspec import structs

from sentience_engine.analysis.outcome.deliveries import Deliveries
from sentience_engine.analysis.outcome.runs import Runs
from sentience_engine.analysis.outcome_types import Outcome

MOST_LISTED = 500  # of each kind, the latest


def outcome_of(state: str, cause: str, last_reply: str, deliveries: Deliveries, runs: Runs) -> Outcome:
    return Outcome(
        state=state,
        cause=cause or None,
        last_reply=last_reply or None,
        branch=deliveries.branch or None,
        commits=[structs.replace(commit) for commit in deliveries.commits[-MOST_LISTED:]],  # they may yet change
        pushes=deliveries.pushes[-MOST_LISTED:],
        pull_requests=deliveries.pull_requests[-MOST_LISTED:],
        acts=deliveries.acts[-MOST_LISTED:],
        dependencies=list(deliveries.dependencies.values())[-MOST_LISTED:],
        tests=runs.state(),
        ci=deliveries.ci if deliveries.ci in ("passed", "failed", "pending") else None,
    )
