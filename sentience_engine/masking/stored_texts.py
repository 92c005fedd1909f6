"""Takes a text out of what is already stored, where a cut may have left only its start or its end."""

import re
from collections.abc import Iterable

from sentience_engine.masking.secrets import REDACTED

SHORTEST_PART = 8  # a shorter one could be any text's

# What the stores put where they leave out a middle or an end.
_CUT = re.compile(r"(\n…\n|\n\[… [\d,]+ characters left out …\]\n|…)")


def with_texts_masked(texts: Iterable[str], stored: str) -> str:
    for text in texts:
        stored = _with_text_masked(text, stored)
    return stored


def _with_text_masked(text: str, stored: str) -> str:
    stored = stored.replace(text, REDACTED)
    if "…" not in stored:
        return stored
    pieces = _CUT.split(stored)
    for cut in range(1, len(pieces), 2):
        pieces[cut - 1] = _without_start_of(text, pieces[cut - 1])
        pieces[cut + 1] = _without_end_of(text, pieces[cut + 1])
    return "".join(pieces)


def _without_start_of(text: str, before_cut: str) -> str:
    for length in range(min(len(text), len(before_cut)), SHORTEST_PART - 1, -1):
        if before_cut.endswith(text[:length]):
            return before_cut[:-length] + REDACTED
    return before_cut


def _without_end_of(text: str, after_cut: str) -> str:
    for length in range(min(len(text), len(after_cut)), SHORTEST_PART - 1, -1):
        if after_cut.startswith(text[-length:]):
            return REDACTED + after_cut[length:]
    return after_cut
