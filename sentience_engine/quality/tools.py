"""Finds the program behind a check: the project's own copy, then the cache, then PATH."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sentience_engine.quality import process
from sentience_engine.quality.json_files import Ecosystem, QualityError
from sentience_engine.quality.project import Project

# As a place to look in, for shutil.which.
PATH = None


@dataclass(frozen=True)
class Tool:
    program: str
    ecosystem: Ecosystem
    # What npm or pip calls it, if not `program`.
    package: str = ""
    # Packages that `install` adds beside it.
    companions: tuple[str, ...] = ()
    # For a tool that is started through another program, as in `cargo clippy`: the arguments
    # that name it, and a pattern for what it says when the tool is not there.
    subcommand: tuple[str, ...] = ()
    absent: str = ""
    # How to get a "host" tool.
    source: str = ""
    # It loads the project's plugins or imports, which a copy in the cache cannot see.
    loads_project: bool = False
    # What makes it print its version, if not `subcommand` and --version. None if nothing does.
    version_arguments: tuple[str, ...] | None = ()

    @property
    def name(self) -> str:
        return self.package or self.program

    @property
    def suggestion(self) -> str:
        own = {"npm": "npm install --save-dev", "pypi": "pip install"}.get(self.ecosystem)
        return f"Run `{own} {self.name}`, or `sentiness install`." if own else self.source

    def bin_folder(self, installation: Path) -> Path:
        return installation / ("node_modules/.bin" if self.ecosystem == "npm" else "bin")

    def version(self, program: Path, folder: Path) -> str:
        if self.version_arguments is None:
            return "found"
        output = process.run([program, *(self.version_arguments or (*self.subcommand, "--version"))], folder, 60)
        if output.code:
            raise QualityError(output.failure())
        number = re.search(r"\d+\.\d+[\w.+-]*", output.stdout + output.stderr)
        return number[0] if number else output.stdout.strip()


def cache_folder(project: Project, id: str) -> Path:
    return project.cache_root / "cache" / "tools" / id


def locate(project: Project, id: str, tool: Tool, folder: Path) -> Path | None:
    if "/" in tool.program:
        return folder / tool.program if (folder / tool.program).is_file() else None
    # Debian and macOS have no bare `python`.
    names = [tool.program, "python3"] if tool.program == "python" else [tool.program]
    for place in _places(project, id, tool, folder):
        for name in names:
            if found := shutil.which(name, path=place):
                return Path(found).absolute()
    return None


def _places(project: Project, id: str, tool: Tool, folder: Path) -> Iterator[Path | None]:
    yield from (each / "node_modules/.bin" for each in (folder, *folder.parents))
    if tool.ecosystem != "npm":
        yield from (each / name / "bin" for each in project.upward(folder) for name in (".venv", "venv"))
        if active := os.environ.get("VIRTUAL_ENV"):
            yield Path(active, "bin")
    cached, pinned = _cached(project, id, tool)
    # The cache is shared, so a copy that the lock does not ask for may be another project's.
    if tool.loads_project and not pinned:
        yield PATH
    yield from map(tool.bin_folder, cached)
    yield PATH


def _cached(project: Project, id: str, tool: Tool) -> tuple[list[Path], bool]:
    """The version in the lock, else those that fit the config, newest first; and whether the lock chose."""
    versions = list(cache_folder(project, id).glob("[0-9]*"))
    if not versions:
        return [], False
    from sentience_engine.quality.tool_lockfile import fits, read_lock

    wanted = project.config.checks[id].tool_version if id in project.config.checks else None
    versions = [each for each in versions if fits(each.name, wanted, tool.ecosystem)]
    if (lock := read_lock(project.root)) and (pinned := lock.pinned(id)):
        return [each for each in versions if each.name == pinned.version], True
    return sorted(versions, key=lambda each: [int(part) for part in re.findall(r"\d+", each.name)], reverse=True), False
