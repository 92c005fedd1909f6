"""What one session teaches. Pure: its items in, lessons out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sentience_engine.memory.extraction import extract, substance
from sentience_engine.memory.learning import fixes
from sentience_engine.memory.learning.evolution import tidy
from sentience_engine.memory.learning.runs import Item, Run
from sentience_engine.memory.learning.setbacks import Setback, find_setbacks
from sentience_engine.memory.learning.struggles import Struggle, find_struggles
from sentience_engine.memory.learning.transcript import exchange_of, fitted
from sentience_engine.memory.recall import prompt_key
from sentience_engine.memory.records import Exchange, Outcome, Sighting, Summary
from sentience_engine.memory.signatures import is_distinctive
from sentience_engine.model.messages import Prompt
from sentience_engine.system.hashing import digest


@dataclass
class Session:
    """A masked conversation."""

    id: str
    folder: str
    """Where the agent worked."""
    project: str
    items: list[Item]
    call_costs: Mapping[str, float] = field(default_factory=dict)


@dataclass
class Lesson:
    """An error that was met, and what was learnt of it, if anything."""

    sighting: Sighting
    project: str
    triggers: list[str]
    """The failed calls and the complaints, in order, named as a recall names what called for it."""
    outcome: Outcome = "unknown"
    summary: Summary | None = None
    transcript: list[Exchange] = field(default_factory=list)
    needs_repeat: bool = False
    """It is worth a draft only once another session has had the same error and the same fix."""


def lessons_of(session: Session) -> list[Lesson]:
    setbacks = find_setbacks(session.items)
    lessons = []
    for struggle in find_struggles(session.items):
        runs = {run for turn in struggle.turns[:-1] for run in turn.runs}
        lesson = _from_struggle(struggle, session)
        # The person's struggle tells the same story as the error's setback, and tells more of it.
        twins = [
            each
            for each in setbacks
            if each.failures[0] in runs and _key(session, each.signature) == lesson.sighting.error_key
        ]
        if twins:
            lesson.sighting.id = _sighting_id(session, twins[0].failures[0].call.id)
            setbacks = [each for each in setbacks if each not in twins]
        lessons.append(lesson)
    return [_from_setback(setback, session) for setback in setbacks] + lessons


def _from_setback(setback: Setback, session: Session) -> Lesson:
    first = setback.failures[0]
    spent = [item for item in setback.items[:-1] if isinstance(item, Run)] if setback.passed else setback.failures
    sighting = _sighting(session, first.call.id, first.result.time, setback.signature, spent)
    lesson = Lesson(sighting, session.project, [run.call.id for run in setback.failures])
    if setback.passed:
        lesson.outcome = "resolved"
    if setback.is_mended:
        sighting.fix_key = digest(fixes.essence_of(setback))
        lesson.summary = tidy(fixes.summary_of(setback, session.folder))
        lesson.transcript = fitted([exchange_of(_task_of(first, session.items), setback.items, session.folder)])
        lesson.needs_repeat = setback.is_in_own_work
    return lesson


def _from_struggle(struggle: Struggle, session: Session) -> Lesson:
    *attempts, ending = struggle.turns
    exchanges = [exchange_of(turn.prompt.text, turn.items, session.folder, turn.label) for turn in attempts]
    exchanges.append(exchange_of(ending.prompt.text, [], session.folder, ending.label))
    summary = tidy(extract(exchanges, struggle.outcome))
    opening = attempts[0].prompt
    error = next(filter(is_distinctive, summary.error_signatures), f"{session.id} {opening.id}")
    sighting = _sighting(session, opening.id, opening.time, error, [run for turn in attempts for run in turn.runs])
    sighting.fix_key = digest(substance(summary.solution or summary.text))
    triggers = []
    for turn in attempts:
        triggers += [prompt_key(turn.prompt.text), *(run.call.id for run in turn.runs if run.errors)]
    return Lesson(sighting, session.project, triggers, struggle.outcome, summary, fitted(exchanges))


def _sighting(session: Session, start_id: str, time: str, error: str, runs: Sequence[Run]) -> Sighting:
    costs = [session.call_costs[run.call.id] for run in runs if run.call.id in session.call_costs]
    return Sighting(
        id=_sighting_id(session, start_id),
        session_id=session.id,
        time=time,
        error_key=_key(session, error),
        fix_key="",
        calls=len(runs),
        cost_usd=sum(costs) if costs else None,
    )


def _sighting_id(session: Session, start_id: str) -> str:
    return digest(f"{session.id}\n{start_id}")


def _key(session: Session, error: str) -> str:
    return digest(f"{session.project}\n{error}")


def _task_of(run: Run, items: Sequence[Item]) -> str:
    earlier = reversed(items[: items.index(run)])
    return next((item.text for item in earlier if isinstance(item, Prompt) and item.agent == run.agent), "")
