"""What a source must provide for its agent's sessions to work everywhere."""

from __future__ import annotations

import os

from sentience_engine.model.events import Located, TurnUsage
from sentience_engine.model.log import Log
from sentience_engine.rules.scope import AgentFiles
from sentience_engine.system.hashing import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from sentience_engine.capture.recorder import Recorder
    from sentience_engine.model.events import Event
    from sentience_engine.model.messages import Message
    from sentience_engine.model.tools import ToolCall
    from sentience_engine.sources.hooks import Hooks

__all__ = ["Discovery", "Log", "Source"]


class Discovery:
    """What a search for logs found."""

    def __init__(self) -> None:
        self.places: list[str] = []  # where it looked
        self.logs: list[Log] = []
        self.problems: list[str] = []


class Source:
    """One coding agent. A new one needs `name`, `title`, `usual_places`, `discover` and `read`."""

    name: str  # as in JSON and on the command line
    title: str  # as people write it
    own_files = AgentFiles()
    hooks: Hooks | None = None  # if `init` can wire sentience-agent-hook into it
    keeps_logs_days: int | None = None  # if the agent deletes old logs
    session_variable = ""  # that names the session in the environment of the commands that it runs

    def usual_places(self) -> list[str]:
        """The folders or files where the agent keeps its logs for this user."""
        raise NotImplementedError

    def discover(self, place: str, found: Discovery) -> None:
        """Adds this agent's logs in a file or folder to `found`, and passes over any other file."""
        raise NotImplementedError

    def read(self, log: Log) -> Iterator[Message | Event]:
        """The whole session, in order, subagents included, and without what it copied from another.

        Whatever has text to judge or keep is a Message. The rest are events: Located (first, with the project),
        TurnUsage, SubagentStarted, Compacted, ApiFailed, Titled, and a Gap for what could not be read.
        A fork's History follows Located.
        Ids must be the same at each reading, as that is how a repeat is known.
        """
        raise NotImplementedError

    def is_foreign(self, log: Log) -> bool:
        """Whether a log that `discover` took for its name alone turns out to be some other kind of file."""
        return False

    def turns(self, log: Log) -> Iterator[Located | TurnUsage]:
        """Only what tokens and cost need. A source can make the first `usage` quick by reading less for this."""
        return (item for item in self.read(log) if isinstance(item, Located | TurnUsage))

    def log_at(self, session_id: str, place: str) -> Log | None:
        """One session's log, if it is in this file or folder."""
        found = Discovery()
        if os.path.exists(place):
            self.discover(place, found)
        return next((log for log in found.logs if log.session_id == session_id), None)

    def find(self, session_id: str, last_known: str) -> Log | None:
        """One session's log, where it was last seen or in the usual places."""
        logs = (self.log_at(session_id, place) for place in [last_known, *self.usual_places()])
        return next(filter(None, logs), None)

    def refreshed(self, log: Log) -> Log:
        """The log with any files that it has gained since it was found, if that is quick to tell."""
        return log

    def version(self, log: Log) -> str:
        """A value that changes whenever `read` may give something else."""
        return repr([file_stamp(path) for path in log.files])

    def versioner(self) -> Callable[[Log], str]:
        """`version`, for one look at many logs. A source can do once what it would for each."""
        return self.version

    def catch_up(self, log: Log, recorder: Recorder) -> list[str]:
        """Gives the recorder what its record lacks, and returns what could not be read.

        This reads the whole log, and the recorder drops the repeats. A source that can go on
        from where it stopped keeps its own cursors in `recorder.state.cursors`.
        """
        from sentience_engine.capture.whole_log import record_whole_log

        version = self.version(log)
        problems = record_whole_log(self.read(log), recorder, self.own_files)
        recorder.state.log_version = version
        return [f"{log.path}: {problem}" for problem in problems]

    def is_unique(self, given_id: str) -> bool:
        """Whether a call's id is one of this agent's that no other session can have, unless as a copy."""
        return False

    def parse_tool(self, name: str, arguments: dict[str, Any]) -> ToolCall:
        """The neutral kind of one of the agent's tools."""
        from sentience_engine.model.tools import other_call

        return other_call(name, arguments)

    def resume_command(self, session_id: str) -> list[str]:
        """The words that resume a session in its project's folder; none if that cannot be done."""
        return []
