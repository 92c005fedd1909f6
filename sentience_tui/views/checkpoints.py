"""What the checkpoints cover and take up, for `status`, `checkpoints` and `init`."""

from sentience_engine.checkpoints.coverage import Coverage
from sentience_engine.checkpoints.layout import place
from sentience_engine.checkpoints.settings import Settings
from sentience_tui.views.pane import Pane, labelled, warning
from sentience_tui.views.text import count, short_path

MOST_SKIPPED = 3


def consent(chosen: Settings) -> str:
    if not chosen.enabled:
        return "Checkpoints are off, in every project: there is no undo. To turn them on: sentience checkpoints on"
    return (
        f"Checkpoints are on: project files are kept unmasked in {short_path(place())} for {chosen.days:g} days, "
        "for diffs and undo. To decline: sentience checkpoints off"
    )


def coverage(found: Coverage, most_skipped: int | None = MOST_SKIPPED) -> Pane:
    if found.enabled:
        lines = [labelled("State", f"on · kept for {found.days:g} days, up to {size(found.quota_bytes)}", "good")]
    else:
        lines = [labelled("State", "off, so there is no undo. To turn them on: sentience checkpoints on", "muted")]
    if found.enabled or found.sessions:
        used = f"{size(found.used_bytes)} for {count(found.sessions, 'session')} in {short_path(found.folder)}"
        lines.append(labelled("Disk", used))
    if found.files is not None:
        lines.append(labelled("Covered", f"{count(found.files, 'file')} in {short_path(found.root)}"))
    elif found.enabled and not found.limits:
        lines.append(labelled("Covered", "nothing here yet: the next prompt takes the first checkpoint", "muted"))
    skipped = list(found.skipped.items())
    for position, (path, reason) in enumerate(skipped[:most_skipped]):
        lines.append(labelled("" if position else "Skipped", f"{short_path(path, found.root)}: {reason}"))
    if most_skipped and len(skipped) > most_skipped:
        lines.append(labelled("", f"and {len(skipped) - most_skipped:,} more: sentience checkpoints", "muted"))
    return Pane([*lines, *(warning(f"{limit[0].upper()}{limit[1:]}.") for limit in found.limits)])


def size(number: int) -> str:
    for unit, name in ((10**9, "GB"), (10**6, "MB")):
        if number >= unit:
            return f"{round(number / unit, 1):g} {name}"
    return f"{round(number / 1000)} kB"
