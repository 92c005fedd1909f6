"""The causes of a session's cost, as reports give them."""

from msgspec import Struct

# Every dollar belongs to one of these groups. A group is a kind, and for a cache miss its reason too.
GROUPS = {
    "start": "What the context began with",
    "output": "Writing replies, calls and thoughts",
    "replies": "Carrying the agent's own output",
    "result": "Large results",
    "pasted": "Long prompts",
    "conversation": "Smaller results, prompts and reminders",
    "compaction": "Summaries left by compaction",
    "subagent": "Subagents",
    "cache_miss:idle": "Cache misses after an idle gap",
    "cache_miss:model": "Cache misses after a change of model",
    "cache_miss:compaction": "Cache misses after compaction",
    "cache_miss:unknown": "Unexplained cache misses",
    "fees": "Advisors, web searches and fees",
    "before_capture": "Before capture",
}


class Cause(Struct):
    kind: str
    label: str
    tokens: int = 0  # summed over the turns that carried them
    cost_usd: float | None = 0.0
    reason: str | None = None  # of a cache miss: idle, model, compaction or unknown
    estimated: bool = False  # the provider counts a context whole, so its parts are worked out from its growth
    size: int | None = None  # of one result or prompt, in tokens
    turns: int | None = None  # that carried it
    call: str | None = None
    event: int | None = None  # the index of its row
    subagent: str | None = None

    @property
    def group(self) -> str:
        return f"{self.kind}:{self.reason}" if self.reason else self.kind


class Saving(Struct):
    """A change that would have made the session cheaper. Savings can overlap, so they do not add up."""

    advice: str
    cost_usd: float
    estimated: bool


class CauseSlot(Struct, array_like=True, gc=False):
    """What one group cost in a quarter of an hour."""

    start: str
    group: str
    tokens: int = 0
    cost_usd: float = 0.0
