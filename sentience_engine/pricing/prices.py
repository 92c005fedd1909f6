"""The cost of a turn at list prices. A model's rates are asked of genai-prices once, then kept on disk."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property, lru_cache

import msgspec

from sentience_engine.errors import SentienceError
from sentience_engine.pricing.rates import OwnRates, Period, Tier, plain_name, read_own_rates
from sentience_engine.pricing.stamps import library_stamp, own_rates_path, rates_stamp
from sentience_engine.system import paths, quick_start, times
from sentience_engine.system.files import open_private
from sentience_engine.system.hashing import file_stamp

Offer = tuple[str, str, str]  # model, speed, provider
_SURCHARGES = {"us": 1.1}  # Anthropic's, for inference kept in one region. genai-prices does not have them


class Prices:
    def __init__(self) -> None:
        self.stamp = rates_stamp()
        self._cache = paths.home("cache", f"prices-{library_stamp()}.jsonl")
        self._own_path = own_rates_path()
        self._by_day: dict[tuple[str, ...], list[Tier]] = {}

    @property
    def error(self) -> str | None:
        """Why the user's own rates are not being used."""
        return self._own[1]

    def tiers(self, model: str, time: str, speed: str = "", provider: str = "anthropic", geo: str = "") -> list[Tier]:
        """The rates at that time; none if they are not known."""
        key = (model, time[:10], speed, provider, geo)
        if (tiers := self._by_day.get(key)) is None:
            tiers, holds_all_day = self._tiers(model, time, speed, provider, geo)
            if holds_all_day:
                self._by_day[key] = tiers
        return tiers

    def _tiers(self, model: str, time: str, speed: str, provider: str, geo: str) -> tuple[list[Tier], bool]:
        """The rates at that time, and whether they hold all that day."""
        model, speed = plain_name(model), speed.lower().replace("standard", "")
        if not model:
            return [], True
        own = self._own[0].get(model)
        if own and (rates := {"": own, "fast": own.fast}.get(speed)):
            return [rates.tier()], True
        day, _, clock = (times.normalised(time) if times.seconds(time) else times.now()).partition("T")
        begun = [each for each in self._periods((model, speed, provider.lower())) if each.start <= day]
        of_day = [each for each in begun if each.start == begun[0].start]
        tiers = next((each.tiers for each in of_day if each.clock <= clock), [])
        return [tier.with_tokens_times(_SURCHARGES.get(geo.lower(), 1)) for tier in tiers], len(of_day) < 2

    def _periods(self, offer: Offer) -> list[Period]:
        if offer not in self._known:
            quick_start.import_genai_prices()
            from sentience_engine.pricing.list_prices import list_prices

            self._known[offer] = periods = list_prices(*offer)
            # One short append, so processes need no lock. The newline comes first in case the last line is torn.
            with suppress(OSError, UnicodeError), open(self._cache, "ab", opener=open_private) as file:
                file.write(b"\n" + msgspec.json.encode((offer, periods)))
        return self._known[offer]

    @cached_property
    def _known(self) -> dict[Offer, list[Period]]:
        return dict(_read_cache(self._cache, file_stamp(self._cache)))

    @cached_property
    def _own(self) -> tuple[dict[str, OwnRates], str | None]:
        try:
            return (read_own_rates(self._own_path) if os.path.exists(self._own_path) else {}), None
        except SentienceError as error:
            return {}, str(error)


def shared_prices() -> Prices:
    """The same Prices for one session after another, for as long as the user's own rates stay as they are."""
    path = own_rates_path()
    return _prices_with(path, file_stamp(path))


@lru_cache(1)
def _prices_with(own_rates: str, stamp: object) -> Prices:
    return Prices()


@lru_cache(1)  # each session has its own Prices
def _read_cache(path: str, stamp: object) -> dict[Offer, list[Period]]:
    known = {}
    decoder = msgspec.json.Decoder(tuple[Offer, list[Period]])
    with suppress(OSError), open(path, "rb") as file:
        for line in file:
            with suppress(ValueError, msgspec.DecodeError):
                offer, periods = decoder.decode(line)
                known[offer] = periods
    return known
