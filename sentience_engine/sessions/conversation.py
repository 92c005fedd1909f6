"""A session's conversation as it is now: what the archive has kept, and what its log has gained since."""

from threading import Lock

from sentience_engine.archive.exclusions import is_forgotten
from sentience_engine.archive.format import Conversation, DamagedError, Header
from sentience_engine.archive.keeping import joined
from sentience_engine.archive.store import ARCHIVE, load
from sentience_engine.archive.texts import with_texts
from sentience_engine.capture.writer_state import secrets_met_by_hooks
from sentience_engine.model.events import Event
from sentience_engine.model.log import Log
from sentience_engine.model.messages import Message
from sentience_engine.record.format import record_path
from sentience_engine.sources.registry import all_sources, source_named, source_of
from sentience_engine.system.hashing import file_stamp

NOT_KEPT = "this session's conversation was not kept, and its agent's log is gone or never existed."


class ConversationReader:
    """Reads again only after a change, and stores nothing. Safe to share between threads."""

    def __init__(self, session_id: str) -> None:
        self._session_id = session_id
        self._lock = Lock()
        self._version: object = None
        self._conversation: Conversation | None = None

    def read(self, source: str = "", log_path: str = "") -> Conversation | None:
        """`source` and `log_path` say where the log was last seen, if that is known."""
        with self._lock:
            if is_forgotten(self._session_id):
                return None
            log = self._find_log(source, log_path)
            log_version = source_of(log).version(log) if log else ""
            version = (log_version, file_stamp(ARCHIVE.path(self._session_id)))
            if version != self._version:
                self._conversation = self._current(log, log_version)
                self._version = version
            return self._conversation

    def _find_log(self, source_name: str, log_path: str) -> Log | None:
        if not log_path:
            try:
                header = ARCHIVE.header(self._session_id)
            except DamagedError:
                header = None
            if header:
                source_name, log_path = header.source, header.log
        named = source_named(source_name)
        sources = [named] if named else all_sources()[::-1]
        logs = (source.find(self._session_id, log_path if named else "") for source in sources)
        return next(filter(None, logs), None)

    def _current(self, log: Log | None, log_version: str) -> Conversation | None:
        try:
            stored = load(self._session_id)
        except DamagedError:
            if not log:
                raise
            stored = None
        if not log or (stored and stored.header.log_version == log_version):
            return stored
        return joined(stored or Conversation(Header(session_id=self._session_id), []), without_known_secrets(log))


def conversation_of(session_id: str, source: str = "", log_path: str = "") -> Conversation | None:
    """None if nothing was kept and there is no log."""
    return ConversationReader(session_id).read(source, log_path)


def without_known_secrets(log: Log) -> list[Message | Event]:
    """All that a log holds, less the secrets that hooks know. A fork's own log may not give away its parent's."""
    read = list(source_of(log).read(log))
    secrets = secrets_met_by_hooks(log.session_id, record_path(log.session_id))
    if not secrets:
        return read
    return [with_texts(item, secrets.mask_known) if isinstance(item, Message) else item for item in read]
