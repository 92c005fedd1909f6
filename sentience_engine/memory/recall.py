"""Finds the experience that a prompt or an error is about."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sentience_engine.memory.complaints import names_fault, says_it_persists
from sentience_engine.memory.extraction import SEPARATOR
from sentience_engine.memory.providers.base import Hit, Provider
from sentience_engine.memory.records import EXTRACTED, Experience
from sentience_engine.memory.signatures import error_signatures, is_distinctive, is_same_error, without_marker
from sentience_engine.memory.store.database import Store
from sentience_engine.memory.topics import subject_words, topic_words
from sentience_engine.system.hashing import digest

TELLING_WORDS = 3
LONGEST_DESCRIPTION = 1_000
"""A longer prompt, such as a plan, touches on everything. Only an error that it quotes counts."""
_QUOTED = -0.3
_SESSIONS_WORDS = 0.05
_FEWEST_SHARED = 2
_CUE_WORDS = 60
_SAME_CUE = 0.5


def search(store: Store, provider: Provider, query: str, among: list[Experience] | None = None) -> list[Hit]:
    """Every experience, best first."""
    experiences = store.experiences.all() if among is None else among
    return provider.rank(query, experiences, store.experiences.vectors(provider.vector_model)) if experiences else []


def recall(store: Store, provider: Provider, query: str, margins: Mapping[str, float]) -> Experience | None:
    """The best experience that has a margin, and clears the threshold by it. The others rank too, to outdo it."""
    hits = [hit for hit in search(store, provider, query) if hit.experience.id in margins]
    good = [hit.experience for hit in hits if hit.score >= provider.min_score + margins[hit.experience.id]]
    return provider.choose(query, good) if good else None


def margins_for(prompt: str, experiences: Sequence[Experience]) -> dict[str, float]:
    """How far over the threshold each experience must score. One that the prompt cannot be about is left out.

    Within one project, any prompt resembles any session's words. So those need more than resemblance.
    """
    quoted = with_error(experiences, [each for each in error_signatures(prompt) if is_distinctive(each)])
    margins = {each.id: _QUOTED for each in quoted}
    if len(prompt) > LONGEST_DESCRIPTION:
        return margins
    for experience in experiences:
        if not experience.session_id or experience.summarised_by != EXTRACTED:
            margins.setdefault(experience.id, 0)
        elif names_fault(prompt) and _shares_words(prompt, experience):
            margins.setdefault(experience.id, 0 if experience.error_signatures else _SESSIONS_WORDS)
    return margins


def _shares_words(prompt: str, experience: Experience) -> bool:
    """Whether the prompt has half of the words of its error, or of its problem. One word in common is chance."""
    said = set(subject_words(prompt))
    for text in [*experience.error_signatures, *experience.problem.split(SEPARATOR)]:
        wanted = subject_words(without_marker(text))
        if len(said.intersection(wanted)) >= max(len(wanted) / 2, _FEWEST_SHARED):
            return True
    return False


def with_error(experiences: Sequence[Experience], errors: Sequence[str]) -> list[Experience]:
    """The experiences about one of these errors, those with a fix first."""

    def is_about(experience: Experience, error: str) -> bool:
        return any(is_same_error(error, known) for known in experience.error_signatures)

    found = [each for error in errors for each in experiences if is_about(each, error)]
    return sorted(found, key=lambda experience: not experience.solution)


def says_too_little(prompt: str) -> bool:
    """Whether a complaint, like "still broken", names neither the task nor the error."""
    return says_it_persists(prompt) and len(topic_words(prompt)) < TELLING_WORDS and not error_signatures(prompt)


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
