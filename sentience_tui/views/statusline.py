"""The status line: a session's findings, tests, cost and context, the plan's limits and any budget that is reached."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from sentience_engine.attention.budgets import Budget
from sentience_engine.system.json_values import count_of, object_of, text_of
from sentience_tui.views.pane import Span, separated, width_of
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.text import fit, money, one_line

if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json

HIGH_PERCENT = 80
TITLE_LENGTH = 48
_LIMITS = {"five_hour": ("5h", "%H:%M"), "seven_day": ("7d", "%a %H:%M")}
_VERDICTS = {"passed": ("tests passed", "good"), "failed": ("tests failed", "bad"), "unknown": ("tests ?", "medium")}
_CODES = {"high": "1;31", "bad": "31", "medium": "33", "good": "32"}


class _Part(NamedTuple):
    text: str
    short: str
    style: str = ""

    @property
    def is_urgent(self) -> bool:
        return self.style in ("high", "bad", "medium")


def status_line(given: Json, standing: Json | None, budgets: list[Budget], width: int) -> tuple[Span, ...]:
    """`given` is the client's input. `standing` is None if the session could not be read."""
    parts = [*_session(standing), *_cost(given, standing or {}), *_context(given), *_limits(given)]
    for budget in budgets:
        if budget.is_reached:
            amounts = f"{money(budget.spent_usd)}/{money(budget.limit_usd)}"
            parts.append(_Part(f"over {budget.period} budget {amounts}", "over budget", "high"))
    return _fitted(parts or [_Part("Sentience", "Sentience")], width)


def in_colour(spans: tuple[Span, ...]) -> str:
    """Rich would take longer to import than the whole line may."""
    return "".join(f"\x1b[{_CODES[style]}m{text}\x1b[0m" if style in _CODES else text for text, style in spans)


def _fitted(parts: list[_Part], width: int) -> tuple[Span, ...]:
    """Parts are first shortened and then dropped, from the right, and the urgent ones last."""
    shown = {position: (part.text, part.style) for position, part in enumerate(parts)}
    giving_way = sorted(shown, key=lambda position: (parts[position].is_urgent, -position))

    def fits() -> bool:
        return width_of(separated(shown.values())) <= width

    for position in giving_way:
        if not fits():
            shown[position] = (parts[position].short, parts[position].style)
    for position in giving_way[:-1]:
        if not fits():
            del shown[position]
    return separated((fit(text, width).rstrip(), style) for text, style in shown.values())


def _session(standing: Json | None) -> Iterator[_Part]:
    if standing is None:
        yield _Part("? findings not known", "?", "medium")
    elif standing:
        yield _findings(standing)
        yield from _tests(standing)


def _findings(standing: Json) -> _Part:
    counts = object_of(standing, "findings")
    found = [severity for severity in SEVERITY_GLYPHS if count_of(counts, severity)]
    marks = " ".join(f"{SEVERITY_GLYPHS[severity]}{counts[severity]}" for severity in found)
    if found and found[0] != "low":
        title = fit(one_line(text_of(standing, "worst")), TITLE_LENGTH).rstrip()
        return _Part(f"{marks} {title}", marks, found[0])
    if standing.get("is_incomplete"):
        return _Part("? the record has gaps", "?", "medium")
    return _Part(marks, marks) if found else _Part("✓ no findings", "✓", "good")


def _tests(standing: Json) -> Iterator[_Part]:
    verdict = text_of(standing, "tests")
    is_stale = standing.get("edited_since")
    if verdict not in _VERDICTS:
        if is_stale:
            yield _Part("no tests run", "untested")
        return
    text, style = _VERDICTS[verdict]
    if is_stale and verdict == "passed":
        yield _Part(f"{text}, edited since", "tests stale", "medium")
    else:
        yield _Part(text, text, style)


def _cost(given: Json, standing: Json) -> Iterator[_Part]:
    """The client's own total has requests that its log leaves out."""
    dollars = _number(object_of(given, "cost"), "total_cost_usd") or _number(standing, "cost_usd")
    if dollars:
        yield _Part(money(dollars), money(dollars))


def _context(given: Json) -> Iterator[_Part]:
    used = _number(object_of(given, "context_window"), "used_percentage")
    if used is not None:
        yield _Part(f"context {used:.0f}%", f"ctx {used:.0f}%", "medium" if used >= HIGH_PERCENT else "")


def _limits(given: Json) -> Iterator[_Part]:
    for key, (name, time_format) in _LIMITS.items():
        limit = object_of(object_of(given, "rate_limits"), key)
        used = _number(limit, "used_percentage")
        resets = count_of(limit, "resets_at")
        if used is None or 0 < resets <= time.time():  # once a window has reset, its use is not known
            continue
        short = text = f"{name} {used:.0f}%"
        if resets and (key == "five_hour" or used >= HIGH_PERCENT):
            text += f" until {time.strftime(time_format, time.localtime(resets))}"
        yield _Part(text, short, "medium" if used >= HIGH_PERCENT else "")


def _number(fields: Json, key: str) -> float | None:
    value = fields.get(key)
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e9:
        return value
    return None
