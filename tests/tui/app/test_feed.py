from queue import Queue

from sentience_engine.history.following import Tails
from sentience_engine.record import catalog
from sentience_tui.workers.session_loader import Feed
from sentience_tui.workers.ui_priority import Pace
from tests.sessions import Client

PATIENCE_SECONDS = 30


def test_a_row_does_not_wait_for_a_report_that_is_not_due(live):
    live.prompt("Tidy up")
    snapshots = Queue()

    def next_one():
        snapshot = snapshots.get(timeout=PATIENCE_SECONDS)
        return [row.target for row in snapshot.rows], snapshot.report.overview.totals.tool_calls

    feed = Feed(catalog.find(live.id), snapshots.put, Pace())
    feed.start()
    try:
        assert next_one() == (["Tidy up"], 0)
        feed._next_report = float("inf")  # as in a very long session
        live.hook("PreToolUse", tool_name="Bash", tool_input={"command": "one"}, tool_use_id="one")
        assert next_one() == (["Tidy up", "one"], 0)
        feed._next_report = 0
        assert next_one() == (["Tidy up", "one"], 1)
    finally:
        feed.stop()


def test_a_tail_finishes_one_session_before_it_moves_on(live, project):
    live.prompt("The first job")
    tails = Tails(None, False, print)
    list(iter(tails.read, None))
    live.bash("echo last words")
    Client(project).prompt("The second job")
    targets = [getattr(each.event, "target", "") for batch in iter(tails.read, None) for each in batch]
    assert "echo last words" in targets
