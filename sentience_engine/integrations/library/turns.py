"""A model's turn, and which of the calls that follow it asked for."""

import os
from collections import deque
from dataclasses import dataclass, field

from sentience_engine.capture.observer import name
from sentience_engine.model.events import TurnUsage
from sentience_engine.record import format as record

REMEMBERED = 1000


@dataclass(frozen=True)
class Usage:
    """`input_tokens` is all that the model read, the cached part too. `cached_write` includes `cached_write_1h`."""

    input_tokens: int
    output_tokens: int
    cached_read: int = 0
    cached_write: int = 0
    cached_write_1h: int = 0
    web_searches: int = 0
    speed: str = ""  # "fast", for example; empty for the standard one
    region: str = ""  # where inference was kept, such as "us"


@dataclass
class Turn:
    model: str
    provider: str
    usage: Usage | None
    duration_ms: int | None
    id: str = field(default_factory=record.new_event_id)
    call_ids: list[str] = field(default_factory=list)

    def event(self) -> TurnUsage:
        event = TurnUsage(
            id=self.id,
            model=name(self.model),
            provider=name(self.provider),
            calls=tuple(self.call_ids),
            duration_ms=self.duration_ms,
            brings_no_data=True,
            classified_by="unclassified",
        )
        if usage := self.usage:
            prompt = usage.input_tokens - usage.cached_write - usage.cached_read
            event.counts = (
                _count(prompt),
                _count(usage.output_tokens),
                _count(usage.cached_read),
                _count(usage.cached_write),
            )
            event.cached_write_1h = _count(usage.cached_write_1h)
            event.web_searches = _count(usage.web_searches)
            event.speed = name(usage.speed)
            event.region = name(usage.region)
        return event


def _count(given: float) -> int:
    return max(0, int(given))


class Requests:
    """Gives each call an id of its own. Readers drop a repeated id, and some models call everything `call_0`."""

    def __init__(self, is_alone: bool) -> None:
        """Unless it is alone in its session, any id may have been used by another run."""
        self._run = "" if is_alone else f"{os.urandom(6).hex()}-"
        self._waiting: deque[tuple[str, str, str]] = deque(maxlen=REMEMBERED)  # the model's id, the tool, our id
        self._used: dict[str, Turn | None] = {}
        self._count = 0

    def add(self, turn: Turn, given: str, tool: str) -> None:
        self._waiting.append((given, tool, self._unique(given, turn)))

    def claim(self, given: str, tool: str) -> tuple[str, Turn | None]:
        """The id for a call that starts, and the turn to record again if this is a retry of one of its calls."""
        for request in reversed(self._waiting):
            if request[1] == tool and given in ("", request[0]):
                self._waiting.remove(request)
                return request[2], None
        turn = self._used.get(given) if given else None
        return self._unique(given, turn), turn

    def _unique(self, given: str, turn: Turn | None) -> str:
        self._count += 1
        # Once ids are being forgotten, none can be known to be new.
        is_new = given and not self._run and given not in self._used and self._count <= REMEMBERED
        call_id = name(given) if is_new else f"{name(given)[:100] or 'call'}#{self._run}{self._count}"
        self._used.pop(given, None)
        self._used[given] = turn
        if len(self._used) > REMEMBERED:
            del self._used[next(iter(self._used))]
        if turn:
            turn.call_ids.append(call_id)
        return call_id
