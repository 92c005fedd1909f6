"""Which folders are scanned, and what in them is not worth keeping."""

from __future__ import annotations

import os
from itertools import islice

from sentience_engine.checkpoints import layout
from sentience_engine.rules import sensitive_paths
from sentience_engine.rules.scope import Places, inside
from sentience_engine.system.git import pointer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MOST_LISTED_FOLDERS = 16
MOST_IN_A_LISTING = 300

# Folders that tools fill. They are skipped even where nothing ignores them, unless git tracks a file in them.
TOOL_FOLDERS = frozenset(
    """node_modules __pycache__ .venv .tox .nox .mypy_cache .pytest_cache .ruff_cache .hypothesis .gradle .next .nuxt
    .turbo .parcel-cache .svelte-kit .terraform .hg .svn .jj""".split()  # noqa: SIM905
)
# Files that compilers and desktops make. They are skipped where git ignores them.
TOOL_FILES = (".pyc", ".pyo", ".o", ".obj", ".class", ".tsbuildinfo", ".swp", ".DS_Store", ".coverage", ".eslintcache")


def is_tool_folder(path: str) -> bool:
    """Whether a folder is known by its name, or as a virtual environment or a tagged cache."""
    if path.rpartition("/")[2] in TOOL_FOLDERS:
        return True
    return os.access(f"{path}/pyvenv.cfg", os.F_OK) or os.access(f"{path}/CACHEDIR.TAG", os.F_OK)


def is_disposable(path: str, root: str) -> bool:
    """Whether a path is build output or temporary, as the rules see it from a project."""
    return sensitive_paths.is_disposable(path, Places(root, root, os.path.realpath(os.path.expanduser("~"))))


def is_log(path: str) -> bool:
    """Whether it is a log or a process's id, which running a program leaves behind."""
    return path.endswith((".log", ".pid"))


def listings_of(ignored: Iterable[str], root: str) -> list[str]:
    """The listings of a tree's first few ignored folders, build output aside."""
    folders = islice(ignored, MOST_LISTED_FOLDERS)
    listings = [listing_of(folder) for folder in folders if not is_disposable(folder, root)]
    return list(filter(None, listings))


def listing_of(top: str) -> str:
    """A digest of the files under a folder and their last changes. Empty if there are too many, or on an error."""
    folders = [top]
    unread = []  # such as `.hg`, whose removal is a loss too
    files: list[os.DirEntry[str]] = []
    try:
        for folder in folders:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if not entry.is_dir(follow_symlinks=False):
                        files.append(entry)
                    elif entry.name in TOOL_FOLDERS:
                        unread.append(entry.path)
                    else:
                        folders.append(entry.path)
                    if len(folders) + len(files) > MOST_IN_A_LISTING:
                        return ""
        stamped = [f"{file.path} {file.stat(follow_symlinks=False).st_ctime_ns}" for file in files]
    except OSError:
        return ""
    return layout.key(*sorted(folders + unread), *sorted(stamped))


def git_folder_of(root: str) -> str:
    """The folder with a working tree's HEAD and index. Empty if `root` is not the top of a working tree."""
    folder = pointer(f"{root}/.git") or f"{root}/.git"
    return folder if os.path.isfile(f"{folder}/HEAD") else ""


def is_linked_worktree(root: str) -> bool:
    """Whether `git worktree` made this folder."""
    return os.path.isfile(f"{root}/.git") and os.path.isfile(f"{git_folder_of(root)}/commondir")


def is_too_broad(folder: str) -> bool:
    """Whether a folder holds everything: the home folder, one above it, or the temporary one."""
    home = os.path.realpath(os.path.expanduser("~"))
    temporary = {"/tmp", "/var/tmp", os.environ.get("TMPDIR") or "/tmp"}
    return inside(home, folder) or any(_is_same(folder, each) for each in temporary)


def _is_same(folder: str, other: str) -> bool:
    try:
        return os.path.samefile(folder, other)
    except OSError:
        return False


def repository_root(folder: str) -> str:
    """The top of the working tree that holds a folder, or "". Dotfiles kept in the home folder make no project."""
    while folder != "/":
        if git_folder_of(folder):
            return "" if is_too_broad(folder) else folder
        folder = os.path.dirname(folder)
    return ""


def project_root(project: str, cwd: str) -> str:
    """The folder that a call works in: a linked worktree that it entered, or else the project's working tree."""
    current = repository_root(os.path.realpath(cwd))
    if current and is_linked_worktree(current):
        return current
    if current and project == cwd:
        return current
    project = os.path.realpath(project)
    return repository_root(project) or project


def roots_to_scan(root: str, folders: list[str], named: list[str]) -> list[str]:
    """The project, and any other working tree that a call runs in or names."""
    roots = [] if is_too_broad(root) else [root]
    others = [path for path in named if os.path.isdir(path) and repository_root(path) == path]
    others += [repository_root(os.path.realpath(folder)) for folder in folders if os.path.isdir(folder)]
    for other in filter(None, others):
        is_covered = any(inside(other, each) for each in roots) and not is_linked_worktree(other)
        if other not in roots and not is_covered:
            roots.append(other)
    return roots
