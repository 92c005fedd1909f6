"""The default provider: small models in this process, and no server."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from sentience_engine.memory.embedded import encoder, model_files, recall
from sentience_engine.memory.providers.base import Hit
from sentience_engine.memory.records import EXTRACTED, Draft, Experience, Summary
from sentience_engine.memory.settings import Settings
from sentience_engine.memory.signatures import is_distinctive
from sentience_engine.memory.topics import topic_words


class Embedded:
    name = EXTRACTED

    def __init__(self, settings: Settings, use_model: bool = True) -> None:
        self._folder = Path(settings.model_folder) if use_model else None
        # When it stands in for a language model, the user's threshold is on that model's scale.
        is_chosen = settings.provider == self.name
        self._min_score = settings.min_score if is_chosen else None

    @cached_property
    def _encoder(self) -> encoder.Encoder | None:
        return encoder.load(self._folder) if self._folder else None

    @property
    def vector_model(self) -> str | None:
        return model_files.MODEL_ID if self._encoder else None

    @property
    def min_score(self) -> float:
        if self._min_score is not None:
            return self._min_score
        return recall.MIN_SCORE if self._encoder else recall.MIN_SCORE_WITHOUT_MODEL

    def check(self) -> None:
        self.embed("A test.")

    def embed(self, text: str) -> bytes | None:
        return recall.vector_for(text, self._encoder) if self._encoder else None

    def rank(self, query: str, experiences: list[Experience], vectors: dict[str, bytes]) -> list[Hit]:
        by_id = {each.id: each for each in experiences}
        candidates = [
            recall.Candidate(each.id, each.text, each.problem, each.error_signatures, vectors.get(each.id))
            for each in experiences
        ]
        return [Hit(by_id[match.id], match.score) for match in recall.rank(query, candidates, self._encoder)]

    def choose(self, query: str, experiences: list[Experience]) -> Experience | None:
        return experiences[0]

    def summarise(self, draft: Draft) -> Summary:
        return draft.summary

    def read_note(self, text: str) -> Summary:
        from sentience_engine.memory.notes import parse_note  # the parser is too heavy for a hook

        return parse_note(text)

    def is_same_problem(self, summary: Summary, hit: Hit) -> bool | None:
        # Similarity cannot tell the same tool from the same fault, so it never decides alone.
        errors = set(summary.error_signatures).intersection(hit.experience.error_signatures)
        shared = set(topic_words(summary.problem)).intersection(topic_words(hit.experience.problem))
        shares_subject = bool(shared.difference(topic_words(" ".join(errors))))
        is_same = any(shares_subject or is_distinctive(error) for error in errors)
        return True if is_same and hit.score >= self.min_score else None

    def is_better(self, summary: Summary, experience: Experience, draft: Draft) -> bool:
        return experience.solution is None or experience.id in draft.outlasted
