"""A program is run to its end, whatever it does with its streams."""

import os
import signal

import pytest

from sentience_engine.system import programs


def run(script, stdin=b"", seconds=60):
    return programs.run(["sh", "-c", script], {"PATH": os.environ["PATH"], "WORD": "given"}, stdin, seconds)


def test_its_code_output_and_errors_come_apart():
    assert run("echo $WORD; echo wrong >&2; exit 3") == (3, b"given\n", b"wrong\n")


def test_more_than_a_pipe_holds_passes_both_ways():
    content = bytes(range(256)) * 8000
    assert run("tee /dev/stderr", content) == (0, content, content)


def test_it_may_leave_its_input_unread():
    assert run("echo early", bytes(1 << 20)) == (0, b"early\n", b"")


def test_one_that_a_signal_ends_has_no_code_of_success():
    assert run("kill -9 $$")[0] == -9


@pytest.mark.parametrize("streams", ["", "<&- >&- 2>&-"])
def test_a_slow_one_is_killed(monkeypatch, streams):
    started, start = [], programs._start
    monkeypatch.setattr(programs, "_start", lambda *values: started.append(start(*values)) or started[0])
    with pytest.raises(TimeoutError):
        run(f"exec sleep 600 {streams}", seconds=0.05)
    with pytest.raises(ProcessLookupError):
        os.kill(started[0], 0)


def test_a_missing_one_leaves_no_file_open():
    before = len(os.listdir("/dev/fd"))
    with pytest.raises(FileNotFoundError):
        programs.run(["no-such-program"], {}, b"", 60)
    assert len(os.listdir("/dev/fd")) <= before


def test_its_output_comes_although_the_ends_of_children_are_ignored():
    usual = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert run("echo done") == (0, b"done\n", b"")
        with pytest.raises(TimeoutError):
            run("exec sleep 600", seconds=0.05)
    finally:
        signal.signal(signal.SIGCHLD, usual)
