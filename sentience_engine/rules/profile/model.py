"""A profile laid over the defaults: its problems, its fingerprint and the settings that take effect."""

from __future__ import annotations

import hashlib
import json
import os
import re
from copy import deepcopy
from typing import Any

from sentience_engine.errors import SentienceError
from sentience_engine.rules.profile.document import Document, read_document
from sentience_engine.rules.profile.policy import DEFAULTS
from sentience_engine.rules.profile.schema import check
from sentience_engine.system import paths


class Profile:
    def __init__(self, document: Document, path: str) -> None:
        self.document = document
        self.path = path
        self.from_file = document.data is not None
        self.data = deepcopy(DEFAULTS)
        for key, value in (document.data or {}).items():
            both_sections = isinstance(value, dict) and isinstance(DEFAULTS.get(key), dict)
            self.data[key] = self.data[key] | value if both_sections else value
        self._faults = check(self.data, document)
        document.problems = sorted(document.problems + self._faults, key=lambda problem: problem.line or 0)

    @property
    def error(self) -> str | None:
        return f"{self.path}: {self.document.error}" if self.document.error else None

    def require_valid(self) -> Profile:
        if self.error:
            raise SentienceError(self.error)
        return self

    @property
    def content_hash(self) -> str:
        data = dict(self.data)
        if isinstance(section := data["high_consequence"], dict):
            data["high_consequence"] = {key: value for key, value in section.items() if key != "operations"}
            if section["operations"]:
                data["high_consequence"]["operations"] = _as_set(map(_normal_rule, section["operations"]))
        return hashlib.sha256(_canonical(data).encode()).hexdigest()

    @property
    def fingerprint(self) -> str:
        return self.content_hash[:12]

    @property
    def store_text(self) -> bool:
        """Any sign that the user turned text off counts, even in a file that cannot be parsed."""
        if not self.error and isinstance(privacy := self.data.get("privacy"), dict) and "store_text" in privacy:
            return bool(privacy["store_text"])
        text = re.sub(r"(?m)#.*|\0", "", self.document.text).lower()
        if self.error:
            unreadable = not self.document.text
            return not unreadable and not re.search(r"store.?text(?!\W{0,9}true)|privacy(?!\W{0,40}store_text)", text)
        return not re.search(r"store.?text\W{0,9}(?:false|no|off)", text)

    def settings(self) -> dict[str, Any]:
        """What `Policy` takes. Whatever drew a warning is left out, and a profile with an error gives the defaults."""
        settings: dict[str, Any] = {"error": self.error, "store_text": self.store_text}
        if self.error or not self.from_file:
            return settings
        warned = {problem.location[:3] for problem in self._faults}
        for name in ("session_intent", "task_boundary", "high_consequence"):
            for key, value in (self.data[name] or {}).items():
                if key in DEFAULTS[name] and value is not None and (name, key) not in warned:
                    if isinstance(value, list):
                        value = [item for at, item in enumerate(value) if item == {} or (name, key, at) not in warned]
                    settings[key] = value
        settings["operations"] = [
            {key: [value] if isinstance(value, str) else value for key, value in rule.items()}
            for rule in settings.get("operations", [])
        ]
        doubts = (f"{self.path}: {each}" for each in self.document.problems if each.level == "doubt")
        return settings | {
            "left_out": next(doubts, None),
            "source": self.path,
            "fingerprint": self.fingerprint,
            "schema_version": self.data["schema_version"],
            "accept": self.data.get("accept") or [],
        }


def profile_path() -> str:
    return paths.home("profile.yaml")


def load_profile(path: str | None = None) -> Profile:
    """The user's own profile, which need not exist, or the file at `path`, which must."""
    if path is None and not os.path.lexists(profile_path()):
        return Profile(Document(), profile_path())
    path = path or profile_path()
    return Profile(read_document(path), path)


def profile_view() -> dict[str, Any]:
    """The profile in force, as JSON values. A broken one shows as the defaults, with `error`."""
    found = load_profile()
    profile = Profile(Document(), found.path) if found.error else found
    return {
        "profile": profile.data,
        "from_file": profile.from_file,
        "source_path": profile.path if profile.from_file else None,
        "fingerprint": profile.fingerprint,
        "schema_version": profile.data["schema_version"],
        "error": found.error,
    }


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _as_set(values: Any) -> list[Any]:
    return [value for _, value in sorted({_canonical(value): value for value in values}.items())]


def _normal_rule(rule: Any) -> Any:
    if not isinstance(rule, dict):
        return rule
    return rule | {key: _as_set(rule[key]) for key in ("domain", "action") if isinstance(rule.get(key), list)}
