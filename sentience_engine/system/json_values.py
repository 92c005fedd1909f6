"""Takes values out of other programs' JSON, where any field may be missing or of another type."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

_TOO_MANY = 1 << 40


def text_of(fields: Json, key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def first_text(fields: Json, keys: tuple[str, ...]) -> str:
    """The text under the first of these keys that has one."""
    for key in keys:
        value = fields.get(key)
        if value and isinstance(value, str):
            return value
    return ""


def object_of(fields: Json, key: str) -> Json:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def objects_in(value: object) -> list[Json]:
    """The items of a list that are objects."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def count_of(fields: Json, key: str, otherwise: int = 0) -> int:
    """A whole number, also if it is written as text or with a point; 0 if absent, else `otherwise`."""
    value: Any = fields.get(key, 0)
    if type(value) is not int:
        if isinstance(value, str) and value.isdecimal():
            value = float(value)
        if type(value) is not float:
            return 0 if value is None else otherwise
    return int(value) if 0 <= value < _TOO_MANY else otherwise


def object_in(text: str) -> Json:
    """The object in a JSON text; an empty one for any other text."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def read_object(path: str) -> Json:
    """The object in a file; an empty one if that cannot be read."""
    try:
        with open(path, "rb") as file:
            value = json.load(file)
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
