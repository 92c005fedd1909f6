"""What a source must provide for its agent's sessions to work everywhere."""

from __future__ import annotations

from sentience_engine.model.value import Value
from sentience_engine.rules.scope import AgentFiles
from sentience_engine.system.hashing import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sentience_engine.model.events import Event
    from sentience_engine.model.messages import Message


class Log(Value):
    """Where an agent keeps one session."""

    source: str
    session_id: str
    path: str  # the main file, or the database. It may be gone, while subagents' files remain
    files: tuple[str, ...]  # all of the session's files that exist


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
    keeps_logs_days: int | None = None  # if the agent deletes old logs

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
        Ids must be the same at each reading, as that is how a repeat is known.
        """
        raise NotImplementedError

    def find(self, session_id: str, last_known: str) -> Log | None:
        """One session's log, where it was last seen or in the usual places."""
        for place in filter(None, [last_known, *self.usual_places()]):
            found = Discovery()
            self.discover(place, found)
            for log in found.logs:
                if log.session_id == session_id:
                    return log
        return None

    def version(self, log: Log) -> str:
        """A value that changes whenever `read` may give something else."""
        return repr([file_stamp(path) for path in log.files])

    def resume_command(self, session_id: str) -> list[str]:
        """The words that resume a session in its project's folder; none if that cannot be done."""
        return []
