"""Tokens and cost across sessions, by period, window, project, model, session, agent or cause."""

import time
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple

from msgspec import Struct, field

from sentience_engine.analysis.cause_types import GROUPS
from sentience_engine.analysis.report import Slot
from sentience_engine.analysis.spend import summed
from sentience_engine.history.filters import Filters, project_name
from sentience_engine.history.index.database import Database, unchanging, using_index
from sentience_engine.history.index.sessions import Indexed, with_causes, with_overviews, with_usage
from sentience_engine.history.index.sync import current_sessions
from sentience_engine.history.selection import among, damage_in
from sentience_engine.history.windows import Burn, Windows, burn_of
from sentience_engine.model.tokens import Tokens
from sentience_engine.pricing.prices import Prices
from sentience_engine.sources.registry import title_of
from sentience_engine.system.times import quarter_hour

PERIODS = ("day", "week", "month")
GROUPINGS = (*PERIODS, "project", "model", "session", "agent", "cause", "window")
UNKNOWN = "unknown"


class UsageRow(Struct):
    key: str  # a date (a week's is its Monday), a month, a project's path, a model, a session, a source, and so on
    label: str
    sessions: int = 0
    turns: int = 0
    tokens: Tokens = field(default_factory=Tokens)
    cost_usd: float | None = None  # None when nothing can be priced
    unpriced_tokens: int = 0


class Usage(Struct):
    by: str
    rows: list[UsageRow]  # periods in order; anything else the dearest first
    total: UsageRow
    unpriced_models: list[str]
    problems: list[str]  # why the figures may be short
    burn: list[Burn] = []  # by window: the pace of each that is still open


class _Use(NamedTuple):
    session: Indexed
    slot: Slot


Namer = Callable[[Indexed, Slot], tuple[str, str]]  # gives a slot its row's key and label


def usage(by: str = "day", filters: Filters | None = None) -> Usage:
    filters = filters or Filters()
    filters = filters._replace(since=filters.since and quarter_hour(filters.since))

    def work(database: Database) -> Usage:
        problems: list[str] = list(filter(None, [Prices().error]))
        everything = current_sessions(database, problems, only_turns=by not in ("session", "cause"))
        sessions = among(everything, filters)
        problems += damage_in(sessions)
        uses = _uses_of(database, sessions)
        if filters.since or filters.until:
            uses = [use for use in uses if filters.overlaps(use.slot.start, use.slot.start)]
        unpriced = sorted({use.slot.model or UNKNOWN for use in uses if use.slot.unpriced_tokens})
        report = Usage(by, [], _summed("total", "Total", uses), unpriced, problems)
        if by == "cause":
            report.rows = _by_cause(database, sessions, filters)
        elif by == "window":  # other projects and earlier turns open windows too
            groups = _grouped(uses, _window_namer(_uses_of(database, everything)))
            report.rows = _rows_of(groups)
            report.burn = _burn_rates(report.rows, list(groups.values()))
        else:
            report.rows = _rows_of(_grouped(uses, _namer(by)))
        if by not in (*PERIODS, "window"):
            report.rows.sort(key=lambda row: (-(row.cost_usd or 0), -row.tokens.total))
        return report

    return using_index(work)


def _uses_of(database: Database, sessions: list[Indexed]) -> list[_Use]:
    with unchanging(database):
        return [_Use(session, slot) for session, slots in with_usage(database, sessions) for slot in slots]


def _grouped(uses: list[_Use], name: Namer) -> dict[tuple[str, str], list[_Use]]:
    groups: dict[tuple[str, str], list[_Use]] = {}
    for use in uses:
        groups.setdefault(name(*use), []).append(use)
    return dict(sorted(groups.items()))


def _rows_of(groups: dict[tuple[str, str], list[_Use]]) -> list[UsageRow]:
    return [_summed(key, label, group) for (key, label), group in groups.items()]


def _by_cause(database: Database, sessions: list[Indexed], filters: Filters) -> list[UsageRow]:
    """A cause has no turns of its own, and its tokens are of no one class or model."""
    priced = {each.id for each, overview in with_overviews(database, sessions) if overview.totals.cost_usd is not None}
    groups: dict[str, list[_Use]] = {}
    for session, causes in with_causes(database, sessions):
        for cause in causes:
            if filters.overlaps(cause.start, cause.start):
                cost = cause.cost_usd if session.id in priced else None
                slot = Slot(cause.start, "", 0, Tokens(total=cause.tokens), cost, 0)
                groups.setdefault(cause.group, []).append(_Use(session, slot))
    return [_summed(group, GROUPS[group], groups[group]) for group in sorted(groups)]


def _window_namer(uses: list[_Use]) -> Namer:
    """Each agent has its own windows, as each has its own plan."""
    times: dict[str, list[str]] = {}
    for session, slot in uses:
        times.setdefault(session.source, []).append(slot.start)
    windows = {source: Windows(its_times) for source, its_times in times.items()}

    def name(session: Indexed, slot: Slot) -> tuple[str, str]:
        start = windows[session.source].start_of(slot.start) or UNKNOWN
        return f"{start} {session.source}", title_of(session.source)

    return name


def _burn_rates(rows: list[UsageRow], groups: list[list[_Use]]) -> list[Burn]:
    rates = []
    for row, group in zip(rows, groups, strict=True):
        first_turn = min(max(use.slot.start, use.session.first_active or "") for use in group)
        rates.append(burn_of(row.key, row.key.split()[0], first_turn, row.tokens.total, row.cost_usd, time.time()))
    return list(filter(None, rates))


def _namer(by: str) -> Namer:
    @cache
    def period(start: str) -> tuple[str, str]:
        try:
            day = date.fromtimestamp(datetime.fromisoformat(start).timestamp())
            if by == "week":
                day -= timedelta(days=day.weekday())
        except (ValueError, OverflowError):
            return UNKNOWN, UNKNOWN
        key = day.isoformat()[:7] if by == "month" else day.isoformat()
        return key, key

    others: dict[str, Namer] = {
        "project": lambda session, _: (session.project or UNKNOWN, project_name(session.project) or UNKNOWN),
        "model": lambda _, slot: (slot.model or UNKNOWN, slot.model or UNKNOWN),
        "agent": lambda session, _: (session.source, title_of(session.source)),
        "session": lambda session, _: (session.session_id, session.title or ""),
    }
    return others.get(by, lambda _, slot: period(slot.start))


def _summed(key: str, label: str, group: list[_Use]) -> UsageRow:
    used = summed(slot for _, slot in group)
    sessions = len({session.session_id for session, _ in group})
    return UsageRow(key, label, sessions, used.turns, used.tokens, used.cost_usd, used.unpriced_tokens)
