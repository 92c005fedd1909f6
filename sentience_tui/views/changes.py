"""A session's changed files as a reader counts them: without scratch files or undone changes, and the busiest first."""

from collections import Counter

from sentience_engine.analysis.report import ChangedFile, Report
from sentience_engine.sessions.scratch_files import lasting_among
from sentience_tui.views.pane import Span
from sentience_tui.views.text import count, short_path


def lasting_files(report: Report) -> list[ChangedFile]:
    files = lasting_among(report)
    return sorted(
        files, key=lambda file: (not file.certain, -(file.added or 0) - (file.removed or 0), -len(file.calls))
    )


def total_of(files: list[ChangedFile], unlisted: int = 0) -> list[Span]:
    """As in "5 files +82 -17". The lines are "about" so many if some change has no exact diff.

    `unlisted` files changed too, but the record has only their number.
    """
    if not files:
        return []
    spans: list[Span] = [(number_of([file.kind for file in files], unlisted), "number")]
    if doubted := sum(not file.certain for file in files):
        spans.append((f" ({doubted:,} in doubt)", "muted"))
    added = sum(file.added or 0 for file in files)
    removed = sum(file.removed or 0 for file in files)
    if added or removed:
        if unlisted:
            spans.append((", at least", "muted"))
        elif any(file.partial or file.added is None for file in files):
            spans.append((", about", "muted"))
        spans += [(f" +{added:,}", "good"), (f" -{removed:,}", "bad")]
    return spans


def number_of(kinds: list[str], unlisted: int = 0) -> str:
    """As in "2 files, 1 folder": nothing tells how many files the other kinds stood for."""
    numbers = Counter(kinds)
    numbers["file"] += unlisted
    return ", ".join(count(numbers[kind], kind) for kind in ("file", "folder", "pattern", "path") if numbers[kind])


def path_of(file: ChangedFile, project: str | None) -> str:
    return short_path(file.path, project) + ("/" if file.kind == "folder" else "")


def what_changed(file: ChangedFile) -> str:
    """The kind of change and its lines, where there is a diff."""
    if not file.certain:
        return how_changed(file)
    if file.added is None:
        return how_changed(file) if file.change == "modified" else file.change
    lines = f"+{file.added:,} -{file.removed:,}"
    return lines if file.change == "modified" else f"{file.change}, {lines}"


def how_changed(file: ChangedFile) -> str:
    if not file.certain:
        return "may have been deleted" if file.change == "deleted" else "may have changed"
    return count(len(file.calls), "call") if file.calls else "cause not known"
