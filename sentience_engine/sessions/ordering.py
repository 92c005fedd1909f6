"""Puts a session's events in the order in which they happened.

A record is in that order, but for the part of a conversation from before capture. That part is recorded after the
first captured events; or it was imported earlier, and only now turns out to have come before capture.
"""

from operator import attrgetter

from sentience_engine.model.events import BEFORE_CAPTURE, RECONSTRUCTED, CallStarted, Event, Registered, TurnUsage


class Ordering:
    def __init__(self) -> None:
        self._has_events = False
        self._is_captured = False
        self._history: set[str] = set()  # the ids of the calls and turns from before capture

    def can_follow(self, batch: list[Event]) -> bool:
        """Whether these events belong after all the earlier ones. If not, the whole session must be arranged."""
        origins = set(map(attrgetter("origin"), batch))
        if BEFORE_CAPTURE in origins or (self._history and any(map(self._is_about_history, batch))):
            return False
        if not self._is_captured and origins - {RECONSTRUCTED}:
            if self._has_events or batch[0].origin == RECONSTRUCTED:
                return False
            self._is_captured = True
        self._has_events |= bool(batch)
        return True

    def arrange(self, session: list[Event]) -> list[Event]:
        """All of a session's events, in order. Whatever belongs before capture gets that origin."""
        self._has_events = True
        start = next((at for at, event in enumerate(session) if event.origin != RECONSTRUCTED), None)
        if start is None:
            return session
        self._is_captured = True
        for event in session[:start]:
            event.origin = BEFORE_CAPTURE
        observed: set[str] = set()
        for event in session:
            self._place(event, observed)
        # The registration leads, as it says whose session this is.
        start = max(start, isinstance(session[0], Registered))
        # Each of a session's files is read at a time of its own.
        history = sorted((each for each in session[start:] if each.origin == BEFORE_CAPTURE), key=attrgetter("time"))
        return session[:start] + history + [each for each in session[start:] if each.origin != BEFORE_CAPTURE]

    def _place(self, event: Event, observed: set[str]) -> None:
        """A turn's correction and a call's result go where the turn or the call went."""
        if self._is_about_history(event):
            event.origin = BEFORE_CAPTURE
        elif event.origin == BEFORE_CAPTURE and not observed.isdisjoint(_ids_in(event)):
            event.origin = RECONSTRUCTED
        elif isinstance(event, CallStarted | TurnUsage):
            part = self._history if event.origin == BEFORE_CAPTURE else observed
            part.update(filter(None, _ids_in(event)))

    def _is_about_history(self, event: Event) -> bool:
        return not self._history.isdisjoint(_ids_in(event))


def _ids_in(event: Event) -> tuple[str, ...]:
    if isinstance(event, TurnUsage):
        return event.id, event.request_id
    return (event.call_id,)
