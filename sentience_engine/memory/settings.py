"""The memory's settings file. A disabled hook reads nothing else, so this module stays light."""

from __future__ import annotations

import json
import os

from sentience_engine.errors import SentienceError
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, TypeVar

    Value = TypeVar("Value")
    Rule = tuple[str, Callable[[Any], bool]]

PROVIDERS = ("embedded", "ollama", "bedrock")
_NUMBERS = (int, float)
_SWITCH: Rule = ("true or false", lambda value: isinstance(value, bool))
_TEXT: Rule = ("text", lambda value: isinstance(value, str) and bool(value.strip()))
_SHARE: Rule = ("a number from 0 to 1", lambda value: type(value) in _NUMBERS and 0 <= value <= 1)
_COUNT: Rule = ("a whole number, 1 or more", lambda value: type(value) in _NUMBERS and value >= 1 and value % 1 == 0)
_SECONDS: Rule = ("a number above 0, up to 120", lambda value: type(value) in _NUMBERS and 0 < value <= 120)
_PROVIDER: Rule = (f"one of {', '.join(PROVIDERS)}", lambda value: value in PROVIDERS)
_ADDRESS: Rule = ("an http or https address", lambda value: str(value).startswith(("http://", "https://")))


def memory_path(*parts: str) -> str:
    return paths.home("memory", *parts)


def settings_file() -> str:
    return memory_path("settings.json")


class Settings:
    """Every key is optional. An invalid value falls back alone, and is named in `problems`."""

    def __init__(self, document: dict[str, Any]) -> None:
        self.problems: list[str] = []
        self._unread = dict(_flatten(document))
        self.was_set_up = "enabled" in self._unread or "recall.shareWithClaude" in self._unread
        # Someone who wrote "false" in quotes did not mean to switch it on.
        self.enabled = self._take("enabled", _SWITCH, "enabled" not in self._unread)
        self.debug = self._take("debug", _SWITCH, False)
        self.database = self._path("storage.dbPath", "memory.db")
        self.provider = self._take("llm.provider", _PROVIDER, "embedded")
        self.hook_deadline = self._take("llm.hookDeadlineSeconds", _SECONDS, 5.0)
        self.model_folder = self._path("llm.embedded.modelPath", "model")
        self.ollama_url = self._take("llm.ollama.baseUrl", _ADDRESS, "http://localhost:11434")
        # Not plain qwen3:4b, which thinks whatever it is asked, and so uses up the room for its answer.
        self.ollama_model = self._take("llm.ollama.completionModel", _TEXT, "qwen3:4b-instruct")
        self.ollama_embedder = self._take("llm.ollama.embeddingModel", _TEXT, "qwen3-embedding:0.6b")
        # boto3 reads only the second variable. With neither, the AWS profile names the region.
        aws_region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or None
        self.bedrock_region = self._take("llm.bedrock.region", _TEXT, aws_region)
        self.bedrock_profile: str | None = self._take("llm.bedrock.profile", _TEXT, None)
        self.bedrock_model: str | None = self._take("llm.bedrock.completionModel", _TEXT, None)
        self.bedrock_embedder = self._take("llm.bedrock.embeddingModel", _TEXT, "amazon.titan-embed-text-v2:0")
        self.max_advices = self._take("recall.maxAdvicesPerSession", _COUNT, 5)
        self.min_score: float | None = self._take("recall.minScore", _SHARE, None)
        self.on_every_prompt = self._take("recall.onEveryPrompt", _SWITCH, False)
        self.share_with_claude = self._take("recall.shareWithClaude", _SWITCH, False)
        self.problems += [f"{key} is not a setting" for key in self._unread]

    def _take(self, key: str, rule: Rule, default: Value) -> Value:
        if key not in self._unread:
            return default
        value: Value = self._unread.pop(key)
        expected, is_valid = rule
        if is_valid(value):
            return value
        self.problems.append(f"{key} must be {expected}; using {'none' if default is None else json.dumps(default)}")
        return default

    def _path(self, key: str, default: str) -> str:
        # Hooks run in any folder, so a relative path starts at the settings file.
        return memory_path(os.path.expanduser(self._take(key, _TEXT, default)))


def load_settings() -> Settings:
    return Settings(_read())


def save_settings(changes: dict[str, bool]) -> None:
    """Sets keys, in which dots stand for nesting, and keeps the rest. It creates the file if need be."""
    document = _read()
    for key, value in changes.items():
        *groups, name = key.split(".")
        if groups:
            document.pop(key, None)  # the same key, written with its dots
        section = document
        for group in groups:
            if not isinstance(section.get(group), dict):
                section[group] = {}
            section = section[group]
        section[name] = value
    content = json.dumps(document, indent=2, ensure_ascii=False)
    write_atomically(settings_file(), f"{content}\n".encode())


def _read() -> dict[str, Any]:
    try:
        with open(settings_file(), encoding="utf-8-sig") as file:
            document = json.loads(file.read().strip() or "{}")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise SentienceError(f"cannot read {settings_file()}: {error}") from error
    if not isinstance(document, dict):
        raise SentienceError(f"cannot read {settings_file()}: it must hold a JSON object")
    return document


def _flatten(document: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", value
