"""Claude Code as a source."""

from __future__ import annotations

import heapq
import os
from collections.abc import Iterator
from operator import itemgetter
from typing import TYPE_CHECKING

import msgspec

from sentience_engine.model import events, messages
from sentience_engine.sources.claude_code import NAME, locations
from sentience_engine.sources.claude_code.own_files import ClaudeFiles
from sentience_engine.sources.interface import Discovery, Log, Source

if TYPE_CHECKING:
    from sentience_engine.capture.recorder import Recorder
    from sentience_engine.model.tools import ToolCall
    from sentience_engine.sources.claude_code.conversation import Conversation

Item = messages.Message | events.Event


class ClaudeCode(Source):
    """Its readers are imported where they are used, as most commands only look for logs."""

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
        """Turns come last, as any line may add to one."""
        from sentience_engine.sources.claude_code.conversation import Conversation
        from sentience_engine.sources.claude_code.transcript import Transcript

        conversations = []
        streams = []
        for path in log.files:
            transcript = Transcript(path, loads=msgspec.json.decode)
            conversations.append(Conversation(transcript, log.session_id))
            stream = _with_times(conversations[-1], is_subagent=transcript.agent is not None)
            # There may be more subagents than files that can be open at once.
            streams.append(iter(list(stream)) if transcript.agent else stream)
        turns = []
        located = False
        for _, item in heapq.merge(*streams, key=itemgetter(0)):
            if not located:
                located = True
                yield events.Located(source=NAME, project=conversations[0].project, log=log.path)
            if isinstance(item, events.TurnUsage):
                turns.append(item)
            else:
                yield item
        yield from turns
        yield from filter(None, (conversation.title() for conversation in conversations))

    def catch_up(self, log: Log, recorder: Recorder) -> list[str]:
        from sentience_engine.sources.claude_code.reconcile import Reconciler

        version = self.version(log)
        reconciler = Reconciler(recorder, in_hook=False, loads=msgspec.json.decode)
        reconciler.catch_up(log.files, to_the_end=True)
        recorder.state.log_version = "" if reconciler.left_some else version
        return reconciler.problems

    def is_unique(self, given_id: str) -> bool:
        return given_id.startswith(("toolu_", "req_", "msg_")) and len(given_id) >= 20

    def parse_tool(self, name: str, arguments: object) -> ToolCall:
        from sentience_engine.sources.claude_code.tools import parse_tool

        return parse_tool(name, arguments)

    def resume_command(self, session_id: str) -> list[str]:
        return ["claude", "--resume", session_id]


def _with_times(conversation: Conversation, is_subagent: bool) -> Iterator[tuple[str, Item]]:
    """Each item with the latest time so far, so that a file keeps its own order whatever its clock did."""
    reached = ""
    for _, item in conversation:
        if is_subagent and not reached:
            yield item.time, conversation.introduction().replace(time=item.time)
        reached = max(reached, item.time or "0")
        yield reached, item
