"""Whose session it is, where it works, and under which profile it began."""

from typing import Any

from sentience_engine.model.events import GOVERNOR, Located, Registered

PROFILE_KEYS = ("profile_fingerprint", "profile_loaded", "profile_schema_version")


class Identity:
    def __init__(self) -> None:
        self.source = GOVERNOR  # until one of our own events says otherwise
        self.agent_id = ""
        self.vendor = ""
        self.is_coding_agent = False
        self.project = ""
        self.log = ""
        self.folders: tuple[str, ...] = ()
        self.profile: dict[str, Any] = dict.fromkeys(PROFILE_KEYS)
        self.profile_error = ""

    def register(self, event: Registered) -> None:
        self.agent_id = event.agent_id
        self.vendor = event.vendor or ""
        self.is_coding_agent = event.is_coding_agent
        self.profile_error = event.profile_error
        for key in PROFILE_KEYS:
            if getattr(event, key) is not None:
                self.profile[key] = getattr(event, key)
        if event.source != GOVERNOR:
            self.locate(event)

    def locate(self, event: Located) -> None:
        self.source = event.source or self.source
        self.project = self.project or event.project
        self.log = event.log or self.log
        self.folders = event.folders or self.folders
