"""Claude Code as a source."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import msgspec

from sentience_engine.sources.claude_code import NAME, call_ids, client_status, locations
from sentience_engine.sources.claude_code.own_files import ClaudeFiles
from sentience_engine.sources.interface import Discovery, Log, Source
from sentience_engine.system.hashing import file_stamp

if TYPE_CHECKING:
    from sentience_engine.capture.recorder import Recorder
    from sentience_engine.model import events, messages
    from sentience_engine.model.tools import ToolCall

    Item = messages.Message | events.Event

_MAY_BE_OPEN_SECONDS = 12 * 3600


class ClaudeCode(Source):
    """Finds and reads transcripts. The readers are imported where used, as most commands only look for logs."""

    name = NAME
    title = "Claude Code"
    own_files = ClaudeFiles()
    keeps_logs_days = 30
    session_variable = "CLAUDE_CODE_SESSION_ID"

    def usual_places(self) -> list[str]:
        return locations.project_roots()

    def discover(self, place: str, found: Discovery) -> None:
        from sentience_engine.sources.claude_code.discovery import discover

        discover(place, found)

    def log_at(self, session_id: str, place: str) -> Log | None:
        files = [*filter(os.path.exists, [place]), *locations.subagent_files(place)]
        if not files:
            return None
        return Log(source=NAME, session_id=session_id, path=place, files=tuple(files))

    def find(self, session_id: str, last_known: str) -> Log | None:
        return self.log_at(session_id, locations.find_transcript(session_id, last_known) or last_known)

    def refreshed(self, log: Log) -> Log:
        return log.replace(files=tuple(dict.fromkeys([*log.files, *locations.subagent_files(log.path)])))

    def read(self, log: Log) -> Iterator[Item]:
        from sentience_engine.sources.claude_code.conversation import Conversation
        from sentience_engine.sources.claude_code.transcript import Transcript
        from sentience_engine.sources.claude_code.whole_session import joined

        parts: list[tuple[Conversation, Iterable[Item]]] = []
        for path in log.files:
            conversation = Conversation(Transcript(path, loads=msgspec.json.decode), log.session_id)
            items = (item for _, item in conversation)
            # There may be more subagents than files that can be open at once.
            parts.append((conversation, list(items) if conversation.agent else items))
        return joined(parts, log.path)

    def turns(self, log: Log) -> Iterator[events.Located | events.TurnUsage]:
        from sentience_engine.sources.claude_code.only_turns import only_turns

        try:
            return iter(only_turns(log))
        except (ValueError, RecursionError):  # a damaged or unusual line
            return super().turns(log)

    def version(self, log: Log) -> str:
        return self.versioner()(log)

    def versioner(self) -> Callable[[Log], str]:
        statuses = client_status.Statuses()
        since = (time.time() - _MAY_BE_OPEN_SECONDS) * 1e9

        def version(log: Log) -> str:
            """The transcripts' version, with the client's own status, as an approval may show in no transcript."""
            stamps = list(map(file_stamp, log.files))
            for stamp in stamps:
                if stamp and stamp[1] > since:
                    return repr(stamps) + statuses.not_waiting_since(log)
            return repr(stamps)

        return version

    def catch_up(self, log: Log, recorder: Recorder) -> list[str]:
        from sentience_engine.sources.claude_code.reconcile import Reconciler

        version = self.version(log)
        reconciler = Reconciler(recorder, in_hook=False, loads=msgspec.json.decode)
        reconciler.catch_up(log.files, to_the_end=True)
        for approval in client_status.approvals(log, recorder.state.recent.asked):
            recorder.add(approval)
        recorder.state.log_version = "" if reconciler.left_some else version
        # Hooks may know secrets that the log does not show, and only `archive_log` asks for those.
        is_enough_to_archive = len(reconciler.read_whole) == len(log.files) and not recorder.state.captured_since
        if recorder.messages is not None and is_enough_to_archive:
            from sentience_engine.sources.claude_code.whole_session import joined

            recorder.messages += joined(reconciler.read_whole, log.path)
            recorder.has_all_messages = True
        return reconciler.problems

    def is_foreign(self, log: Log) -> bool:
        from sentience_engine.sources.claude_code.recognition import is_foreign

        return log.files == (log.path,) and is_foreign(log.path)

    def is_unique(self, given_id: str) -> bool:
        return call_ids.is_unique(given_id)

    def parse_tool(self, name: str, arguments: object) -> ToolCall:
        from sentience_engine.sources.claude_code.tools import parse_tool

        return parse_tool(name, arguments)

    def resume_command(self, session_id: str) -> list[str]:
        return ["claude", "--resume", session_id]
