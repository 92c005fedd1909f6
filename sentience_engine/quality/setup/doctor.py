"""Whether each check could run here."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from sentience_engine.errors import SentienceError
from sentience_engine.quality.checks.interface import Failed, Scope
from sentience_engine.quality.checks.registry import scopes_of
from sentience_engine.quality.json_files import Json
from sentience_engine.quality.project import Project


def diagnose(project: Project) -> Json:
    failures: list[Json] = []
    scopes = scopes_of(project, failures)
    with ThreadPoolExecutor(4) as pool:
        checks = list(pool.map(_examine, scopes))
    ready = all(
        scope.settings.get("optional") or (check["available"] and "configSuggestion" not in check)
        for scope, check in zip(scopes, checks, strict=True)
    )
    return {"ok": ready and not failures, "checks": checks, "loadFailures": failures}


def _examine(scope: Scope) -> Json:
    check = scope.check
    facts: Json = {"id": scope.id, "category": check.category, "defaultTier": check.tier, "available": True}
    if scope.project.config.zoned:
        facts["zone"] = scope.zone
    if not scope.folder.is_dir():
        facts |= {"available": False, "reason": f"The zone '{scope.zone}' is not a folder"}
    elif check.tool:
        try:
            facts["version"] = check.tool.version(scope.program()[1], scope.folder)
        except (Failed, SentienceError, OSError) as error:
            reason = str(error).removesuffix(check.tool.suggestion).strip()
            facts |= {"available": False, "reason": reason, "suggestion": check.tool.suggestion}
    if check.config_files:
        named = scope.config_file()
        found = named if named and scope.present([named]) else None
        facts["config"] = {
            "configured": bool(found),
            "optional": not check.needs_config,
            "expectedFiles": list(check.config_files),
            **({"foundFile": found} if found else {}),
            "canCreateDefault": bool(check.starter),
        }
        if check.needs_config and not found:
            command = f"Run `sentiness init-config --check {scope.id}`."
            wanted = named or check.config_files[0]
            facts["configSuggestion"] = command if check.starter and not named else f"Write {wanted}."
    return facts
