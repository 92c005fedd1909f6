"""Reads a session's turns and passes over all its other lines, which are most of its bytes."""

from collections.abc import Iterator

import msgspec

from sentience_engine.model import events
from sentience_engine.model.log import Log
from sentience_engine.sources.claude_code.transcript import ReplyLine, Transcript
from sentience_engine.sources.claude_code.turns import Turns


def only_turns(log: Log) -> Iterator[events.Located | events.TurnUsage]:
    """Gives the turns that a whole reading would, through the same counting."""
    project = ""
    for path in log.files:
        transcript = Transcript(path, loads=msgspec.json.decode)
        if not project:
            project = next((line.cwd for line in Transcript(path, loads=msgspec.json.decode) if line.cwd), "")
            yield events.Located(source=log.source, project=project, log=log.path)
        transcript.objects.only_with = b'"assistant"'
        turns = Turns(log.session_id)
        added = [turns.add(line) for line in transcript if isinstance(line, ReplyLine)]
        yield from (turn for turn, is_new in added if is_new)
