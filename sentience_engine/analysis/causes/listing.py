"""Lists a ledger's causes: the dearest one by one, and the rest of each group together."""

from msgspec.structs import replace

from sentience_engine.analysis.cause_types import GROUPS, Cause
from sentience_engine.analysis.causes.context import KINDS
from sentience_engine.analysis.causes.ledger import Ledger
from sentience_engine.analysis.report import Share

_ROUNDING_ERROR = 1e-7


def causes_in(ledger: Ledger, subagents: list[Share], is_priced: bool) -> list[Cause]:
    """The dearest first."""
    named = ledger.named_causes()
    for share in subagents:
        named.append(Cause("subagent", f"Subagent: {share.label}", share.tokens, share.cost_usd, subagent=share.key))
    rests = {group: _whole_group(group) for group in GROUPS}
    for slot in ledger.slots():
        _add(rests[slot.group], slot.tokens, slot.cost_usd)
    for cause in named:
        _add(rests[cause.group], -cause.tokens, -(cause.cost_usd or 0))
        rests[cause.group].label = f"Other {GROUPS[cause.group].lower()}"
    left = [rest for rest in rests.values() if rest.tokens or (rest.cost_usd or 0) > _ROUNDING_ERROR]
    causes = [replace(each, cost_usd=_rounded(each.cost_usd, is_priced)) for each in [*named, *left]]
    return sorted(causes, key=lambda cause: (-(cause.cost_usd or 0), -cause.tokens))


def _whole_group(group: str) -> Cause:
    kind, _, reason = group.partition(":")
    return Cause(kind, GROUPS[group], reason=reason or None, estimated=kind in KINDS)


def _add(cause: Cause, tokens: int, usd: float) -> None:
    cause.tokens += tokens
    cause.cost_usd = (cause.cost_usd or 0) + usd


def _rounded(usd: float | None, is_priced: bool) -> float | None:
    return round(usd, 8) if is_priced and usd is not None else None
