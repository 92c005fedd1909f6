"""How much is stored, and what is about to be lost."""

from sentience_engine.history.storage import WARNING_DAYS, Storage
from sentience_tui.views.pane import Line, labelled
from sentience_tui.views.text import count


def storage_lines(storage: Storage) -> list[Line]:
    parts = [f"{name} {size(number)}" for name, number in storage.bytes.items() if number]
    lines = [labelled("Disk", " · ".join([size(sum(storage.bytes.values())), *parts]))]
    if not storage.archive_enabled:
        return [*lines, labelled("Archive", "off: replies and output last only as long as the agent's logs", "muted")]
    lines.append(labelled("Archive", f"{count(storage.conversations, 'conversation')} kept"))
    if storage.near_deletion:
        unkept = f"{count(storage.near_deletion, 'session')} not kept"
        warning = f"{unkept}, which the agent may delete within {WARNING_DAYS} days. Run: sentience import"
        lines.append(labelled("", warning, "medium"))
    return lines


def size(number: int) -> str:
    for least, unit in ((10**9, "GB"), (10**6, "MB"), (10**3, "kB")):
        if number >= least * 0.9995:
            return f"{number / least:.3g} {unit}"
    return count(number, "byte")
