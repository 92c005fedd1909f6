"""The commands that a project has written down: in package scripts, make, just, tox, CI, pre-commit and their scripts.

Nothing is run. A word that depends on a variable of unknown value keeps a "$".
"""

from __future__ import annotations

import configparser
import re
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from sentience_engine.quality import git
from sentience_engine.quality.checks.node import manifest
from sentience_engine.quality.json_files import read_text

# The commands that well-known pre-commit hooks and GitHub actions stand for. Other hooks are named as their program.
HOOKS = {
    "ruff": "ruff check",
    "ruff-check": "ruff check",
    "ruff-format": "ruff format",
    "black-jupyter": "black",
    "biome-check": "biome check",
    "biome-ci": "biome check",
    "biome-lint": "biome lint",
    "biome-format": "biome format",
    "golangci-lint": "golangci-lint run",
    "golangci-lint-full": "golangci-lint run",
}
ACTIONS = {
    "golangci-lint-action": "golangci-lint run {}",
    "ruff-action": "ruff {}",
    "pyright-action": "pyright",
    "black": "black",
}
LARGEST_SCRIPT = 100_000
UNREADABLE = (yaml.YAMLError, tomllib.TOMLDecodeError, configparser.Error, OSError)
_VARIABLE = re.compile(r"\$\{\{.*?\}\}|\{\{.*?\}\}|\$[({][^(){}]*[)}]|`[^`]*`")
_ASSIGNMENT = re.compile(r"^ *(?:export +)?(\w+) *[:?]*= *(.*)", re.MULTILINE)
_RECIPE = re.compile(r"^@?([\w./-]+)[^\n:=]*:(?!=).*\n((?:[ \t].*\n|\n)+)", re.MULTILINE)
_REDIRECTION = re.compile(r"\s\d?>[>&]?\s*\S+")


class Script(NamedTuple):
    name: str
    text: str
    # Where it runs, from the folder of the file that holds it.
    folder: str = "."


class Written(NamedTuple):
    """One simple command, the name of the script or job that has it, and the folder that it runs in."""

    words: list[str]
    name: str
    folder: Path


def commands_of(folders: list[Path]) -> list[Written]:
    """The commands of these folders and of their repository, those that people run by hand first."""
    homes = list(dict.fromkeys([*folders, *filter(None, map(git.top, folders))]))
    commands: list[Written] = []
    for source in (_package_scripts, _recipes, _tox, _github, _gitlab, _pre_commit):
        for home in homes:
            # A file that its own tool could not read says nothing here either.
            with suppress(*UNREADABLE):
                for script in source(home):
                    commands += _split(script, home)
    return commands + [inner for command in commands for inner in _shell_script(command)]


def _shell_script(command: Written) -> Iterator[Written]:
    """The commands of a script in the project, if this one starts it."""
    name = next((word for word in command.words if word not in ("sh", "bash")), "")
    text = ""
    with suppress(OSError, ValueError):
        path = command.folder / name
        if "/" in name and not name.startswith("/") and path.is_file() and path.stat().st_size < LARGEST_SCRIPT:
            text = path.read_text("utf-8-sig", "replace")
    if name.endswith(".sh") or re.match(r"#!.*\b(?:ba|z)?sh\b", text):
        yield from _split(Script(f"{command.name} {Path(name).name}", _expanded(text)), command.folder)


def _expanded(text: str) -> str:
    """The text with the values that it gives to its own variables, as make or a shell would read it."""
    text = re.sub(r"\\\n\s*", " ", text)
    for name, value in reversed(_ASSIGNMENT.findall(text)):
        if name not in value:
            words = value.strip("\"'").replace("\\", "\\\\")
            text = re.sub(rf"\$(?:\({name}\)|\{{{name}\}}|{name}\b)", words, text)
    return text


def _split(script: Script, home: Path) -> Iterator[Written]:
    folder = (home / script.folder).resolve()
    for line in re.sub(r"\\\n\s*", " ", script.text).splitlines():
        while _VARIABLE.search(line):
            line = _VARIABLE.sub("$", line)
        lexer = shlex.shlex(_REDIRECTION.sub("", line), posix=True, punctuation_chars=";&|()")
        lexer.whitespace_split = True
        try:
            parts = [list(words) for is_operator, words in groupby(lexer, _is_operator) if not is_operator]
        except ValueError:
            continue
        for words in parts:
            if words[0] == "cd" and len(words) == 2:
                folder = (folder / words[1]).resolve()
            else:
                yield Written(words, script.name, folder)


def _is_operator(word: str) -> bool:
    return bool(word) and not word.strip(";&|()")


def _package_scripts(folder: Path) -> Iterator[Script]:
    for name, text in _table(manifest(folder), "scripts").items():
        yield Script(name, str(text))


def _recipes(folder: Path) -> Iterator[Script]:
    """Each line of a Makefile's or a justfile's recipe runs in a shell of its own."""
    for path in sorted(folder.iterdir()):
        if path.name.lower() in ("makefile", "gnumakefile", "justfile", ".justfile") and path.is_file():
            text = _expanded(path.read_text("utf-8-sig", "replace") + "\n")
            for name, body in _RECIPE.findall(text):
                yield from (Script(name, line.lstrip(" \t@-+")) for line in body.splitlines())


def _tox(folder: Path) -> Iterator[Script]:
    if (folder / "tox.ini").is_file():
        parser = configparser.RawConfigParser()
        parser.read_string(read_text(folder / "tox.ini"))
        for name in parser.sections():
            text = re.sub(r"\{posargs:?([^{}]*)\}", r"\1", parser[name].get("commands", ""))
            text = re.sub(r"\{[^{}]*\}", "$", text.replace("{toxinidir}", "."))
            # A line may start with the environments that it is for.
            for factors, line in re.findall(r"^(?:([\w!,$.-]+): +)?((?:.*\\\n)*.+)", text, re.MULTILINE):
                yield Script(f"{name} {factors}", line)
    tox = _table(toml_of(folder / "pyproject.toml"), "tool", "tox") or toml_of(folder / "tox.toml")
    for name, environment in {"tests": tox.get("env_run_base"), **_table(tox, "env")}.items():
        for command in _items(environment, "commands"):
            words = (re.sub(r"\{[^{}]*\}", "$", word) for word in command if isinstance(word, str))
            yield Script(name, shlex.join(words))


def _github(folder: Path) -> Iterator[Script]:
    for path in sorted(folder.glob(".github/workflows/*.y*ml")):
        workflow = _yaml(path)
        for id, job in _table(workflow, "jobs").items():
            defaults = _table(workflow, "defaults", "run") | _table(job, "defaults", "run")
            for step in filter(_table, _items(job, "steps")):
                inputs = _table(step, "with")
                place = str((defaults | inputs | step).get("working-directory", "."))
                action = str(step.get("uses", "")).partition("@")[0].rpartition("/")[2]
                text = step.get("run") or ACTIONS.get(action, "").format(inputs.get("args", ""))
                # With a variable in it, the folder is most often the checkout itself.
                yield Script(f"{path.stem} {id}", str(text), "." if "$" in place else place)


def _gitlab(folder: Path) -> Iterator[Script]:
    for name, job in _table(_yaml(folder / ".gitlab-ci.yml")).items():
        yield Script(name, "\n".join(map(str, _items(job, "script"))))


def _pre_commit(folder: Path) -> Iterator[Script]:
    for repository in _items(_yaml(folder / ".pre-commit-config.yaml"), "repos"):
        for hook in filter(_table, _items(repository, "hooks")):
            id = str(hook.get("id"))
            # The hook of mypy has this flag unless it is given others.
            usual = ["--ignore-missing-imports"] if id == "mypy" and "entry" not in hook else []
            arguments = shlex.join(map(str, _items(hook, "args") or usual))
            yield Script(id, f"{hook.get('entry') or HOOKS.get(id, id)} {arguments}")


def toml_of(path: Path) -> dict[str, Any]:
    """Empty if the file is absent or malformed, which its own tools will say."""
    try:
        return tomllib.loads(read_text(path))
    except UNREADABLE:
        return {}


def _yaml(path: Path) -> object:
    # The base loader reads every value as text, and lets tags such as GitLab's !reference through.
    try:
        return yaml.load(read_text(path), yaml.BaseLoader)
    except UNREADABLE:
        return None


def _table(value: object, *keys: str) -> dict[str, Any]:
    """The table that the keys lead to, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _items(value: object, key: str) -> list[Any]:
    items = _table(value).get(key)
    return items if isinstance(items, list) else []
