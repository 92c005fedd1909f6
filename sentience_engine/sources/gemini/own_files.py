"""Gemini CLI's notes and settings on disk."""

from __future__ import annotations

import os

from sentience_engine.rules.scope import Places
from sentience_engine.sources.own_folder import OwnFolders
from sentience_engine.system.json_comments import read_commented
from sentience_engine.system.json_values import object_of


def gemini_home(*parts: str) -> str:
    """A path under Gemini CLI's own folder. Its variable stands for the user's home, and not for that folder."""
    home = os.environ.get("GEMINI_CLI_HOME") or "~"
    return os.path.join(os.path.abspath(os.path.expanduser(home)), ".gemini", *parts)


class GeminiFiles(OwnFolders):
    project_folder = ".gemini"
    notes = ("tmp", "GEMINI.md")
    settings = ("settings.json", "trustedFolders.json", "trusted_hooks.json", "hooks", "policies")

    def homes(self, places: Places) -> list[str]:
        return [places.resolve("~/.gemini"), gemini_home(), "/etc/gemini-cli"]

    def is_note(self, path: str, places: Places) -> bool:
        return "/chats/" not in f"{path}/" and super().is_note(path, places)

    def added_folders(self, project: str) -> list[str]:
        folders: list[str] = []
        for path in (os.path.join(project, ".gemini", "settings.json"), gemini_home("settings.json")):
            listed = object_of(read_commented(path), "context").get("includeDirectories")
            if isinstance(listed, list):
                folders += [os.path.join(project, os.path.expanduser(each)) for each in listed if isinstance(each, str)]
        return folders
