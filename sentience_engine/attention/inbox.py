"""Sessions in the order in which they need the person, and where each stands with them."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

from sentience_engine.analysis.outcome.ending import NEEDS_YOU
from sentience_engine.analysis.report import Overview
from sentience_engine.attention.alerts import what_it_asks, within_project
from sentience_engine.sessions.marks import NO_MARK, Mark, all_marks
from sentience_engine.system.times import timestamp

OPEN_QUESTION_SECONDS = 3 * 86400
UNREAD_SECONDS = 7 * 86400
CLOCK_SKEW_SECONDS = 3600
_RANKS = {"waiting": 2, "working": 1}


class Item(NamedTuple):
    session: Overview
    state: str  # waiting, working, idle, ended or reviewed
    is_unread: bool

    @property
    def doing(self) -> str:
        """What it asks, or the call that it is at."""
        return what_it_asks(self.session) if self.state == "waiting" else action_of(self.session)


class Inbox:
    """Keeps the first `most` sessions, so that news of a running one costs the same however long the history is."""

    def __init__(self, sessions: Iterable[Overview], most: int, now: float) -> None:
        marks = all_marks()
        items = [item_of(each, marks.get(each.session_id, NO_MARK), now) for each in sessions if not each.empty]
        self._first = {item.session.session_id: item.session for item in heapq.nlargest(most, items, key=_rank)}
        self._others = {item.session.session_id for item in items} - self._first.keys()

    @property
    def left_out(self) -> int:
        return len(self._others)

    def update(self, sessions: Iterable[Overview], takes_new: bool = True) -> None:
        for session in sessions:
            known = self._first.get(session.session_id)
            if known and (session.last_active or "") < (known.last_active or ""):
                continue
            if known or (takes_new and not session.empty):
                self._first[session.session_id] = session
                self._others.discard(session.session_id)

    def items(self, now: float) -> list[Item]:
        marks = all_marks()
        items = [item_of(each, marks.get(each.session_id, NO_MARK), now) for each in self._first.values()]
        return sorted(items, key=_rank, reverse=True)


def item_of(session: Overview, mark: Mark, now: float) -> Item:
    """A mark holds until the session does something more."""
    active = session.last_active or ""
    if active > timestamp(now + CLOCK_SKEW_SECONDS):  # a wrong clock must not keep it on top
        return Item(session, "ended", is_unread=False)
    state = session.state_at(now)
    is_open_question = session.outcome.state == NEEDS_YOU and active > timestamp(now - OPEN_QUESTION_SECONDS)
    if is_reviewed(session, mark):
        state = "reviewed"
    elif is_open_question:
        state = "waiting"
    is_new = _latest_news(session) > max(mark.read, mark.reviewed, timestamp(now - UNREAD_SECONDS))
    return Item(session, state, is_unread=is_new and state != "working")


def is_reviewed(session: Overview, mark: Mark) -> bool:
    is_at_work = session.state == "working" and mark.reviewed < (session.last_active or "")
    return bool(mark.reviewed) and mark.reviewed >= _latest_news(session) and not is_at_work


def action_of(session: Overview) -> str:
    return f"{session.present.tool} {within_project(session.present.target, session)}".strip()


def _latest_news(session: Overview) -> str:
    """Closing the client is no news."""
    return max(session.present.paused, session.present.turn_started) or session.last_active or ""


def _rank(item: Item) -> tuple[int, str]:
    return _RANKS.get(item.state, 0), item.session.last_active or ""
