"""The part of a session that a draft keeps as its evidence."""

from __future__ import annotations

import os
from collections.abc import Sequence

from msgspec.structs import replace

from sentience_engine.memory.learning.runs import Item, Run
from sentience_engine.memory.records import Exchange, Step
from sentience_engine.model.messages import Prompt

MOST_EXCHANGES = 12
MOST_STEPS = 100
PROMPT_CHARACTERS = 4_000
STEP_CHARACTERS = 1_000
QUIET_OUTPUT_CHARACTERS = 300


def exchange_of(prompt: str, items: Sequence[Item], project: str, label: str = "normal") -> Exchange:
    steps = [_step(item, project) for item in items if not isinstance(item, Prompt)]
    return Exchange(shorten(prompt.strip(), PROMPT_CHARACTERS), label, steps)


def fitted(exchanges: list[Exchange]) -> list[Exchange]:
    """A transcript small enough to store. It keeps the first and the last turns, and the end of each."""
    if len(exchanges) > MOST_EXCHANGES:
        exchanges = exchanges[: MOST_EXCHANGES // 2] + exchanges[-MOST_EXCHANGES // 2 :]
    steps_each = MOST_STEPS
    if sum(len(exchange.steps) for exchange in exchanges) > MOST_STEPS:
        steps_each //= len(exchanges)
    return [_fitted(exchange, steps_each) for exchange in exchanges]


def relative(path: str, project: str) -> str:
    return path.removeprefix(project + os.sep) if project else path


def shorten(text: str, limit: int) -> str:
    """Keeps both ends: an error's cause is as often last as first."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n…\n{text[len(text) - limit // 2 :]}"


def _step(item: Item, project: str) -> Step:
    if not isinstance(item, Run):
        return Step(item.text.strip())
    tool = item.call.tool
    step = Step(item.command or relative(tool.summary, project), tool.name or "tool", item.result.outcome)
    step.is_command = bool(item.command)
    step.changed = [relative(edit.path, project) for edit in item.edits[:20]]
    if item.has_failed:
        step.outcome = "failed"
    # What a file holds, or a search found, is not part of the trouble.
    if step.outcome != "ok":
        step.output = item.result.output
    elif item.command:
        step.output = shorten(item.result.output, QUIET_OUTPUT_CHARACTERS)
    return step


def _fitted(exchange: Exchange, steps: int) -> Exchange:
    kept = [
        replace(step, text=shorten(step.text, STEP_CHARACTERS), output=shorten(step.output, STEP_CHARACTERS))
        for step in exchange.steps[-steps:]
    ]
    if dropped := len(exchange.steps) - len(kept):
        kept.insert(0, Step(f"{dropped} earlier steps are left out", tool="…"))
    return replace(exchange, steps=kept)
