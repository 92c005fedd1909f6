"""The digest of a period, across sessions: what waits, what should worry you, what was finished and what it cost."""

import time
from collections import defaultdict
from typing import Any, NamedTuple

from msgspec import structs

from sentience_engine.analysis.outcome.ending import FINISHED, NEEDS_YOU, STOPPED, WORKING
from sentience_engine.analysis.report import SEVERITIES, Concern, Overview, Slot
from sentience_engine.analysis.spend import summed
from sentience_engine.attention.alerts import what_it_asks
from sentience_engine.attention.budgets import Budget
from sentience_engine.attention.inbox import action_of, is_reviewed, item_of
from sentience_engine.history.filters import Filters
from sentience_engine.history.index.database import Database, using_index
from sentience_engine.history.index.sessions import with_overviews, with_usage
from sentience_engine.history.selection import selected
from sentience_engine.pricing.prices import Prices
from sentience_engine.sessions.marks import NO_MARK, all_marks
from sentience_engine.system.times import quarter_hour

_SECTIONS = {NEEDS_YOU: "waiting", WORKING: "working", STOPPED: "stopped", FINISHED: "finished"}


class Entry(NamedTuple):
    session: Overview
    state: str  # of its outcome
    text: str  # what it asks, what it is doing, or why it stopped
    concerns: list[Concern]  # of the period, the worst and latest first
    used: Slot  # in the period


class Digest(NamedTuple):
    filters: Filters
    entries: list[Entry]  # the last active first
    budgets: list[Budget]
    problems: list[str]

    def in_state(self, state: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.state == state]

    @property
    def worrying(self) -> list[Entry]:
        found = [entry for entry in self.entries if entry.concerns]
        return sorted(found, key=lambda entry: SEVERITIES.index(entry.concerns[0].severity))

    @property
    def incomplete(self) -> list[Entry]:
        """Those whose record cannot tell all that happened."""
        return [entry for entry in self.entries if entry.session.is_incomplete]

    @property
    def used(self) -> Slot:
        return summed(entry.used for entry in self.entries)

    def by_project(self) -> list[tuple[str | None, Slot]]:
        """The dearest first."""
        slots = defaultdict(list)
        for entry in self.entries:
            if entry.used.turns:
                slots[entry.session.project].append(entry.used)
        totals = [(project, summed(each)) for project, each in slots.items()]
        return sorted(totals, key=lambda total: -(total[1].cost_usd or 0))

    def as_json(self) -> dict[str, Any]:
        return {
            "since": self.filters.since or None,
            "until": self.filters.until,
            "sessions": len(self.entries),
            **{name: list(map(_entry_json, self.in_state(state))) for state, name in _SECTIONS.items()},
            "findings": [_concern_json(entry, each) for entry in self.worrying for each in entry.concerns],
            "incomplete": [entry.session.session_id for entry in self.incomplete],
            **_used_json(self.used),
            "projects": [{"project": project, **_used_json(used)} for project, used in self.by_project()],
            "budgets": [_budget_json(budget) for budget in self.budgets],
            "problems": self.problems,
        }


def digest_of(filters: Filters, budgets: list[Budget], with_open_questions: bool = False) -> Digest:
    """`with_open_questions` adds the sessions that began to wait before the period, and still do."""

    def work(database: Database) -> Digest:
        now = time.time()
        marks = all_marks()
        problems = list(filter(None, [Prices().error]))
        entries = []
        chosen = selected(database, filters._replace(since=None) if with_open_questions else filters, problems)
        usage = {each.id: slots for each, slots in with_usage(database, chosen)}
        for each, session in with_overviews(database, chosen):
            mark = marks.get(session.session_id, NO_MARK)
            is_in_period = (session.last_active or "") >= (filters.since or "")
            if not session.empty and (is_in_period or item_of(session, mark, now).state == "waiting"):
                entries.append(_entry(session, usage[each.id], filters, now, is_reviewed(session, mark)))
        entries.sort(key=lambda entry: entry.session.last_active or "", reverse=True)
        return Digest(filters, entries, budgets, problems)

    return using_index(work)


def _entry(session: Overview, usage: list[Slot], filters: Filters, now: float, is_dealt_with: bool) -> Entry:
    outcome = session.outcome_at(now)
    state = FINISHED if is_dealt_with and outcome.state == NEEDS_YOU else outcome.state
    text = ""
    if state == NEEDS_YOU:
        text = what_it_asks(session)
    elif state == WORKING:
        text = action_of(session)
    elif state == STOPPED:
        text = outcome.cause or ""
    concerns = [each for each in reversed(session.concerns) if filters.overlaps(each.time, each.time)]
    concerns.sort(key=lambda each: SEVERITIES.index(each.severity))
    return Entry(session, state, text, concerns, summed(_slots_in(session, usage, filters)))


def _slots_in(session: Overview, usage: list[Slot], filters: Filters) -> list[Slot]:
    """Usage is kept by the quarter of an hour, and the one in which the period begins counts whole."""
    if (session.last_active or "") < (filters.since or ""):
        return []
    period = filters._replace(since=filters.since and quarter_hour(filters.since))
    return [slot for slot in usage if period.overlaps(slot.start, slot.start)]


def _names_json(session: Overview) -> dict[str, Any]:
    return {"session_id": session.session_id, "project": session.project}


def _entry_json(entry: Entry) -> dict[str, Any]:
    session = entry.session
    return _names_json(session) | {
        "title": session.title,
        "source": session.source,
        "last_active": session.last_active,
        "text": entry.text or None,
        "files_changed": session.files_changed,
        "uncounted_changes": session.uncounted_changes,
        "outcome": session.outcome_at(time.time()),
        "cost_usd": entry.used.cost_usd,
    }


def _concern_json(entry: Entry, concern: Concern) -> dict[str, Any]:
    fields = structs.asdict(concern)
    del fields["is_running"]
    return _names_json(entry.session) | fields


def _used_json(used: Slot) -> dict[str, Any]:
    return {"tokens": used.tokens, "cost_usd": used.cost_usd, "unpriced_tokens": used.unpriced_tokens}


def _budget_json(budget: Budget) -> dict[str, Any]:
    return {name: getattr(budget, name) for name in ("period", "start", "limit_usd", "spent_usd", "is_reached")}
