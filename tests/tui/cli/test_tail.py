import json
import subprocess
from threading import Timer

import pytest

from tests.agent_logs import Rollout
from tests.conftest import SCRIPTS
from tests.sessions import Client


@pytest.fixture
def tail():
    started = []

    def tail(*arguments):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen([SCRIPTS / "sentience", "tail", *arguments], text=True, **pipes)
        started.append((process, Timer(60, process.kill)))
        started[-1][1].start()
        return process

    yield tail
    for process, timer in started:
        timer.cancel()
        with process:
            process.kill()


def read_to(stream, text):
    lines = []
    for line in stream:
        lines.append(line)
        if text in line:
            return lines
    raise AssertionError(f"{text!r} never came after {lines}")


def test_it_waits_then_prints_a_line_for_each_event(project, tail):
    process = tail()
    read_to(process.stderr, "Waiting for a session")
    client = Client(project)
    client.prompt("Ship\nit \x1b[2J")
    client.bash("git push --force origin main", error="Exit code 1")
    client.finish()
    lines = read_to(process.stdout, "SESSION_ENDED")
    assert len(lines) == len(client.events())
    text = "".join(lines)
    assert "Ship ⏎ it ␛[2J" in text
    assert "▲ SCOPE_ASSERTED       Bash git push --force origin main  Force push" in text
    assert "failed in 12ms: Exit code 1  (Bash git push --force origin main)" in text


def test_json_lines_are_the_record_and_a_closed_pipe_ends_it_quietly(project, tail):
    client = Client(project)
    client.prompt("Ship it")
    client.finish()
    process = tail(client.id, "--json")
    assert list(map(json.loads, read_to(process.stdout, "SESSION_ENDED"))) == client.events()
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (0, "")


def test_all_takes_running_new_and_resumed_sessions(project, tail):
    ended, running, new = Client(project), Client(project), Client(project)
    ended.prompt("Long over")
    ended.finish()
    running.prompt("Still going")
    process = tail("--all")
    lines = read_to(process.stdout, "Still going")
    new.prompt("Just begun")
    lines += read_to(process.stdout, "Just begun")
    ended.prompt("Back again")
    lines += read_to(process.stdout, "Back again")
    assert lines[-1].startswith(ended.id[:8])
    assert "Long over" not in "".join(lines)


def test_it_tells_of_a_record_that_is_replaced_or_deleted(project, tail):
    client = Client(project)
    client.prompt("Ship it")
    process = tail(client.id)
    read_to(process.stdout, "Ship it")
    client.record.write_text(client.record.read_text().replace("Ship it", "Sink the ship"))
    read_to(process.stderr, "truncated or replaced")
    read_to(process.stdout, "Sink the ship")
    client.record.unlink()
    read_to(process.stderr, "was deleted")


@pytest.mark.parametrize(("arguments", "error"), [(["tail", "a/b"], "no such file"), (["browse"], "needs a terminal")])
def test_errors_take_one_line(run, arguments, error):
    result = run("sentience", *arguments)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert error in result.stderr


@pytest.mark.parametrize("arguments", [(), ("--all",), ("01a2",)])
def test_a_session_that_has_only_a_log_is_followed_and_gets_no_record(home, project, tail, arguments):
    rollout = Rollout(home, cwd=project)
    rollout.prompt("Ship it")
    rollout.usage("r1")
    process = tail(*arguments, "--json")
    read_to(process.stdout, "Ship it")
    for name in ("one", "two"):
        rollout.call(name, "exec_command", cmd=f"echo {name}")
        assert "".join(read_to(process.stdout, f"echo {name}")).count("SCOPE_ASSERTED") == 1
    assert not list(home.glob(".sentience/traces/*/*.jsonl"))


def test_it_stays_with_a_session_that_is_still_at_work(project, tail):
    first = Client(project)
    first.prompt("The first")
    process = tail()
    read_to(process.stdout, "The first")
    Client(project).prompt("The second")
    first.bash("echo still here")
    assert "The second" not in "".join(read_to(process.stdout, "still here"))
