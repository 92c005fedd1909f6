"""Splits each turn's cost among its causes, as the turns come. Nothing is left over, so the causes add up."""

from array import array
from typing import NamedTuple

from sentience_engine.analysis.cause_types import Cause, CauseSlot
from sentience_engine.analysis.causes.context import Arrival, Context, Layer
from sentience_engine.analysis.causes.misses import Cache, Miss
from sentience_engine.analysis.causes.savings import EarlyCompaction
from sentience_engine.analysis.report import Row
from sentience_engine.model.events import TurnUsage
from sentience_engine.model.tokens import Tokens
from sentience_engine.pricing.rates import Tier

LONG_CONTEXT = 200_000
CHARTED_KINDS = ("start", "compaction", "replies", "conversation", "large")
MOST_NAMED = 25
_LABEL_LENGTH = 200


class Bill(NamedTuple):
    """What a turn was charged."""

    quarter: str
    tokens: Tokens
    tier: Tier  # all zeros if the model has no price
    input_usd: float
    total_usd: float


class Ledger:
    def __init__(self) -> None:
        self.slots: dict[tuple[str, str], CauseSlot] = {}
        self.context = Context()
        self.cache = Cache()
        self.early_compaction = EarlyCompaction()
        self.long_context_usd = 0.0
        self.sizes = {kind: array("q") for kind in CHARTED_KINDS}  # at each of the main agent's turns
        self.compactions: list[int] = []  # positions in those
        self._finished: list[Cause] = []  # the dearest misses, and large layers that have left the context
        self._last_output = 0

    def add_arrival(self, row: Row, time: str, characters: int) -> None:
        if row.agent is None:
            self.context.expect(Arrival(time, characters, row))

    def add_compaction(self) -> None:
        self.compactions.append(len(self.sizes["start"]))

    def add_correction(self, turn: TurnUsage, quarter: str, tokens: int, usd: float) -> None:
        """A later report of a turn gives its final count of output."""
        self._book(quarter, "subagent" if turn.agent else "output", tokens, usd)
        if not turn.agent:
            self._last_output += tokens

    def add_turn(self, turn: TurnUsage, bill: Bill) -> None:
        tokens = bill.tokens
        if tokens.context > LONG_CONTEXT:
            self.long_context_usd += bill.total_usd
        if turn.agent:
            self._book(bill.quarter, "subagent", tokens.total, bill.total_usd)
            return
        output_usd = tokens.completion * bill.tier.completion
        self._book(bill.quarter, "output", tokens.completion, output_usd)
        fees = bill.total_usd - bill.input_usd - output_usd
        if fees > 1e-9:
            self._book(bill.quarter, "fees", 0, fees)
        if turn.advisors:  # it read its context once for each, so its counts are not the context's size
            self._book(bill.quarter, "fees", tokens.context, bill.input_usd)
        elif tokens.context:
            self._add_input(turn, bill)
        self._last_output = tokens.completion

    def named_causes(self) -> list[Cause]:
        """The dearest single misses, results and prompts."""
        return _dearest([*self._finished, *map(_cause_of, self.context.large)])

    def _add_input(self, turn: TurnUsage, bill: Bill) -> None:
        context, tokens = self.context, bill.tokens
        arrivals = context.arrived_by(turn.time)
        after_compaction = self.compactions[-1:] == [len(self.sizes["start"])]
        if not context.size:
            context.begin(tokens.context, arrivals)
        elif after_compaction:
            self._keep(*map(_cause_of, context.restart(tokens.context)))
        else:
            self._keep(*map(_cause_of, context.resize(tokens.context, self._last_output, arrivals)))
        layers = context.layers()
        known = round(sum(layer.tokens for layer in layers))
        new = tokens.context - known

        # New tokens are the first to be sent uncached. What is left of the bill went on carrying the known ones.
        read_rate = bill.tier.cached_read
        uncached = tokens.context - tokens.cached_read
        surcharge = (bill.input_usd - tokens.context * read_rate) / (uncached or 1)
        new_usd = new * read_rate + min(new, uncached) * surcharge
        known_usd = bill.input_usd - new_usd
        if miss := self.cache.miss_in(turn, tokens, known, after_compaction):
            self._add_miss(bill.quarter, miss, miss.tokens * surcharge, arrivals)
            known_usd -= miss.tokens * surcharge
        self._carry(bill.quarter, layers, known_usd / (known or 1), new_usd / (new or 1))

        follows_prompt = any(each.row.kind == "prompt" for each in arrivals)
        self.early_compaction.add_turn(context, bill.input_usd, bill.tier, follows_prompt)
        for kind, layer in context.shared.items():
            self.sizes[kind].append(round(layer.tokens))
        self.sizes["large"].append(tokens.context - sum(self.sizes[kind][-1] for kind in context.shared))

    def _carry(self, quarter: str, layers: list[Layer], known_rate: float, new_rate: float) -> None:
        for layer in layers:
            usd = layer.tokens * known_rate + layer.new_tokens * new_rate
            layer.tokens += layer.new_tokens
            layer.new_tokens = 0
            if layer.tokens:
                layer.turns += 1
                layer.carried_tokens += layer.tokens
                layer.cost_usd += usd
                self._book(quarter, layer.kind, round(layer.tokens), usd)

    def _add_miss(self, quarter: str, miss: Miss, usd: float, arrivals: list[Arrival]) -> None:
        cause = Cause("cache_miss", miss.label, miss.tokens, usd, miss.reason)
        if arrivals:
            row = arrivals[-1].row
            _point_at(cause, row)
            if row.kind == "prompt":
                cause.label += f", at “{_gist(row)}”"
        self._book(quarter, cause.group, miss.tokens, usd)
        self._keep(cause)

    def _keep(self, *causes: Cause) -> None:
        self._finished += causes
        if len(self._finished) > 2 * MOST_NAMED:
            self._finished = _dearest(self._finished)

    def _book(self, quarter: str, group: str, tokens: int, usd: float) -> None:
        slot = self.slots.get((quarter, group))
        if slot is None:
            slot = self.slots[quarter, group] = CauseSlot(quarter, group)
        slot.tokens += tokens
        slot.cost_usd += usd


def _cause_of(layer: Layer) -> Cause:
    assert layer.row
    label = f"{layer.row.tool or 'Prompt'}: {_gist(layer.row)}".removesuffix(": ")
    tokens = round(layer.carried_tokens)
    cause = Cause(layer.kind, label, tokens, layer.cost_usd, estimated=True, size=layer.size, turns=layer.turns)
    _point_at(cause, layer.row)
    return cause


def _gist(row: Row) -> str:
    return " ".join(row.target[:_LABEL_LENGTH].split())


def _point_at(cause: Cause, row: Row) -> None:
    cause.event = row.index
    if row.kind == "call":
        cause.call = row.id


def _dearest(causes: list[Cause]) -> list[Cause]:
    return sorted(causes, key=lambda cause: (-(cause.cost_usd or 0), -cause.tokens))[:MOST_NAMED]
