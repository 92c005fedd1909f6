"""The files that belong to a project: those that git does not ignore, or without git all but the usual bulk."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from sentience_engine.quality import git
from sentience_engine.quality.project import is_ours

# Folders of installed packages and of build output.
BULK = {"node_modules", "vendor", "venv", ".venv", "target", "dist", "build", "out", "coverage", "__pycache__"}
_BRACES = re.compile(r"\{([^{}]*)\}")


def source_files(folder: Path) -> list[str]:
    """Relative to the folder. Some may have been deleted since git last looked."""
    if git.top(folder):
        installed = ("--exclude=node_modules", "--exclude=.venv", "--exclude=venv")
        names = git.names(folder, "--cached", "--others", "--exclude-standard", *installed)
    else:
        names = []
        for parent, folders, files in os.walk(folder):
            folders[:] = [name for name in folders if name not in BULK and not name.startswith(".")]
            names += [os.path.relpath(os.path.join(parent, name), folder) for name in files]
    return sorted({name for name in names if not is_ours(name)})


def file_stamps(folder: Path) -> dict[str, tuple[int, int]]:
    """The time and size of each source file, which change when it is written."""
    stamps = {}
    for name in source_files(folder):
        with suppress(OSError):
            status = os.stat(f"{folder}/{name}")
            stamps[name] = (status.st_mtime_ns, status.st_size)
    return stamps


def is_among(file: str, paths: Sequence[str]) -> bool:
    """Whether these files, folders and glob patterns cover a file. One that starts with "!" takes files away."""
    included = any(_covers(path, file) for path in paths if not path.startswith("!"))
    return included and not any(_covers(path[1:], file) for path in paths if path.startswith("!"))


def _covers(path: str, file: str) -> bool:
    path = os.path.normpath(path)
    if path in (".", file) or file.startswith(f"{path}/"):
        return True
    if braces := _BRACES.search(path):
        return any(_covers(path.replace(braces[0], choice, 1), file) for choice in braces[1].split(","))
    # fnmatch's star crosses folders already.
    pattern = path.replace("**/", "*")
    return fnmatchcase(file, pattern) or fnmatchcase(file, f"{pattern}/*")
