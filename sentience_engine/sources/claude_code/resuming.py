"""Gives a resumed or forked session the secrets, and the open request for one, of the conversation that it continues.

A fork's hooks do not name its parent, and its copy of the history is written only after its first prompt, or even
its first calls. So any of the latest sessions in its folder may be the parent. Masking their secrets does no harm.
"""

from __future__ import annotations

import os
from contextlib import suppress

from sentience_engine.capture.observer import Observer
from sentience_engine.capture.writer_state import WriterState
from sentience_engine.masking.known import KnownSecrets
from sentience_engine.model.events import Stopped
from sentience_engine.record.format import record_path
from sentience_engine.sources.claude_code.conversation import Conversation
from sentience_engine.sources.claude_code.locations import subagent_of
from sentience_engine.sources.claude_code.own_files import ClaudeFiles
from sentience_engine.sources.claude_code.transcript import Transcript
from sentience_engine.sources.claude_code.transcript_steps import TranscriptSteps
from sentience_engine.sources.jsonl import start_of_last
from sentience_engine.system.hashing import file_stamp
from sentience_engine.system.times import now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.capture.recorder import Recorder

MOST_SESSIONS = 50
MOST_READ = 4  # the latest, and those that have no saved state
TAIL_BYTES = 512 << 10


def inherit_secrets(recorder: Recorder) -> None:
    """Updates the recorder's state, and records nothing."""
    state = recorder.state
    own = KnownSecrets(state.secrets.saved())
    others = _other_transcripts(state.log)[-MOST_SESSIONS:]
    unread = []
    any_asked = False
    for path in others:
        session_id = os.path.basename(path).removesuffix(".jsonl")
        other = WriterState.saved(session_id, record_path(session_id))
        state.secrets.update(other.secrets)
        any_asked |= other.secret_asked_at is not None
        is_likeliest = path == others[-1]  # read in any case, as a state that was rebuilt knows no secrets
        if is_likeliest or not other.has_events:
            unread.append(path)
    state.secrets.update(own)  # last, as the oldest go when there are too many
    last_stop = _learn_from_end(state.log, recorder)
    if last_stop:  # the history is there, so there is no need to guess
        any_asked = last_stop.wants_secret
    else:
        for path in unread[-MOST_READ:]:
            stop = _learn_from_end(path, recorder)
            any_asked |= stop is not None and stop.wants_secret
    if any_asked:
        state.secret_asked_at = now()


def _other_transcripts(own: str) -> list[str]:
    """Those of the other sessions in the same folder, the least recently changed first."""
    try:
        paths = [entry.path for entry in os.scandir(os.path.dirname(own)) if entry.name.endswith(".jsonl")]
    except OSError:
        return []
    others = [path for path in paths if path != own and not subagent_of(path)]
    return sorted(others, key=lambda path: (file_stamp(path) or (0, 0))[1])


def _learn_from_end(path: str, recorder: Recorder) -> Stopped | None:
    """Learns the secrets in the end of a transcript. Returns its last closing reply."""
    if not os.path.isfile(path):
        return None
    with suppress(OSError):
        conversation = Conversation(Transcript(path, start_of_last(TAIL_BYTES, path)), recorder.state.session_id)
        observer = Observer(recorder.state, recorder.policy, [ClaudeFiles()])
        steps = TranscriptSteps(conversation, recorder, observer).steps
        return next((step.event for step in reversed(steps) if isinstance(step.event, Stopped)), None)
    return None
