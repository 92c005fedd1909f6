"""Recorded text made safe to draw, and figures as people read them."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from sentience_engine.rules.scope import home_of
from sentience_engine.system.control_characters import STAND_INS

if TYPE_CHECKING:
    from rich.text import Text

_ONE_LINE = {**STAND_INS, 0x09: " ", 0x0A: " ⏎ "}
_MANY_LINES = {**STAND_INS, 0x09: "    ", 0x0A: "\n"}
_LEVELS = "▁▂▃▄▅▆▇█"
# Tables that delete what is one cell wide.
_ASCII = bytes(range(128))
_GLYPHS = dict.fromkeys(map(ord, f"{_LEVELS}━╸▲●○·…⏎×✓✗⚠›│─└┆“”—–’→"))
# The stretches of Unicode whose widths are the same in all of its recent versions.
_SETTLED = (("\xa1", "\u058f"), ("\u2010", "\u262f"), ("\u2690", "\u30ff"), ("\u4e00", "\ud7a3"))


def one_line(recorded: str) -> str:
    """Control characters become visible, so that they cannot drive the terminal."""
    return recorded if recorded.isprintable() else recorded.translate(_ONE_LINE)


def many_lines(recorded: str) -> str:
    """As `one_line`, but line breaks stay."""
    return recorded.replace("\r\n", "\n").translate(_MANY_LINES)


def line(recorded: str, style: str = "") -> Text:
    """One line that is cut, not wrapped."""
    from rich.text import Text

    return Text(one_line(recorded), style, no_wrap=True, overflow="ellipsis")


def block(recorded: str, style: str = "") -> Text:
    """Text that keeps its lines, and wraps."""
    from rich.text import Text

    return Text(many_lines(recorded), style)


def cells(text: str) -> int:
    """How wide a text is on a terminal. Rich is imported only for unusual characters, so a pipe seldom pays for it."""
    if text.isascii():
        return len(text)
    unusual = text.encode(errors="replace").translate(None, _ASCII).decode().translate(_GLYPHS)
    if not unusual:
        return len(text)
    if all(map(_stands_alone, unusual)):
        return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in unusual)
    from rich.cells import cell_len

    return cell_len(text)


def _stands_alone(character: str) -> bool:
    """Whether it is a letter, digit or sign of a settled width, unlike a mark or a part of a Korean syllable."""
    is_visible = unicodedata.category(character)[0] in "LNPS"
    return is_visible and any(first <= character <= last for first, last in _SETTLED)


def fit(text: str, width: int, keep_end: bool = False) -> str:
    """Exactly `width` cells. With keep_end the middle gives way, which suits paths."""
    if width > 1 and cells(text) > width:
        kept = width * 2 // 3 if keep_end else 0
        return f"{_sized(text, width - kept - 1)}…{_sized(text[::-1], kept)[::-1]}"
    return _sized(text, max(width, 0))


def _sized(text: str, width: int) -> str:
    if cells(text) == len(text):
        return text[:width].ljust(width)
    if cells(text) <= width:
        return text + " " * (width - cells(text))
    from rich.cells import set_cell_size

    return set_cell_size(text, width)


def short_path(path: str, project: str | None = None) -> str:
    if project and path.startswith(f"{project}/"):
        return path[len(project) + 1 :]
    home = home_of(project) if project else os.path.expanduser("~")
    return f"~{path[len(home) :]}" if path.startswith(f"{home}/") else path


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int | None = None) -> str:
    """As in "a, b and c", or with `most`, "a, b and 3 more"."""
    if most and len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    if len(names) > 1:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    return "".join(names)


def money(dollars: float | None, unpriced_tokens: int = 0) -> str:
    """A + says that some tokens are not in it."""
    if dollars is None:
        return "unpriced"
    return ("<$0.01" if 0 < dollars < 0.005 else f"${dollars:,.2f}") + "+" * bool(unpriced_tokens)


def compact(number: int) -> str:
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{suffix}"
    return str(number)


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f}ms"
    if seconds < 60:
        return f"{round(seconds, 1)}s" if seconds < 10 else f"{int(seconds)}s"
    minutes, hours = int(seconds // 60), int(seconds // 3600)
    if hours >= 24:
        return f"{hours // 24}d {hours % 24}h"
    return f"{hours}h {minutes % 60:02}m" if hours else f"{minutes}m {int(seconds % 60):02}s"


def local(timestamp: str | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
    """A recorded UTC time in the user's zone; empty if it cannot be read."""
    try:
        return datetime.fromisoformat(timestamp or "").astimezone().strftime(pattern)
    except (ValueError, OverflowError):
        return ""


def age(timestamp: str | None, now: float) -> str:
    try:
        seconds = now - datetime.fromisoformat(timestamp or "").timestamp()
    except (ValueError, OverflowError):
        return ""
    if seconds >= 7 * 86400:
        return local(timestamp, "%Y-%m-%d")
    for size, unit in ((86400, "d"), (3600, "h"), (60, "m")):
        if seconds >= size:
            return f"{int(seconds // size)}{unit} ago"
    return "just now"


def bar(share: float, width: int) -> str:
    """A line, as blocks in neighbouring rows would run together."""
    halves = max(1, round(share * width * 2)) if share > 0 else 0
    return ("━" * (halves // 2) + "╸" * (halves % 2)).ljust(width)


def sparkline(values: list[int]) -> str:
    top = max(values, default=0) or 1
    return "".join(_LEVELS[value * 7 // top] for value in values)
