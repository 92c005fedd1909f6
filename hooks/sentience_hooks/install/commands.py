"""The commands that settings files hold: which programs they start, and with what variables."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import dropwhile, groupby

from sentience_engine.errors import DISTRIBUTION, SentienceError

LAUNCHERS = {"env", "exec", "uv", "uvx", "pipx", "poetry", "run", "python", "python3"}
VARIABLES = r"""(?:\w+=(?:'[^']*'|"[^"]*"|[^\s'"])*\s+)*"""


def script_path(name: str) -> str:
    """Where the installer put one of our scripts. PATH may not lead to it, or may lead to a namesake."""
    from importlib.metadata import distributions

    for distribution in distributions(name=DISTRIBUTION):
        for file in distribution.files or []:
            if file.name == name and os.access(path := os.path.abspath(str(file.locate())), os.X_OK):
                return path
    raise SentienceError(f"{name} is missing from this installation; reinstall Sentience")


def is_on_path(name: str) -> bool:
    """Whether the bare name of one of our scripts leads to this installation."""
    from shutil import which

    found = which(name)
    return found is not None and os.path.samefile(found, script_path(name))


def find_program(command: str, script: str, folder: str) -> str | None:
    """The file that a shell in `folder` would run as `script` for this command."""
    named = next((name for name in programs(command) if os.path.basename(name) == script), script)
    named = _expanded(named, folder)
    places = [folder] if "/" in named else os.get_exec_path()
    return next(filter(os.path.isfile, (os.path.join(place, named) for place in places)), None)


def variables_before(commands: Iterable[str]) -> str:
    """The environment that a user put before a command, such as another place for records."""
    return max((match[0] for command in commands if (match := re.match(VARIABLES, command))), key=len, default="")


def variables_of(command: str, folder: str) -> dict[str, str]:
    """The environment that a shell in `folder` would add for this command."""
    with suppress(ValueError):
        pairs = (word.partition("=") for word in shlex.split(variables_before([command])))
        return {name: _expanded(value, folder) for name, _, value in pairs}
    return {}


@cache
def programs(command: str) -> list[str]:
    """The programs that a hook's shell command starts."""
    if re.fullmatch(r"/[^;&|]*/bin/[\w-]+", command) and not re.search(" [-/~$]", command):
        return [command]  # sentience-governor wrote paths without quotes, even those with spaces
    lexer = shlex.shlex(re.sub(r"\d?>&\d", "", command).replace("\n", ";"), posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    try:
        parts = [list(words) for is_operator, words in groupby(lexer, _is_operator) if not is_operator]
    except ValueError:
        return []
    return [word for words in parts for word in list(dropwhile(_is_preamble, words))[:1]]


def _is_operator(word: str) -> bool:
    return not word.strip(";&|")


def _is_preamble(word: str) -> bool:
    return os.path.basename(word) in LAUNCHERS or bool(re.match(r"\w+=", word))


def _expanded(word: str, folder: str) -> str:
    return os.path.expanduser(os.path.expandvars(re.sub(r"\$\{?CLAUDE_PROJECT_DIR}?", lambda _: folder, word)))
