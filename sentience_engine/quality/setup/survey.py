"""Looks a project over: its zones, the checks of each, and the agents that work on it."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from sentience_engine.quality.checks.lockfiles import MANAGERS
from sentience_engine.quality.checks.node import manifest
from sentience_engine.quality.setup.managed_section import read_verbatim
from sentience_engine.quality.setup.project_commands import commands_of, toml_of
from sentience_engine.quality.setup.tool_signs import Language
from sentience_engine.quality.setup.tool_use import Use, uses_in
from sentience_engine.quality.source_files import BULK, is_among, source_files

MARKERS: dict[str, Language] = {
    "Cargo.toml": "rust",
    "go.mod": "go",
    "package.json": "node",
    **dict.fromkeys(("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"), "python"),
    **dict.fromkeys(("ruff.toml", ".ruff.toml", "mypy.ini", "pytest.ini", "pyrightconfig.json"), "python"),
}
AGENT_SIGNS = {
    "claude-code-skill": (".claude", "CLAUDE.md"),
    "codex-skill": (".agents", "AGENTS.md"),
    "gemini": ("GEMINI.md",),
}
# Folders whose manifests are not those of the product.
SIDE_FOLDER = re.compile(
    r"[._].*|docs?([-_].*)?|examples?|samples?|demos?|playgrounds?|templates?|tests?|testdata|fixtures?|fuzz|bench\w*|third_party"
)
DEEPEST = 4
# These keep to one Go module, wherever they start.
PER_MODULE = {"go-vet", "go-test", "golangci-lint"}
# These need the packages that are installed beside the code.
PER_INSTALLATION = {"tsc", "jest", "vitest", "mypy", "pyright", "pytest", "deps-diff"}

Zones = dict[str, list[Use]]


def find_languages(root: Path) -> dict[str, set[Language]]:
    """Each folder that has a manifest, outermost first, and its languages."""
    files = source_files(root)
    found: dict[str, set[Language]] = defaultdict(set)
    for path in (PurePosixPath(file) for file in files if file.rpartition("/")[2] in MARKERS):
        folders = path.parts[:-1]
        if len(folders) <= DEEPEST and not any(name in BULK or SIDE_FOLDER.fullmatch(name) for name in folders):
            found[str(path.parent)].add(MARKERS[path.name])
    if not found and any(file.endswith(".py") for file in files):
        found["."].add("python")
    return dict(sorted(found.items(), key=lambda item: PurePosixPath(item[0]).parts))


def find_zones(root: Path) -> Zones:
    """The checks of each folder, without those that a folder above it runs over it."""
    languages = find_languages(root)
    commands = commands_of([root / path for path in languages])
    used = {path: list(uses_in(root / path, languages[path], commands)) for path in languages}
    zones: Zones = {}
    for path, uses in used.items():
        own = [use for use in uses if not _is_left_to_packages(root, path, use, used)]
        zones[path] = [use for use in own if not is_covered(root, path, use.id, zones)]
    return zones


def is_covered(root: Path, path: str, id: str, zones: Zones) -> bool:
    """Whether the same check of a zone above takes this folder in."""
    for above in PurePosixPath(path).parents:
        below = str(PurePosixPath(path).relative_to(above))
        if any(use.id == id and _reaches(root / above, below, use) for use in zones.get(str(above), ())):
            return True
    return False


def agents_in_use(root: Path) -> list[str]:
    return [agent for agent, signs in AGENT_SIGNS.items() if any((root / name).exists() for name in signs)]


def _is_left_to_packages(root: Path, path: str, use: Use, used: dict[str, list[Use]]) -> bool:
    """The root of a workspace often only holds a tool, or the base of its config, for its packages to run."""
    is_workspace = "workspaces" in manifest(root / path) or (root / path / "pnpm-workspace.yaml").exists()
    if use.is_called or use.id not in ("tsc", "jest", "vitest") or not is_workspace:
        return False
    below = (uses for other, uses in used.items() if other != path and is_among(other, [path]))
    return any(other.id == use.id for uses in below for other in uses)


def _reaches(folder: Path, below: str, use: Use) -> bool:
    if use.id in PER_MODULE:
        return False
    if use.id in ("clippy", "cargo-test", "cargo-fmt"):
        workspace = toml_of(folder / "Cargo.toml").get("workspace")
        is_apart = "workspace" in toml_of(folder / below / "Cargo.toml")
        return workspace is not None and not is_apart and not is_among(below, workspace.get("exclude", []))
    if use.id in PER_INSTALLATION and any((folder / below / name).exists() for name in (*MANAGERS, ".venv")):
        return False
    if use.id == "tsc":
        return _tsc_reaches(read_verbatim(folder / "tsconfig.json"), below)
    paths = use.options.get("paths") or use.options.get("targets") or ["."]
    return is_among(below, paths) or any(is_among(path, [below]) or path.startswith("**") for path in paths)


def _tsc_reaches(config: str, below: str) -> bool:
    """The config is read by patterns, since it may have comments."""
    lists = {key: re.findall(r'"([^"]+)"', items) for key, items in re.findall(r'"(\w+)"\s*:\s*\[([^]]*)', config)}
    if is_among(below, lists.get("references", [])):
        return True
    sample = f"{below}/src/index.ts"
    included = lists.get("include", lists.get("files", ["."]))
    return is_among(sample, included) and not is_among(sample, lists.get("exclude", []))
