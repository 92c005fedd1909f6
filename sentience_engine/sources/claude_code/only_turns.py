"""Reads a session's turns, and passes over all else."""

from itertools import chain

import msgspec

from sentience_engine.model import events
from sentience_engine.model.log import Log
from sentience_engine.sources.claude_code.bare_replies import bare_replies
from sentience_engine.sources.claude_code.transcript import Transcript
from sentience_engine.sources.claude_code.turns import Turns
from sentience_engine.sources.claude_code.whole_session import located


def only_turns(log: Log) -> list[events.Located | events.TurnUsage]:
    """The turns that a whole reading would give. Raises ValueError at a damaged or unusual line."""
    transcripts = [Transcript(path, loads=msgspec.json.decode) for path in log.files]
    found: list[events.Located | events.TurnUsage] = []
    for transcript in transcripts:
        turns = Turns(log.session_id)
        for reply in bare_replies(transcript):
            turns.add(reply)
        found += turns.so_far
    _read_to_first_folder(transcripts)
    return [located(transcripts, log.path), *found]


def _read_to_first_folder(transcripts: list[Transcript]) -> None:
    """A transcript learns its project as it is read."""
    for line in chain.from_iterable(transcripts):
        if line.cwd:
            return
