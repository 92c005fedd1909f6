"""Past sessions, and short ways to ask the history about them."""

import json
from pathlib import Path

from sentience_engine.history.importing import import_sessions
from sentience_engine.history.session_list import list_sessions
from sentience_engine.sources.registry import discover
from sentience_engine.system import paths
from tests.sessions import Client


def past(project, session_id=None, prompt="Fix the cart", **options):
    """Two turns, one prompt and one call."""
    client = Client(project, session_id, **{"hooked": False} | options)
    client.prompt(prompt)
    client.bash("pytest -q")
    client.finish()
    return client


def fork(parent, session_id=None, **rewritten):
    """Copies the parent's transcript, as the client does, and goes on without hooks."""
    child = Client(parent.project, session_id, hooked=False, clock=parent.clock)
    lines = [json.loads(line) | {"sessionId": child.id} | rewritten for line in parent.transcript.open()]
    child.transcript.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return child


def bring_in(*places):
    return import_sessions(discover(list(map(str, places))))


def counts():
    """Each session's prompts, calls and turns."""
    sessions = list_sessions().sessions
    return {each.session_id: (each.totals.prompts, each.totals.tool_calls, each.totals.turns) for each in sessions}


def record_bytes():
    return {path.name: path.read_bytes() for path in Path(paths.records_folder()).glob("*")}
