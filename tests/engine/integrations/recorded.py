"""Reads back what a library agent recorded."""

from sentience_engine.history import sessions
from sentience_engine.record import catalog
from sentience_engine.record.verify import verify


def read(session_id):
    """The report, the calls and the turns of a record whose chain is whole."""
    reading = sessions.read(catalog.find(session_id), keep_rows=True)
    assert [verdict.status for verdict in verify(reading.ref.path)] == ["intact"]
    calls = [row for row in reading.state.trace.rows if row.kind == "call"]
    return reading.report(), calls, list(reading.state.turns.all())
