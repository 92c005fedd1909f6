"""Visits every text in a conversation's items. A field that the model gains is text until it is listed here."""

from collections.abc import Callable
from typing import Any, TypeVar

from sentience_engine.model.value import Value
from sentience_engine.rules.sensitive_paths import words

T = TypeVar("T")

# Ids, times and fixed words.
_NOT_TEXT = words(
    "id time agent kind prompt_id turn_id outcome started_subagent started_by change origin call_id line_id"
)
_DEEPEST = 30
_SEQUENCES = (list, tuple)


def with_texts(value: T, change: Callable[[str], str]) -> T:
    """A copy of an item, or of a list of them, with `change` applied to each text."""
    changed: T = _changed(value, change, 0)
    return changed


def texts_in(value: object) -> list[str]:
    """The texts that `with_texts` would change, found without making a copy."""
    found = []
    values = [value]
    for each in values:
        if isinstance(each, Value):
            for name, field in vars(each).items():
                if not field or name in _NOT_TEXT:
                    continue
                if isinstance(field, str):
                    found.append(field)
                else:
                    values.append(field)
        elif isinstance(each, str):
            found.append(each)
        elif isinstance(each, dict):
            values += map(str, each)
            values += each.values()
        elif isinstance(each, _SEQUENCES):
            values += each
    return found


def _changed(value: Any, change: Callable[[str], str], depth: int) -> Any:
    if isinstance(value, str):
        return change(value)
    if depth > _DEEPEST:
        return "…"
    depth += 1
    if isinstance(value, Value):
        copy = value.replace()
        fields = vars(copy)
        for name, field in fields.items():
            if field and name not in _NOT_TEXT:
                fields[name] = _changed(field, change, depth)
        return copy
    if isinstance(value, dict):
        return {change(str(key)): _changed(each, change, depth) for key, each in value.items()}
    if isinstance(value, _SEQUENCES):
        return type(value)([_changed(each, change, depth) for each in value])
    return value
