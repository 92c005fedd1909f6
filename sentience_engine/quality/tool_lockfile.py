"""`sentiness.lock`: the version of each tool that `install` chose. Fields that are not ours are kept."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from sentience_engine.quality.json_files import Ecosystem, QualityError
from sentience_engine.quality.models import OpenDocument, read

LOCK = "sentiness.lock"


class LockedTool(OpenDocument):
    name: str
    ecosystem: Ecosystem
    # It names a folder and goes on a command line.
    version: Annotated[str, Field(pattern=r"^[0-9][0-9A-Za-z.+!-]*$")] | None = None
    integrity: str | None = None
    detected_version: str | None = None


class LockedCheck(OpenDocument):
    version: str | None = None
    path: str | None = None
    integrity: str | None = None
    tool: LockedTool | None = None


class LockedEngine(OpenDocument):
    version: str


class Lock(OpenDocument):
    lockfile_version: Literal[1]
    engine: LockedEngine
    checks: dict[str, LockedCheck]

    def pinned(self, id: str) -> LockedTool | None:
        tool = self.checks[id].tool if id in self.checks else None
        return tool if tool and tool.version and tool.ecosystem != "host" else None


def read_lock(root: Path) -> Lock | None:
    return read(Lock, root / LOCK) if (root / LOCK).exists() else None


def pip_specifier(wanted: str | None) -> str:
    """As in npm, "1.2" means any 1.2.x."""
    if wanted in (None, "*", "latest"):
        return ""
    return f"=={wanted.removesuffix('.*')}.*" if wanted and wanted[0].isdigit() else wanted or ""


def fits(version: str, wanted: str | None, ecosystem: Ecosystem = "npm") -> bool:
    if wanted in (None, "*", "latest"):
        return True
    # Imported here, since most runs never compare a version.
    from packaging.specifiers import SpecifierSet
    from semantic_version import NpmSpec, Version  # type: ignore[import-untyped]

    try:
        if ecosystem == "pypi":
            return SpecifierSet(pip_specifier(wanted)).contains(version, prereleases=True)
        return Version.coerce(version) in NpmSpec(wanted)
    except ValueError:
        raise QualityError(f"Cannot compare {version} with '{wanted}' as a version range of {ecosystem}") from None
