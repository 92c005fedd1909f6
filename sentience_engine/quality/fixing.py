"""`check --fix`: lets each tool apply its own safe fixes."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from sentience_engine.quality.checks.interface import Failed, Scope, Skipped
from sentience_engine.quality.checks.registry import scopes_of
from sentience_engine.quality.git import Diff
from sentience_engine.quality.json_files import Tier
from sentience_engine.quality.project import Project
from sentience_engine.quality.runner import only_run
from sentience_engine.quality.source_files import file_stamps


def apply_fixes(project: Project, tiers: Collection[Tier], base: str, diff: Diff | None) -> list[str]:
    """Returns the files that changed. The tools take turns, and formatters go last to tidy up after the others."""
    before = file_stamps(project.root)
    scopes = [scope for scope in scopes_of(project, []) if scope.tier in tiers]
    for scope in sorted(scopes, key=_formats):
        if scope.check.fix is None or (scope.check.needs_config and not scope.config_file()):
            continue
        scope.base = base
        scope.begin(diff)
        # The check that follows reports whatever went wrong.
        with suppress(Failed, Skipped), only_run(scope):
            scope.check.fix(scope)
    return [file for file, stamp in file_stamps(project.root).items() if before.get(file) != stamp]


def _formats(scope: Scope) -> bool:
    return scope.check.is_formatter
