import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sentience_engine.memory import diagnostics
from sentience_engine.memory.hooks import backlog
from sentience_engine.memory.settings import memory_path, settings_file
from tests.engine.memory.sessions import CALM, ERROR, SOLVED, STUCK, TASK, Session, configure, drafts, learn

COMMANDS = [("sentinel",), ("sentience", "memory")]


def fire(run, hook, session, command=COMMANDS[0], **fields):
    done = run(*command, "--hook", hook, input=json.dumps(session.payload(**fields)))
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def imported_by(hook, session, **fields):
    script = "from sentience_tui.cli.scripts import sentinel; sentinel()"
    # The hook silences its output and leaves through os._exit, so that is where to look.
    spy = "import os, sys; log = os.dup(2); end = os._exit\n"
    spy += "os._exit = lambda code: (os.write(log, ' '.join(sys.modules).encode()), end(code))\n"
    command = [sys.executable, "-c", spy + script, "--hook", hook]
    done = subprocess.run(command, input=json.dumps(session.payload(**fields)), capture_output=True, text=True)
    assert "sentience_hooks.memory" in done.stderr.split()
    return set(done.stderr.split())


@pytest.mark.parametrize("command", COMMANDS)
def test_the_hooks_recall_with_no_server(run, command):
    experience, session = learn(), Session()
    answer = json.loads(fire(run, "user-prompt-submit", session, command, prompt=f"{TASK}\n{ERROR}"))
    assert list(answer) == ["systemMessage"]
    assert experience.id in answer["systemMessage"]
    assert fire(run, "user-prompt-submit", session, command, prompt=SOLVED) == "{}\n"
    assert fire(run, "stop", session, command) == ""
    assert experience.id in fire(run, "post-tool-use-failure", Session(), command, error=f"Exit code 1\n{ERROR}")


def test_the_end_of_a_session_is_learnt_from_with_nobody_waiting(run):
    session = Session()
    session.mend()
    assert fire(run, "session-end", session) == ""
    for _ in range(1200):
        if not backlog.waiting():
            break
        time.sleep(0.05)
    session.transcript.unlink()
    assert "1 draft is waiting" in Session().say(CALM)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("arguments", [[], ["no-such-hook"], ["stop", "--no-such-flag"]])
def test_misuse_exits_zero(run, command, arguments):
    done = run(*command, "--hook", *arguments, input="{}")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_bad_input_is_recorded_and_never_shown(run):
    for text in ("", "not json", "[]", '{"session_id": 7}'):
        done = run("sentinel", "--hook", "user-prompt-submit", input=text)
        assert (done.returncode, done.stdout, done.stderr) == (0, "{}\n", "")
    assert "input failed 4 times in the last hour" in run("sentinel", "status").stdout


def test_half_a_character_in_a_prompt_is_no_obstacle(run):
    experience = learn()
    assert experience.id in fire(run, "user-prompt-submit", Session(), prompt=f"{ERROR} \ud83d")


def test_a_disabled_hook_prints_nothing_and_opens_nothing(run):
    configure(enabled=False, debug="invalid")
    assert fire(run, "user-prompt-submit", Session(), prompt=STUCK) == ""
    assert os.listdir(memory_path()) == ["settings.json"]
    assert not imported_by("user-prompt-submit", Session()) & {"sqlite3", "argparse", "msgspec", "typing"}


@pytest.mark.parametrize(
    ("hook", "fields"),
    [
        ("stop", {}),
        ("user-prompt-submit", {"prompt": CALM}),
        ("user-prompt-submit", {"prompt": "Ship it"}),
        ("post-tool-use", {"tool_input": {"command": "make | tail"}, "tool_response": {"stdout": "done"}}),
    ],
)
def test_with_nothing_to_look_up_a_hook_loads_nothing(hook, fields):
    learn()
    assert not imported_by(hook, Session(), **fields) & {"msgspec", "pathlib", "typing", "numpy", "argparse"}
    assert diagnostics.faults() == []


def test_a_fault_report_loads_nothing_while_the_memory_is_empty():
    assert "msgspec" not in imported_by("user-prompt-submit", Session(), prompt=ERROR)


def test_broken_settings_stop_the_hooks_but_lose_no_draft(run):
    session = Session()
    session.mend()
    configure()
    Path(settings_file()).write_text("{")
    assert fire(run, "user-prompt-submit", session, prompt=STUCK) + fire(run, "stop", session) == ""
    assert [fault.component for fault in diagnostics.faults()] == ["settings"] * 2
    configure()
    assert [draft.outcome for draft in drafts()] == ["resolved"]


def test_everything_is_private(run):
    configure(debug=True)
    learn()
    fire(run, "user-prompt-submit", Session(), prompt=ERROR)
    fire(run, "no-such-hook", Session())
    modes = {path.name: path.stat().st_mode & 0o777 for path in Path(memory_path()).iterdir()}
    assert modes == dict.fromkeys(["settings.json", "memory.db", "debug.log", "errors.json"], 0o600) | {
        "backlog": 0o700
    }
