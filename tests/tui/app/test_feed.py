from queue import Queue
from threading import Event

from sentience_engine.analysis.reading import Reading
from sentience_engine.history.following import Tails
from sentience_engine.record import catalog
from sentience_tui.workers.session_loader import Feed
from sentience_tui.workers.ui_priority import Pace
from tests.sessions import Client

PATIENCE_SECONDS = 30


def test_a_row_does_not_wait_for_a_slow_report_and_stays_once_that_is_done(live, monkeypatch):
    live.prompt("Tidy up")
    snapshots, reporting, may_finish, report = Queue(), Event(), Event(), Reading.report

    def slow_report(reading):
        reporting.set()
        may_finish.wait(PATIENCE_SECONDS)
        return report(reading)

    def next_one():
        snapshot = snapshots.get(timeout=PATIENCE_SECONDS)
        return [row.target for row in snapshot.rows], snapshot.report.overview.totals.tool_calls

    def start(command):
        live.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id=command)

    feed = Feed(catalog.find(live.id), snapshots.put, Pace())
    feed.start()
    try:
        assert next_one() == (["Tidy up"], 0)
        monkeypatch.setattr(Reading, "report", slow_report)
        start("one")
        assert reporting.wait(PATIENCE_SECONDS)
        start("two")
        while "two" not in (seen := next_one())[0]:
            pass
        assert seen == (["Tidy up", "one", "two"], 0)
        may_finish.set()
        while seen[1] < 2:
            seen = next_one()
            assert seen[0] == ["Tidy up", "one", "two"]
    finally:
        feed.stop()


def test_a_tail_finishes_one_session_before_it_moves_on(live, project):
    live.prompt("The first job")
    tails = Tails(None, False, print)
    list(iter(tails.read, None))
    live.bash("echo last words")
    Client(project).prompt("The second job")
    targets = [each.event.payload.target for batch in iter(tails.read, None) for each in batch]
    assert "echo last words" in targets
