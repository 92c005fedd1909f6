"""Loads the policy in force. It is cached as JSON, so that the hook need not import pydantic or yaml."""

from __future__ import annotations

import json
import os

from sentience_engine import __version__
from sentience_engine.rules.profile.policy import Policy, glob_matches, source_digest
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically
from sentience_engine.system.hashing import code_stamp, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load_policy(agent_id: str = "") -> Policy:
    """The policy that governs an agent. Never raises: what went wrong is in `error`."""
    try:
        if not any(map(os.path.lexists, (paths.home("profile.yaml"), paths.home("resolution.yaml")))):
            return Policy()
        cache = _current_cache()
        bound = (settings for glob, settings in cache["bindings"] if glob_matches(glob, agent_id))
        return Policy(next(bound, cache["default"]), cache["stamp"])
    except Exception as error:
        return Policy({"error": f"the profile could not be loaded: {error!r}", "store_text": False}, "failed")


def _current_cache() -> dict[str, Any]:
    path = paths.home("cache", "policy.json")
    try:
        with open(path, "rb") as file:
            cache: dict[str, Any] = json.load(file)
        if cache["stamp"] == _stamp(cache, {source: source_digest(source) for source in cache["sources"]}):
            return cache
        was_private = not all(each["store_text"] for each in (cache["default"], *dict(cache["bindings"]).values()))
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        was_private = False

    from contextlib import suppress

    from sentience_engine.rules.profile.resolution import resolve_all

    cache = resolve_all(was_private)
    cache["stamp"] = _stamp(cache, cache["sources"])
    with suppress(OSError):
        write_atomically(path, json.dumps(cache).encode())
    return cache


def _stamp(cache: dict[str, Any], sources: dict[str, str]) -> str:
    """Covers the cache's own content too, so that damage looks like a change."""
    content = [__version__, code_stamp("rules/profile"), paths.home(), sources, cache["default"], cache["bindings"]]
    return digest(json.dumps(content))
