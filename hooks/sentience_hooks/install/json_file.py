"""JSON files that belong to the user: changed in content, kept in form."""

from __future__ import annotations

import json
import os
import re
import stat
from contextlib import suppress
from typing import Any

from sentience_engine.errors import SentienceError
from sentience_engine.system.files import write_atomically

Json = dict[str, Any]


def read_object(path: str) -> Json:
    """A missing or blank file is an empty object."""
    try:
        content = json.loads(_text(path).removeprefix("\ufeff").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise SentienceError(f"{path} is not valid JSON ({error}); it was left as it is") from error
    except OSError as error:
        raise SentienceError(f"cannot read {path}: {error.strerror}") from error
    if not isinstance(content, dict):
        raise SentienceError(f"{path} does not hold a JSON object; it was left as it is")
    return content


def write_object(path: str, content: Json) -> bool:
    """Returns whether the file changed. A file left with nothing in it is removed."""
    if content == read_object(path):
        return False
    exists = os.path.exists(path)
    if exists and not os.access(path, os.W_OK):
        raise SentienceError(f"{path} is read-only; it was left as it is")
    if not content and not os.path.islink(path):
        remove_with_folder(path)
        return True
    before = _text(path)
    indent = re.search(r'\n([ \t]+)"', before)
    text = json.dumps(content, indent=indent[1] if indent else 2, ensure_ascii=False)
    if before.endswith("\n") or not before.strip():
        text += "\n"
    if "\r\n" in before:
        text = text.replace("\n", "\r\n")
    # A lone surrogate is written as the JSON escape that it came from.
    encoded = text.encode("utf-8-sig" if before.startswith("\ufeff") else "utf-8", "backslashreplace")
    try:
        write_atomically(path, encoded, stat.S_IMODE(os.stat(path).st_mode) if exists else 0o600)
    except OSError as error:
        raise SentienceError(f"cannot write {path}: {error.strerror}") from error
    return True


def remove_with_folder(path: str) -> None:
    """Removes a file, then whichever of Claude Code's folders around it are left empty."""
    os.unlink(path)
    with suppress(OSError):
        while os.path.basename(path := os.path.dirname(path)) in (".claude", "skills"):
            os.rmdir(path)


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8", newline="") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return ""
