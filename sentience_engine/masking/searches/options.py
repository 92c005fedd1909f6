"""Secrets among a program's arguments, where an option such as -p means a password only to some programs."""

from __future__ import annotations

from sentience_engine.masking.patterns import (
    API_KEY,
    OPTION_HINTS,
    OPTIONS,
    PASSWORD,
    TAKE_A_KEY,
    VALUE,
)
from sentience_engine.masking.scanning import Hints, Secret, compiled
from sentience_engine.masking.values import could_be, is_harmless

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The rest of one command.
_ARGUMENTS = r"""(?:"[^"]*+"|'[^']*+'|\\\r?\n|[^\n;|&])*+"""
# A program's name followed by these is part of a sentence.
_PROSE = r"(?:[a-z]++,? ){3}"

_PROGRAMS = {start: (PASSWORD, rf"\s{option}") for starts, option in OPTIONS for start in starts.split("|")}
_PROGRAMS.update(dict.fromkeys(TAKE_A_KEY.split("|"), (API_KEY, r"[\s=]")))


def find(text: str, hints: Hints) -> Iterator[Secret]:
    for program in OPTION_HINTS.intersection(hints):
        kind, option = _PROGRAMS[program]
        for command in _commands(text, program, hints[program]):
            for found in compiled(rf"{option}(?!-){VALUE}").finditer(text, *command):
                start, end = found.span(found.lastindex or 0)
                value = text[start:end]
                if could_be(value, kind) or (kind == PASSWORD and not is_harmless(value, kind)):
                    yield start, end, kind


def _commands(text: str, program: str, starts: list[int]) -> Iterator[tuple[int, int]]:
    done = 0
    for start in starts:
        before = text[max(start - 2, 0) : start]
        is_inside_word = before[-1:].isalnum() and before.isascii() and before != "\\n"
        if start < done or is_inside_word or compiled(_PROSE).match(text, start + len(program)):
            continue
        if command := compiled(_ARGUMENTS).match(text, start):
            done = command.end()
            yield start, done
