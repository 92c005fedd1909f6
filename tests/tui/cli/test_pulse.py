import os
import pty
import re
import stat
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from sentience_engine.capture import observer, transaction
from tests.conftest import SCRIPTS
from tests.governor import Trace
from tests.sessions import Client


def one_turn(session_id="aaaa-1111", day=1):
    return Trace(session_id, day).clean_call("Read", "c1").turn("t1", 100, "c1")


def saved(home):
    return sorted((home / ".sentience/reports").glob("*"))


def test_it_opens_with_what_needs_attention_and_the_cost(sentience, live):
    live.prompt("Ship it")
    live.bash("git push --force")
    live.finish()
    done = sentience("pulse")
    headings = [line for line in done.out.splitlines() if line[:1].strip()]
    assert headings[0].startswith("shop · Ship it")
    assert headings[1:3] == ["Focus", "Tokens and cost"]
    assert "▲ Force push" in done.out
    assert "Cost about $0.03 at list prices" in done.words
    assert "Tokens 8,660 20 in · 40 out · 600 cache read" in done.words
    assert (done.code, done.err) == (0, "")


def test_the_part_before_capture_is_shown_apart(sentience, past):
    past.prompt("Earlier work")
    past.bash("ls", tokens=(1000, 0, 0, 0))
    past.hooked = True
    past.prompt("Go on")
    past.finish()
    result = sentience("pulse", "--json").json
    assert result["undeclared_intent"]["total_tokens"] == 4330
    assert result["before_capture"]["tokens"]["total"] == 1000
    assert re.search(r"1,000 tokens .*: before capture, and not in the figures above", sentience("pulse").words)


def test_turns_with_no_call_do_not_read_as_declared(sentience):
    Trace().call("Read", "c1").turn("t1", 750, "c1").turn("t2", 250).save()
    words = sentience("pulse").words
    assert "Undeclared 750 75.0% 1 turn Declared 0 0.0% 0 turns Tool-free 250 25.0% 1 turn" in words
    assert "No intent was ever declared" in words
    assert "gave POL-001 to reads too" in words
    assert sentience("pulse", "--json").json["findings"] == []


@pytest.mark.parametrize("command", [["pulse"], ["analyze", "undeclared-intent"], ["status"]])
def test_a_governor_record_may_include_turns_from_before_capture(sentience, live, command):
    path = Trace().turn("old", 100).save()
    assert "its totals include any from before capture" in sentience(*command, path).words
    live.prompt("go")
    live.finish()
    assert "before capture" not in sentience(*command, live.id).words


def test_text_switches_to_the_newest_session_with_tokens(sentience):
    one_turn("oldest", 1).save(), one_turn("older", 2).save()
    Trace("newest", 3).call("Bash", "c1", "EXECUTE", ["HIGH_CONSEQUENCE_DETECTED"]).save()
    words = sentience("pulse").words
    assert words.startswith("? The latest session, newest, has no token data")
    assert "The latest has 1 finding: sentience pulse newest" in words
    assert "Session older" in words
    assert sentience("pulse", "--json").json["session_id"] == "newest"
    assert "Session newest" in sentience("pulse", "newest").words
    gated = sentience("pulse", "--fail-on", "high")
    assert (gated.code, "Session newest" in gated.words) == (3, True)


def test_no_tokens_is_never_shown_as_zero(sentience):
    Trace().call("Read", "c1").save()
    words = sentience("pulse").words
    assert "No token data" in words
    assert "0.0%" not in words
    assert "No violations" not in words


@pytest.mark.parametrize("form", [[], ["--json"]])
@pytest.mark.parametrize(
    ("commands", "failing"),
    [
        (["git push --force"], {"high", "medium", "low"}),
        (["touch ~/notes.md"], {"medium", "low"}),
        (["make"] * 3, {"low"}),
        (["ls"], set()),
    ],
)
def test_the_gate_fails_on_a_finding_that_severe_or_worse(sentience, live, form, commands, failing):
    live.prompt("go")
    for command in commands:
        live.bash(command, error="Exit code 2" if command == "make" else None)
    live.finish()
    for level in ("high", "medium", "low"):
        done = sentience("pulse", "--fail-on", level, *form)
        assert (done.code, "gate failed" in done.err) == ((3, True) if level in failing else (0, False))
        assert done.json["session_id"] == live.id if form else "Focus" in done.out


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_the_gate_fails_when_it_could_not_tell(sentience, live, home, form):
    live.prompt("go")
    transaction.update(live.id, "claude-code", lambda recorder: recorder.add(observer.gap("The disk was full.")))
    (home / "empty.jsonl").touch()
    targets = {live.id: "1 gap", one_turn().save(b"{torn\n"): "1 damaged line", "empty.jsonl": "no events"}
    for target, reason in targets.items():
        done = sentience("pulse", target, "--fail-on", "high", *form)
        assert (done.code, reason in done.err) == (3, True)
        assert sentience("pulse", target, *form).code == 0


def test_a_broken_profile_fails_the_gate_even_once_it_is_mended(sentience, live, home):
    (home / ".sentience").mkdir()
    (home / ".sentience/profile.yaml").write_text("task_boundary: {signals: 3}")
    live.prompt("go")
    for _ in ("broken", "mended"):
        done = sentience("pulse", "--fail-on", "high")
        assert (done.code, "profile's rules were not applied" in done.err) == (3, True)
        (home / ".sentience/profile.yaml").unlink(missing_ok=True)


@pytest.mark.parametrize("rules", ["[", "{tool: [deploy]}", "{tools: ['(deploy']}"])
def test_calls_judged_without_a_rule_fail_the_gate_for_good(sentience, live, home, rules):
    live.prompt("go")
    (home / ".sentience/profile.yaml").write_text(f"high_consequence: {rules}")
    assert sentience("pulse", "--fail-on", "high").code == 3
    live.bash("./deploy")
    live.bash("./deploy again")
    (home / ".sentience/profile.yaml").unlink()
    done = sentience("pulse", "--fail-on", "high", "--json")
    assert (done.code, done.json["gaps"], "without some of your rules" in done.json["caveats"][0]) == (3, 1, True)


@pytest.mark.parametrize(
    ("profile", "code"),
    [
        ("owner: me\nreviewed: 2026-01-02\ntask_boundary: {note: loose}", 0),
        ("tools: deploy", 3),
        ("task_boundary: {signal: time_gap}", 3),
        ("high_consequence: {pattern: deploy}", 3),
        ("dangerous: [deploy]", 3),
    ],
)
def test_an_unknown_key_fails_the_gate_unless_it_is_only_a_label(sentience, live, home, profile, code):
    live.prompt("go")
    (home / ".sentience/profile.yaml").write_text(profile)
    live.bash("ls")
    assert sentience("pulse", "--fail-on", "high").code == code
    assert any("left out" in str(each) for each in sentience("status", "--json").json["problems"]) == bool(code)
    assert sentience("profile", "validate", "--strict").code == 1


def test_an_accepted_finding_passes_the_gate(sentience, live):
    live.prompt("go")
    live.bash("git push --force")
    assert sentience("pulse", "--fail-on", "high").code == 3
    sentience("profile", "accept", "force-push")
    assert sentience("pulse", "--fail-on", "high").code == 0


def test_a_saved_report_is_private_and_recorded_text_stays_text(sentience, home, project):
    live = Client(project, "../a/b")
    live.transcript = home / "transcript.jsonl"
    live.prompt("<script>x</script> ![a](http://example.com/a.png)\n```\n# Heading \x1b[2J")
    live.bash("git push --force # ````\n````\n<b>")
    done = sentience("pulse", "--save")
    (path,) = saved(home)
    assert re.fullmatch(r"pulse-\.\._a_b-\d{8}T\d{6}\.md", path.name)
    assert f"Saved to {path}" in done.out
    assert (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(path.parent.stat().st_mode)) == (0o600, 0o700)
    tokens = MarkdownIt().parse(path.read_text())
    assert {token.type for token in tokens} == {"heading_open", "inline", "heading_close", "fence"}
    assert any("<script>" in token.content for token in tokens if token.type == "fence")
    assert not any("<" in token.content for token in tokens if token.type == "inline")
    assert "\x1b" not in path.read_text() + done.out


def test_json_and_a_pipe_neither_ask_nor_save(run, home):
    one_turn().save()
    assert "Save" not in run("sentience", "pulse", input="y\n").stdout
    assert "Not saved" in run("sentience", "pulse", "--json", "--save").stderr
    assert saved(home) == []


@pytest.mark.parametrize(
    ("flags", "typed", "asks", "saves"),
    [([], b"\n", True, 1), ([], b"n\n", True, 0), ([], b"\x04", True, 0), (["--no-prompt"], b"\n", False, 0)],
)
def test_a_terminal_is_asked_whether_to_save(home, flags, typed, asks, saves):
    one_turn().save()
    ours, theirs = pty.openpty()
    with subprocess.Popen([SCRIPTS / "sentience", "pulse", *flags], stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        os.write(ours, typed)
        shown = b"".join(iter(lambda: read_terminal(ours), b""))
    os.close(ours)
    assert (b"Save this report" in shown, len(saved(home))) == (asks, saves)


def read_terminal(descriptor):
    try:
        return os.read(descriptor, 65536)
    except OSError:  # the other side has closed
        return b""


@pytest.mark.parametrize("command", ["pulse", "status", "explain", "verify"])
def test_a_pipe_needs_no_rich(live, command):
    live.prompt("go")
    live.bash("git push --force")
    live.finish()
    code = f"import sys; from sentience_tui.cli.main import main; main([{command!r}]); sys.exit('rich' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("sentience pulse", 0),
        ("sentience pulse --fail-on high", 3),
        ("sentience pulse --json --fail-on high", 3),
        ("sentience analyze undeclared-intent --json", 0),
        ("sentience status", 0),
        ("sentience explain", 0),
        ("sentience demo declare-intent", 0),
        ("sentience verify", 3),
        ("sentience-cli .sentience/traces/claude-code", 0),
    ],
)
def test_a_closed_pipe_changes_no_exit_code_and_gives_no_traceback(home, command, code):
    trace = Trace()
    for number in range(200):
        trace.call("Bash", f"c{number}", "EXECUTE", ["HIGH_CONSEQUENCE_DETECTED"]).turn(f"t{number}", 5, f"c{number}")
    del trace.events[4]
    trace.save()
    reader, writer = os.pipe()
    os.close(reader)
    script, *arguments = command.split()
    done = subprocess.run([SCRIPTS / script, *arguments], cwd=home, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == code
    assert all("gate failed" in line for line in done.stderr.splitlines())


def test_a_call_whose_turn_was_never_written_is_said_to_lack_its_tokens(sentience, live):
    missing = "Calls with no turn in the transcript, whose tokens are missing: 1."
    live.prompt("go")
    live.bash("ls")
    assert "whose tokens" not in sentience("pulse").out
    live.hook("PreToolUse", tool_name="Bash", tool_input={"command": "pwd"}, tool_use_id="toolu_lost")
    live.finish(end=False)
    assert ("have not come in so far: 1." in sentience("pulse").out, live.report().caveats) == (True, [])
    assert [sentience(command, "--json").json["calls_without_turn"] for command in ("pulse", "open")] == [1, 1]
    live.finish()
    assert (sentience("pulse").out.count("whose tokens"), live.report().caveats) == (1, [missing])
