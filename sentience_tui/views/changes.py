"""A session's changed files as a reader counts them: without scratch files, and the busiest first."""

from collections.abc import Iterable

from sentience_engine.analysis.report import ChangedFile, Overview, Report
from sentience_engine.rules.scope import Places, home_of, inside
from sentience_engine.sources.registry import source_named
from sentience_tui.views.text import count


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


def lasting_files(report: Report) -> list[ChangedFile]:
    scratch = scratch_among((file.path for file in report.files), report.overview)
    files = [file for file in report.files if file.path not in scratch]
    return sorted(files, key=lambda file: (not file.certain, -len(file.calls)))


def how_changed(file: ChangedFile) -> str:
    if not file.certain:
        return "may have changed"
    return count(len(file.calls), "call") if file.calls else "cause not known"
