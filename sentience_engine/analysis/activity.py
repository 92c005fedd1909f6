"""Whether the agent is working, waiting for the person, idle or gone, and how much of that was observed."""

from sentience_engine.analysis.listener import Listener
from sentience_engine.analysis.report import Row
from sentience_engine.model import events
from sentience_engine.model.events import CAPTURED, RECONSTRUCTED

_QUESTION_TOOLS = ("AskUserQuestion", "ExitPlanMode")  # as recorded before calls had the trait


class Activity(Listener):
    def __init__(self) -> None:
        self._state = "working"
        self.origins: set[str] = set()  # of the prompts, calls and turns

    @property
    def state(self) -> str:
        """Only hooks can tell that a session is still open."""
        return self._state if CAPTURED in self.origins else "ended"

    @property
    def origin(self) -> str:
        if self.origins <= {CAPTURED}:
            return CAPTURED
        return RECONSTRUCTED if self.origins == {RECONSTRUCTED} else "mixed"

    def remark(self, row: Row, event: events.Event) -> None:
        # /clear and its like are in the log alone, and do not make a session reconstructed.
        if isinstance(event, events.Intent) and not (row.kind == "command" and event.line_id):
            self._become("working", event)

    def call(self, row: Row, event: events.CallStarted) -> None:
        asks_user = "asks_user" in event.traits or (event.tool in _QUESTION_TOOLS and not event.by_governor)
        self._become("waiting" if asks_user else "working", event)

    def result(self, row: Row, event: events.CallFinished) -> None:
        if self._state == "waiting":
            self._state = "working"

    def turn(self, event: events.TurnUsage) -> None:
        if not event.from_log:
            self._become("working", event)
            return
        self.origins.add(event.origin)
        if event.by_governor:  # it wrote tokens only at a session's end
            self._state = "ended"

    def pause(self, event: events.Stopped | events.PermissionRequested | events.Ended) -> None:
        if isinstance(event, events.Ended):
            self._state = "ended"
        elif isinstance(event, events.PermissionRequested):
            self._state = "waiting"
        elif event.origin == CAPTURED and not (event.line_id and self._state == "ended"):
            self._state = "idle"

    def _become(self, state: str, event: events.Event) -> None:
        self.origins.add(event.origin)
        is_in_background = event.agent and self._state != "working"
        if event.origin == CAPTURED and not is_in_background:
            self._state = state
