"""Where the tokens and the money went: by model, subagent and prompt, and how the context grew."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter, itemgetter, sub
from typing import Any

from msgspec import Struct

from sentience_engine.analysis.ledger import Change
from sentience_engine.analysis.report import Row, Share, Slot, Spend, Subagent, Tokens, Turn
from sentience_engine.pricing.prices import Prices
from sentience_engine.pricing.rates import Tier, Usage, cost_at
from sentience_engine.record.events import Event
from sentience_engine.record.format import CAPTURED
from sentience_engine.system.times import quarter_hour

CONTEXT_POINTS = 120
LABEL_LENGTH = 200
SMALLEST_CACHE = 4096


class Bucket(Struct, gc=False):
    """The turns of one model, agent and prompt in one quarter of an hour."""

    model: str
    agent: str | None
    prompt_index: int | None
    quarter: str
    tiers: list[Tier]
    turns: int = 0
    prompt: int = 0
    completion: int = 0
    cached_read: int = 0
    cached_write: int = 0
    cost: float | None = None
    unpriced_tokens: int = 0


class Meter:
    def __init__(self) -> None:
        self.buckets: dict[tuple[object, ...], Bucket] = {}
        self.turns: dict[str, Turn] = {}  # filled only for readers that show single turns
        self.partial_output: set[str | None] = set()
        self.milestones: list[Row] = []  # the prompts and compactions among the turns that are about to be added
        self._prompts: dict[int, str] = {}
        self._prompt_times: list[str] = []
        self._prompt_indexes: list[int | None] = [None]
        self._context = array("q")
        self._compactions: list[int] = []
        self._cached = 0  # what the main agent's next turn could read from the cache
        self._misses = self._miss_tokens = 0

    def add(self, changes: list[Change], prices: Prices, keep_turns: bool) -> None:
        done = 0
        for row in self.milestones:
            start, done = done, bisect_right(changes, row.index, done, key=itemgetter(0))
            self._add_turns(changes[start:done], prices, keep_turns)
            self._pass(row)
        self._add_turns(changes[done:], prices, keep_turns)
        self.milestones.clear()

    def _pass(self, row: Row) -> None:
        if row.kind == "compaction":
            self._compactions.append(len(self._context))
            self._cached = 0
            return
        # A prompt's last turn is recorded after the next prompt, so turns find theirs by time.
        at = bisect_right(self._prompt_times, row.time)
        self._prompt_times.insert(at, row.time)
        self._prompt_indexes.insert(at + 1, row.index)
        self._prompts[row.index] = (
            row.target if len(row.target) <= LABEL_LENGTH else f"{row.target[: LABEL_LENGTH - 1]}…"
        )

    def _add_turns(self, changes: list[Change], prices: Prices, keep_turns: bool) -> None:
        start = end = quarter = ""
        prompt_index = None
        for _, event, before, usage in changes:
            payload, time = event.payload, event.timestamp_utc
            if not (start <= time < end and time[23:] == "Z"):
                prompt_index, quarter, start, end = self._locate(time)
            speed, provider, geo = payload.speed, payload.provider, payload.inference_geo
            key = (payload.model_identifier, payload.subagent, prompt_index, quarter, speed, provider, geo)
            if not (bucket := self.buckets.get(key)):
                tiers = prices.tiers(key[0] or "", time, speed, provider or "anthropic", geo)
                bucket = self.buckets[key] = Bucket(key[0] or "", *key[1:4], tiers)
            prompt, completion, read, written = usage
            cost = _cost(bucket, event, usage, prices, 1)
            if before:
                _cost(bucket, event, before, prices, -1)
                prompt, completion, read, written = map(sub, usage, before)
                self.partial_output.discard(payload.llm_turn_id)
            else:
                bucket.turns += 1
                if payload.subagent is None:
                    self._context.append(prompt + read + written)
                    if read < self._cached // 2 < prompt + written and self._cached >= SMALLEST_CACHE:
                        self._misses, self._miss_tokens = self._misses + 1, self._miss_tokens + prompt + written
                    self._cached = read + written
            bucket.prompt += prompt
            bucket.completion += completion
            bucket.cached_read += read
            bucket.cached_write += written
            if payload.output_incomplete:
                self.partial_output.add(payload.llm_turn_id)
            if keep_turns:
                self._keep(event, bucket, usage, cost)

    def _locate(self, time: str) -> tuple[int | None, str, str, str]:
        """A turn's prompt and quarter of an hour, and a span of times that have the same."""
        times, quarter = self._prompt_times, quarter_hour(time)
        at, start, end = bisect_right(times, time), "", ""
        if quarter and at == len(times):
            start, end = max([quarter, *times[-1:]]), f"{quarter[:14]}{int(quarter[14:16]) + 15}"
        return self._prompt_indexes[at], quarter, start, end

    def _keep(self, event: Event, bucket: Bucket, usage: Usage, cost: float | None) -> None:
        payload, tokens = event.payload, Tokens(*usage, sum(usage))
        turn_id = payload.request_id if payload.request_id in self.turns else payload.llm_turn_id or ""
        origin = self.turns[turn_id].origin if turn_id in self.turns else event.origin or CAPTURED
        self.turns[turn_id] = Turn(
            *(turn_id, event.timestamp_utc, bucket.model, bucket.agent, origin, bucket.prompt_index),
            *(payload.tool_use_ids, tokens, cost, payload.provider or "", payload.duration_ms),
        )

    def spend(self, subagents: dict[str, Subagent]) -> Spend:
        def subagent_label(agent: str) -> str:
            known = subagents.get(agent)
            return (known and (known.description or known.type)) or agent

        step = -(-len(self._context) // CONTEXT_POINTS) or 1
        context = [max(self._context[at : at + step]) for at in range(0, len(self._context), step)]
        return Spend(
            by_model=self._shares("model", lambda model: model or "unknown model"),
            by_subagent=self._shares("agent", subagent_label),
            by_prompt=self._shares("prompt_index", lambda index: self._prompts[int(index)]),
            context=context,
            compactions=sorted({min(at // step, len(context) - 1) for at in self._compactions if context}),
            cache_misses=self._misses,
            cache_miss_tokens=self._miss_tokens,
        )

    def _shares(self, field: str, label: Callable[[str], str]) -> list[Share]:
        shares = [
            Share(str(key), label(str(key)), turns_of(buckets), tokens_of(buckets).total, cost_of(buckets))
            for key, buckets in _grouped(self.buckets.values(), field).items()
            if key is not None
        ]
        return sorted(shares, key=lambda share: (-(share.cost_usd or 0), -share.tokens))


def _cost(bucket: Bucket, event: Event, usage: Usage, prices: Prices, sign: int) -> float | None:
    """Charges a turn to its bucket or, with a sign of -1, takes the charge back."""
    payload = event.payload
    if (cost := cost_at(bucket.tiers, usage, payload.cached_write_1h_tokens, payload.web_searches)) is None:
        bucket.unpriced_tokens += sign * sum(usage)
    for advisor in payload.advisors:
        tiers = prices.tiers(advisor.model, event.timestamp_utc, geo=payload.inference_geo)
        if (extra := cost_at(tiers, advisor.tokens)) is None:
            bucket.unpriced_tokens += sign * sum(advisor.tokens)
        else:
            cost = (cost or 0) + extra
    if cost is not None:
        bucket.cost = (bucket.cost or 0) + sign * cost
    return cost


def slots_of(*meters: Meter) -> list[Slot]:
    every = (bucket for meter in meters for bucket in meter.buckets.values())
    return [
        Slot(start, model, turns_of(each), tokens_of(each), cost_of(each), sum(one.unpriced_tokens for one in each))
        for (start, model), each in _grouped(every, "quarter", "model").items()
    ]


def _grouped(buckets: Iterable[Bucket], *fields: str) -> dict[Any, list[Bucket]]:
    grouped, key = defaultdict(list), attrgetter(*fields)
    for bucket in buckets:
        grouped[key(bucket)].append(bucket)
    return grouped


def turns_of(buckets: list[Bucket]) -> int:
    return sum([bucket.turns for bucket in buckets])


def tokens_of(buckets: list[Bucket]) -> Tokens:
    prompt = completion = read = written = 0
    for bucket in buckets:
        prompt += bucket.prompt
        completion += bucket.completion
        read += bucket.cached_read
        written += bucket.cached_write
    return Tokens(prompt, completion, read, written, prompt + completion + read + written)


def cost_of(buckets: list[Bucket]) -> float | None:
    costs = [bucket.cost for bucket in buckets if bucket.cost is not None]
    return round(sum(costs), 8) if costs else None
