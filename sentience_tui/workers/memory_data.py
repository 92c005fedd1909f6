"""What the Memory screen reads from the memory, and the changes that it makes."""

from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from sentience_engine.errors import SentienceError
from sentience_engine.memory.learning import review
from sentience_engine.memory.patterns import waiting_drafts
from sentience_engine.memory.providers.choice import provider_for
from sentience_engine.memory.records import Draft, Experience, Toll
from sentience_engine.memory.service import open_memory
from sentience_engine.memory.settings import load_settings
from sentience_engine.memory.store.database import open_store
from sentience_hooks.install.memory_wiring import wired_files
from sentience_tui.folder import project_folder
from sentience_tui.views import memory as views
from sentience_tui.views.text import block

Item = Draft | Experience
PREVIEWED_STEPS = 40
"""A longer transcript is drawn on Enter, so that moving through the list stays quick."""


class Contents(NamedTuple):
    drafts: list[Draft]
    experiences: list[Experience]
    tolls: dict[str, Toll]
    """By the draft's id."""
    off: str = ""
    """Why the hooks are not working here, and what to do."""
    error: str = ""


def read() -> Contents:
    try:
        settings = load_settings()
        off = "" if settings.enabled else views.DISABLED
        off = off if wired_files(project_folder()) else f"It is off in this project. {views.TURN_ON}"
        with open_memory(settings) as store:
            waiting = waiting_drafts(store)
            tolls = {draft.id: toll for draft, toll in waiting}
            return Contents([draft for draft, _ in waiting], store.experiences.all(), tolls, off)
    except (SentienceError, OSError) as error:
        return Contents([], [], {}, error=f"The memory cannot be read: {error}")


def confirm(draft_id: str, evolve: str | None) -> str:
    """Stores the summary that the screen shows, whichever the provider."""
    settings = load_settings()
    with open_memory(settings) as store:
        provider, draft = provider_for(settings), store.drafts.find(draft_id)
        if evolve:
            plan = review.plan_as_revision(draft, store.experiences.find(evolve))
        else:
            plan = review.plan(store, provider, draft)
        done = review.confirm(store, provider, plan)
    return f"Draft {draft_id}: {views.confirmation(done.change, done.experience)}"


def reject(draft_id: str) -> str:
    with open_memory(load_settings()) as store:
        review.reject(store, draft_id)
    return f"Rejected draft {draft_id}"


def detail(item: Item, is_whole: bool = False) -> RenderableType:
    """The screen waits for this, so it leaves alone the work that hooks left over, which needs the write lock."""
    try:
        with open_store(load_settings().database) as store:
            if isinstance(item, Experience):
                advice = store.recalls.find(experience_id=item.id)
                current = views.experience(item, advice, store.sightings.toll(item.error_keys))
                return Group(current, Text(), views.history(store.experiences.history(item)[:-1], item))
            draft = store.drafts.find(item.id)
            toll, revisable = store.sightings.toll([draft.error_key]), review.revisable(store, draft)
    except SentienceError as error:
        return Group(block(f"{error}. Press r to reload.", "bad"))
    steps = sum(len(exchange.steps) for exchange in draft.transcript)
    hint = None if is_whole or steps <= PREVIEWED_STEPS else Text(f"Enter shows its {steps} steps.", "muted")
    return views.draft(draft, toll, revisable, hint)
