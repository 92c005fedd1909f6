"""What a model charges, and the rates that users supply themselves."""

from __future__ import annotations

from typing import Annotated, NamedTuple

import msgspec

from sentience_engine.errors import SentienceError

Usage = tuple[int, int, int, int]  # a turn's prompt, completion, cached read and cached write tokens, all disjoint


class Tier(msgspec.Struct, array_like=True, frozen=True):
    """Dollars per token, search or request, for turns with more than `above` tokens of input."""

    above: int
    prompt: float
    completion: float
    cached_read: float
    cached_write: float
    cached_write_1h: float
    search: float
    request: float = 0.0

    def input_cost(self, usage: Usage, cached_write_1h: int) -> float:
        prompt, _, read, written = usage
        for_an_hour = min(cached_write_1h, written)
        writing = self.cached_write * (written - for_an_hour) + self.cached_write_1h * for_an_hour
        return self.prompt * prompt + self.cached_read * read + writing

    def other_cost(self, usage: Usage, searches: int) -> float:
        return self.completion * usage[1] + self.search * searches + self.request

    def with_tokens_times(self, factor: float) -> Tier:
        above, *per_token, search, request = msgspec.structs.astuple(self)
        return Tier(above, *[*(rate * factor for rate in per_token), search, request])


FREE = Tier(-1, 0, 0, 0, 0, 0, 0)


def tier_at(tiers: list[Tier], input_tokens: int) -> Tier | None:
    for tier in tiers:
        if input_tokens > tier.above:
            return tier
    return None


def cost_at(tiers: list[Tier], usage: Usage, cached_write_1h: int = 0, searches: int = 0) -> float | None:
    """Dollars for one turn, or None without rates. `cached_write_1h` is a part of the cached writes."""
    prompt, _, read, written = usage
    tier = tier_at(tiers, prompt + read + written)
    if tier is None:
        return None
    return tier.input_cost(usage, cached_write_1h) + tier.other_cost(usage, searches)


class Period(NamedTuple):
    """The rates from one UTC day on, largest tier first. Without tiers, the price is not known."""

    start: str
    tiers: list[Tier]
    clock: str = "00:00:00"
    """On each of those days, they hold from this time until that of another period with the same start."""


Dollars = Annotated[float, msgspec.Meta(ge=0, le=1e6)]


class OwnRates(msgspec.Struct, forbid_unknown_fields=True):
    """Dollars per million tokens, and per thousand searches."""

    input: Dollars
    output: Dollars
    cache_read: Dollars
    cache_write: Dollars
    cache_write_1h: Dollars | None = None
    searches: Dollars = 0.0
    fast: OwnRates | None = None

    def tier(self) -> Tier:
        hour = self.cache_write if self.cache_write_1h is None else self.cache_write_1h
        per_million = (self.input, self.output, self.cache_read, self.cache_write, hour)
        return Tier(-1, *[*(rate / 1e6 for rate in per_million), self.searches / 1e3])


def plain_name(model: str) -> str:
    """`[1m]` asks for the long context window; it is not part of the model's name."""
    return model.strip().lower().removesuffix("[1m]")


def seller(model: str, provider: str) -> str:
    """Who sold a turn, or nothing if that is the model's maker.

    Anthropic's clients give its name whichever API they call, but each seller spells model names its own way.
    """
    if provider not in ("", "unknown") and "anthropic" not in provider:
        return provider
    if "anthropic." in model or "bedrock" in provider:
        return "bedrock"
    return "vertex" if "@" in model[1:] or "vertex" in provider else ""


def read_own_rates(path: str) -> dict[str, OwnRates]:
    import yaml

    try:
        with open(path, "rb") as file:
            models = yaml.safe_load(file)
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise SentienceError(f"cannot read {path}: {' '.join(str(error).split())}") from error
    if not isinstance(models, dict | None):
        raise SentienceError(f"{path} must map each model's name to its rates")
    rates = {}
    for model, entry in (models or {}).items():
        try:
            rates[plain_name(str(model))] = msgspec.convert(entry, OwnRates, strict=False)
        except (msgspec.ValidationError, RecursionError) as error:
            raise SentienceError(f"{path}: the rates of {model!r} are not valid: {error}") from error
    return rates
