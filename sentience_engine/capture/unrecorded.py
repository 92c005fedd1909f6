"""What a session's transcripts hold and its record lacks, as the lines that a writer would add. Nothing is written."""

import os

import msgspec

from sentience_engine.capture import sources, store
from sentience_engine.capture.reconcile import Reconciler, session_files
from sentience_engine.record.catalog import SessionRef
from sentience_engine.system import paths


class Unrecorded:
    def __init__(self, ref: SessionRef, transcript: str, may_have_moved: bool) -> None:
        self._recorder = store.recorder_for(ref.session_id, ref.path)
        state, self.policy_stamp = self._recorder.state, self._recorder.policy.stamp
        found = sources.find_transcript(ref.session_id, transcript) if may_have_moved else None
        state.transcript = state.located[1] = found or transcript
        self.skipped = {
            path: at["skipped"] for path, at in state.all_cursors().items() if at["skipped"] and os.path.exists(path)
        }
        """How much of each transcript hooks had no time for. That is costly to read, and does not change."""

    def lines(self, with_skipped: bool) -> list[bytes]:
        if not (self._recorder.state.sequence or paths.shared_record()):
            return []  # no writer can follow this record, as when it was saved as an array, so all would look new
        store.add_spooled(self._recorder)
        reconciler = Reconciler(self._recorder, bounded=False, thorough=with_skipped, loads=msgspec.json.decode)
        reconciler.catch_up(session_files(self._recorder.state), flush=True)
        return self._recorder.lines
