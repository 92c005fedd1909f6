"""The profile's `privacy.store_text` holds for the memory as it does for the record."""

from sentience_engine.capture.recorder import agent_id_of
from sentience_engine.rules.profile.cache import load_policy


def keeps_text(session_id: str = "") -> bool:
    return load_policy(agent_id_of("claude-code", session_id)).store_text
