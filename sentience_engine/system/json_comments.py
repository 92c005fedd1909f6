"""JSON with comments in it, as some programs allow in their settings."""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json

_STRING_OR_COMMENT = r'"(?:[^"\\]|\\.)*+"|(//[^\r\n]*|/\*.*?\*/)'


def without_comments(text: str) -> str:
    """The text with spaces for its comments, so that everything else keeps its place."""
    if "//" not in text and "/*" not in text:
        return text
    return re.sub(_STRING_OR_COMMENT, _blanked, text, flags=re.DOTALL)


def _blanked(match: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", match[0]) if match[1] else match[0]


def read_commented(path: str) -> Json:
    """The object in a file; an empty one if that cannot be read."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            value = json.loads(without_comments(file.read()))
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
