"""Drops the events that were recorded twice, or that another session owns."""

from sentience_engine.model import events

# One id can have an event of each of these classes, and one of any other.
_BITS: dict[type, int] = {
    events.CallStarted: 1,
    events.CallFinished: 2,
    events.BackgroundFinished: 4,
    events.MemoryWritten: 8,
}
_OTHER = 16
# One call can have several of these.
_RECURRING = (events.FilesChanged, events.PermissionRequested)


class Deduplication:
    """Remembers the ids of one session's events from batch to batch."""

    def __init__(self) -> None:
        self.copied_turns: set[str] = set()
        self._seen: dict[str, int] = {}  # id -> which of its events have come, as bits

    def new_events(self, batch: list[events.Event], copies: frozenset[str]) -> list[events.Event]:
        """`copies` holds the ids of the turns, calls and prompts that another session owns, as a fork's parent does."""
        if copies:
            batch = [event for event in batch if not self._is_copy(event, copies)]
        return [event for event in batch if type(event) is events.TurnUsage or self._is_new(event)]

    def _is_new(self, event: events.Event) -> bool:
        """Whether the event has not come before. sentience-governor's own repeats count, as in its reports."""
        key = event.call_id or event.line_id or _other_id(event)
        if not key or type(event) in _RECURRING:
            return True
        bit = _BITS.get(type(event), _OTHER)
        seen = self._seen.get(key, 0)
        self._seen[key] = seen | bit
        return event.by_governor or not seen & bit

    def _is_copy(self, event: events.Event, copies: frozenset[str]) -> bool:
        if event.origin == events.CAPTURED and not event.by_governor:
            return False
        if not isinstance(event, events.TurnUsage):
            return (event.call_id or event.line_id) in copies
        if event.id in copies:
            self.copied_turns.add(event.id)
        return event.id in copies


def _other_id(event: events.Event) -> str:
    if isinstance(event, events.Gap):
        return event.id
    if isinstance(event, events.Prompted):
        return event.key
    return ""
