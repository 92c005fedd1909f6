"""Finds a check by its id: one that the config defines, else a built-in one, else one that another package offers."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sentience_engine.quality.checks.interface import Check, Failed, Scope
from sentience_engine.quality.project import Project

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

ENTRY_POINT_GROUP = "sentience.quality_checks"
# Each of these has a module of its own.
ADAPTERS = (
    *("biome", "eslint", "tsc", "jest", "vitest", "knip", "coverage", "stryker", "playwright"),
    *("dependency-cruiser", "deps-diff", "lockfile-lint"),
    *("ruff", "mypy", "pyright", "pytest", "go-test", "clippy", "cargo-test"),
    *("osv-scanner", "jscpd", "semgrep"),
)
# These are rows in `table`.
ROWS = ("prettier", "oxlint", "node-syntax", "black", "python-syntax", "gofmt", "go-vet", "golangci-lint", "cargo-fmt")
BUILT_IN = (*ADAPTERS, *ROWS)


def load(id: str, settings: dict[str, Any] | None = None) -> Check:
    check: object
    # To a plug-in, `command` may be an option of its own.
    if settings and "command" in settings and not ("version" in settings and id in _offered().names):
        from sentience_engine.quality.checks.from_config import defined_check

        check = defined_check(id, settings)
    elif id in ROWS:
        from sentience_engine.quality.checks.table import CHECKS

        check = CHECKS[id]
    elif id in ADAPTERS:
        check = import_module(f"{__package__}.{id.replace('-', '_')}").CHECK
    else:
        check = _plugin(id)
    if not isinstance(check, Check):
        raise Failed(f"The entry point of '{id}' is not a Check")
    return check


def scopes_of(project: Project, failures: list[dict[str, str]]) -> list[Scope]:
    """Every enabled check in each of its zones. Those that cannot be loaded are added to `failures`."""
    scopes = []
    for placed in project.config.placements:
        try:
            scopes.append(Scope(project, placed.id, load(placed.id, placed.settings), placed.zone, placed.settings))
        except Failed as error:
            failures.append({"requestedId": placed.id, "source": ENTRY_POINT_GROUP, "message": str(error)})
    return scopes


def _offered() -> EntryPoints:
    from importlib.metadata import entry_points

    return entry_points(group=ENTRY_POINT_GROUP)


def _plugin(id: str) -> object:
    offered = _offered()
    if id not in offered.names:
        raise Failed(f"There is no check '{id}'. The checks are: {', '.join([*BUILT_IN, *sorted(offered.names)])}.")
    try:
        return offered[id].load()
    except (Exception, SystemExit) as error:
        raise Failed(f"The check '{id}' could not be loaded: {error!r}") from error
