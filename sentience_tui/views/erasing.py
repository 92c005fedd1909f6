"""What `forget` is about to remove, and what it and `redact` have done."""

from sentience_engine.analysis.report import Overview
from sentience_engine.history.erasing import Redacted
from sentience_engine.history.filters import project_name
from sentience_tui.views.pane import Line, Pane, sentence, warning
from sentience_tui.views.text import count, local

_STILL_IN_LOGS = "The agent's own transcripts are not Sentience's to change, and still hold"


def forgetting_preview(session_ids: list[str], overviews: dict[str, Overview], with_copies: list[str]) -> Pane:
    lines = [_session(session_id, overviews.get(session_id)) for session_id in session_ids]
    if with_copies:
        others = ", ".join(session_id[:12] for session_id in with_copies)
        lines.append(warning(f"A fork and its parent hold the same turns. These keep their copy: {others}"))
    return Pane(lines)


def forgotten(sessions: int, has_logs: bool) -> Pane:
    lines = [sentence(f"Forgot {count(sessions, 'session')}.", "heading")]
    if has_logs:
        lines.append(sentence(f"{_STILL_IN_LOGS} what was said.", "muted"))
    return Pane(lines)


def redacted(result: Redacted) -> Pane:
    counts = {"record": result.records, "conversation": result.conversations, "other place": result.other_places}
    places = ", ".join(count(number, noun) for noun, number in counts.items() if number)
    done = f"Redacted in {places}." if places else "Nothing stored held exactly that text."
    advice = f"It is masked from now on. {_STILL_IN_LOGS} it. If it is a secret, replace it."
    return Pane([sentence(done, "heading"), sentence(advice, "muted")])


def _session(session_id: str, overview: Overview | None) -> Line:
    left = ((f" {session_id[:12]}  ", "muted"),)
    if not overview:
        return Line(left)
    about = ((f"{local(overview.last_active):<16}  ", "muted"), (f"{project_name(overview.project)[:30]}  ", "accent"))
    return Line((*left, *about), (overview.title or "", ""))
