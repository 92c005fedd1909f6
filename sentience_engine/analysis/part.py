"""The figures of one part of a session: what came before capture, or everything else."""

from collections import Counter

from sentience_engine.analysis.ledger import Ledger
from sentience_engine.analysis.meter import Meter, cost_of, tokens_of
from sentience_engine.analysis.policy.analyzers import tool_calls
from sentience_engine.analysis.report import Totals
from sentience_engine.analysis.watch import Trail
from sentience_engine.system.times import normalised, seconds


class Part:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self.meter = Meter()
        self.trail = Trail()
        self.counts: Counter[str] = Counter()  # prompts, commands and outcomes
        self.times: list[str] = []  # the earliest and the latest

    def note_times(self, times: list[str]) -> None:
        times = times + self.times
        ends = [min(times), max(times)] if times else []
        if len(set(map(len, times))) > 1 or any(end != normalised(end) or not seconds(end) for end in ends):
            readable = [time for time in map(normalised, times) if seconds(time) is not None]
            ends = [min(readable), max(readable)] if readable else []
        self.times = ends

    @property
    def duration_seconds(self) -> int:
        return int((seconds(self.times[1]) or 0) - (seconds(self.times[0]) or 0) + 1e-4) if self.times else 0

    @property
    def did_something(self) -> bool:
        return bool(self.ledger.turns or self.counts["prompt"] or tool_calls(self.ledger).total)


def totals_of(*parts: Part) -> Totals:
    counts = sum((part.counts for part in parts), Counter[str]())
    buckets = [bucket for part in parts for bucket in part.meter.buckets.values()]
    return Totals(
        prompts=counts["prompt"],
        slash_commands=counts["command"],
        tool_calls=sum(tool_calls(part.ledger).total for part in parts),
        failed_calls=counts["failed"],
        refused_calls=counts["refused"],
        interrupted_calls=counts["interrupted"],
        turns=sum(len(part.ledger.turn_ids) for part in parts),
        subagent_turns=sum(bucket.turns for bucket in buckets if bucket.agent),
        tokens=tokens_of(buckets),
        cost_usd=cost_of(buckets),
        unpriced_tokens=sum(bucket.unpriced_tokens for bucket in buckets),
        turns_with_partial_output=sum(len(part.meter.partial_output) for part in parts),
    )
