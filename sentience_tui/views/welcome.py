"""What the app says when there is no session to show."""

from sentience_hooks.health.checks import Problem
from sentience_tui.views.pane import BLANK, Line, Pane, sentence
from sentience_tui.views.status import problems
from sentience_tui.views.text import count


def welcome(is_wired: bool, found: list[Problem], past_sessions: int) -> Pane:
    start = [
        sentence("No session is recorded yet. To start, run this in a project:"),
        BLANK,
        sentence("sentience init claude-code", "accent", ("     ", "")),
        BLANK,
        sentence("Then use Claude Code as usual. Waiting here for its first session…", "muted"),
    ]
    if is_wired:
        start = [sentence("This project is set up. Waiting for a Claude Code session to start…")]
    history = f"Import the {count(past_sessions, 'session')} that Claude Code already has"
    return Pane(
        [
            Line(((" Sentience ", "tab"),)),
            BLANK,
            sentence("What Claude Code did, what should worry you, and what it cost.", "heading"),
            BLANK,
            *start,
            *([BLANK, *problems(found[:2]).lines] if found else []),
            BLANK,
            *([sentence(history, "", ("  i  ", "accent"))] if past_sessions else []),
            sentence("Look round a demo session", "", ("  d  ", "accent")),
        ]
    )
