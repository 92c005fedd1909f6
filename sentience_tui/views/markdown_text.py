"""Recorded text as Markdown in which it stays text: it cannot become a link, an image, a mention or a heading."""

import re
from collections.abc import Iterable
from itertools import groupby

from sentience_tui.views.text import many_lines, one_line

_PLAIN_WORD = re.compile(
    r"""[("'“‘]*(?:e\.g|i\.e|(?:<?\$|×)?[^\W_]+(?:[-'’,/—–、。，][^\W_]+|\.\d+)*)[)"'”’.,:;?!…%。？！]*"""
    r"|[-+]\d[\d,]*"
    r"|[^\0-\x7f\w]+"  # dashes, arrows and emoji
)
_SIGNS = ("-", "+", "&", "/")  # plain between two plain words
_PUNCTUATION = ".,:;?!…”"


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
    runs = [(is_plain, list(run)) for is_plain, run in groupby(map(one_line, recorded.split()), _is_plain)]
    parts = []
    for position, (is_plain, words) in enumerate(runs):
        text = " ".join(words)
        if is_plain or (text in _SIGNS and 0 < position < len(runs) - 1):
            parts.append(text.replace("$", r"\$"))
        else:
            parts += map(_code_in_a_sentence, re.split(r"(?<=[^\s.]\.) ", text))
    return " ".join(parts)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _code_in_a_sentence(text: str) -> str:
    """The sentence's own punctuation stays outside."""
    opening = "“" if text.startswith("“") else ""
    core = text.removeprefix(opening).rstrip(_PUNCTUATION)
    if core.endswith(")") and core.count(")") > core.count("("):
        core = core.removesuffix(")")
    if not core or core.endswith((" ", "/")):  # as in `git add .` and `go test ./...`
        return code(text)
    return f"{opening}{code(core)}{text[len(opening) + len(core) :]}"


def _is_plain(word: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(word))


def _fence_for(text: str, least: int) -> str:
    """More backticks than the text has in a row."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(longest + 1, least)
