"""Gemini CLI as a source."""

from __future__ import annotations

from sentience_engine.model.events import Located
from sentience_engine.sources.gemini.hooks import GeminiHooks
from sentience_engine.sources.gemini.own_files import GeminiFiles, gemini_home
from sentience_engine.sources.interface import Discovery, Log, Source
from sentience_engine.system.json_values import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sentience_engine.model.events import Event
    from sentience_engine.model.messages import Message


class Gemini(Source):
    name = "gemini"
    title = "Gemini CLI"
    own_files = GeminiFiles()
    hooks = GeminiHooks()
    keeps_logs_days = 30

    def usual_places(self) -> list[str]:
        return [gemini_home("tmp")]

    def discover(self, place: str, found: Discovery) -> None:
        from sentience_engine.sources.gemini.locations import sessions_in

        for session_id, chats in sessions_in(place, found).items():
            files = tuple(chat.path for chat in chats)
            found.logs.append(Log(source=self.name, session_id=session_id, path=files[0], files=files))

    def refreshed(self, log: Log) -> Log:
        from sentience_engine.sources.gemini.locations import files_beside

        return log.replace(files=tuple(dict.fromkeys([*log.files, *files_beside(log.path, log.session_id)])))

    def read(self, log: Log) -> Iterator[Message | Event]:
        from sentience_engine.sources.gemini.chat import Chat
        from sentience_engine.sources.gemini.locations import identify, project_of
        from sentience_engine.sources.threads import joined

        paths: dict[str, list[str]] = {log.session_id: []}
        for path in log.files:
            file = identify(path, Discovery())
            paths.setdefault(file.id if file else log.session_id, []).append(path)
        chats = [Chat(chat_id, paths[chat_id], as_subagent=chat_id != log.session_id) for chat_id in paths]
        main = chats[0]
        project = project_of(log.path, text_of(main.header, "projectHash"), main.texts())
        yield Located(time=main.thread.time, source=self.name, project=project, log=log.path)
        yield from joined([chat.read(project) for chat in chats])

    def resume_command(self, session_id: str) -> list[str]:
        return ["gemini", "--resume", session_id]
