"""OpenCode's notes and settings on disk."""

from __future__ import annotations

import os

from sentience_engine.rules.scope import Places
from sentience_engine.sources.own_folder import OwnFolders


def data_folder(*parts: str) -> str:
    """A path under OpenCode's folder of data, which is the same on every system."""
    return os.path.join(_folder("XDG_DATA_HOME", "~/.local/share"), *parts)


def _folder(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.path.join(os.environ.get(variable) or default, "opencode")))


class OpenCodeFiles(OwnFolders):
    project_folder = ".opencode"
    notes = ("plans", "tool-output")
    settings = ("config.json", "plugin", "plugins")
    settings_anywhere = ("/opencode.json", "/opencode.jsonc")

    def homes(self, places: Places) -> list[str]:
        theirs = [places.resolve("~/.config/opencode"), places.resolve("~/.local/share/opencode")]
        return [*theirs, _folder("XDG_CONFIG_HOME", "~/.config"), data_folder()]
