"""The profile as capture uses it: plain values, read from a cache so that the hook need not import pydantic or yaml."""

from __future__ import annotations

import json
import os
import re

from sentience_engine import __version__, paths
from sentience_engine.files import write_atomically
from sentience_engine.masking.secrets import REDACTED
from sentience_engine.record.format import digest
from sentience_engine.rules.places import inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

MAX_PROFILE_BYTES = 256 * 1024
DEFAULTS: dict[str, Any] = {
    "schema_version": 1,
    "session_intent": {"required": True, "demand_at": "session_start", "prompt_template": None},
    "task_boundary": {"signals": [], "time_gap_seconds": 300, "dir_change_depth": 2, "on_match": "flag"},
    "high_consequence": {"tools": [], "operations": [], "on_match": "flag"},
}


class Policy:
    """With no arguments, the defaults. `settings` holds a profile's valid keys, without their sections."""

    def __init__(self, settings: dict[str, Any] | None = None, stamp: str = "") -> None:
        values = DEFAULTS["session_intent"] | DEFAULTS["task_boundary"] | (settings or {})
        self.stamp = stamp
        self.source: str | None = values.get("source")
        self.fingerprint: str | None = values.get("fingerprint")
        self.schema_version: int | None = values.get("schema_version", DEFAULTS["schema_version"])
        self.error: str | None = values.get("error")
        self.left_out: str | None = values.get("left_out")  # the first part that is written and not in force
        self.demand_at: str = values["demand_at"]
        self.signals: list[str] = values["signals"]
        self.time_gap_seconds: float = values["time_gap_seconds"]
        self.dir_change_depth: int = values["dir_change_depth"]
        self.store_text: bool = values.get("store_text", True)
        self._patterns: list[str] = values.get("tools", [])
        self._operations: list[dict[str, Any]] = values.get("operations", [])
        self._accepted: list[dict[str, str]] = values.get("accept", [])

    @property
    def fault(self) -> str | None:
        if self.error:
            return f"Your profile is broken: {self.error}"
        return self.left_out and f"Part of your profile is left out: {self.left_out}"

    def high_consequence(
        self, tool: str, system: str, target: str | None, effects: Iterable[tuple[str, str, bool | None]] = ()
    ) -> str | None:
        """The first of the user's patterns or operation rules that the call matches."""
        for pattern in self._patterns:
            if any(re.search(pattern, f"{tool}:{subject}", re.DOTALL) for subject in (system, target) if subject):
                return pattern
        for domain, action, destructive in effects:
            for rule in self._operations:
                if (
                    domain in rule.get("domain", [domain])
                    and action in rule.get("action", [action])
                    and destructive == rule.get("destructive", destructive)
                ):
                    return json.dumps(rule).replace('"', "")
        return None

    def accepts(self, rule: str, target: str | None, project: str | None) -> bool:
        return any(
            entry["rule"].lower() == rule.lower()
            and ("project" not in entry or inside(project or "", os.path.expanduser(entry["project"]).rstrip("/")))
            and ("match" not in entry or _matches(entry["match"], target or "", project or ""))
            for entry in self._accepted
        )


def load_policy(agent_id: str = "") -> Policy:
    """The policy that governs an agent. Never raises: what went wrong is in `error`."""
    try:
        if not any(map(os.path.lexists, (paths.home("profile.yaml"), paths.home("resolution.yaml")))):
            return Policy()
        cache = _current_cache()
        bound = (settings for glob, settings in cache["bindings"] if _glob_matches(glob, agent_id))
        return Policy(next(bound, cache["default"]), cache["stamp"])
    except Exception as error:
        return Policy({"error": f"the profile could not be loaded: {error!r}", "store_text": False}, "failed")


def accept_snippet(targets_by_rule: Mapping[str, Iterable[str]]) -> str:
    """The YAML that accepts these findings, and no others."""
    entries = (
        {"rule": rule, "match": _pattern_for(target)} if target else {"rule": rule}
        for rule, targets in targets_by_rule.items()
        for target in targets
    )
    return "accept:\n" + "".join(accept_entry(entry, "  ") for entry in entries).rstrip()


def accept_entry(entry: dict[str, str], indent: str) -> str:
    lines = (f"{key}: {_yaml_string(value)}\n" for key, value in entry.items())
    return f"{indent}- " + f"{indent}  ".join(lines)


def read_source(path: str) -> bytes:
    """Reads one byte past the limit, so that a file that is too large can be told."""
    with open(path, "rb") as file:
        return file.read(MAX_PROFILE_BYTES + 1)


def source_digest(path: str) -> str:
    try:
        return digest(read_source(path))
    except OSError as error:
        return type(error).__name__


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
    content = [__version__, paths.home(), sources, cache["default"], cache["bindings"]]
    return digest(json.dumps(content))


def _pattern_for(target: str) -> str:
    home = os.path.expanduser("~")
    shown = f"~{target[len(home) :]}" if target.startswith(f"{home}/") else target
    return REDACTED.join(re.sub(r"[*?[]", r"[\g<0>]", part) for part in shown.split(REDACTED))


def _matches(pattern: str, target: str, project: str) -> bool:
    if target.startswith("/"):
        path = os.path.normpath(os.path.join(project, os.path.expanduser(pattern)))
        if inside(target, path) or _glob_matches(path, target):
            return True
    as_words = rf"""(?<![^\s'"(;&|]){re.escape(pattern)}(?![^\s'");&|])"""
    return _glob_matches(pattern, target) or bool(re.search(as_words, target))


def _glob_matches(glob: str, text: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(text, glob.replace(REDACTED, f"[[]{REDACTED[1:]}"))


def _yaml_string(text: str) -> str:
    if re.fullmatch(r"[A-Za-z]+[-_][\w-]+", text, re.ASCII):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in quoted)
