"""The user's own changes to an experience. Each is a new revision, so each can be undone."""

from __future__ import annotations

from sentience_engine.errors import SentienceError
from sentience_engine.memory.learning.evolution import content, revision, tidy
from sentience_engine.memory.providers.base import Provider
from sentience_engine.memory.records import EDITED, Experience, Summary
from sentience_engine.memory.store.database import Store
from sentience_engine.memory.store.table import NotFoundError


def edit(store: Store, provider: Provider, old: Experience, summary: Summary, general: bool) -> Experience:
    """Returns `old` if nothing differs."""
    summary = tidy(summary)
    if content(summary) == content(tidy(old)):
        return set_general(store, provider, old, general)
    return _save(store, provider, old, summary, "edited", EDITED, general)


def set_general(store: Store, provider: Provider, old: Experience, general: bool) -> Experience:
    if general == old.general:
        return old
    reason = "marked as general" if general else "kept to its project"
    return _save(store, provider, old, old, reason, old.summarised_by, general)


def restore(store: Store, provider: Provider, current: Experience, number: int) -> Experience:
    earlier = next((each for each in store.experiences.history(current) if each.revision == number), None)
    if earlier is None:
        raise NotFoundError(f"experience {current.id} has no revision {number}")
    if (content(earlier), earlier.general) == (content(current), current.general):
        return current
    return _save(
        store, provider, current, earlier, f"revision {number} restored", earlier.summarised_by, earlier.general
    )


def _save(
    store: Store, provider: Provider, old: Experience, summary: Summary, reason: str, author: str, general: bool
) -> Experience:
    experience = revision(
        summary, old, reason, summarised_by=author, project=old.project, session_id=old.session_id, file=old.file
    )
    experience.general = general
    try:
        vector = provider.embed(experience.text)
    except SentienceError:
        vector = None  # what the user typed is kept, and `status` asks for a reindex
    with store.transaction():
        store.experiences.save(experience, provider.vector_model, vector)
    return experience
