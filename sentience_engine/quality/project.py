"""A project: its root, its config, and where its files are."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

from sentience_engine import __version__
from sentience_engine.quality import git, process
from sentience_engine.quality.json_files import QualityError, read_text
from sentience_engine.quality.settings import Settings
from sentience_engine.system.files import make_private_folder, write_atomically

CONFIG = "sentiness.config.json"
SCRIPTED_CONFIG = "sentiness.config.js"
STATE = ".sentiness"
LATEST_REPORT = f"{STATE}/cache/latest-report.json"
PENDING = f"{STATE}/pending-feedback.json"

T = TypeVar("T")

_PRINT_DEFAULT_EXPORT = "console.log('\\n' + JSON.stringify((await import(process.argv[1])).default ?? null))"


@dataclass(frozen=True)
class Project:
    root: Path
    config: Settings
    cache_root: Path
    # For a copy of what is staged: the project itself, where the tools are installed.
    origin: Project | None = None

    @property
    def baseline_path(self) -> Path:
        return self.root / (self.config.baseline_path or f"{STATE}/baseline.json")

    @property
    def pending_path(self) -> Path:
        return self.root / (self.config.pending_path or PENDING)

    def upward(self, folder: Path) -> list[Path]:
        """The folder and those above it, as far as the root."""
        return _upward(folder, self.root)


def has_config(folder: Path) -> bool:
    return (folder / CONFIG).exists() or (folder / SCRIPTED_CONFIG).exists()


def find_root(folder: Path) -> Path:
    """The nearest folder with a config inside the git work tree, else the folder itself."""
    folder = folder.resolve()
    return next(filter(has_config, _upward(folder, git.top(folder) or folder)), folder)


def _upward(folder: Path, top: Path) -> list[Path]:
    return [each for each in (folder, *folder.parents) if each.is_relative_to(top)]


def open_project(folder: Path, cache_root: Path | None = None, remember: bool = False) -> Project:
    """Writes nothing, unless it may `remember` the config for the next time."""
    root = find_root(folder)
    if not has_config(root):
        raise QualityError(f"No {CONFIG} in {root}. Run `sentiness init` to write one.")
    scripted = (root / SCRIPTED_CONFIG).exists()
    path = root / (SCRIPTED_CONFIG if scripted else CONFIG)
    text = _evaluate(path) if scripted else read_text(path)

    def validate() -> Settings:
        from sentience_engine.quality.config import Config
        from sentience_engine.quality.models import parse

        return parse(Config, text, path).settings()

    config = remembered(root, text, Settings, validate) if remember else validate()
    return Project(root, config, cache_root_or_default(cache_root))


def cache_root_or_default(named: str | Path | None) -> Path:
    return Path(named or os.environ.get("SENTINESS_HOME") or "~/.sentiness").expanduser().absolute()


def is_ours(file: str) -> bool:
    return f"/{STATE}/" in f"/{file}"


def state_folder(root: Path, name: str) -> Path:
    """A folder of run-time files, which git and the tools that obey it leave alone."""
    folder = root / STATE / name
    if not (folder / ".gitignore").exists():
        make_private_folder(folder)
        (folder / ".gitignore").write_text("*\n")
    return folder


def remembered(root: Path, text: str, shape: type[T], validate: Callable[[], T]) -> T:
    """What `validate` made of this same text last time, which spares loading pydantic."""
    name = f"{shape.__name__.lower()}.validated"
    key = sha256(f"{__version__}\n{text}".encode()).digest()
    with suppress(OSError, msgspec.DecodeError):
        if (stored := (root / STATE / "cache" / name).read_bytes()).startswith(key):
            return msgspec.json.decode(stored[len(key) :], type=shape)
    value = validate()
    write_atomically(state_folder(root, "cache") / name, key + msgspec.json.encode(value))
    return value


def _evaluate(path: Path) -> str:
    node = shutil.which("node")
    if not node:
        raise QualityError(f"{path} is JavaScript, and node is not on PATH. Install Node.js, or use {CONFIG}.")
    output = process.run([node, "--input-type=module", "-e", _PRINT_DEFAULT_EXPORT, path.as_uri()], path.parent, 30)
    if output.code:
        raise QualityError(f"{path}: {output.failure()}")
    # The last line, since the module may print things of its own.
    return output.stdout.rstrip().rpartition("\n")[2]
