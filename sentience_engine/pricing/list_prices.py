"""Turns what genai-prices knows of a model into plain rates. That library is slow to import."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import astuple
from datetime import UTC, date, datetime, time
from decimal import Decimal

from genai_prices import Usage, calc_price
from genai_prices.types import (
    ClauseContains,
    ClauseEndsWith,
    ClauseOr,
    ClauseStartsWith,
    MatchLogic,
    ModelInfo,
    ModelPrice,
    StartDateConstraint,
    TieredPrices,
    calc_unit_price,
)

from sentience_engine.pricing.rates import Period, Tier, seller

# A Bedrock ARN or Google's resource name, which may end with the model's own name.
PATH = re.compile(r"^(arn:[^/]*|models)/")
# A region, a maker, a release date or a revision leaves the model the same.
DECORATION = re.compile(
    r"^([a-z-]+\.){1,2}(?=[a-z])|[-@]\d{4}-?\d\d-?\d\d|(?<=preview)-\d\d-\d+$"
    r"|-v\d(:\d+)?(?=@|$)|[-@](latest|default|customtools|00\d)$"
)
# OpenAI's and Google's words for a speed.
SERVICE_TIERS = ("priority", "flex", "ultrafast")


def list_prices(model: str, speed: str, provider: str) -> list[Period]:
    """Every period of the model's prices, latest first; none if the library does not know this very model."""
    model = PATH.sub("", model)
    provider_id = seller(model, provider) or None

    def prices_at(moment: datetime, speed: str) -> ModelPrice:
        context = {"service_tier" if speed in SERVICE_TIERS else "speed": speed}
        return calc_price(
            Usage(), model, provider_id=provider_id, genai_request_timestamp=moment, price_context=context
        ).model_price

    try:
        known = calc_price(Usage(), model, provider_id=provider_id).model
    except LookupError:
        return []
    if not _is_same_model(model, known):
        return []
    periods = []
    for moment in _changes(known):
        prices = prices_at(moment, speed)
        # The library prices a speed that it has no rate for as standard, which can be six times too low.
        tiers = [] if speed and prices == prices_at(moment, "") else _tiers(prices)
        periods.append(Period(moment.date().isoformat(), tiers, moment.time().isoformat()))
    return periods


def _is_same_model(name: str, known: ModelInfo) -> bool:
    """The library also matches by prefix, so it takes a future claude-opus-4-10 for claude-opus-4-1."""
    matched_whole = not known.is_match(f"{name}~")
    return matched_whole or _identity(name) in map(_identity, (known.id, *_spellings(known.match)))


def _spellings(match: MatchLogic) -> Iterator[str]:
    """One entry can stand for several models, as Vertex's does for Opus 4 and 4.1."""
    if isinstance(match, ClauseOr):
        yield from (spelling for clause in match.or_ for spelling in _spellings(clause))
    elif isinstance(match, ClauseStartsWith | ClauseEndsWith | ClauseContains):
        yield from astuple(match)


def _identity(name: str) -> tuple[set[str], str]:
    name = DECORATION.sub("", name.lower())
    return set(re.findall("[a-z]+", name)), ".".join(re.findall(r"\d+", name)).removesuffix(".0")


def _changes(model: ModelInfo) -> list[datetime]:
    """Each day on which prices changed, at each time of day at which they do, latest first."""
    constraints = [price.constraint for price in model.prices] if isinstance(model.prices, list) else []
    speeds = [variant for variant in model.price_variants or [] if {"speed", "service_tier"} & variant.when.keys()]
    constraints += [variant.constraint for variant in speeds]
    days, clocks = {date.min}, {time.min}
    for constraint in constraints:
        if isinstance(constraint, StartDateConstraint):
            days.add(constraint.start_date)
        elif constraint:
            clocks |= {_in_utc(constraint.start_time), _in_utc(constraint.end_time)}
    return sorted((datetime.combine(day, clock, UTC) for day in days for clock in clocks), reverse=True)


def _in_utc(clock: time) -> time:
    return datetime.combine(date(2000, 1, 1), clock, clock.tzinfo or UTC).astimezone(UTC).time()


def _tiers(prices: ModelPrice) -> list[Tier]:
    def first(*rates: Decimal | TieredPrices | None) -> Decimal | TieredPrices | None:
        return next((rate for rate in rates if rate is not None), None)

    # A class with no rate of its own is charged as the class that contains it.
    write = first(prices.cache_write_mtok, prices.input_mtok)
    per_million = [
        prices.input_mtok,
        prices.output_mtok,
        first(prices.cache_read_mtok, prices.input_mtok),
        write,
        first(prices.cache_write_1h_mtok, write),
    ]
    units = [(rate, 10**6) for rate in per_million]
    units += [(prices.web_searches_kcount, 1000), (prices.requests_kcount, 1000)]
    starts = {tier.start for rate, _ in units if isinstance(rate, TieredPrices) for tier in rate.tiers}
    return [
        Tier(above, *(float(calc_unit_price(rate, 1, above + 1, per)) for rate, per in units))
        for above in sorted({-1, *starts}, reverse=True)
    ]
