"""A small JSON object in a file that several processes change."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from sentience_engine.system.files import make_private_folder, write_atomically
from sentience_engine.system.json_values import read_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json


@contextmanager
def changing(path: str) -> Iterator["Json"]:
    """Gives the object to one process at a time, and saves it. The lock is on its folder, as the file is replaced."""
    folder = os.path.dirname(path)
    make_private_folder(folder)
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        content = read_object(path)
        before = json.dumps(content)
        yield content
        if json.dumps(content) != before:
            write_atomically(path, json.dumps(content).encode() + b"\n")
    finally:
        os.close(lock)
