"""First configs for the tools that need one."""

from __future__ import annotations

from sentience_engine.errors import SentienceError
from sentience_engine.quality.checks.interface import Scope
from sentience_engine.quality.checks.registry import scopes_of
from sentience_engine.quality.json_files import Json, write_shared
from sentience_engine.quality.project import Project


def write_starters(project: Project, only: str | None = None, force: bool = False) -> Json:
    scopes = [scope for scope in scopes_of(project, []) if only in (None, scope.id)]
    if only is not None and not scopes:
        raise SentienceError(f"The check '{only}' is not enabled in the config")
    return {"outcomes": [{"checkId": scope.id, **_write_starter(scope, force)} for scope in scopes]}


def _write_starter(scope: Scope, force: bool) -> Json:
    if not scope.check.config_files:
        return {"action": "skipped-no-files"}
    existing = scope.config_file()
    if existing and not (force and scope.check.starter):
        return {"action": "skipped-existing", "existing": scope.relative(existing)}
    if not scope.check.starter:
        return {"action": "skipped-no-default"}
    name, text = scope.check.starter(scope)
    write_shared(scope.folder / name, text)
    return {"action": "created", "path": scope.relative(name)}
