"""Follows what the main agent's context holds. Only its whole size is reported, so its parts come from its growth."""

from collections import deque
from typing import NamedTuple

from msgspec import Struct

from sentience_engine.analysis.report import Row

LARGE_TOKENS = 2_500  # from here, a result or a prompt is a cause of its own
SHARED_KINDS = ("start", "compaction", "replies", "conversation")
_MOST_ARRIVALS = 2_000
_CHARACTERS_A_TOKEN = 4
_FEWEST_CHARACTERS_A_TOKEN = 1.5


class Arrival(NamedTuple):
    """A result or a prompt, which the next turn will read."""

    time: str
    characters: int  # 0 if not known, as for an image
    row: Row


class Layer(Struct, gc=False):
    """A part of the context: one large result or prompt, or all the rest of one kind."""

    kind: str
    row: Row | None = None
    tokens: float = 0
    new_tokens: float = 0  # that came with this turn
    size: int = 0  # when it came
    turns: int = 0
    carried_tokens: float = 0
    cost_usd: float = 0


class Context:
    def __init__(self) -> None:
        self.size = 0
        self.shared = {kind: Layer(kind) for kind in SHARED_KINDS}
        self.large: list[Layer] = []
        self._arrivals: deque[Arrival] = deque(maxlen=_MOST_ARRIVALS)

    def layers(self) -> list[Layer]:
        return [*self.shared.values(), *self.large]

    def expect(self, arrival: Arrival) -> None:
        self._arrivals.append(arrival)

    def arrived_by(self, time: str) -> list[Arrival]:
        """A turn can be recorded after the results that followed it, so they are matched by time."""
        arrived = []
        while self._arrivals and self._arrivals[0].time <= time:
            arrived.append(self._arrivals.popleft())
        return arrived

    def begin(self, size: int, arrivals: list[Arrival]) -> None:
        """The first turn: all but a long prompt is the start."""
        long_prompts = [each for each in arrivals if each.characters >= LARGE_TOKENS * _CHARACTERS_A_TOKEN]
        prompt_tokens = min(size, sum(each.characters for each in long_prompts) // _CHARACTERS_A_TOKEN)
        self._share_out(prompt_tokens, long_prompts)
        self.shared["start"].new_tokens = size - prompt_tokens
        self.size = size

    def restart(self, size: int) -> list[Layer]:
        """After a compaction the start is left, and a summary. Returns the large layers that are gone."""
        gone, self.large = self.large, []
        start = min(self.shared["start"].tokens, size)
        for layer in self.shared.values():
            layer.tokens = 0
        self.shared["start"].tokens = start
        self.shared["compaction"].new_tokens = size - start
        self.size = size
        return gone

    def resize(self, size: int, last_output: int, arrivals: list[Arrival]) -> list[Layer]:
        """Any other turn. Returns the large layers that are gone."""
        growth = size - self.size
        self.size = size
        if growth < 0:
            return self._shrink(-growth)
        own = min(growth, last_output)
        self.shared["replies"].new_tokens = own
        self._share_out(growth - own, arrivals)
        return []

    def _share_out(self, tokens: float, arrivals: list[Arrival]) -> None:
        """By length. What the arrivals are too short to explain, the client added: reminders and attached files."""
        characters = sum(each.characters or 1 for each in arrivals)
        left = tokens
        for arrival in arrivals:
            share = tokens * (arrival.characters or 1) / characters
            if arrival.characters:
                share = min(share, arrival.characters / _FEWEST_CHARACTERS_A_TOKEN)
            if share >= LARGE_TOKENS:
                kind = "result" if arrival.row.kind == "call" else "pasted"
                self.large.append(Layer(kind, arrival.row, new_tokens=share, size=round(share)))
                left -= share
        self.shared["conversation"].new_tokens = left

    def _shrink(self, tokens: float) -> list[Layer]:
        """Clients drop old thoughts first. Beyond those nothing says what went, so every part gives up its share."""
        replies = self.shared["replies"]
        replies.tokens -= min(tokens, replies.tokens)
        start = self.shared["start"]
        start.tokens = min(start.tokens, self.size)
        others = [layer for layer in self.layers() if layer is not start]
        held = sum(layer.tokens for layer in others)
        for layer in others:
            layer.tokens *= (self.size - start.tokens) / (held or 1)
        gone = [layer for layer in self.large if layer.tokens < LARGE_TOKENS / 10]
        self.large = [layer for layer in self.large if layer.tokens >= LARGE_TOKENS / 10]
        self.shared["conversation"].tokens += sum(layer.tokens for layer in gone)
        return gone
