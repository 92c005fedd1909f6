"""How the agent's last turn stands: at work, waiting for the person, finished, or stopped."""

from sentience_engine.analysis.listener import Listener
from sentience_engine.analysis.report import Row
from sentience_engine.model import events

WORKING, NEEDS_YOU, FINISHED, STOPPED = "working", "needs_you", "finished", "stopped"


class Ending(Listener):
    """Hears only the main agent: a subagent's calls go on behind a question or a finished turn."""

    def __init__(self) -> None:
        self.last_reply = ""
        self._state = FINISHED
        self._cause = ""
        self._permission_for = ""

    def remark(self, row: Row, event: events.Event) -> None:
        if event.agent:
            return
        if isinstance(event, events.ApiFailed):
            self._become(STOPPED, event.error or "an API error")
        elif isinstance(event, events.Prompted) and row.kind != "command":
            self._become(WORKING)

    def call(self, row: Row, event: events.CallStarted) -> None:
        if event.agent or event.by_governor:
            return
        if "asks_user" in row.traits:
            self._become(NEEDS_YOU, "it asked a question")
        else:
            self._become(WORKING)

    def result(self, row: Row, event: events.CallFinished) -> None:
        if not row.agent and "asks_user" in row.traits and self._state == NEEDS_YOU:
            self._become(WORKING)

    def pause(self, event: events.Stopped | events.PermissionRequested | events.Ended) -> None:
        if isinstance(event, events.PermissionRequested):
            self._permission_for = event.tool
        elif isinstance(event, events.Stopped) and not event.agent:
            self._stopped(event)

    def state(self, activity: str, has_turns: bool) -> tuple[str, str]:
        """The state and its cause. `has_turns` says that the record has closing replies."""
        if activity == "waiting" and self._state != NEEDS_YOU:
            return NEEDS_YOU, f"it waits for permission to use {self._permission_for or 'a tool'}"
        if activity == "working" and self._state == FINISHED:  # a subagent works on in the background
            return WORKING, ""
        if self._state == WORKING and activity == "ended" and has_turns:
            return STOPPED, "the session ended in the middle of a turn"
        if self._state == WORKING and activity != "working":
            return FINISHED, ""
        return self._state, self._cause

    def _stopped(self, event: events.Stopped) -> None:
        self.last_reply = event.reply or self.last_reply
        if event.error:
            self._become(STOPPED, event.error)
        elif event.interrupted:
            self._become(STOPPED, "you interrupted it")
        elif event.facts and event.facts.get("question"):
            self._become(NEEDS_YOU, "it asked a question")
        elif event.reply or self._state != STOPPED:
            self._become(FINISHED)

    def _become(self, state: str, cause: str = "") -> None:
        self._state = state
        self._cause = cause
