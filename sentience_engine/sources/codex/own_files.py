"""Codex's notes and settings on disk."""

from __future__ import annotations

import os

from sentience_engine.rules.scope import Places
from sentience_engine.sources.own_folder import OwnFolders


def codex_home(*parts: str) -> str:
    """A path under Codex's own folder."""
    folder = os.environ.get("CODEX_HOME") or "~/.codex"
    return os.path.join(os.path.abspath(os.path.expanduser(folder)), *parts)


class CodexFiles(OwnFolders):
    project_folder = ".codex"
    notes = ("memories", "plans", "tmp", "generated_images")
    settings = ("config.toml", "managed_config.toml", "requirements.toml", "hooks.json", "hooks", "rules")

    def homes(self, places: Places) -> list[str]:
        return [places.resolve("~/.codex"), codex_home(), "/etc/codex"]
