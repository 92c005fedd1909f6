"""Decides whose a change is when calls ran at the same time. One that names the path wins; else it is uncertain."""

from __future__ import annotations

from sentience_engine.checkpoints import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.checkpoints.journal import Change
    from sentience_engine.checkpoints.open_calls import Meanwhile, OpenCall

    Step = tuple[Meanwhile, Change]


def attribute(call: OpenCall, seen: list[Change], finished: list[Meanwhile], running: list[OpenCall]) -> list[Change]:
    """Those of the changes seen around a call that may be its own, each with the other calls that may have made it."""
    steps: dict[str, list[Step]] = {}
    for other in finished:
        for change in other.changes:
            steps.setdefault(change.path, []).append((other, change))
    own = []
    for change in seen:
        for other_call in running:
            if _competes(other_call, change):
                change = _shared(change, call, other_call)
        own += _less_steps(call, change, steps.get(change.path, []))
    return own


def _competes(other: OpenCall, change: Change) -> bool:
    if change.named:
        return other.names(change.path) and not other.background
    return other.covers(change.path)


def _less_steps(call: OpenCall, change: Change, steps: list[Step]) -> list[Change]:
    """Takes the steps that finished calls saw off both ends of a change, and keeps those that they do not explain."""
    kept: list[Change] = []
    steps = list(steps)
    while steps and change.old != change.new:
        if steps[0][1].old == change.old:
            other, step = steps.pop(0)
            rest = change.replace(old=step.new)
        elif steps[-1][1].new == change.new:
            other, step = steps.pop()
            rest = change.replace(new=step.old, time=other.started)
        else:
            break
        is_explained = call.background or (step.named and not change.named)
        if not is_explained:
            part = change.replace(old=step.old, new=step.new, time=step.time)
            kept.append(_shared(part, call, other) if _is_rival(step, change) else part)
        change = rest
    if change.old == change.new:
        return kept
    for other, step in steps:
        if _is_rival(step, change):
            change = _shared(change, call, other)
    return [*kept, change]


def _is_rival(step: Change, change: Change) -> bool:
    return step.named or not change.named


def _shared(change: Change, call: OpenCall, other: OpenCall | Meanwhile) -> Change:
    is_foreign = other.session_id != call.session_id and not other.background
    doubt = journal.OTHER_SESSION if is_foreign else journal.PARALLEL
    others = [*change.others, [other.session_id, other.call_id]]
    return change.replace(others=others, doubt=max(doubt, change.doubt, key=journal.DOUBTS.index))
