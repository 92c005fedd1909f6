"""How much of each budget is spent."""

from sentience_engine.attention.budgets import Budget
from sentience_tui.views.pane import Line, Span, label_column, separated
from sentience_tui.views.text import money

_PERIODS = {"daily": "today", "weekly": "this week", "monthly": "this month"}


def budget_lines(budgets: list[Budget]) -> list[Line]:
    if not budgets:
        return []
    return [Line(label_column("Budgets"), whole=separated(map(_spent, budgets)), wrap=True)]


def _spent(budget: Budget) -> Span:
    text = f"{money(budget.spent_usd)} of {money(budget.limit_usd)} {_PERIODS[budget.period]}"
    if budget.is_reached:
        return f"{text}, reached", "high"
    return text, ""
