"""Adds up what every agent has spent in the periods that budgets are for."""

from contextlib import suppress

from sentience_engine.attention import budgets
from sentience_engine.attention.budgets import Budget
from sentience_engine.history.filters import Filters, period
from sentience_engine.history.usage import usage


def count_budgets() -> list[Budget]:
    """Each budget that is set. Raises SettingsError if the settings cannot be understood."""
    if not budgets.limits():
        return []
    starts = budgets.first_days().values()
    days = usage("day", Filters(since=period(min(starts))[0])).rows
    spending = {start: float(sum(day.cost_usd or 0 for day in days if day.key >= start)) for start in starts}
    with suppress(OSError):
        budgets.save_count(spending)
    return budgets.against(spending)
