import json
import re
import threading
import time

import pytest
from rich.cells import cell_len

from screenshots.scenes import fixed_clock
from sentience_tui.demo import story
from sentience_tui.views.pane import Pane, sentence
from sentience_tui.widgets import pane, session_layout
from tests.sessions import Client
from tests.tui.app.driving import WIDE, demo, using


def targets(user):
    return [row.target for row in user.screen.trace.rows]


async def test_each_pane_has_the_text_of_its_command(run, monkeypatch):
    async with demo(size=(100, 24)) as user:
        shown = {}
        for key, title in enumerate(["Summary", "Focus", "Key Events", "Full Trace"], 1):
            await user.press(str(key))
            shown[title] = user.app.focused.text
        monkeypatch.setenv("COLUMNS", str(user.app.focused.width))
        await user.press("7")
        pulse = user.app.focused.text
    printed = run("sentience", "open", story.SESSION_ID).stdout
    hint = re.search(r"\n +To hide one.*?lost-work\)", printed, re.DOTALL)[0]
    assert all(text in hint for text in ("sentience profile accept RULE", "force-push", "weakened-tests"))
    # Alone on the screen, Summary also names the worst findings.
    shown["Summary"], replaced = re.subn(r"\n Focus  .*(?:\n {12}.*)*", "", shown["Summary"])
    sections = "\n\n".join(f"{title}\n{text}" for title, text in shown.items())
    assert (printed.replace(hint, "").rstrip("\n").partition("\n\n")[2], replaced) == (sections, 1)
    assert "Why it matters" in pulse
    assert pulse in run("sentience", "pulse", story.SESSION_ID).stdout


async def test_a_small_first_screen_has_the_outcome_the_findings_and_the_cost():
    async with demo() as user:
        assert all(text in user.sees for text in ("2 commits", "failed, failed, passed", "▲ Force push", "about $0."))
        await user.press("enter")
        assert targets(user) == ["git push --force origin fix-refunds"]


async def test_a_finding_leads_to_its_call_and_escape_comes_back():
    async with demo() as user:
        assert "▲ Force push" in user.sees
        await user.press("2", "G", "enter")
        assert targets(user) == ["rm NOTES.txt"]
        await user.press("enter")
        assert "should stay out of the commit" in user.screen.detail.text
        await user.press("a")
        assert user.app.clipboard.startswith("accept:\n  - rule: lost-work\n")
        await user.press("escape", "escape")
        assert (user.screen.pane, user.app.focused.link) == ("focus", ("finding", "2"))
        assert len(targets(user)) == 34


async def test_files_and_cost_lead_to_their_calls():
    async with demo() as user:
        await user.press("5")
        assert "⏎ Open" in user.sees
        await user.press("G", "k", "k", "enter")
        assert targets(user) == ["sed -i 's/int(share \\* 100)/to_cents(share)/' shop/refunds.py"]
        await user.press("escape", "6", "G", *"kkk", "enter")
        assert [row.tool for row in user.screen.trace.rows] == ["Agent", "Bash", "Read", "Read", "Read"]
        await user.press("escape", "k", "enter")
        assert len(targets(user)) == 4
        assert all(row.agent for row in user.screen.trace.rows)
        await user.press("escape", "G", "enter")
        assert user.screen.trace.row.target.startswith("Good. Check it")


async def test_filter_matches_findings_and_copy():
    async with demo() as user:
        await user.press("/", *"push", "enter")
        assert targets(user) == ["git push origin fix-refunds", "git push --force origin fix-refunds"]
        await user.press("j", "escape")
        assert len(targets(user)) == 34
        await user.press("4", "/", *"env", "enter", "G", "escape")
        assert "--env-file" in user.screen.trace.row.target
        await user.press("/", *"push", "escape", "g", "N", "y")
        assert user.app.clipboard == "git push --force origin fix-refunds"
        await user.press("]")
        assert user.screen.trace.row.tests == "failed"
        await user.press("[", "[")
        assert user.screen.trace.row.target == "rm NOTES.txt"
        await user.press("/", *"zzz")
        assert "Nothing matches. Escape clears it." in user.sees


async def test_keys_typed_ahead_keep_their_order():
    async with demo() as user:
        await user.press("/", *"squash", *["backspace"] * 6, *"share", "enter", "enter", "y")
        assert (user.screen.pane, user.app.clipboard[:6]) == ("detail", "sed -i")


async def test_keys_typed_ahead_of_a_dialog_s_closing_reach_the_screen_under_it():
    async with demo() as user:
        await user.press("e", "escape", "ctrl+p")
        await user.waits_for("Search for commands")
        assert "Export to" not in user.sees


async def test_ctrl_c_says_how_to_quit():
    async with demo() as user:
        await user.press("ctrl+c")
        assert "to quit" in "".join(user.told)


async def test_the_working_folder_may_be_removed(home, monkeypatch):
    story.play(time.time())  # first, or the welcome screen would react to the new record as well
    (home / "worktree").mkdir()
    monkeypatch.chdir(home / "worktree")
    async with using() as user:
        (home / "worktree").rmdir()
        await user.press("M")
        assert "sentience memory init" in user.sees
        await user.press("escape")
        await user.press("Q")
        await user.press("escape")
        await user.app.run_action(f"open_session({story.SESSION_ID!r})")
        await user.waits_for("Force push")


async def test_a_session_is_exported_only_once_it_is_all_read():
    async with demo() as user:
        screen, whole = user.screen, user.screen.snapshot
        screen.snapshot = whole._replace(progress=0.5)
        await user.pilot.press("e")
        assert user.screen is screen
        screen.snapshot = whole
        await user.press("e")
        assert "Export to" in user.sees


async def test_the_scrollbar_pauses_following(live):
    live.prompt("A long job")
    for number in range(60):
        live.bash(f"echo {number}")
    async with using(live.id, follow=True) as user:
        await user.pilot.click(user.screen.trace.vertical_scrollbar, offset=(0, 0))
        live.bash("echo later")
        await user.waits_for("+1 new")
        assert "echo later" not in user.sees


async def test_a_fault_in_reading_is_shown(live, monkeypatch):
    live.prompt("The job")
    async with using(live.id) as user:
        monkeypatch.setattr("sentience_tui.workers.session_loader.timeline_of", lambda *_: 1 / 0)
        live.bash("ls")
        await user.waits_for("Reading stopped on an internal error: ZeroDivisionError")


async def test_the_footer_keeps_help_and_quit_at_any_width_and_takes_clicks():
    async with demo(size=(60, 20)) as user:
        await user.press("enter")
        footer = user.sees.split("\n")[-1]
        assert footer.split()[2:4] + footer.split()[-4:] == ["esc", "Back", "?", "Help", "q", "Quit"]
        assert "7 Pulse" in user.sees
        await user.pilot.click("KeyFooter", offset=(footer.index("Help"), 0))
        await user.waits_for("Full Trace: every call")


async def test_the_palette_offers_each_action_once():
    async with using() as user:
        titles = [command.title for command in user.app.get_system_commands(user.screen)]
        assert [titles.count(title) for title in ("Demo", "Import", "Theme", "Focus Next")] == [1, 1, 1, 0]


async def test_failures_show_why():
    async with demo() as user:
        await user.press("x", "g", "j", "j", "enter")
        assert "401 Unauthorized" in user.sees


async def test_folding_and_raw_events():
    async with demo() as user:
        await user.press("4", "g", *"j" * 8, "space")
        assert "+4 folded" in user.sees
        assert user.screen.trace.row.tool == "Agent"
        await user.press("space", "minus")
        assert [row.kind for row in user.screen.trace.rows] == ["prompt"] * 3
        await user.press("minus", "j", "r", "y")
        assert json.loads(user.app.clipboard)["payload"]["target"].startswith("git log")
        await user.press("r")
        assert user.screen.trace.row.target.startswith("git log")


async def test_mouse():
    async with demo(size=WIDE) as user:
        await user.press("4", "g")
        await user.pilot.click("#trace", offset=(30, 3))
        await user.press()
        assert user.screen.detail.subject.tool == "Grep"
        await user.pilot.click("TimelineStrip", offset=(110, 0))
        await user.press()
        assert "gh pr create" in user.screen.trace.row.target
        await user.pilot.click("Tabs", offset=(60, 0))
        await user.press()
        assert user.screen.pane == "cost"


async def test_a_live_session_is_followed_until_the_user_scrolls_back(project):
    client = Client(project)
    client.prompt("Tidy up")
    for step in range(30):
        client.bash(f"echo {step}")
    async with using(client.id, follow=True) as user:
        client.hook("PreToolUse", tool_name="Bash", tool_input={"command": "sleep 99"}, tool_use_id="slow")
        await user.waits_for("sleep 99")
        assert user.screen.trace.row.outcome == "unknown"
        await user.press("k", "k")
        client.bash("echo late")
        client.bash("git push --force origin main")
        await user.waits_for("+2 new")
        await user.waits_until(lambda: user.told)
        assert user.told == ["▲ High finding in shop Force push: git push --force origin main"]
        assert user.screen.trace.row.target == "echo 28"
        await user.press("f")
        assert "following" in user.sees
        assert "echo late" in user.sees
        assert "] Finding" in user.sees


async def test_tail_waits_for_a_session_and_moves_on_to_the_next(project):
    async with using(follow=True, latest=True) as user:
        assert "sentience init claude-code" in user.sees
        for text in ("The first job", "The second job"):
            client = Client(project)
            client.prompt(text)
            await user.waits_for(text)
            client.finish()


async def test_tail_moves_on_from_a_client_that_was_killed_at_work(project, monkeypatch):
    killed = Client(project)
    killed.prompt("The first job")
    async with using(killed.id, follow=True, latest=True) as user:
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + 3600)
        Client(project).prompt("The second job")
        await user.waits_for("The second job")


@pytest.mark.parametrize(
    ("damage", "notice"),
    [
        (lambda path: path.unlink(), "The record was deleted"),
        (lambda path: path.write_bytes(b""), "truncated or replaced"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"echo", b"print")), "truncated or replaced"),
    ],
)
async def test_a_record_that_changes_under_the_app_gives_a_notice(project, damage, notice):
    client = Client(project)
    client.prompt("Tidy up")
    client.bash("echo one && git push --force")
    async with using(client.id, size=WIDE) as user:
        await user.press("enter")
        damage(client.record)
        await user.waits_for(notice)
        await user.press("r", "j", "enter", "escape", "2", "enter", "]", "5", "6")
        assert notice in user.sees


async def test_recorded_text_stays_text(project):
    client = Client(project)
    client.prompt("[bold]fix[/] \x1b[2J 日本語のテキスト \u202eשלום עולם " * 9)
    client.bash("rm [/tmp] x \x1b]0;title\x07 && git push --force [/red]", output="\x1b[31m[/b]漢字" * 99)
    client.bash("echo " + "あa" * 500_000)
    client.call("Write", file_path=f"{project}/[/x]\x1b.py", content="[/y]\tz")
    client.finish()
    async with using(client.id, size=WIDE) as user:
        seen = ""
        for keys in (["enter"], ["escape", "4", "G"], ["k"], ["k"], ["r"], ["5", "enter"], ["6"], ["7"], ["s"]):
            await user.press(*keys)
            assert {cell_len(line) for line in user.sees.split("\n")} == {WIDE[0]}
            seen += user.sees
    assert all(text in seen for text in ("[bold]fix[/]", "rm [/tmp] x ␛]0;", "あaあa", "שלום", "[/y]"))
    assert not {"\x1b", "\x07", "\u202e"} & set(seen)


async def test_it_says_when_the_transcript_is_gone(project):
    client = Client(project)
    client.prompt("Tidy up")
    client.bash("make", error="Exit code 2\nno rule")
    client.finish()
    client.transcript.unlink()
    async with using(client.id) as user:
        await user.press("x", "enter")
        assert "no rule" in user.sees
        assert "The transcript is gone" in user.sees


async def test_a_sentience_governor_record_gets_its_commands_from_the_transcript(project, run):
    client = Client(project, hooked=False)
    call = client.bash("make deploy", output="Deployed to staging")
    payloads = {
        "AGENT_REGISTERED": {"agent_id": "claude-code-1", "vendor_id": "claude-code"},
        "SCOPE_ASSERTED": {"tool_id": "Bash", "target_system": "shell", "tool_use_id": call},
    }
    events = [{"event_type": kind, "session_id": client.id, "payload": each} for kind, each in payloads.items()]
    record = project / "old.jsonl"
    record.write_text("".join(json.dumps(event) + "\n" for event in events))
    async with using(record) as user:
        assert "not all checked" in user.sees
        assert targets(user) == ["make deploy"]
        await user.press("4", "enter")
        assert "Deployed to staging" in user.sees
    assert "make deploy" in run("sentience", "open", record).stdout
    (printed,) = json.loads(run("sentience", "open", record, "--json").stdout)["calls"]
    assert (printed["target"], printed["outcome"]) == ("make deploy", "ok")


async def test_capture_problems_are_shown(project, run):
    run("sentience", "init", "claude-code", cwd=project)
    (project / ".claude" / "settings.json").write_text('{"disableAllHooks": true}')
    client = Client(project)
    client.prompt("Tidy up")
    async with using(client.id) as user:
        await user.waits_for("The hook is turned off")


async def test_export_never_overwrites(home):
    name = story.SESSION_ID[:12]
    async with demo() as user:
        await user.press("e", "enter")
        await user.press("e", "enter")
        await user.press("e", "G", "k", "enter")
    assert "Force push" in (home / f"sentience-{name}.md").read_text()
    assert (home / f"sentience-{name}-2.md").exists()
    assert len((home / f"sentience-{name}-turns.csv").read_text().splitlines()) == 1 + 34


async def test_the_theme_is_remembered_but_not_under_no_color(monkeypatch):
    async with demo() as user:
        await user.press("t")
    monkeypatch.setenv("NO_COLOR", "1")
    async with demo() as user:
        strips = user.screen._compositor.render_strips()
        assert any(segment.style.reverse and "Force push" in segment.text for strip in strips for segment in strip)
        colours = {colour for strip in strips for each in strip for colour in (each.style.color, each.style.bgcolor)}
        assert all(colour is None or colour.is_default for colour in colours)
    monkeypatch.delenv("NO_COLOR")
    async with demo() as user:
        assert user.app.theme == "sentience-light"
        for theme in ("ansi-light", "nord", "textual-dark"):
            user.app.theme = theme
            await user.press()
            assert "Force push" in user.sees


async def test_palette_help_and_the_companion_screens():
    with fixed_clock():
        async with demo() as user:
            await user.press("ctrl+p")
            await user.waits_until(lambda: type(user.app.focused).__name__ == "CommandInput")
            await user.press(*"cost")
            await user.waits_until(lambda: user.screen.query_one("CommandList").highlighted is not None)
            await user.press("enter")
            await user.waits_for("By cause")
            await user.press("?")
            assert all(text in user.screen.page.text for text in ("Cost: ", "Raw events", "POL-001"))
            for key, name in {"M": "MemoryScreen", "Q": "QualityScreen"}.items():
                await user.press("escape", key)
                assert type(user.screen).__name__ == name


async def test_a_long_sessions_panes_are_renewed_away_from_the_keys(monkeypatch):
    threads = []

    def spy(report):
        threads.append(threading.current_thread())
        return Pane([sentence(f"renewal {len(threads)}")])

    monkeypatch.setattr(pane, "SLOW_VIEW_SECONDS", float("inf"))
    async with demo(size=WIDE) as user:
        monkeypatch.setattr(session_layout, "focus", spy)
        for limit, renewal in ((10**6, "renewal 1"), (1, "renewal 2")):
            monkeypatch.setattr(session_layout, "LONG_SESSION_EVENTS", limit)
            user.screen.panes.draw(user.screen.snapshot.report)
            await user.waits_for(renewal)
    assert [each is threading.main_thread() for each in threads] == [True, False]
