"""OpenCode as a source."""

from __future__ import annotations

import os

from sentience_engine.errors import SentienceError
from sentience_engine.model.events import Located
from sentience_engine.sources.interface import Discovery, Log, Source
from sentience_engine.sources.opencode.own_files import OpenCodeFiles, data_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sentience_engine.model.events import Event
    from sentience_engine.model.messages import Message


class OpenCode(Source):
    name = "opencode"
    title = "OpenCode"
    own_files = OpenCodeFiles()

    def usual_places(self) -> list[str]:
        chosen = os.environ.get("OPENCODE_DB", "")
        return [data_folder(chosen)] if chosen not in ("", ":memory:") else [data_folder()]

    def discover(self, place: str, found: Discovery) -> None:
        from sentience_engine.sources.opencode.locations import sessions_in

        for session_id, path in sessions_in(place, found).items():
            found.logs.append(self._log(session_id, path))

    def log_at(self, session_id: str, place: str) -> Log | None:
        from sentience_engine.sources.opencode.locations import holds

        if not os.path.isfile(place):
            return super().log_at(session_id, place)
        return self._log(session_id, place) if holds(place, session_id) else None

    def read(self, log: Log) -> Iterator[Message | Event]:
        from sentience_engine.sources.opencode.locations import family_of
        from sentience_engine.sources.opencode.session import SessionReader
        from sentience_engine.sources.threads import as_history, joined

        store, ids = family_of(log)
        readers = [SessionReader(each, store.session(each), as_subagent=each != log.session_id) for each in ids]
        yield Located(time=readers[0].started, source=self.name, project=readers[0].project, log=log.path)
        yield from as_history(readers[0].read_copies().steps)
        yield from joined([reader.read() for reader in readers])

    def version(self, log: Log) -> str:
        """One database holds every session, so its own stamp would have them all read again at any change."""
        from sentience_engine.sources.opencode.locations import family_of

        try:
            store, ids = family_of(log)
            return repr([store.version(each) for each in ids])
        except SentienceError:
            return super().version(log)

    def resume_command(self, session_id: str) -> list[str]:
        return ["opencode", "--session", session_id]

    def _log(self, session_id: str, path: str) -> Log:
        return Log(source=self.name, session_id=session_id, path=path, files=(path,))
