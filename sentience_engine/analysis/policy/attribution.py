"""Counts stored codes, and puts each on the turn that it belongs to. The analyzers read the result."""

from itertools import chain
from operator import itemgetter

from sentience_engine.analysis.policy.kinds import NO_MARKS, Kind, Kinds, Marks, merged
from sentience_engine.analysis.policy.results import Notice
from sentience_engine.analysis.turns import Counted
from sentience_engine.model import events

Pending = list[tuple[int, Kind]]  # events, each as its index and its kind


class Attribution:
    """A call belongs to the turn that names it, and an event with no call id to the next turn."""

    def __init__(self) -> None:
        self.kinds = Kinds()
        # These three are by the turn's position. The last two hold an event's index, which orders the analyzers' lists.
        self.marks: list[Marks] = []
        self.first_reason: list[int] = []
        self.first_violation: list[int] = []
        self.listed: dict[int, tuple[Kind, int | None]] = {}  # flagged calls by index, each with its turn
        self.notices: list[Notice] = []
        self.subagent_activity = False
        self._turn_of_call: dict[str, int] = {}
        self._unclaimed: dict[str, Pending] = {}  # by call id, until a turn names it
        self._waiting: Pending = []  # for the next turn

    def add(self, event: events.Event) -> None:
        """Takes any event but a turn."""
        kind = self._count(event)
        if isinstance(event, events.CallStarted):
            self.subagent_activity |= event.system == "agent_runtime" or "agent_runtime" in event.traits
        if not kind.needs_turn:
            return
        is_from_skill = isinstance(event, events.CallStarted) and "from_skill" in event.traits  # no turn asks for it
        if not event.call_id or is_from_skill:
            self._waiting.append((event.index, kind))
        elif event.call_id in self._turn_of_call:
            self._join(self._turn_of_call[event.call_id], event.index, kind)
        else:
            self._unclaimed.setdefault(event.call_id, []).append((event.index, kind))

    def add_turn(self, event: events.TurnUsage, counted: Counted) -> None:
        kind = self._count(event)
        turn = counted.position
        if turn == len(self.marks):
            self.marks.append(NO_MARKS)
            self.first_reason.append(event.index)
            self.first_violation.append(event.index)
        if counted.is_conflict:
            self.notices.append(Notice("dedupe_conflict", event.index, "A turn's counts differ; the first stand."))
        claimed: Pending = []
        for call_id in event.calls:
            self._turn_of_call.setdefault(call_id, turn)
            claimed += self._unclaimed.pop(call_id, ())
        claimed.sort(key=itemgetter(0))
        for index, its_kind in claimed:
            self._join(turn, index, its_kind)
        if self._waiting or kind.needs_turn:
            for index, its_kind in (*self._waiting, (event.index, kind)):
                self._mark(turn, index, its_kind)
            self._waiting = []

    def unpaired(self) -> Pending:
        """The events that belong to no turn, in order."""
        return sorted(chain(self._waiting, *self._unclaimed.values()), key=itemgetter(0))

    def calls_without_turn(self, earlier: "Attribution") -> int:
        """Capture can begin between a turn and its calls, and then the earlier part has the turn."""
        lone = (pending for call_id, pending in self._unclaimed.items() if call_id not in earlier._turn_of_call)
        return sum(kind.is_call for _, kind in chain.from_iterable(lone))

    def _count(self, event: events.Event) -> Kind:
        kind = self.kinds.count(event)
        if kind.is_listed:
            self.listed[event.index] = kind, None
        if type(event) is events.ContextObserved and event.has_stray_counts:
            self.notices.append(Notice("untokened_pair", event.index, "Token counts with no turn id are left out."))
        elif type(event) is events.Unknown and event.type is None:
            self.notices.append(Notice("malformed_event", event.index, "An event has no type."))
        for rule in kind.unknown_rules:
            self.notices.append(Notice("unknown_rule", event.index, f"{rule} is not a known rule."))
        return kind

    def _join(self, turn: int, index: int, kind: Kind) -> None:
        """Puts an event on the turn that names its call."""
        self._mark(turn, index, kind)
        if kind.violates:
            self.first_violation[turn] = min(self.first_violation[turn], index)
        if kind.reasons:
            self.first_reason[turn] = min(self.first_reason[turn], index)

    def _mark(self, turn: int, index: int, kind: Kind) -> None:
        self.marks[turn] = merged(self.marks[turn], kind.marks)
        if kind.is_listed:
            self.listed[index] = kind, turn
