"""Ranks stored experiences by how likely each is to be the problem at hand.

Similarity finds the right subject, but takes "same tool" for "same fault". So the score also asks whether both texts
describe the same kind of symptom, quote the same error, and are still alike without the words that they share.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sentience_engine.memory.embedded import keywords
from sentience_engine.memory.embedded.encoder import DIMENSIONS, Encoder
from sentience_engine.memory.signatures import error_signatures
from sentience_engine.memory.topics import topic_words

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

MIN_SCORE = 0.45
MIN_SCORE_WITHOUT_MODEL = 0.3
SYMPTOMS_FILE = Path(__file__).with_name("weights") / "symptoms.f16"

_SHORTLIST = 20
_READ = 8000
_REMAINDER = 600
_PROBLEM_WEIGHT = 0.5
_SYMPTOM_IN_ORDER = 0.15
_WHOLE_SHARE, _SYMPTOM_SHARE, _REMAINDER_SHARE = 0.2, 0.3, 0.3
_SAME_ERROR, _SAME_PHRASE, _OTHER_ERROR, _OTHER_NAMES = 0.3, 0.1, -0.1, -0.05
_NAME = r"\b(?:[A-Za-z]+[a-z][A-Z]\w+|[^\W_]+_\w+|[45]\d\d|[A-Z]{5,}|[A-Z]{1,3}\d{4,5})\b"


class Candidate(NamedTuple):
    id: str
    text: str
    problem: str
    signatures: list[str]
    vector: bytes | None


class Match(NamedTuple):
    id: str
    score: float


class _Likeness(NamedTuple):
    subject: float
    fault: float


def vector_for(text: str, encoder: Encoder) -> bytes:
    """An experience's first line, its problem, counts more: a query describes the problem and never the fix."""
    import numpy as np

    whole, problem = (np.frombuffer(each, np.float32) for each in encoder.embed([text, text.partition("\n")[0]]))
    mixed = whole + _PROBLEM_WEIGHT * problem
    return bytes((mixed / np.linalg.norm(mixed)).astype(np.float32).tobytes())


def rank(query: str, candidates: Sequence[Candidate], encoder: Encoder | None) -> list[Match]:
    """Every candidate, best first. One without a vector is compared by its words."""
    clues = _Clues(query)
    likeness = _by_meaning(query, candidates, encoder) if encoder else {}
    rest = [each for each in candidates if each.id not in likeness]
    scale = MIN_SCORE / MIN_SCORE_WITHOUT_MODEL if encoder else 1
    for each, score in zip(rest, keywords.bm25(clues.text, [each.text for each in rest]), strict=True):
        likeness[each.id] = _Likeness(score * scale, score * scale)

    for place, each in enumerate(sorted(candidates, key=lambda each: -likeness[each.id].subject)):
        if place < _SHORTLIST or clues.errors.intersection(each.signatures):
            evidence = clues.weigh(each)
            subject, fault = likeness[each.id]
            likeness[each.id] = _Likeness(subject + max(evidence, 0), fault + evidence)
    return _in_order(likeness)


def _in_order(likeness: dict[str, _Likeness]) -> list[Match]:
    """The subject gives the order and the fault gives the score, which never passes that of a closer subject."""
    matches, ceiling = [], 1.0
    for id, each in sorted(likeness.items(), key=lambda item: item[1], reverse=True):
        ceiling = min(ceiling, each.fault)
        matches.append(Match(id, max(ceiling, 0)))
    return matches


def _by_meaning(query: str, candidates: Sequence[Candidate], encoder: Encoder) -> dict[str, _Likeness]:
    import numpy as np

    [vector] = encoder.embed([query])
    known = [each for each in candidates if each.vector and len(each.vector) == len(vector)]
    if not known:
        return {}
    matrix = np.frombuffer(b"".join([vector, *(each.vector or b"" for each in known)]), np.float32)
    matrix = matrix.reshape(-1, DIMENSIONS)
    kinds = np.fromfile(SYMPTOMS_FILE, "<f2").astype(np.float32).reshape(-1, DIMENSIONS)
    # A text's profile says how much it sounds like each kind of symptom, with the strongest counting most.
    profiles = np.maximum(matrix @ kinds.T, 1e-3) ** 2
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
    wholes, symptoms = matrix[1:] @ matrix[0], profiles[1:] @ profiles[0]
    subjects = (1 - _SYMPTOM_IN_ORDER) * wholes + _SYMPTOM_IN_ORDER * symptoms

    # Take the tool's name away from either text, and a paraphrase still resembles the other. Another fault does not.
    closest = known[subjects.argmax()]
    remainders = matrix[1:] @ _vector_without(closest.text, query, encoder)
    from_problem = matrix[0] @ _vector_without(query, closest.problem, encoder)
    faults = _WHOLE_SHARE * wholes + _SYMPTOM_SHARE * symptoms
    faults += _REMAINDER_SHARE * (remainders + np.where(subjects == subjects.max(), from_problem, remainders))
    return {each.id: _Likeness(*pair) for each, *pair in zip(known, subjects.tolist(), faults.tolist(), strict=True)}


def _vector_without(known: str, text: str, encoder: Encoder) -> NDArray[float32]:
    """The vector of a text without the words of `known`, unless that leaves nothing."""
    import numpy as np

    remainder = keywords.without_words_of(known[:_READ], text[:_READ])[:_REMAINDER]
    [vector] = encoder.embed([remainder if topic_words(remainder) else text])
    return np.frombuffer(vector, np.float32)


class _Clues:
    """The exact things that a query says: its errors, its phrases, and names such as KeyError, max_size or 413."""

    def __init__(self, query: str) -> None:
        self.errors = set(error_signatures(query))
        self.text = query if len(query) <= _READ else "\n".join([*sorted(self.errors), query[:_READ]])
        self._phrases = _phrases(self.text)
        self._names = {name.lower() for name in re.findall(_NAME, self.text)}

    def weigh(self, candidate: Candidate) -> float:
        # A pasted error often runs on into the developer's own words.
        if any(error.startswith(known) for error in self.errors for known in candidate.signatures):
            return _SAME_ERROR
        if self._phrases & _phrases("\n".join([*candidate.signatures, candidate.problem[:_READ]])):
            return _SAME_PHRASE
        if self.errors and candidate.signatures:
            return _OTHER_ERROR
        known = keywords.words("\n".join([*candidate.signatures, candidate.text[:_READ]]))
        return _OTHER_NAMES if self._names and self._names.isdisjoint(known) else 0


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = keywords.words(text)
    return set(zip(words, words[1:], words[2:], strict=False))
