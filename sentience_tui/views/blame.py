"""A file's lines, each beside the session and prompt that wrote it."""

from collections.abc import Iterator, Sequence

from sentience_engine.checkpoints.masked import masked_lines
from sentience_engine.history.blame import Blamed
from sentience_tui.views.pane import BLANK, Line, Pane, sentence
from sentience_tui.views.text import count, local

PARTIAL = "Partial: rebuilt from the agent's log, which misses the lines that commands and scripts wrote."


def blamed_file(path: str, content: bytes, chosen: Sequence[Blamed]) -> Pane:
    texts = masked_lines(path, content)
    width = len(str(chosen[-1].line)) if chosen else 0
    lines = [_line(each, texts[each.line - 1], width) for each in chosen]
    return Pane([*lines, *([BLANK] if lines else []), *_legend(path, chosen)])


def _line(blamed: Blamed, text: str, width: int) -> Line:
    left = ((f" {_label(blamed):<18}", "accent"), (f"{blamed.line:>{width}} │ ", "muted"))
    return Line(left, (text.rstrip("\r\n").expandtabs(4), "" if blamed.session_id else "muted"))


def _label(blamed: Blamed) -> str:
    if not blamed.session_id:
        return ""
    prompt = f" #{blamed.prompt}" if blamed.prompt else ""
    return f"{blamed.session_id[:12]}{prompt}{'?' if blamed.uncertain else ''}"


def _legend(path: str, chosen: Sequence[Blamed]) -> Iterator[Line]:
    by_prompt: dict[tuple[str, int | None], list[Blamed]] = {}
    for each in chosen:
        if each.session_id:
            by_prompt.setdefault((each.session_id, each.prompt), []).append(each)
    if not by_prompt:
        yield sentence("No agent is known to have written this.", "muted")
        return
    for own in sorted(by_prompt.values(), key=lambda each: each[0].time or ""):
        left = ((f" {_label(own[0]).rstrip('?'):<18}", "accent"), (f"{local(own[0].time)}  ", "muted"))
        yield Line(left, (own[0].prompt_text or "", ""), ((f"  {count(len(own), 'line')}", "muted"),))
    if any(each.uncertain for each in chosen):
        yield sentence("? marks a line that something else may have written at the same time.", "muted")
    if any(each.partial for each in chosen):
        yield sentence(PARTIAL, "muted")
    first = next(each for each in chosen if each.session_id)
    command = f"sentience blame {path}:{first.line} --open"
    yield Line(((" ", ""),), whole=(("To see that place in the conversation: ", "muted"), (command, "")))
