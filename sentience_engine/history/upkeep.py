"""The work that is too long for a hook: keeping its session's conversation, and every few hours any others."""

from contextlib import suppress

from sentience_engine.archive import schedule
from sentience_engine.archive.exclusions import archive_settings
from sentience_engine.capture.writer_state import WriterState
from sentience_engine.errors import SentienceError
from sentience_engine.record import catalog
from sentience_engine.record.format import record_path
from sentience_engine.sessions.archiving import archive_log
from sentience_engine.sources import registry


def keep_up(session_id: str, source_name: str) -> None:
    """Several may run at once: the archive and the record each have their lock, and drop repeats."""
    state = WriterState.load(session_id, record_path(session_id))
    source = registry.source_named(source_name)
    if source and (log := source.find(session_id, state.log)):
        archive_log(log)  # first, as the log may be about to go
        if state.has_unread_history:
            from sentience_engine.history.session_import import import_session

            import_session(log)
    if schedule.is_sweep_due():
        sweep()


def sweep() -> None:
    """What fails here is tried again at the next sweep, and `status` says if a session is about to be lost."""
    schedule.note_sweep()
    settings = archive_settings()
    if not settings["enabled"]:
        return
    discovery = registry.discover()
    if settings["every_project"] and schedule.keeps_every_project():
        from sentience_engine.history.importing import import_sessions

        import_sessions(discovery)
        return
    recorded = {ref.session_id for ref in catalog.all_sessions()}
    for log in discovery.logs:
        if log.session_id in recorded:
            with suppress(SentienceError, OSError):
                archive_log(log)
