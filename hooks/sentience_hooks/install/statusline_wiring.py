"""Our place in Claude Code's status line. One that the user has already runs first, and comes back on removal."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress

from sentience_engine.errors import SentienceError
from sentience_engine.system.json_values import object_of, text_of
from sentience_hooks.install.commands import script_path
from sentience_hooks.install.json_file import Json, read_object, write_object
from sentience_hooks.install.settings import settings_files, settings_path

KEY = "statusLine"


def wire_statusline(folder: str, scope: str | None) -> list[str]:
    """A status line is one person's choice, so it never goes into the team's file. Returns what was done."""
    path = settings_path("user" if scope == "user" else "local", folder)
    content = read_object(path)
    if content.get(KEY) and not text_of(object_of(content, KEY), "command"):
        raise SentienceError(f'{path}: "{KEY}" has no command; it was left as it is')
    own = _theirs(object_of(content, KEY))
    kept = own or ({} if scope == "user" else _inherited(folder, path))
    words = [script_path("sentience"), "statusline"]
    if kept:
        words += [f"--after={kept['command']}"] + ([] if own else ["--inherited"])
    content[KEY] = kept | {"type": "command", "command": shlex.join(words)}
    changed = write_object(path, content)
    report = [f"Status line {'wired' if changed else 'already wired'}: {path}"]
    if kept:
        report.append("  Your own status line stays, above ours.")
    return report


def unwire_statusline(folder: str, scope: str | None) -> list[str]:
    path = settings_path("user" if scope == "user" else "local", folder)
    content = read_object(path)
    line = object_of(content, KEY)
    if _options_of_ours(line) is None:
        return []
    content[KEY] = _theirs(line)
    if not content[KEY]:
        del content[KEY]
    write_object(path, content)
    return [f"{'Put your own status line back in' if KEY in content else 'Removed the status line from'} {path}"]


def _inherited(folder: str, path: str) -> Json:
    """The user's status line in the last of the other settings files that has one."""
    for other in reversed(settings_files(folder)):
        with suppress(SentienceError):  # Claude Code skips it too
            line = object_of(read_object(other), KEY)
            if other != path and text_of(line, "command"):
                return _theirs(line)
    return {}


def _theirs(line: Json) -> Json:
    """The setting as it is without us."""
    options = _options_of_ours(line)
    if options is None:
        return line
    if not options or "--inherited" in options:
        return {}
    return line | {"command": options[-1].removeprefix("--after=")}


def _options_of_ours(line: Json) -> list[str] | None:
    """None if the command is not ours, or is more than ours."""
    try:
        words = shlex.split(text_of(line, "command"))
    except ValueError:
        return None
    if words[1:2] != ["statusline"] or os.path.basename(words[0]) != "sentience":
        return None
    match words[2:]:
        case [] | ["--after", _]:
            return words[2:]
        case [after] | [after, "--inherited"] if after.startswith("--after="):
            return words[2:]
    return None
