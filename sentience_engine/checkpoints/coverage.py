"""What the checkpoints cover in a project, and what they take up."""

from __future__ import annotations

from dataclasses import dataclass, field

from sentience_engine.checkpoints import bases, layout, removal, scope, settings, snapshots, upkeep, versions

# These are skipped in every project, and nobody misses them.
_UNREMARKABLE = (versions.REPOSITORY, versions.GENERATED, versions.SPECIAL)


@dataclass
class Coverage:
    enabled: bool
    days: float
    quota_bytes: int
    used_bytes: int
    sessions: int
    folder: str  # of the store
    root: str  # of the project
    files: int | None = None  # how many the last scan could bring back; None if there was none
    skipped: dict[str, str] = field(default_factory=dict)  # path -> why
    limits: list[str] = field(default_factory=list)


def of_project(folder: str) -> Coverage:
    if upkeep.is_due():  # no hook may have run for a long time
        removal.expire()
    limits, root = settings.read(), scope.project_root(folder, folder)
    coverage = Coverage(
        enabled=limits.enabled,
        days=limits.days,
        quota_bytes=limits.quota,
        used_bytes=removal.disk_use(),
        sessions=len(layout.listing(layout.JOURNALS)),
        folder=layout.place(),
        root=root,
    )
    snapshot = snapshots.load(snapshots.path_of(root))
    if scope.is_too_broad(root):
        coverage.limits.append("this folder is too broad to scan, so only the paths that calls name are saved")
    elif snapshot and snapshot.refused:
        coverage.limits.append("scanning this folder took too long, so only the paths that calls name are saved")
    elif snapshot and snapshot.keep:
        _add_snapshot(coverage, snapshot)
    return coverage


def _add_snapshot(coverage: Coverage, snapshot: snapshots.Snapshot) -> None:
    coverage.files = 0
    for path, version in sorted(snapshot.everything()):
        reason = versions.skip_reason(version)
        if versions.content_id(version):
            coverage.files += 1
        elif reason and reason not in _UNREMARKABLE:
            coverage.skipped[path] = versions.EXPLANATIONS[reason]
    for source in bases.borrowed_from(snapshot.base):
        coverage.limits.append(f"committed files are read from {source}, so they are lost with it")
