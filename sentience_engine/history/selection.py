"""Picks the sessions that an agent, a project and a period take in."""

from sentience_engine.history.filters import Filters
from sentience_engine.history.index.database import Database
from sentience_engine.history.index.sync import Indexed, current_sessions


def selected(database: Database, filters: Filters, problems: list[str], only_turns: bool = False) -> list[Indexed]:
    """The sessions of the project that were active in the period, the most recently started first."""
    sessions = current_sessions(database, problems, only_turns=only_turns)
    if filters.agent:
        sessions = [each for each in sessions if each.overview.source == filters.agent.lower()]
    projects = filters.projects({each.overview.project for each in sessions})
    chosen = [each for each in sessions if each.overview.project in projects and filters.overlaps(*_span(each))]
    damaged = {each.overview.path: each.overview.damaged_lines for each in chosen if each.overview.damaged_lines}
    problems += [f"{path} has damaged lines, which are left out: {lines:,}." for path, lines in damaged.items()]
    return chosen


def _span(session: Indexed) -> tuple[str, str]:
    return session.overview.started or session.ref.started, session.overview.last_active or session.ref.started
