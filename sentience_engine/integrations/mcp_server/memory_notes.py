"""Lets the agent search the experiences that the user has confirmed."""

import msgspec

from sentience_engine.integrations.mcp_server.past_sessions import Json
from sentience_engine.integrations.mcp_server.scope import Scope


def search(call_id: str, query: str) -> Json:
    from sentience_engine.memory.agent_search import search_notes  # the other tools do without the memory

    return {"notes": msgspec.to_builtins(search_notes(query, Scope(call_id).project))}
