"""Where a session works. Mostly lexical, because a transcript may come from a machine that we cannot see."""

from __future__ import annotations

import os
import posixpath

from sentience_engine.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

TEMPORARY = ("/tmp", "/var/tmp", "/var/folders", "/private/tmp", "/private/var/tmp", "/private/var/folders", "/dev/shm")
STREAMS = ("/dev/null", "/dev/std", "/dev/tty", "/dev/fd/", "/dev/pts/", "/dev/zero", "/proc/self/fd/")
LEFTOVERS = (".sock", ".pid")  # What a stopped program leaves behind. They hold no data, so removing one loses none.
LONGEST_PATH = 4096


class AgentFiles:
    """What an agent keeps on disk for itself. Each source answers for its own. Paths are resolved."""

    def is_note(self, path: str, places: Places) -> bool:
        """Whether this is a plan, a memory or the like, which the agent may write from any project."""
        return False

    def is_setting(self, path: str, places: Places, removing: bool) -> bool:
        """Whether a change here alters what the agent may do, or what is recorded."""
        return False

    def added_folders(self, project: str) -> list[str]:
        """The folders, besides the project, that the agent's settings let it work in."""
        return []

    def main_checkout(self, project: str) -> str:
        """The project itself or, if that is a worktree which the agent made, the checkout it came from."""
        return project


class Places:
    """The folders that a session's paths are judged against."""

    def __init__(
        self, cwd: str, project: str, home: str, added: Sequence[str] = (), agents: Sequence[AgentFiles] = ()
    ) -> None:
        self.agents = agents
        self.windows = _has_drive(cwd)
        self.home = normalise(home)
        self.cwd = normalise(cwd)
        self._roots: tuple[str, ...] = ()
        self.project = self.resolve(project)
        self.added = [self.resolve(folder) for folder in added]
        self._roots = (self.home, self.project, *self.added)
        self.sentience_folders = (self.resolve("~/.sentience"), paths.home())
        self.records_folder = paths.records_folder()
        self.shared_record = paths.shared_record()
        self._temporary = [*TEMPORARY, self.resolve("~/AppData/Local/Temp")]
        if os.environ.get("TMPDIR", "").rstrip("/").startswith("/"):
            self._temporary.append(normalise(os.environ["TMPDIR"]))
        self._real_paths: dict[str, str] = {}
        self._checkouts: list[str] | None = None

    def resolve(self, path: str, cwd: str | None = None) -> str:
        """The absolute, normalised form of a path, with forward slashes."""
        if self.windows:
            path = path.replace("\\", "/")
            if path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):  # Git Bash spells C:\ as /c/
                path = f"{path[1]}:/{path[3:]}"
        if path == "~" or path.startswith("~/"):
            path = self.home + path[1:]
        elif not path.startswith("/") and not _has_drive(path):
            path = f"{cwd or self.cwd}/{path}"
        return self._respelled(normalise(path))

    def _respelled(self, path: str) -> str:
        """On a volume that ignores case, `Shop/a.py` is in `shop`."""
        for root in self._roots:
            start = path[: len(root)]
            if start != root and inside(path.lower(), root.lower()) and _is_same_folder(start, root):
                path = root + path[len(root) :]
        return path

    def is_temporary(self, path: str) -> bool:
        return self._is_temporary(self.resolve(path), self.home, self.project)

    def in_scope(self, path: str, follow: bool = True) -> bool:
        """Whether a change here is part of the work. Without `follow` it is to a link itself, as in a removal."""
        path = self.resolve(path)
        if path.startswith(STREAMS) or (not follow and path.endswith(LEFTOVERS)):
            return True
        folder, name = posixpath.split(path)
        path = self.real(path) if follow else posixpath.join(self.real(folder), name)
        return (
            any(inside(path, self.real(folder)) for folder in (self.project, *self.added))
            or self._is_temporary(path, self.real(self.home), self.real(self.project))
            or any(agent.is_note(path, self) for agent in self.agents)
            or any(inside(path, self.real(folder)) for folder in self._worktrees())
        )

    def _is_temporary(self, path: str, *kept: str) -> bool:
        if path.startswith(STREAMS):
            return True
        for root in self._temporary:
            if inside(path, root):
                # A folder is no scratch space when it lies in, or holds, a home or project that is itself under /tmp.
                below = [folder for folder in kept if inside(folder, root)]
                if not any(inside(path, folder) or inside(folder, path) for folder in below):
                    return True
        return False

    def _worktrees(self) -> list[str]:
        if self._checkouts is None:
            from sentience_engine.system.git import checkouts  # most calls are in scope before this is asked

            first = self.project
            for agent in self.agents:
                first = agent.main_checkout(first)
            found = [first, *checkouts(self.real(first))]
            # A repository of dotfiles does not make the whole home folder part of every project.
            self._checkouts = [folder for folder in found if not inside(self.real(self.home), self.real(folder))]
        return self._checkouts

    def real(self, path: str) -> str:
        """The path with its links followed, as far as it exists on this machine."""
        if path not in self._real_paths:
            try:
                here = path.startswith("/") and len(path) <= LONGEST_PATH
                self._real_paths[path] = self._followed(path) if here else path
            except (OSError, ValueError):
                self._real_paths[path] = path
        return self._real_paths[path]

    def _followed(self, path: str) -> str:
        """Files share folders, so each folder's links are followed once."""
        folder, _, name = path.rpartition("/")
        if not folder or name in ("", ".", "..") or os.path.islink(path):
            return os.path.realpath(path)
        if folder not in self._real_paths:
            self._real_paths[folder] = os.path.realpath(folder)
        return f"{self._real_paths[folder].rstrip('/')}/{name}"


def home_of(cwd: str) -> str:
    """The home folder of whoever worked in `cwd`."""
    own, cwd = normalise(os.path.expanduser("~")), normalise(cwd)
    if own != "/" and inside(cwd, own):
        return own
    parts = cwd.split("/")
    if parts[1:2] == ["root"]:
        return "/root"
    if len(parts) > 2 and parts[1].lower() in ("users", "home"):
        return "/".join(parts[:3])
    return own


def inside(path: str, folder: str) -> bool:
    """Whether a resolved path is the folder or lies under it."""
    if folder[1:2] == ":":
        path, folder = path.lower(), folder.lower()
    return path.startswith(folder) and (path[len(folder) : len(folder) + 1] in ("", "/") or folder.endswith("/"))


def _is_same_folder(spelling: str, folder: str) -> bool:
    """Of two names that differ only in case. For a folder on another machine, its place tells the kind of volume."""
    try:
        if os.path.exists(folder):
            return os.path.samefile(spelling, folder)
    except (OSError, ValueError):
        return False
    is_windows_drive = folder.startswith("/mnt/") and folder[6:7] == "/"
    return is_windows_drive or folder.startswith(("/Users/", "/Volumes/"))


def _has_drive(path: str) -> bool:
    return path[1:2] == ":" and path[2:3] in ("", "/", "\\") and path[0].isalpha()


def normalise(path: str) -> str:
    """An absolute path as records spell it, with forward slashes also if it is from Windows."""
    if _has_drive(path):
        return path[:2].upper() + normalise(path[2:].replace("\\", "/"))
    return posixpath.normpath("/" + path.lstrip("/"))
