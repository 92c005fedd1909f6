"""Which profile governs which agent: the bindings in resolution.yaml, and then profile.yaml."""

from __future__ import annotations

import os
from typing import Any

from pydantic import BaseModel, ValidationError

from sentience_engine.rules.profile.document import read_document
from sentience_engine.rules.profile.model import load_profile, profile_path
from sentience_engine.rules.profile.policy import source_digest
from sentience_engine.system import paths


class Binding(BaseModel):
    agent_id: str
    profile: str


class Resolution(BaseModel):
    bindings: list[Binding] | None = None


def resolve_all(was_private: bool) -> dict[str, Any]:
    """Every agent's settings, and their source files. Text that was off stays off while anything is broken."""
    resolution = paths.home("resolution.yaml")
    # A digest is taken before its file is read, so that a save in between shows as a change next time.
    sources = {path: source_digest(path) for path in (profile_path(), resolution)}
    bindings, error = _read_bindings(resolution)
    default = load_profile().settings()
    default["error"] = default["error"] or error
    bound = []
    for binding in bindings:
        path = paths.home(os.path.expanduser(binding.profile))
        sources[path] = source_digest(path)
        own = load_profile(path).settings()
        settings = own if "fingerprint" in own else default | {"error": own["error"] or default["error"]}
        bound.append((binding.agent_id, settings | {"store_text": own["store_text"] and default["store_text"]}))
    for settings in (default, *(settings for _, settings in bound)):
        if was_private and settings["error"]:
            settings["store_text"] = False
    return {"sources": sources, "default": default, "bindings": bound}


def _read_bindings(path: str) -> tuple[list[Binding], str | None]:
    if not os.path.lexists(path):
        return [], None
    document = read_document(path)
    try:
        bindings = Resolution.model_validate(document.data or {}).bindings or []
    except ValidationError as failure:
        first = failure.errors()[0]
        return [], f"{path}: {document.locate('error', first['loc'], first['msg'])}"
    return bindings, f"{path}: {document.error}" if document.error else None
