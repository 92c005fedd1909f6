"""The search that an agent may make through MCP."""

from __future__ import annotations

from msgspec import Struct

from sentience_engine.errors import SentienceError
from sentience_engine.masking.secrets import excerpt
from sentience_engine.memory import phrasing, recall
from sentience_engine.memory.embedded import keywords
from sentience_engine.memory.projects import belongs_to
from sentience_engine.memory.providers.choice import provider_for
from sentience_engine.memory.settings import load_settings
from sentience_engine.memory.signatures import failure_lines
from sentience_engine.memory.store.database import open_store

MOST_NOTES = 3
LENIENCE = 0.1
"""The agent asked, and can judge, so a weaker match than a hook needs is still shown."""


class Note(Struct):
    id: str
    note: str


def search_notes(query: str, project: str) -> list[Note]:
    """Confirmed experiences of this project, and general ones. Never a draft."""
    settings = load_settings()
    if not (settings.enabled and settings.share_with_claude):
        raise SentienceError(
            "the memory is not shared with the agent. The user can allow it: sentience memory share on"
        )
    query = excerpt(query, 8000)
    provider = provider_for(settings)
    with open_store(settings.database) as store:
        allowed = [each for each in store.experiences.all() if each.has_advice and belongs_to(each, project)]
        hits = recall.search(store, provider, query, allowed)
    found = recall.with_error(allowed, list(failure_lines(query)))
    found += [hit.experience for hit in hits if hit.score >= provider.min_score - LENIENCE]
    # An agent often searches by a name alone, which says nothing of a symptom and so scores low.
    asked = keywords.stems(query)
    found += [hit.experience for hit in hits if asked and asked <= keywords.stems(hit.experience.text)]
    notes = {each.id: Note(each.id, phrasing.context(each)) for each in found}
    return list(notes.values())[:MOST_NOTES]
