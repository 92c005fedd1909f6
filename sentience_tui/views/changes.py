"""A session's changed files as a reader counts them: without scratch files or undone changes, and the busiest first."""

from collections.abc import Iterable

from sentience_engine.analysis.report import ChangedFile, Overview, Report
from sentience_engine.rules.scope import Places, home_of, inside
from sentience_engine.sources.registry import source_named
from sentience_tui.views.pane import Span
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
    files = [file for file in report.files if file.path not in scratch and not file.unchanged]
    return sorted(
        files, key=lambda file: (not file.certain, -(file.added or 0) - (file.removed or 0), -len(file.calls))
    )


def total_of(files: list[ChangedFile]) -> list[Span]:
    """As in "5 files +82 -17". The lines are "about" so many if some change has no exact diff."""
    if not files:
        return []
    spans: list[Span] = [(count(len(files), "file"), "number")]
    added = sum(file.added or 0 for file in files)
    removed = sum(file.removed or 0 for file in files)
    if added or removed:
        if any(file.partial or file.added is None for file in files):
            spans.append((", about", "muted"))
        spans += [(f" +{added:,}", "good"), (f" -{removed:,}", "bad")]
    return spans


def what_changed(file: ChangedFile) -> str:
    """The kind of change and its lines, where there is a diff."""
    if file.added is None:
        return how_changed(file)
    lines = f"+{file.added:,} -{file.removed:,}"
    return lines if file.change == "modified" else f"{file.change}, {lines}"


def how_changed(file: ChangedFile) -> str:
    if not file.certain:
        return "may have changed"
    return count(len(file.calls), "call") if file.calls else "cause not known"
