"""Codex CLI as a source."""

from __future__ import annotations

from contextlib import suppress

from sentience_engine.model.events import Located
from sentience_engine.sources.codex.hooks import CodexHooks
from sentience_engine.sources.codex.own_files import CodexFiles, codex_home
from sentience_engine.sources.interface import Discovery, Log, Source
from sentience_engine.system.json_values import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sentience_engine.model.events import Event
    from sentience_engine.model.messages import Message


class Codex(Source):
    name = "codex"
    title = "Codex"
    own_files = CodexFiles()
    hooks = CodexHooks()
    session_variable = "CODEX_THREAD_ID"

    def usual_places(self) -> list[str]:
        return [codex_home()]

    def discover(self, place: str, found: Discovery) -> None:
        from sentience_engine.sources.codex.locations import sessions_in

        for session in sessions_in(place, found):
            files = tuple(rollout.path for rollout in session)
            found.logs.append(Log(source=self.name, session_id=session[0].id, path=files[0], files=files))

    def refreshed(self, log: Log) -> Log:
        return self.find(log.session_id, log.path) or log

    def read(self, log: Log) -> Iterator[Message | Event]:
        from sentience_engine.sources.codex.rollout import RolloutReader
        from sentience_engine.sources.threads import as_history, joined

        main = RolloutReader(log.path, as_subagent=False)
        readers = {main.thread.id: main}
        for path in log.files:
            if path != log.path:
                reader = RolloutReader(path, as_subagent=True)
                readers.setdefault(reader.thread.id, reader)  # a backup may hold a thread a second time
        started = main.thread.time
        threads = [reader.read() for reader in readers.values()]
        roots = main.header.get("runtime_workspace_roots")
        folders = [root for root in roots if isinstance(root, str)] if isinstance(roots, list) else []
        others = tuple(folder for folder in folders if folder != main.project)
        yield Located(time=started, source=self.name, project=main.project, log=log.path, folders=others)
        yield from as_history(_steps_before_fork(log.path, text_of(main.header, "forked_from_id"), started))
        yield from joined(threads)

    def resume_command(self, session_id: str) -> list[str]:
        return ["codex", "resume", session_id]


def _steps_before_fork(path: str, parent_id: str, forked_at: str) -> list[Message | Event]:
    """The steps of a fork's ancestors, the oldest first. Its own rollout may hold no copy of them."""
    from sentience_engine.sources.codex.locations import rollout_near
    from sentience_engine.sources.codex.rollout import RolloutReader

    steps: list[Message | Event] = []
    seen = {path}
    with suppress(OSError):  # the fork itself can still be read
        while parent_id and (found := rollout_near(path, parent_id)) and found not in seen:
            seen.add(found)
            parent = RolloutReader(found)
            started = parent.thread.time
            steps[:0] = [step for step in parent.read().steps if step.time <= forked_at or not forked_at]
            parent_id = text_of(parent.header, "forked_from_id")
            forked_at = started
    return steps
