"""The `-- PATH…` at the end of `diff` and `restore`."""

import os
from argparse import ArgumentParser

from sentience_engine.errors import SentienceError
from sentience_engine.rules.scope import normalise


def add_paths(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--path",
        action="append",
        default=[],
        dest="paths",
        metavar="PATH",
        help="only this file or folder; or -- PATH…",
    )
    parser.set_defaults(arrange=_as_options)


def full_paths(given: list[str], project: str | None) -> list[str]:
    """Each path from the working folder and, when that is not in the session's project, from the project too."""
    if "" in given:
        raise SentienceError("a path is empty")
    here = _working_folder()
    folders = [here] if here else []
    if project and not (here == project or here.startswith(f"{project}/")):
        folders.append(normalise(project))
    paths = [os.path.normpath(os.path.join(folder, os.path.expanduser(path))) for path in given for folder in folders]
    # A link stands for itself, wherever the folders on the way to it lead.
    real = [os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path)) for path in paths]
    return list(dict.fromkeys([*paths, *real])) or [os.path.normpath(path) for path in given]


def _working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # the session may have deleted it
        return ""


def _as_options(arguments: list[str]) -> list[str]:
    """argparse would take the first path for the TARGET."""
    if "--" not in arguments:
        return arguments
    split = arguments.index("--")
    return [*arguments[:split], *(f"--path={path}" for path in arguments[split + 1 :])]
