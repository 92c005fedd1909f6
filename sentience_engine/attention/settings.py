"""The settings of `notify`. The hook imports this, so it stays light."""

from __future__ import annotations

import time

from sentience_engine.system import paths, times
from sentience_engine.system.files import write_atomically
from sentience_engine.system.settings import SettingsError, read_section, update_section

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONG_TURN_SECONDS = 30.0


def notify_settings() -> dict[str, Any]:
    """An empty command means the desktop. Raises SettingsError if the settings cannot be understood."""
    return read_section("notify", {"enabled": False, "command": "", "long_turn_seconds": LONG_TURN_SECONDS})


def is_notify_on() -> bool:
    try:
        return bool(notify_settings()["enabled"])
    except SettingsError:  # `status` says so
        return False


def switch_on(command: str) -> None:
    if not is_notify_on():
        time.sleep(0.001)  # times are whole milliseconds, and this one may hold old news
        write_atomically(_start_marker(), times.now().encode())  # the file's own time lags the clock
    update_section("notify", {"enabled": True, "command": command})


def switch_off() -> None:
    update_section("notify", {"enabled": False})


def switched_on_at() -> str:
    """What happened before is old news. Empty if the settings were written by hand."""
    try:
        with open(_start_marker(), errors="replace") as file:
            return times.normalised(file.read())
    except FileNotFoundError:
        return ""


def _start_marker() -> str:
    return paths.home("state", "notify", "on")
