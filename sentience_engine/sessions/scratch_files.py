"""Tells the files that a session changed along the way from those that are its work."""

from collections.abc import Iterable

from sentience_engine.analysis.report import ChangedFile, Outline, Overview, Report
from sentience_engine.rules.scope import Places, home_of, inside
from sentience_engine.sources.registry import source_named


def lasting_among(report: Report | Outline) -> list[ChangedFile]:
    """The changed files that a reader counts: not scratch, and not as they were before."""
    scratch = scratch_among((file.path for file in report.files), report.overview)
    return [file for file in report.files if file.path not in scratch and not file.unchanged]


def count_scratch(report: Report | Outline) -> None:
    """Sets the overview's counts, by which a list shows as many files as Summary does."""
    overview = report.overview
    kinds = [file.kind for file in lasting_among(report)]
    overview.scratch_files = overview.files_changed - report.unlisted_files - kinds.count("file")
    overview.uncounted_changes = len(kinds) - kinds.count("file")


def scratch_among(paths: Iterable[str], overview: Overview) -> set[str]:
    """The temporary files, and the plans and notes that the agent keeps for itself."""
    project = overview.project
    if not project:
        return set()
    elsewhere = [path for path in paths if not inside(path, project)]
    if not elsewhere:
        return set()
    places = Places(project, project, home_of(project))
    scratch = set(filter(places.is_temporary, elsewhere))
    if source := source_named(overview.source):
        scratch.update(path for path in elsewhere if source.own_files.is_note(places.real(path), places))
    return scratch
