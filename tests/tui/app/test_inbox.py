from sentience_engine.history.index import sync
from sentience_engine.system.settings import update_section
from tests.tui.app.driving import WIDE, using
from tests.tui.app.test_board import session


def order(user, *texts):
    return sorted(texts, key=user.sees.index)


async def test_questions_come_first_then_work_with_its_action(project):
    session(project, "The asker").finish("It is fixed.\n\nShould expired codes raise an error?", end=False)
    worker = session(project, "The worker")
    worker.hook("PreToolUse", tool_name="Bash", tool_input={"command": "make slow"}, tool_use_id="toolu_1")
    session(project, "The finisher").finish()
    async with using(start="sessions", size=WIDE) as user:
        expected = ["The asker", "Should expired codes raise", "The worker", "Bash make slow", "The finisher"]
        assert order(user, *expected) == expected
        assert "no change was seen" in user.sees
        await user.press("r")
        assert order(user, "The asker", "The worker") == ["The worker", "The asker"]
        assert "reviewed" in user.sees
        await user.press("r")
        assert "1 waiting for you" in user.sees


async def test_a_session_is_unread_until_opened_and_again_after_more_work(project):
    client = session(project, "Fix the rounding in the cart")
    client.finish(end=False)
    async with using(start="sessions") as user:
        assert "• Fix the rounding" in user.sees
        await user.press("enter")
        await user.press("escape")
        assert "•" not in user.sees
        client.prompt("More")
        client.finish("That too.", end=False)
        await user.waits_for("• Fix the rounding")


async def test_renaming_and_taking_the_name_back(project, monkeypatch):
    monkeypatch.setattr("sentience_tui.workers.rescans.LEAST_SECONDS", 300)
    session(project, "The job").finish()
    async with using(start="sessions") as user:
        await user.press("n")
        await user.press(*"[b]Mine", "enter")
        await user.waits_for("[b]Mine")
        await user.press("n")
        await user.press("backspace", "enter")
        await user.waits_for("The job")


async def test_a_key_leads_from_an_alert_to_its_call(project):
    async with using(start="sessions") as user:
        client = session(project, "The job")
        call = client.bash("git push --force")
        client.bash("ls")
        await user.waits_until(lambda: user.told)
        await user.press("exclamation_mark")
        assert (user.screen.feed.ref.session_id, user.screen.trace.row.id) == (client.id, call)


async def test_a_running_session_is_followed_without_reading_history(project, monkeypatch):
    monkeypatch.setattr("sentience_tui.screens.board.FIRST_ROWS", 2)
    monkeypatch.setattr("sentience_tui.workers.rescans.LEAST_SECONDS", 300)
    for number in range(4):
        session(project, f"Old job {number}").finish()
    client = session(project, "The job")
    async with using(start="sessions") as user:
        assert "3 older" in user.sees
        with monkeypatch.context() as patch:
            patch.delattr(sync, "synchronise")
            for command in ("make one", "make two"):
                client.bash(command)
                await user.waits_for(f"Bash {command}")
        await user.press("G", "enter")
        assert "Old job 0" in user.sees


async def test_the_first_import_leads_to_the_digest_and_that_to_a_finding(project):
    client = session(project, "From last month", hooked=False)
    call = client.bash("git push --force")
    client.bash("ls")
    client.finish()
    async with using() as user:
        await user.press("i")
        await user.press("enter")
        await user.waits_for("Should worry you")
        await user.press("j", "enter")
        assert user.screen.trace.row.id == call


async def test_a_budget_that_is_reached_raises_an_alert(project):
    update_section("budgets", {"monthly": 0.01})
    session(project, "The job").finish()
    async with using(start="sessions") as user:
        await user.waits_until(lambda: user.told)
        assert user.told == ["Budget reached $0.02 is spent of your monthly budget of $0.01."]
