"""Single turns, for the trace, the detail pane and the tables."""

from sentience_engine.analysis.report import Turn


class TurnDetails:
    """Every turn with its cost, for readers that show single turns. Other threads may read it while it grows."""

    def __init__(self) -> None:
        self.by_id: dict[str, Turn] = {}
        self._by_call: dict[str, Turn] = {}

    def add(self, turn: Turn) -> None:
        self.by_id[turn.id] = turn
        self._by_call.update(dict.fromkeys(turn.calls, turn))

    def all(self) -> list[Turn]:
        return list(self.by_id.values())

    def turn_of(self, call_id: str) -> Turn | None:
        return self._by_call.get(call_id)

    def calls_of(self, model: str) -> set[str]:
        return {call for turn in self.all() if turn.model == model for call in turn.calls}
