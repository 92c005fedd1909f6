"""Finds which call a hook's payload is about. See call_ids.py for the ids."""

from __future__ import annotations

import os

from sentience_engine.capture.recent_ids import numbered, stem_and_number
from sentience_engine.model import messages
from sentience_engine.sources.claude_code.call_ids import is_unique, looks_random, stem_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.capture.writer_state import WriterState

_MOST_BYTES = 4 << 20  # of a transcript, that are read to count its calls


class HookCallIds:
    """Counts by the record, and by the agent's transcript, which also has the calls that hooks did not see."""

    def __init__(self, state: WriterState, agent: str | None, transcript: str) -> None:
        self._state = state
        self._recent = state.recent
        self._agent = agent
        self._transcript = transcript

    def of_start(self, given_id: str, input_digest: str) -> str:
        if not given_id or is_unique(given_id):
            return given_id
        stem = stem_of(given_id, self._agent)
        answered = self._answered_in_transcript(stem)
        for call_id in self._running(stem):
            is_same_act = self._recent.running_inputs[call_id] == input_digest
            if is_same_act and stem_and_number(call_id)[1] > answered:
                return call_id  # the hook was delivered twice
        return numbered(stem, max(answered, self._recent.uses(stem)) + 1)

    def of_end(self, given_id: str, input_digest: str) -> str:
        if not given_id or is_unique(given_id):
            return given_id
        stem = stem_of(given_id, self._agent)
        running = self._running(stem)
        alike = [each for each in running if self._recent.running_inputs[each] == input_digest]
        if running:
            return (alike or running)[-1]
        return numbered(stem, max(self._recent.uses(stem), self._answered_in_transcript(stem) + 1))

    def of_unanswered(self, given_id: str, input_digest: str) -> str:
        """For a call that never ran. Empty if only the transcript can tell which it was."""
        stem = stem_of(given_id, self._agent)
        if is_unique(stem) or (looks_random(given_id) and not self._recent.uses(stem)):
            return given_id
        alike = [each for each in self._running(stem) if self._recent.running_inputs[each] == input_digest]
        return alike[-1] if alike else ""

    def _running(self, stem: str) -> list[str]:
        return [each for each in self._recent.running_inputs if stem_and_number(each)[0] == stem]

    def _answered_in_transcript(self, stem: str) -> int:
        """The number of the last call under this stem that has a result there."""
        from sentience_engine.sources.claude_code.conversation import Conversation  # few sessions need these
        from sentience_engine.sources.claude_code.transcript import Transcript

        cursor = self._state.cursors.get(self._transcript) or {}
        offset = cursor.get("offset", 0)
        uses: dict[str, int] = cursor.get("uses") or {}
        answered = uses.get(stem, 0)
        if not os.path.isfile(self._transcript) or os.path.getsize(self._transcript) - offset > _MOST_BYTES:
            return answered
        for _, item in Conversation(Transcript(self._transcript, offset), self._state.session_id, uses):
            if isinstance(item, messages.Result) and stem_and_number(item.id)[0] == stem:
                answered = max(answered, stem_and_number(item.id)[1])
        return answered
