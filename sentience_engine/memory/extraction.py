"""The summary of a struggle. Every statement in it is taken from the session; nothing is invented."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from itertools import filterfalse, pairwise

from sentience_engine.memory import evidence
from sentience_engine.memory.records import Exchange, Outcome, Summary
from sentience_engine.memory.signatures import error_signatures
from sentience_engine.memory.topics import is_bare

SEPARATOR = " · "
MOST_FAILED_APPROACHES = 12
_EDITED, _RAN, _SAID = "Edited ", "Ran `", "You said: "
_FEW_WORDS = 4
_MERE_THANKS = 8


def extract(transcript: Sequence[Exchange], outcome: Outcome) -> Summary:
    struggle = _struggle(transcript)
    failing = {step.text for step in evidence.failures(struggle)}
    attempts = [_attempt(before, failing) for before, after in pairwise(struggle) if after.label == "frustrated"]
    solution = None
    if outcome == "resolved":
        solution = _join(_attempt(_last_attempt(struggle), failing), _SAID + brief(struggle[-1].prompt, 400))
    elif outcome == "abandoned":
        attempts.append(_attempt(_last_attempt(struggle), failing))
    return Summary(
        problem=problem(transcript),
        failed_approaches=list(dict.fromkeys(filter(None, attempts)))[-MOST_FAILED_APPROACHES:],
        solution=solution,
        error_signatures=signatures(transcript),
    )


def problem(transcript: Sequence[Exchange]) -> str:
    """The request that went wrong, the first complaint and the first error."""
    struggle = _struggle(transcript)
    opening = [struggle[0].prompt, *[each.prompt for each in struggle if each.label == "frustrated"][:1]]
    error = brief(next(filter(None, map(evidence.error_line, _error_reports(struggle))), ""), 200)
    telling = [prompt for prompt in opening if not is_bare(prompt)]
    text = _join(*dict.fromkeys(brief(prompt, 240) for prompt in (telling if telling or error else opening)))
    return text if error in text else _join(text, error)


def signatures(transcript: Sequence[Exchange]) -> list[str]:
    found = (signature for text in _error_reports(_struggle(transcript)) for signature in error_signatures(text))
    return list(dict.fromkeys(found))[:8]


def substance(attempt: str) -> str:
    """An attempt without its file names, test runs and words of thanks, unless those are all that it has."""
    first, *rest = attempt.split(SEPARATOR)
    return _join(first, *filterfalse(_is_incidental, rest)) if len(_words(first)) >= _FEW_WORDS else attempt


def adds_nothing(new: str, known: str) -> bool:
    return _words(substance(new)) <= _words(known)


def _is_incidental(part: str) -> bool:
    return part.startswith((_EDITED, _RAN)) or (part.startswith(_SAID) and len(part.split()) - 2 <= _MERE_THANKS)


def _struggle(transcript: Sequence[Exchange]) -> Sequence[Exchange]:
    """From the request that went wrong. The turns before the first complaint may be about something else."""
    own = [exchange for exchange in transcript if exchange.label != "earlier"]
    first = next((index for index, exchange in enumerate(own) if exchange.label == "frustrated"), 0)
    start = max(first - 1, 0)
    failing = {step.text for step in evidence.failures(own[start:])}
    while start and (
        is_bare(own[start].prompt) or any(step.text in failing for step in evidence.standing_failures([own[start - 1]]))
    ):
        start -= 1
    return own[start:]


def _error_reports(struggle: Sequence[Exchange]) -> list[str]:
    outputs = dict.fromkeys(step.output for step in evidence.stubborn_failures(struggle))
    return [*list(outputs)[:5], *(each.prompt for each in struggle if each.label in ("normal", "frustrated"))]


def _last_attempt(struggle: Sequence[Exchange]) -> Exchange:
    """The turn before the last prompt, or the one before that if it only answered a question about the work."""
    before = struggle[:-1] or [Exchange("")]
    for exchange in reversed(before):
        if exchange.label == "frustrated" or any(step.changed or step.is_command for step in exchange.steps):
            return exchange if exchange is before[-1] or any(step.tool for step in exchange.steps) else before[-1]
    return before[-1]


def _attempt(exchange: Exchange, failing: set[str]) -> str:
    """The assistant's closing words, the files that it changed, and how the failing command then went."""
    replies = [step.text for step in exchange.steps if not step.tool]
    changed = list(dict.fromkeys(path for step in exchange.steps for path in step.changed))
    runs = [step for step in evidence.commands([exchange]) if step.text in failing and step.outcome in ("ok", "failed")]
    return _join(
        brief(replies[-1], 400) if replies else "",
        _EDITED + brief(", ".join(changed), 160) if changed else "",
        *(f"{_RAN}{brief(run.text, 120)}`: {'passed' if run.outcome == 'ok' else 'failed'}" for run in runs[-1:]),
    )


def brief(text: str, limit: int) -> str:
    """The text on one line, cut at a word."""
    flat = " ".join(text.split())
    return flat if len(flat) <= limit else f"{textwrap.wrap(flat[: limit + 1], limit - 1)[0]}…"


def _join(*parts: str) -> str:
    return SEPARATOR.join(filter(None, parts))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
