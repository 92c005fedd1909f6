"""Masks what is about to leave. Another program, or an older release, may have stored a secret that we would not."""

from functools import lru_cache
from typing import Any, TypeVar

from msgspec import Struct, structs

from sentience_engine.masking.secrets import mask

T = TypeVar("T")

_mask = lru_cache(4096)(mask)  # tools, models and projects repeat on every row


def masked(value: T) -> T:
    """A copy with every text in it masked."""
    copy: Any = value
    if isinstance(value, str):
        copy = _mask(value)
    elif isinstance(value, list | tuple):
        copy = type(value)(map(masked, value))
    elif isinstance(value, dict):
        copy = {masked(key): masked(each) for key, each in value.items()}
    elif isinstance(value, Struct):
        copy = structs.replace(value, **masked(structs.asdict(value)))
    return copy  # type: ignore[no-any-return]
