"""What a session's commands say about a struggle, whatever words were used."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from sentience_engine.memory.records import Exchange, Step
from sentience_engine.memory.signatures import error_lines


def commands(exchanges: Sequence[Exchange]) -> list[Step]:
    return [step for exchange in exchanges for step in exchange.steps if step.is_command]


def failures(exchanges: Sequence[Exchange]) -> list[Step]:
    return [step for step in commands(exchanges) if step.outcome == "failed"]


def stubborn_failures(exchanges: Sequence[Exchange]) -> list[Step]:
    """The failed runs of the command that failed most often."""
    failed = failures(exchanges)
    runs = Counter(step.text for step in failed)
    worst = max(runs, key=lambda command: runs[command], default=None)
    return [step for step in failed if step.text == worst]


def standing_failures(exchanges: Sequence[Exchange]) -> list[Step]:
    """The failed runs of the latest command that failed and has not passed since."""
    failing: dict[str, list[Step]] = {}
    for step in commands(exchanges):
        if step.outcome in ("ok", "failed"):
            before = failing.pop(step.text, [])
            if step.outcome == "failed":
                failing[step.text] = [*before, step]
    return next(reversed(failing.values()), [])


def error_line(output: str) -> str | None:
    """The line, as it was printed, that holds the output's first signature."""
    return next(iter(error_lines(output).values()), None)
