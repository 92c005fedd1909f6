from threading import get_ident

from sentience_engine.analysis.findings.detectors import Detectors
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically
from tests.tui.app.driving import using

OPEN_THE_LAST_CALL = ("4", "G", "enter")


def save_profile(text):
    write_atomically(paths.home("profile.yaml"), text.encode())


async def test_the_copied_lines_accept_every_path_of_a_finding(live):
    live.prompt("Take notes")
    live.bash("touch ~/one.md ~/two.md")
    async with using(live.id) as user:
        await user.press(*OPEN_THE_LAST_CALL, "a")
        assert all(f'match: "~/{name}.md"' in user.screen.detail.text for name in ("one", "two"))
        save_profile(user.app.clipboard)
        await user.waits_for("Wrote outside the project: accepted by your profile.")
    assert live.findings() == []


async def test_a_write_to_an_added_folder_is_not_put_down_to_the_profile(live, home):
    live.prompt("Take notes")
    live.bash("touch ~/notes/one.md")
    live.line(
        "attachment",
        attachment={"type": "environment", "snapshot": {"additionalWorkingDirectories": [f"{home}/notes"]}},
    )
    live.finish()
    assert ([row.rules for row in live.rows()][-1], live.findings()) == (("outside-project",), [])
    async with using(live.id) as user:
        await user.press(*OPEN_THE_LAST_CALL)
        assert "touch ~/notes/one.md" in user.screen.detail.text
        assert "your profile" not in user.screen.detail.text


async def test_a_call_that_is_ahead_of_the_report_is_not_called_accepted(live):
    live.prompt("Ship it")
    async with using(live.id) as user:
        await user.press("4")
        feed = user.screen.feed
        feed._report_seconds, feed._next_report = 60, float("inf")  # as in a very long session
        live.bash("git push --force")
        await user.waits_for("git push --force")
        await user.press(*OPEN_THE_LAST_CALL)
        assert "git push --force" in user.screen.detail.text
        assert "accepted" not in user.screen.detail.text
        feed._report_seconds = feed._next_report = 0
        await user.waits_until(lambda: "It replaces history" in user.screen.detail.text)


async def test_only_the_reading_thread_asks_the_detectors(live, monkeypatch):
    askers, hits = set(), Detectors.hits
    monkeypatch.setattr(Detectors, "hits", lambda *values, **named: askers.add(get_ident()) or hits(*values, **named))
    live.prompt("Take notes")
    live.bash("touch ~/one.md")
    async with using(live.id) as user:
        await user.press(*OPEN_THE_LAST_CALL, "a")
        assert 'match: "~/one.md"' in user.app.clipboard
    assert len(askers) == 1
