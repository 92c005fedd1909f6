"""Counts stored codes, and puts each on the turn that it belongs to. The analyzers read this."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from struct import Struct
from typing import Any

from sentience_engine.analysis.forgotten import Forgotten
from sentience_engine.analysis.kinds import NO_MARKS, TOKEN_RECORD, Kind, Kinds, Marks, merged
from sentience_engine.analysis.packed import PackedIds
from sentience_engine.analysis.policy.results import Notice
from sentience_engine.pricing.rates import Usage
from sentience_engine.record import format as record
from sentience_engine.record.events import Event, Numbered

Change = tuple[int, Event, Usage | None, Usage]  # an event that gives a turn tokens: as they were, and as they are
Waiting = list[Any]  # events as index, kind, index, kind...: pairs would double the memory

# Records run to 500,000 events, so turns are rows of one array. The first two columns hold the index of an event,
# for each analyzer's order. The four counts are as written, and the first is -1 until there are any.
FIRST_REASON, FIRST_VIOLATION, TOTAL, _COUNTS, _WIDTH = 0, 1, 2, 3, 7
_row = Struct(f"{_WIDTH}q").pack
_UNPOPULATED = (-1, 0, 0, 0)


class Ledger:
    def __init__(self) -> None:
        self.kinds = Kinds()
        self.turns: dict[str, int] = {}  # id -> position among the ids, marks and rows
        self.turn_ids = PackedIds()
        self._imported: dict[str, str] = {}  # request id -> turn id
        self.marks: list[Marks] = []
        self._rows = array("q")
        self.populated = False
        self.listed: dict[int, tuple[Kind, int | None]] = {}  # flagged calls by index, each with its turn
        self.notices: list[Notice] = []
        self.subagent_activity = False
        self._claimed: dict[str, int] = {}  # call id -> its turn
        self._unclaimed: dict[str, Waiting] = {}  # call id -> its events, until a turn claims it
        self._waiting: Waiting = []  # events with no call id, for the next turn

    def forget_old(self, forgotten: Forgotten) -> None:
        self.turns, self._claimed = forgotten.recent(self.turns), forgotten.recent(self._claimed)
        forgotten.add(self._imported)  # all of them, as any might lead to a forgotten turn
        self._imported = {}

    def id_of(self, event: Event) -> str:
        """sentience-governor knows a turn by its request id, and may have recorded it before us or after."""
        payload = event.payload
        if not event.origin:
            return self._imported.get(payload.llm_turn_id or "") or payload.llm_turn_id or ""
        return payload.request_id if payload.request_id in self.turns else payload.llm_turn_id or ""

    def column(self, column: int) -> Sequence[int]:
        return self._rows[column::_WIDTH]

    def unpaired(self) -> list[tuple[int, Kind]]:
        """The events that belong to no turn, in order."""
        return sorted(_pairs(chain(self._waiting, *self._unclaimed.values())))

    def calls_without_turn(self, earlier: "Ledger") -> int:
        """Capture can begin between a turn and its calls, and then the earlier part has the turn."""
        lone = (events for call_id, events in self._unclaimed.items() if call_id not in earlier._claimed)
        return sum(kind.type == record.CALL for _, kind in _pairs(chain.from_iterable(lone)))

    def add(self, events: Numbered, kinds: list[Kind]) -> list[Change]:
        claimed, unclaimed, changes = self._claimed, self._unclaimed, []
        for (index, event), kind in zip(events, kinds, strict=True):
            if kind.is_only_counted:
                continue
            payload = event.payload
            if kind.is_bare_snapshot and not (
                payload.llm_prompt_tokens is payload.llm_completion_tokens is None
                and payload.llm_cached_read_tokens is payload.llm_cached_write_tokens is None
            ):
                self.notices.append(Notice("untokened_pair", index, "Token counts with no turn id are left out."))
            if kind.is_unusual:
                self._note_unusual(kind, index)
            if kind.is_turn:
                if change := self._turn(event, index, kind):
                    changes.append(change)
            elif not kind.needs_turn:
                continue
            elif not (call_id := payload.tool_use_id):
                self._waiting += index, kind
            elif call_id in unclaimed:
                unclaimed[call_id] += index, kind
            elif call_id in claimed:
                self._mark(claimed[call_id], index, kind, True)
            else:
                unclaimed[call_id] = [index, kind]
        return changes

    def _note_unusual(self, kind: Kind, index: int) -> None:
        if kind.listed:
            self.listed[index] = kind, None
        if kind.type is None:
            self.notices.append(Notice("malformed_event", index, "An event has no type."))
        self.notices += [Notice("unknown_rule", index, f"{rule} is not a known rule.") for rule in kind.unknown_rules]

    def _turn(self, event: Event, index: int, kind: Kind) -> Change | None:
        payload, turns = event.payload, self.turns
        prompt, completion = payload.llm_prompt_tokens, payload.llm_completion_tokens
        read, written = payload.llm_cached_read_tokens, payload.llm_cached_write_tokens
        has_counts = not (prompt is completion is read is written is None)
        counts = prompt or 0, completion or 0, read or 0, written or 0
        turn_id, next_turn = self.id_of(event), len(self.marks)
        turn = turns.setdefault(turn_id, next_turn)
        change: Change | None = None
        if turn == next_turn:
            usage = _billed(counts, payload.provider)
            self.turn_ids.recent.append(turn_id)
            if payload.request_id and event.origin != record.CAPTURED:
                self._imported[payload.request_id] = turn_id
            self.marks.append(NO_MARKS)
            self._rows.frombytes(_row(index, index, sum(usage), *(counts if has_counts else _UNPOPULATED)))
            change = (index, event, None, usage) if has_counts else None
        elif has_counts or self._rows[turn * _WIDTH + _COUNTS] >= 0:
            change = self._counted_again(turn, counts, event, index, kind)
        self.populated |= has_counts

        joined: Waiting = []
        for call_id in payload.tool_use_ids:
            self._claimed.setdefault(call_id, turn)
            joined += self._unclaimed.pop(call_id, ())
        if len(joined) == 2:
            self._mark(turn, joined[0], joined[1], True)
        elif joined:
            for earlier, its_kind in _pairs(joined) if len(payload.tool_use_ids) == 1 else sorted(_pairs(joined)):
                self._mark(turn, earlier, its_kind, True)
        if self._waiting or kind.needs_turn:
            for earlier, its_kind in _pairs([*self._waiting, index, kind]):
                self._mark(turn, earlier, its_kind, False)
            self._waiting = []
        return change

    def _mark(self, turn: int, index: int, kind: Kind, by_call_id: bool) -> None:
        self.marks[turn] = merged(self.marks[turn], kind.marks)
        if by_call_id:
            if kind.violates and index < self._rows[at := turn * _WIDTH + FIRST_VIOLATION]:
                self._rows[at] = index
            if kind.reasons and index < self._rows[at := turn * _WIDTH + FIRST_REASON]:
                self._rows[at] = index
        if kind.listed:
            self.listed[index] = kind, turn

    def _counted_again(self, turn: int, counts: Usage, event: Event, index: int, kind: Kind) -> Change | None:
        """Our own token records may raise a turn's counts. Of any others, the first stand."""
        payload, start = event.payload, turn * _WIDTH
        before: Any = tuple(self._rows[start + _COUNTS : start + _WIDTH])
        if before == _UNPOPULATED:
            before = None
        elif kind.type == TOKEN_RECORD and event.origin:
            counts = tuple(map(max, before, counts))  # type: ignore[assignment]
        else:
            given = (getattr(payload, field) for field in record.TOKEN_FIELDS)
            if any(new not in (None, old) for old, new in zip(before, given, strict=True)):
                self.notices.append(Notice("dedupe_conflict", index, "A turn's counts differ; the first stand."))
            return None
        usage = _billed(counts, payload.provider)
        self._rows[start + TOTAL : start + _WIDTH] = array("q", (sum(usage), *counts))
        return index, event, before and _billed(before, payload.provider), usage


def _billed(counts: Usage, provider: str | None) -> Usage:
    """OpenAI's prompt count includes the cached reads."""
    return (max(0, counts[0] - counts[2]), *counts[1:]) if provider == "openai" else counts


def _pairs(events: Iterable[Any]) -> Iterator[tuple[int, Kind]]:
    each = iter(events)
    return zip(each, each)  # noqa: B905 - the keyword would double this function's time
