"""The budgets, for the commands that show them beside their own figures."""

from sentience_engine.attention.budgets import Budget
from sentience_engine.attention.spending import count_budgets
from sentience_engine.system.settings import SettingsError
from sentience_tui.cli.filters import note_problems


def counted_budgets() -> list[Budget]:
    """A mistake in them is a warning, as the command's own figures still hold."""
    try:
        return count_budgets()
    except SettingsError as error:
        note_problems([str(error)])
        return []
