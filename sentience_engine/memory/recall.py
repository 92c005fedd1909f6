"""Finds the experience that a prompt or an error is about."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from sentience_engine.memory.complaints import says_it_persists
from sentience_engine.memory.providers.base import Hit, Provider
from sentience_engine.memory.records import Experience
from sentience_engine.memory.signatures import error_signatures, is_same_error
from sentience_engine.memory.store.database import Store
from sentience_engine.memory.topics import is_bare, topic_words
from sentience_engine.system.hashing import digest

TELLING_WORDS = 3
_CUE_WORDS = 60
_SAME_CUE = 0.5


def search(store: Store, provider: Provider, query: str, among: list[Experience] | None = None) -> list[Hit]:
    """Every experience, best first."""
    experiences = store.experiences.all() if among is None else among
    return provider.rank(query, experiences, store.experiences.vectors(provider.vector_model)) if experiences else []


def recall(store: Store, provider: Provider, query: str, wanted: Collection[str], margin: float) -> Experience | None:
    """The best of the `wanted` experiences, if it is good enough. The others still rank, as they may fit better."""
    floor = provider.min_score + margin
    hits = [hit for hit in search(store, provider, query) if hit.score >= floor and hit.experience.id in wanted]
    return provider.choose(query, [hit.experience for hit in hits]) if hits else None


def with_error(experiences: Sequence[Experience], errors: Sequence[str]) -> list[Experience]:
    """The experiences about one of these errors, those with a fix first."""

    def is_about(experience: Experience, error: str) -> bool:
        return any(is_same_error(error, known) for known in experience.error_signatures)

    found = [each for error in errors for each in experiences if is_about(each, error)]
    return sorted(found, key=lambda experience: not experience.solution)


def says_too_little(prompt: str) -> bool:
    """Whether a complaint, like "still broken", names neither the task nor the error."""
    if error_signatures(prompt):
        return False
    return is_bare(prompt) or (says_it_persists(prompt) and len(topic_words(prompt)) < TELLING_WORDS)


def prompt_key(prompt: str) -> str:
    """Names a prompt alike in a hook and in the session's log."""
    return digest(" ".join(prompt.split()[:30]))


def cue_of(text: str, by_words: bool) -> str:
    """Digests by which "not relevant" knows a text again. Those of single words also match a rewording."""
    words = sorted(topic_words(text)[:_CUE_WORDS])
    return " ".join(digest(each)[:8] for each in (words if by_words else [" ".join(words)]))


def was_dismissed(store: Store, experience: Experience, cue: str) -> bool:
    """Whether the user has called the experience not relevant to much the same words."""
    words = set(cue.split())
    dismissed = (set(each.split()) for each in store.recalls.dismissed_cues(experience.id))
    return any(len(words & each) >= _SAME_CUE * max(len(words), len(each)) for each in dismissed)


def reindex(store: Store, provider: Provider, only_missing: bool = False) -> int:
    """Gives experiences a vector from the provider's model. Returns how many."""
    done = store.experiences.vectors(provider.vector_model) if only_missing else {}
    waiting = [experience for experience in store.experiences.all() if experience.id not in done]
    for experience in waiting:
        vector = provider.embed(experience.text)
        with store.transaction():
            store.experiences.set_vector(experience.id, provider.vector_model, vector)
    return len(waiting)
