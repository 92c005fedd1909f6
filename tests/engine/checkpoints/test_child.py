"""Running a program without `subprocess`."""

import os

import pytest

from sentience_engine.checkpoints import child


def run(script, stdin=b"", seconds=60):
    return child.run(["sh", "-c", script], dict(os.environ), stdin, seconds)


@pytest.fixture(autouse=True)
def no_pipe_stays_open():
    before = len(os.listdir("/dev/fd"))
    yield
    assert len(os.listdir("/dev/fd")) <= before


def test_more_than_a_pipe_holds_goes_in_and_comes_out():
    text = b"line\n" * 200_000
    assert run("cat; head -c 200000 /dev/zero >&2; exit 3", text) == (3, text, bytes(200_000))


def test_input_that_is_not_read_is_no_error():
    assert run("echo early", bytes(1_000_000)) == (0, b"early\n", b"")


def test_a_slow_program_is_ended():
    with pytest.raises(TimeoutError, match="sh took too long"):
        run("exec sleep 600", seconds=0.05)


def test_a_missing_program_is_an_os_error():
    with pytest.raises(FileNotFoundError):
        child.run(["no-such-program"], {}, b"", 60)
