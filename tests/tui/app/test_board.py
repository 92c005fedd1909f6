import os
import threading
import time

from sentience_engine.history.index import reading, storing
from sentience_engine.quality.project import LATEST_REPORT
from sentience_tui.app import SentienceApp
from tests.sessions import Client
from tests.tui.app.driving import User, using


def session(project, prompt, **options):
    time.sleep(0.002)  # times are recorded to the millisecond
    client = Client(project, **options)
    client.prompt(prompt)
    return client


async def test_new_sessions_appear_and_one_that_waits_is_announced(project):
    session(project, "The old job").finish()
    async with using(start="sessions") as user:
        new = session(project, "The new job")
        await user.waits_for("The new job")
        new.hook("PermissionRequest", tool_name="Bash")
        await user.waits_for("1 waiting for you")
        await user.waits_until(lambda: user.told)
        assert user.told == ["shop needs you May it use Bash?"]
        await user.press("g", "c")
        assert user.app.clipboard == f"cd {project} && claude --resume {new.id}"
        await user.press("enter")
        assert user.screen.feed.ref.session_id == new.id
        await user.press("escape")
        assert "The old job" in user.sees


async def test_a_narrow_board_shows_that_an_error_stopped_a_session(project):
    failed = session(project, "The night job")
    failed.hook("StopFailure", error="overloaded", last_assistant_message="Overloaded")
    failed.hook("SessionEnd", reason="other")
    async with using(start="sessions", size=(80, 24)) as user:
        await user.waits_for("! failed")


async def test_search_opens_the_call_that_touched_a_file(project):
    wanted = session(project, "Fix the cart")
    wanted.bash("ls")
    call = wanted.edit("cart.py")
    wanted.finish()
    other = session(project, "Something else")
    other.edit("tax.py")
    async with using(other.id) as user:
        await user.press("s", "/", *"file:cart.py since:x")
        assert "is not a time" in user.sees
        await user.press("backspace", *"7d")
        await user.press("enter", "enter")
        assert (user.screen.feed.ref.session_id, user.screen.trace.row.id) == (wanted.id, call)
        await user.press("escape")
        assert "file:cart.py since:7d" in user.sees


async def test_usage_leads_to_a_project_s_sessions(project):
    session(project, "In the shop").finish()
    dear = session(project.with_name("api"), "In the api")
    dear.bash("ls")
    dear.finish()
    async with using(start="sessions") as user:
        await user.press("3", "b", "b", "b")
        assert "12,990" in user.sees
        await user.press("enter")
        assert "In the api" in user.sees
        assert "In the shop" not in user.sees


async def test_running_sessions_are_merged_by_time(project):
    session(project, "Over already").finish()
    clients = [session(project, f"Job {number}") for number in range(2)]
    async with using(start="watch") as user:
        clients.append(session(project, "Job 2"))
        for step, number in enumerate([1, 0, 2, 1]):
            time.sleep(0.002)
            clients[number].bash(f"echo {step}")
        await user.waits_until(lambda: len(user.screen.trace.rows) == 7)
        rows = [row.target for row, _ in user.screen.trace.rows]
        assert rows == ["Job 0", "Job 1", "Job 2", "echo 0", "echo 1", "echo 2", "echo 3"]
        await user.press("k", "enter")
        assert (user.screen.feed.ref.session_id, user.screen.trace.row.target) == (clients[2].id, "echo 2")
        assert "new (f follows)" not in user.sees


async def test_an_ended_session_keeps_its_rows_until_a_new_one_needs_the_room(project, monkeypatch):
    monkeypatch.setattr("sentience_tui.screens.watch.MOST_SESSIONS", 2)
    first = session(project, "First")
    async with using(start="watch") as user:

        async def shows(*targets):
            await user.waits_until(lambda: tuple(row.target for row, _ in user.screen.trace.rows) == targets)

        first.bash("ls")
        first.finish()
        await user.waits_for("1 ended")
        assert user.screen.feeds == {}
        first.prompt("Resumed")
        await shows("First", "ls", "Resumed")
        first.finish()
        session(project, "Second")
        await shows("First", "ls", "Resumed", "Second")
        session(project, "Third")
        await shows("Second", "Third")
        session(project, "Fourth")
        await shows("Third", "Fourth")
        assert len(user.screen.feeds) == 2
        assert "1 older session left out" in user.sees


async def test_new_rows_are_counted_while_old_ones_give_way(project, monkeypatch):
    monkeypatch.setattr("sentience_tui.screens.watch.ROWS_EACH", 4)
    client = session(project, "The job")
    for step in range(5):
        client.bash(f"echo {step}")
    async with using(start="watch") as user:
        await user.press("k")
        client.bash("echo late")
        await user.waits_for("+1 new")
        assert user.screen.trace.rows[user.screen.trace.cursor][0].target == "echo 3"


async def test_quality_is_of_the_open_session_s_project(project):
    client = session(project, "The job")
    (project / ".git").mkdir()
    (project / LATEST_REPORT).parent.mkdir(parents=True)
    (project / LATEST_REPORT).write_text("{")
    async with using(start="sessions") as user:
        await user.press("Q")
        assert "No quality report yet" in user.sees
        await user.app.run_action(f"open_session({client.id!r})")
        await user.press("Q", "Q")
        assert "could not be read" in user.sees
        await user.press("escape")
        assert user.screen.feed.ref.session_id == client.id


async def test_the_first_start_says_when_the_records_cannot_be_listed(monkeypatch):
    def refuse():
        raise PermissionError(13, "Permission denied", "traces")

    monkeypatch.setattr("sentience_engine.record.catalog.record_files", refuse)
    async with using() as user:
        assert "traces: permission denied" in user.sees


async def test_a_burst_of_alerts_is_one_notice(project, monkeypatch):
    monkeypatch.setattr("sentience_tui.app.ALERT_SECONDS", 600)
    async with using(start="sessions") as user:
        client = session(project, "The job")
        for branch in ("one", "two", "three"):
            client.bash(f"git push --force origin {branch}")
        await user.waits_until(lambda: "2 more" in "".join(user.told))
        assert user.told == ["▲ High finding in shop Force push: git push --force origin three\nand 2 more alerts"]


async def test_the_first_start_offers_to_import(project):
    session(project, "From last month", hooked=False).finish()
    async with using() as user:
        assert "Import the 1 session" in user.sees
        await user.press("i")
        assert "1 new" in user.sees
        await user.press("enter")
        await user.waits_for("From last month")


async def test_other_screens_can_open_a_session_by_id(project):
    client = session(project, "The job")
    async with using(start="sessions") as user:
        await user.app.run_action("open_session('[/nothing]')")
        await user.app.run_action(f"open_session({client.id!r})")
        await user.press()
        assert user.screen.feed.ref.session_id == client.id
        assert "[/nothing]" in user.told[0]


async def test_the_newest_sessions_show_while_older_ones_are_read(project, monkeypatch):
    for name in ("The old job", "The new job"):
        client = session(project, name, hooked=False)
        client.finish()
        os.utime(client.transcript, (1e9, 1e9) if "old" in name else None)
    may_go_on, read = threading.Event(), reading.read

    def held_back(job):
        if job.ref.session_id != client.id:
            may_go_on.wait(20)
        return read(job)

    monkeypatch.setattr(reading, "read", held_back)
    monkeypatch.setattr(storing, "_FIRST_WRITE", 1)
    app = SentienceApp(None, start="sessions")
    async with app.run_test() as pilot:
        user = User(pilot)
        await user.waits_for("The new job")
        assert "Still reading older sessions" in user.sees and "The old job" not in user.sees
        may_go_on.set()
        await user.waits_for("The old job")
        assert "Still reading" not in user.sees
