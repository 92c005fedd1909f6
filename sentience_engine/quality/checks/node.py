"""What a Node.js project says about itself."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import msgspec

from sentience_engine.quality.checks import lockfiles
from sentience_engine.quality.json_files import QualityError, read_text


def manifest(folder: Path) -> dict[str, Any]:
    path = folder / "package.json"
    try:
        return msgspec.json.decode(read_text(path), type=dict[str, Any]) if path.exists() else {}
    except msgspec.DecodeError as error:
        raise QualityError(f"{path}: {error}") from None


def declared_packages(folder: Path) -> set[str]:
    package = manifest(folder)
    return {*(package.get("dependencies") or ()), *(package.get("devDependencies") or ())}


def package_manager(folder: Path) -> str:
    return next((manager for name, manager in lockfiles.MANAGERS.items() if (folder / name).exists()), "npm")
