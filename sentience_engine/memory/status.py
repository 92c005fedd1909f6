"""Is the memory working?"""

from __future__ import annotations

from msgspec import Struct

from sentience_engine.errors import SentienceError
from sentience_engine.memory import diagnostics
from sentience_engine.memory.diagnostics import Fault, Trouble
from sentience_engine.memory.hooks import backlog
from sentience_engine.memory.privacy import keeps_text
from sentience_engine.memory.providers.choice import privacy_notice, provider_for
from sentience_engine.memory.service import open_memory
from sentience_engine.memory.settings import Settings


class Status(Struct, kw_only=True):
    enabled: bool
    debug: bool
    tells_agent: bool
    provider: str
    model: str | None = None
    """The embedding model, or None when recall falls back to matching words."""
    privacy: str | None
    hooks: list[str]
    """The settings files that run its hooks here."""
    database: str
    experiences: int | None = None
    """This and the other counts are None when the database cannot be read."""
    drafts: int | None = None
    open_episodes: int | None = None
    """Always 0, since a struggle is read from its session whole and never held open."""
    without_vector: int | None = None
    waiting_events: int = 0
    """The sessions that wait for the database to take their lessons."""
    problems: list[str]
    failing: list[Trouble]
    last_error: Fault | None


def check(settings: Settings, hooks: list[str]) -> Status:
    status = Status(
        enabled=settings.enabled,
        debug=settings.debug,
        tells_agent=settings.share_with_claude,
        provider=settings.provider,
        privacy=privacy_notice(settings),
        hooks=hooks,
        database=settings.database,
        problems=list(settings.problems),
        failing=diagnostics.troubles(),
        last_error=next(reversed(diagnostics.faults()), None),
    )
    if not keeps_text():
        status.problems.append("No drafts are saved, since the profile stores no text (privacy.store_text)")
    try:
        provider = provider_for(settings)
        status.provider, status.model = provider.name, provider.vector_model
    except SentienceError as error:
        status.problems.append(str(error))
    try:
        with open_memory(settings) as store:
            status.experiences, status.drafts = len(store.experiences), len(store.drafts)
            status.open_episodes = 0
            if status.model:
                status.without_vector = status.experiences - len(store.experiences.vectors(status.model))
    except SentienceError as error:
        status.problems.append(str(error))
    status.waiting_events = len(backlog.waiting())
    return status
