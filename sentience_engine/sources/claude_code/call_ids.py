"""Gives each call an id of its own, although some gateways call every one `call_0`.

The second use of an id becomes `call_0#2`. Each subagent counts for itself: `call_0@agent`, `call_0@agent#2`.
Hooks and transcripts both count in this way, so that they agree.
"""

from __future__ import annotations

import re

from sentience_engine.capture.recent_ids import numbered

_RANDOM_PART = r"(?![A-Za-z]{12})[0-9A-Za-z]{12}|[0-9A-Za-z]{20}"


def is_unique(given_id: str) -> bool:
    """Whether this is one of Anthropic's ids, which never come twice."""
    return given_id.startswith(("toolu_", "req_", "msg_")) and len(given_id) >= 20


def looks_random(given_id: str) -> bool:
    return re.search(_RANDOM_PART, given_id) is not None


def stem_of(given_id: str, agent: str | None) -> str:
    """The id of the first call that an agent makes under the given one."""
    if not agent or is_unique(given_id) or looks_random(given_id):
        return given_id
    return f"{given_id}@{agent}"


class CallIds:
    """Names the calls of one transcript. `uses` counts each stem's calls before the part that is read."""

    def __init__(self, uses: dict[str, int]) -> None:
        self._uses = dict(uses)
        self._running: dict[str, list[tuple[str, object]]] = {}  # stem -> the id and input of each call with no result
        self._turns: dict[str, str] = {}  # stem -> the response that last used it
        self._by_place: dict[tuple[str, str], str] = {}  # for lines that are written twice

    def of_call(self, stem: str, given: object, place: str, turn: str) -> str:
        """`place` names the block in its line, and `turn` the response."""
        if is_unique(stem):
            return stem
        if (stem, place) not in self._by_place:
            self._by_place[stem, place] = self._start(stem, given, turn)
        return self._by_place[stem, place]

    def of_result(self, stem: str, place: str) -> str:
        if (stem, place) not in self._by_place:
            self._by_place[stem, place] = self.current(stem)
            del self._running.get(stem, [])[:1]
        return self._by_place[stem, place]

    def current(self, stem: str) -> str:
        """The oldest call with no result, or else the latest."""
        for call_id, _ in self._running.get(stem, []):
            return call_id
        return numbered(stem, self._uses.get(stem, 1))

    def _start(self, stem: str, given: object, turn: str) -> str:
        if self._turns.get(stem) != turn:  # an earlier response's call will get no result now
            self._running[stem] = []
        self._turns[stem] = turn
        for call_id, earlier in self._running[stem]:
            if earlier == given:
                return call_id
        self._uses[stem] = self._uses.get(stem, 0) + 1
        call_id = numbered(stem, self._uses[stem])
        self._running[stem].append((call_id, given))
        return call_id
