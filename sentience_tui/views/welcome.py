"""What the app says when there is no session to show."""

from sentience_engine.sources.registry import all_sources
from sentience_hooks.health.checks import Problem
from sentience_tui.views.pane import BLANK, Line, Pane, sentence
from sentience_tui.views.status import problems
from sentience_tui.views.text import count


def welcome(is_wired: bool, found: list[Problem], past_sessions: dict[str, int]) -> Pane:
    """`past_sessions` has the number of logs for the title of each agent that has any."""
    others = ", ".join(f"init {source.name}" for source in all_sources() if source.hooks)
    start = [
        sentence("No session is recorded yet. To start, run this in a project:"),
        BLANK,
        sentence("sentience init claude-code", "accent", ("     ", "")),
        sentence(f"or: {others}", "muted", ("     ", "")),
        BLANK,
        sentence("Then use your agent as usual. Waiting here for its first session…", "muted"),
    ]
    if is_wired:
        start = [sentence("This project is set up. Waiting for a Claude Code session to start…")]
    history = f"Import the {count(sum(past_sessions.values()), 'session')} of {', '.join(sorted(past_sessions))}"
    if len(past_sessions) == 1:
        [(agent, number)] = past_sessions.items()
        history = f"Import the {count(number, 'session')} that {agent} already has"
    return Pane(
        [
            Line(((" Sentience ", "tab"),)),
            BLANK,
            sentence("What your coding agents did, what should worry you, and what it cost.", "heading"),
            BLANK,
            *start,
            *([BLANK, *problems(found[:2]).lines] if found else []),
            BLANK,
            *([sentence(history, "", ("  i  ", "accent"))] if past_sessions else []),
            sentence("Look round a demo session", "", ("  d  ", "accent")),
        ]
    )
