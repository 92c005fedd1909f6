"""Whether file contents are kept, for how long and in how much space. They are not kept until the user agrees."""

from __future__ import annotations

from sentience_engine.model.value import Value
from sentience_engine.system.settings import SettingsError, read_section, update_section

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HIGHEST_LIMIT = 1e6

_SECTION = "checkpoints"
_DEFAULTS: dict[str, Any] = {"enabled": False, "days": 14.0, "gigabytes": 2.0}


class Settings(Value):
    enabled: bool
    days: float
    gigabytes: float

    @property
    def quota(self) -> int:
        """In bytes."""
        return int(self.gigabytes * 1e9)


def read() -> Settings:
    """Raises SettingsError if they cannot be understood."""
    found = Settings(**read_section(_SECTION, _DEFAULTS))
    if not (0 < found.days < HIGHEST_LIMIT and 0 < found.gigabytes < HIGHEST_LIMIT):
        raise SettingsError("checkpoints.days and checkpoints.gigabytes must be numbers above 0")
    return found


def load() -> Settings:
    """For the hook, which can report nothing. Settings that cannot be understood are no consent."""
    try:
        return read()
    except SettingsError:
        return Settings(**_DEFAULTS)


def change(**changes: bool | float) -> None:
    update_section(_SECTION, changes)
