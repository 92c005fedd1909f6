"""What `forget` is about to remove, and what it and `redact` have done."""

from sentience_engine.history.erasing import Redacted, Stored
from sentience_engine.history.filters import project_name
from sentience_tui.views.pane import Line, Pane, sentence, warning
from sentience_tui.views.text import count, local

_STILL_IN_LOGS = "The agent's own transcripts are not Sentience's to change, and still hold"


def forgetting_preview(chosen: list[Stored]) -> Pane:
    lines = list(map(_session, chosen))
    with_copies = {other for each in chosen for other in each.sharing} - {each.ref.session_id for each in chosen}
    if with_copies:
        others = ", ".join(session_id[:12] for session_id in sorted(with_copies))
        lines.append(warning(f"A fork and its parent hold the same turns. These keep their copy: {others}"))
    return Pane(lines)


def forgotten(chosen: list[Stored]) -> Pane:
    lines = [sentence(f"Forgot {count(len(chosen), 'session')}.", "heading")]
    if any(each.ref.log for each in chosen):
        lines.append(sentence(f"{_STILL_IN_LOGS} what was said.", "muted"))
    return Pane(lines)


def redacted(result: Redacted) -> Pane:
    counts = {"record": result.records, "conversation": result.conversations, "other place": result.other_places}
    places = ", ".join(count(number, noun) for noun, number in counts.items() if number)
    done = f"Redacted in {places}." if places else "Nothing stored held exactly that text."
    advice = f"It is masked from now on. {_STILL_IN_LOGS} it. If it is a secret, replace it."
    return Pane([sentence(done, "heading"), sentence(advice, "muted")])


def _session(session: Stored) -> Line:
    when = (f" {session.ref.session_id[:12]}  {local(session.last_active):<16}  ", "muted")
    return Line((when, (f"{project_name(session.project)[:30]}  ", "accent")), (session.title or "", ""))
