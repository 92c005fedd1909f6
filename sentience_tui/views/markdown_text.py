"""Recorded text as Markdown in which it stays text: it cannot become a link, an image, a mention or a heading."""

import re
from collections.abc import Iterable
from itertools import groupby

from sentience_tui.views.text import many_lines, one_line

_PLAIN_WORD = re.compile(
    r"""[("'“‘]*(?:<?\$|×)?[^\W_]+(?:[-'’,/—–、。，][^\W_]+|\.\d+)*[)"'”’.,:;?!…%。？！]*|[·…—–→]”?|[-+]\d[\d,]*"""
)


def code(recorded: str) -> str:
    text = one_line(recorded).strip()
    if not text:
        return ""
    fence = _fence_for(text, least=1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def code_block(recorded: str, language: str = "text") -> str:
    fence = _fence_for(recorded, least=3)
    return f"{fence}{language}\n{many_lines(recorded)}\n{fence}"


def prose(recorded: str) -> str:
    """Anything but plain words is set as code. Escapes would not do: sites make links and mentions of bare text."""
    parts = []
    for is_plain, words in groupby(map(one_line, recorded.split()), _is_plain):
        text = " ".join(words)
        parts.append(text.replace("$", r"\$") if is_plain else code(text))
    return " ".join(parts)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _is_plain(word: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(word))


def _fence_for(text: str, least: int) -> str:
    """More backticks than the text has in a row."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(longest + 1, least)
