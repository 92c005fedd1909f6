"""Text that the user has asked to have masked, in every session from now on. Only fingerprints of it are stored."""

from __future__ import annotations

import json
import os
import time

from sentience_engine.errors import SentienceError
from sentience_engine.masking.fingerprints import Fingerprints
from sentience_engine.system import paths

SHORTEST = 4

# What was read, by the home and the second in which it was read: a long-lived process must notice additions.
_current: dict[tuple[object, ...], list[Fingerprints]] = {}


def check_length(text: str) -> None:
    """A short text stands in too many others. Outside ASCII, two characters may be a whole name."""
    shortest = SHORTEST if text.isascii() else 2
    if len(text.strip()) < shortest:
        raise SentienceError(f"the text to redact must have at least {shortest} characters")


def redact_always(text: str) -> None:
    """Each text gets a file of its own, so that two writers, or one damaged file, cannot lose another."""
    from sentience_engine.system.files import write_atomically

    check_length(text)
    _current.clear()
    if any((0, len(text), "secret") in each.find(text) for each in redactions()):
        return
    fingerprints = Fingerprints()
    fingerprints.add(text)
    write_atomically(paths.home("redactions", f"{os.urandom(8).hex()}.json"), json.dumps(fingerprints.saved()).encode())
    _current.clear()


def redactions() -> list[Fingerprints]:
    key = (os.environ.get("SENTIENCE_HOME") or os.environ.get("HOME"), int(time.monotonic()))
    found = _current.get(key)
    if found is None:
        _current.clear()
        found = _current[key] = _read(paths.home("redactions"))
    return found


def _read(folder: str) -> list[Fingerprints]:
    if not os.path.isdir(folder):
        return []
    found = []
    for name in os.listdir(folder):
        try:
            with open(os.path.join(folder, name), "rb") as file:
                found.append(Fingerprints(json.load(file)))
        except (OSError, ValueError):  # masking goes on with the rest
            continue
    return found
