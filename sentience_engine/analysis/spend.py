"""Where the tokens and the money went: by model, subagent and prompt, and how the context grew."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from msgspec import Struct

from sentience_engine.analysis.causes.context import KINDS
from sentience_engine.analysis.causes.ledger import Bill, Ledger
from sentience_engine.analysis.causes.listing import causes_in
from sentience_engine.analysis.causes.savings import savings_of
from sentience_engine.analysis.report import Row, Share, Slot, Spend, Subagent
from sentience_engine.analysis.titles import gist
from sentience_engine.model.events import Counts, TurnUsage
from sentience_engine.model.tokens import Tokens
from sentience_engine.pricing.prices import Prices
from sentience_engine.pricing.rates import FREE, Tier, cost_at, tier_at
from sentience_engine.system.times import quarter_hour

CONTEXT_POINTS = 120
LABEL_LENGTH = 200


class Bucket(Struct, gc=False):
    """The turns of one model, agent and prompt in one quarter of an hour."""

    model: str
    agent: str | None
    prompt_index: int | None
    quarter: str
    tiers: list[Tier]
    tokens: Tokens
    turns: int = 0
    cost_usd: float | None = None
    unpriced_tokens: int = 0


class Meter:
    """Prices the turns of one part of a session."""

    def __init__(self, prices: Prices) -> None:
        self.buckets: dict[tuple[object, ...], Bucket] = {}
        self.partial_output: set[str] = set()  # turns whose final count of output is missing
        self.ledger = Ledger()
        self.finds_causes = True
        self._prices = prices
        self._labels: dict[int, str] = {}  # of prompts, by the index of their rows
        self._prompt_times: list[str] = []
        self._prompt_indexes: list[int | None] = [None]

    def add_prompt(self, row: Row) -> None:
        """A prompt's last turn is recorded after the next prompt, so turns find theirs by time."""
        at = bisect_right(self._prompt_times, row.time)
        self._prompt_times.insert(at, row.time)
        self._prompt_indexes.insert(at + 1, row.index)
        label = gist(row.target)
        if len(label) > LABEL_LENGTH:
            label = f"{label[: LABEL_LENGTH - 1]}…"
        self._labels[row.index] = label

    def add_turn(self, report: TurnUsage, before: Counts | None, counts: Counts) -> tuple[Bucket, float | None]:
        """Charges a turn, and returns its cost. `before` is what it was charged for, if this is a correction."""
        bucket = self._bucket_of(report)
        bill, cost = self._charge(bucket, report, counts, sign=1)
        if before:
            earlier, _ = self._charge(bucket, report, before, sign=-1)
            more_tokens = sum(counts) - sum(before)
            self.ledger.add_correction(report, bucket.quarter, more_tokens, bill.total_usd - earlier.total_usd)
            self.partial_output.discard(report.id)
        else:
            bucket.turns += 1
            if self.finds_causes:
                self.ledger.add_turn(report, bill)
        if report.output_incomplete:
            self.partial_output.add(report.id)
        return bucket, cost

    def spend(self, subagents: dict[str, Subagent]) -> Spend:
        def subagent_label(agent: str) -> str:
            known = subagents.get(agent) or Subagent(agent)
            return known.description or known.type or agent

        ledger = self.ledger
        by_subagent = self._shares("agent", subagent_label)
        causes = causes_in(ledger, by_subagent, is_priced=summed(self.buckets.values()).cost_usd is not None)
        sizes = ledger.sizes
        step = -(-len(sizes) // CONTEXT_POINTS) or 1
        peaks = [max(range(at, min(at + step, len(sizes))), key=sizes.__getitem__) for at in range(0, len(sizes), step)]
        parts = list(map(ledger.parts_at, peaks))
        return Spend(
            by_model=self._shares("model", lambda model: model or "unknown model"),
            by_subagent=by_subagent,
            by_prompt=self._shares("prompt_index", lambda index: self._labels[int(index)]),
            context=[sizes[at] for at in peaks],
            context_parts={kind: [each[kind] for each in parts] for kind in KINDS},
            compactions=sorted({min(at // step, len(peaks) - 1) for at in ledger.compactions if peaks}),
            cache_misses=ledger.cache.misses,
            cache_miss_tokens=ledger.cache.missed_tokens,
            causes=causes,
            savings=savings_of(causes, ledger.early_compaction.saved_usd),
            long_context_usd=round(ledger.long_context_usd, 8),
        )

    def _bucket_of(self, turn: TurnUsage) -> Bucket:
        prompt_index = self._prompt_indexes[bisect_right(self._prompt_times, turn.time)]
        quarter = quarter_hour(turn.time)
        key = (turn.model, turn.agent, prompt_index, quarter, turn.speed, turn.provider, turn.region)
        bucket = self.buckets.get(key)
        if bucket is None:
            tiers = self._prices.tiers(turn.model, turn.time, turn.speed, turn.provider or "anthropic", turn.region)
            bucket = self.buckets[key] = Bucket(turn.model, turn.agent, prompt_index, quarter, tiers, Tokens())
        return bucket

    def _charge(self, bucket: Bucket, turn: TurnUsage, counts: Counts, sign: int) -> tuple[Bill, float | None]:
        """Adds a turn to its bucket or, with a sign of -1, takes it back. Its cost is None if none of it is priced."""
        context = sum(counts) - counts[1]
        tier = tier_at(bucket.tiers, context)
        bucket.tokens.add(counts, sign)
        cost = None
        input_cost = 0.0
        if tier:
            input_cost = tier.input_cost(counts, turn.cached_write_1h)
            cost = input_cost + tier.other_cost(counts, turn.web_searches)
        else:
            bucket.unpriced_tokens += sign * sum(counts)
        for model, advice in turn.advisors:
            extra = cost_at(self._prices.tiers(model, turn.time, geo=turn.region), advice)
            if extra is None:
                bucket.unpriced_tokens += sign * sum(advice)
            else:
                cost = (cost or 0) + extra
        if cost is not None:
            bucket.cost_usd = (bucket.cost_usd or 0) + sign * cost
        return Bill(bucket.quarter, counts, context, tier or FREE, input_cost, cost or 0), cost

    def _shares(self, field: str, label: Callable[[str], str]) -> list[Share]:
        shares = []
        for key, buckets in _grouped(self.buckets.values(), field).items():
            if key is not None:
                used = summed(buckets)
                shares.append(Share(str(key), label(str(key)), used.turns, used.tokens.total, used.cost_usd))
        return sorted(shares, key=lambda share: (-(share.cost_usd or 0), -share.tokens))


def summed(parts: Iterable[Bucket | Slot], start: str = "", model: str = "") -> Slot:
    """What several buckets or slots used together. Its cost is None if none of them has a price."""
    total = Slot(start, model, turns=0, tokens=Tokens(), cost_usd=None, unpriced_tokens=0)
    for part in parts:
        total.turns += part.turns
        total.tokens += part.tokens
        total.unpriced_tokens += part.unpriced_tokens
        if part.cost_usd is not None:
            total.cost_usd = (total.cost_usd or 0) + part.cost_usd
    if total.cost_usd is not None:
        total.cost_usd = round(total.cost_usd, 8)
    return total


def slots_of(buckets: Iterable[Bucket]) -> list[Slot]:
    return [summed(each, start, model) for (start, model), each in _grouped(buckets, "quarter", "model").items()]


def _grouped(buckets: Iterable[Bucket], *fields: str) -> dict[Any, list[Bucket]]:
    grouped = defaultdict(list)
    key = attrgetter(*fields)
    for bucket in buckets:
        grouped[key(bucket)].append(bucket)
    return grouped
