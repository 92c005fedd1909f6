"""What the memory asks of a provider."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from sentience_engine.errors import SentienceError
from sentience_engine.memory.records import Draft, Experience, Summary


class ProviderError(SentienceError):
    pass


class Hit(NamedTuple):
    experience: Experience
    score: float


class Provider(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def vector_model(self) -> str | None:
        """The model behind `embed`, if there is one."""

    @property
    def min_score(self) -> float: ...

    def check(self) -> None:
        """Raises unless its models answer."""

    def embed(self, text: str) -> bytes | None:
        """A float32 vector of unit length."""

    def rank(self, query: str, experiences: list[Experience], vectors: dict[str, bytes]) -> list[Hit]: ...

    def choose(self, query: str, experiences: list[Experience]) -> Experience | None:
        """Which of these, all over the threshold and best first, is worth showing."""

    def summarise(self, draft: Draft) -> Summary: ...

    def read_note(self, text: str) -> Summary: ...

    def is_same_problem(self, summary: Summary, hit: Hit) -> bool | None:
        """None when it cannot tell."""

    def is_better(self, summary: Summary, experience: Experience, draft: Draft) -> bool:
        """Asked only of a summary whose solution differs from the experience's."""
