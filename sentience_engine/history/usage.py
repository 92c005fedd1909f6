"""Tokens and cost across sessions, by local day, week or month, or by project, model, session or agent."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache

from msgspec import Struct, field

from sentience_engine.analysis.report import Overview, Slot
from sentience_engine.analysis.spend import summed
from sentience_engine.history.filters import Filters, project_name
from sentience_engine.history.index.database import Database, using_index
from sentience_engine.history.selection import selected
from sentience_engine.model.tokens import Tokens
from sentience_engine.pricing.prices import Prices
from sentience_engine.sources.registry import title_of
from sentience_engine.system.times import quarter_hour

PERIODS = ("day", "week", "month")
GROUPINGS = (*PERIODS, "project", "model", "session", "agent")
UNKNOWN = "unknown"


class UsageRow(Struct):
    key: str  # a date (a week's is its Monday), a month, a project's path, a model, a session id or a source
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


def usage(by: str = "day", filters: Filters | None = None) -> Usage:
    filters = filters or Filters()
    filters = filters._replace(since=filters.since and quarter_hour(filters.since))

    def work(database: Database) -> Usage:
        problems: list[str] = list(filter(None, [Prices().error]))
        name = _namer(by)
        groups: dict[tuple[str, str], list[tuple[str, Slot]]] = {}
        for _, _, overview, slots in selected(database, filters, problems, only_turns=by != "session"):
            for slot in slots:
                if filters.overlaps(slot.start, slot.start):
                    groups.setdefault(name(overview, slot), []).append((overview.session_id, slot))
        rows = [_summed(*named, group) for named, group in sorted(groups.items())]
        if by not in PERIODS:
            rows.sort(key=lambda row: (-(row.cost_usd or 0), -row.tokens.total))
        everything = [each for group in groups.values() for each in group]
        unpriced = sorted({slot.model or UNKNOWN for _, slot in everything if slot.unpriced_tokens})
        return Usage(by, rows, _summed("total", "Total", everything), unpriced, problems)

    return using_index(work)


def _namer(by: str) -> Callable[[Overview, Slot], tuple[str, str]]:
    """Gives a slot its row's key and label."""

    @cache
    def period(start: str) -> tuple[str, str]:
        try:
            day = datetime.fromisoformat(start).astimezone().date()
            key = {"day": f"{day}", "week": f"{day - timedelta(days=day.weekday())}", "month": f"{day}"[:7]}[by]
        except (ValueError, OverflowError):
            key = UNKNOWN
        return key, key

    others: dict[str, Callable[[Overview, Slot], tuple[str, str]]] = {
        "project": lambda overview, _: (overview.project or UNKNOWN, project_name(overview.project) or UNKNOWN),
        "model": lambda _, slot: (slot.model or UNKNOWN, slot.model or UNKNOWN),
        "agent": lambda overview, _: (overview.source, title_of(overview.source)),
        "session": lambda overview, _: (overview.session_id, overview.title or ""),
    }
    return others.get(by, lambda _, slot: period(slot.start))


def _summed(key: str, label: str, group: list[tuple[str, Slot]]) -> UsageRow:
    used = summed(slot for _, slot in group)
    sessions = len({session for session, _ in group})
    return UsageRow(key, label, sessions, used.turns, used.tokens, used.cost_usd, used.unpriced_tokens)
