"""Ranks stored experiences by how likely each is to be the problem at hand.

Similarity finds the right subject, but takes "same tool" for "same fault". So the score also asks whether both texts
describe the same kind of symptom, quote the same error, and are still alike without the words that they share.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sentience_engine.memory.embedded import keywords
from sentience_engine.memory.embedded.encoder import DIMENSIONS, Encoder
from sentience_engine.memory.signatures import error_signatures, without_marker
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
_COVERAGE_SHARE, _ENOUGH_WORDS = 0.5, 8
# The parts of a score, fitted by logistic regression on the three development sets.
_BASE = 0.07
_SYMPTOM_SHARE, _REMAINDER_SHARE, _PROBLEM_REMAINDER_SHARE = 0.31, 0.24, 0.37
_NAMED_SHARE, _STRANGE_SHARE, _DETAIL_SHARE = 0.44, -0.21, 0.175
_USUAL_COSINE, _USUAL_WORDS = 0.5, 6
_FEWEST_WORDS, _MOST_WORDS = 5, 12
_SAME_ERROR, _SAME_PHRASE, _OTHER_ERROR, _OTHER_SUBJECT = 0.3, 0.1, -0.1, -0.5
# Such as KeyError, max_size or 413.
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
        # A tool's name alone can score high. The same fault also has most of the problem's words.
        fault = min(score, _COVERAGE_SHARE * clues.coverage(each)) if score else 0
        likeness[each.id] = _Likeness(score * scale, fault * scale)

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
    faults = _BASE + _SYMPTOM_SHARE * symptoms + _REMAINDER_SHARE * remainders
    faults += _PROBLEM_REMAINDER_SHARE * np.where(subjects == subjects.max(), from_problem, remainders)
    if re.search(_NAME, query[:_READ]) or error_signatures(query):
        # The words that a pasted error shares are those of the fault, and not only of the tool.
        faults += _NAMED_SHARE * (wholes - _USUAL_COSINE)
    faults += _from_words(query, closest, encoder)
    return {each.id: _Likeness(*pair) for each, *pair in zip(known, subjects.tolist(), faults.tolist(), strict=True)}


def _from_words(query: str, closest: Candidate, encoder: Encoder) -> float:
    """A few words can resemble by chance, and a rare word that the experience lacks points to another fault."""
    words = set(keywords.words(query[:_READ]))
    strange = set(keywords.words(keywords.without_words_of(closest.text[:_READ], query[:_READ])))
    strangeness = sum(map(encoder.rarity, strange)) / max(len(words), 1)
    length = min(max(len(words), _FEWEST_WORDS), _MOST_WORDS)
    return _STRANGE_SHARE * strangeness + _DETAIL_SHARE * math.log((length + 1) / (_USUAL_WORDS + 1))


def _vector_without(known: str, text: str, encoder: Encoder) -> NDArray[float32]:
    """The vector of a text without the words of `known`, unless that leaves nothing."""
    import numpy as np

    remainder = keywords.without_words_of(known[:_READ], text[:_READ])[:_REMAINDER]
    [vector] = encoder.embed([remainder if topic_words(remainder) else text])
    return np.frombuffer(vector, np.float32)


class _Clues:
    """The exact things that a query says: its errors, its phrases and its words."""

    def __init__(self, query: str) -> None:
        self.errors = set(error_signatures(query))
        self.text = query if len(query) <= _READ else "\n".join([*sorted(self.errors), query[:_READ]])
        self._phrases = _phrases(self.text)
        self._stems = keywords.stems(self.text)

    def coverage(self, candidate: Candidate) -> float:
        """The share of the problem's words that the query has. Nobody repeats all of a long one."""
        wanted = keywords.stems(candidate.problem[:_READ])
        return len(wanted & self._stems) / min(len(wanted), _ENOUGH_WORDS) if wanted else 0

    def weigh(self, candidate: Candidate) -> float:
        # A pasted error often runs on into the developer's own words.
        if any(error.startswith(known) for error in self.errors for known in candidate.signatures):
            return _SAME_ERROR
        if any(_has_other_subject(error, known) for error in self.errors for known in candidate.signatures):
            return _OTHER_SUBJECT
        if self._phrases & _phrases("\n".join([*candidate.signatures, candidate.problem[:_READ]])):
            return _SAME_PHRASE
        return _OTHER_ERROR if self.errors and candidate.signatures else 0


def _has_other_subject(error: str, known: str) -> bool:
    """Whether they are one kind of error about different things, as with two missing modules."""
    subjects = [set(topic_words(without_marker(each))) for each in (error, known)]
    return error.split()[:2] == known.split()[:2] and all(subjects) and subjects[0].isdisjoint(subjects[1])


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = keywords.words(text)
    return set(zip(words, words[1:], words[2:], strict=False))
