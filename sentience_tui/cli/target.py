"""The session that a command is about."""

from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.record.catalog import SessionRef
from sentience_engine.sources.registry import calling_session
from sentience_tui.cli.output import ADDING_UP, note, noting_if_slow
from sentience_tui.views.text import one_line

OTHERS_NAMED = 5


class NotRecorded(SentienceError):
    """A slash command named its own session, which has no record: the commands can be there without the hook."""


def chosen(target: str | None) -> SessionRef:
    """With no target, it also names the other sessions that could have been meant."""
    if not target:
        return _latest()
    try:
        return sessions.find(target)
    except SentienceError:
        if target == calling_session():
            raise NotRecorded(
                f"nothing is recorded for this session ({target[:12]}). To record it, run `sentience init claude-code` "
                "in its project and restart Claude Code."
            ) from None
        raise


def _latest() -> SessionRef:
    with noting_if_slow(ADDING_UP):
        latest = sessions.latest()
    others = [f"{each.session_id[:12]} ({(each.title or 'no title')[:40]})" for each in latest.also_active]
    if others:
        named = ", ".join(others[:OTHERS_NAMED])
        if len(others) > OTHERS_NAMED:
            named += f" and {len(others) - OTHERS_NAMED} more"
        note(one_line(f"This is session {latest.ref.session_id[:12]}. Also active: {named}."))
    return latest.ref
