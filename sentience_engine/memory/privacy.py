"""What the user keeps out of the record stays out of the memory too."""

from sentience_engine.archive.exclusions import is_forgotten
from sentience_engine.capture.recorder import agent_id_of
from sentience_engine.rules.profile.cache import load_policy
from sentience_engine.sources.registry import DEFAULT
from sentience_engine.system.kept_out import may_be_kept_out


def keeps_text(session_id: str = "", source: str = DEFAULT) -> bool:
    return load_policy(agent_id_of(source, session_id)).store_text


def may_remember(session_id: str, project: str | None, source: str = DEFAULT) -> bool:
    return keeps_text(session_id, source) and not is_forgotten(session_id) and not may_be_kept_out(project)
