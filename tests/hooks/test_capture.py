"""The installed hook, as a process: under bad input, and under faults."""

import fcntl
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sentience_engine.capture.observer import Observer
from sentience_engine.record import format as record
from sentience_engine.sources.claude_code import hook_events
from sentience_engine.sources.claude_code.hook_events import HookCall
from tests.conftest import SCRIPTS

HOOK = SCRIPTS / "sentience-claude-code-hook"


def hook(payload, **options):
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    done = subprocess.run([HOOK], input=data, capture_output=True, timeout=120, **options)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def pre(client, call_id, command="ls"):
    return client.payload("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id=call_id)


def call_ids(client):
    return [row.id for row in client.rows() if row.kind == "call"]


def assert_chained(client):
    previous, number = "", 0
    for line in client.record.read_bytes().splitlines():
        body, found, own = line.rpartition(record.HASH_KEY)
        if found and own.endswith(b'"}'):
            number += 1
            assert own[:-2].decode() == record.chain_hash(previous, body)
            assert json.loads(line)["event_sequence_number"] == number
            previous = own[:-2].decode()
    assert number


def limited(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"{",
        b"[1]",
        b"\xff\xfe",
        b"[" * 100_000,
        b'{"session_id": "a", "hook_event_name": "New"}',
        b'{"session_id": 1}',
    ],
    ids=["empty", "cut", "list", "bytes", "deep", "unknown event", "wrong type"],
)
def test_bad_input_is_met_in_silence_and_leaves_no_record(home, data):
    hook(data)
    assert not list(home.glob(".sentience/traces/*/*"))


@pytest.mark.parametrize("session_id", ["../x", "/tmp/x", "..", "a\0b", "é\ud83d", "x" * 5000])
def test_an_odd_session_id_stays_inside_our_folder(live, home, session_id):
    hook(pre(live, "a") | {"session_id": session_id})
    assert len(list(home.glob(".sentience/traces/claude-code/*.jsonl"))) == 1
    assert {path.name for path in home.iterdir()} == {"shop", ".sentience"}
    assert {path.name for path in home.glob(".sentience/traces/*")} == {"claude-code"}


def test_a_huge_response_is_recorded_as_a_small_event(live):
    hook(pre(live, "a") | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "{x}" * 7_000_000}})
    assert (live.rows()[-1].outcome, live.record.stat().st_size < 5000) == ("ok", True)


@pytest.mark.parametrize(
    "tool_input", [b'{"command": "%s"}' % (b"x" * (70 << 20)), b"[" * 50_000 + b"]" * 50_000], ids=["size", "nesting"]
)
def test_past_a_limit_the_call_is_still_noted_within_512_megabytes(live, tool_input):
    data = json.dumps(pre(live, "a")).encode().replace(b'{"command": "ls"}', tool_input)
    hook(data, **limited(resource.RLIMIT_AS, 512 << 20))
    assert [(row.id, row.tool, row.traits) for row in live.rows()] == [("a", "Bash", ("not_understood",))]


def test_standard_input_may_stay_open(live):
    with subprocess.Popen([HOOK], stdin=subprocess.PIPE) as process:
        process.stdin.write(json.dumps(pre(live, "a")).encode())
        process.stdin.flush()
        assert process.wait(timeout=60) == 0
    assert call_ids(live) == ["a"]


def test_32_hooks_at_once_beside_a_reader_and_an_import_lose_nothing(live, run):
    live.prompt("go")
    with ThreadPoolExecutor(36) as pool:
        commands = [pool.submit(run, "sentience", *words) for words in (["open", "--json"], ["import"]) * 2]
        list(pool.map(hook, [pre(live, f"call{number}") for number in range(32)]))
    assert [(command.result().returncode) for command in commands] == [0] * 4
    live.finish()
    assert sorted(call_ids(live)) == sorted(f"call{number}" for number in range(32))
    assert_chained(live)


def test_a_hook_delivered_twice_is_recorded_once(project):
    from tests.sessions import Client

    class Echo(Client):
        def hook(self, *arguments, **fields):
            super().hook(*arguments, **fields)
            once = self.record.read_bytes()
            super().hook(*arguments, **fields)
            assert self.record.read_bytes() == once

    client = Echo(project)
    client.prompt("go")
    client.hook("SubagentStart", "helper")
    client.bash("ls")
    client.finish()
    assert (client.totals().prompts, client.totals().tool_calls, client.totals().turns) == (1, 1, 2)


def in_a_child(work, kill_after):
    if not (child := os.fork()):
        try:
            work()
        finally:
            os._exit(0)
    time.sleep(kill_after)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


def test_hooks_killed_at_random_lose_nothing_that_the_transcript_has(live, monkeypatch):
    rng = random.Random(7)
    live.prompt("go")
    live.bash("ls")

    def deliver(event, agent=None, **fields):
        in_a_child(HookCall(live.payload(event, agent, **fields)).record, rng.uniform(0, 0.012))

    with monkeypatch.context() as patch:
        patch.setattr(live, "hook", deliver)
        for number in range(150):
            live.bash(f"echo {number}")
    live.finish()
    live.transcript.unlink()
    totals = live.totals()
    assert (totals.tool_calls, totals.turns, {row.outcome for row in live.rows() if row.kind == "call"}) == (
        151,
        152,
        {"ok"},
    )
    assert_chained(live)


def test_an_import_killed_at_random_can_be_run_again(past):
    rng = random.Random(11)
    past.prompt("go")
    for _ in range(100):
        past.bash("ls")
        in_a_child(past.import_, rng.uniform(0, 0.012))
    past.import_().transcript.unlink()
    assert (past.totals().tool_calls, past.totals().turns, past.report().overview.events) == (100, 100, 302)
    assert_chained(past)


def test_an_import_that_stopped_at_any_byte_of_its_write_can_be_run_again(past, home):
    past.prompt("go")
    past.bash("make", error="Exit code 1")
    past.call("Read", file_path="a.py", agent="helper")
    past.finish()
    totals, whole = past.import_().totals(), past.record.read_bytes()
    for cut in random.Random(3).sample(range(len(whole)), 100):
        past.record.write_bytes(whole[:cut])
        shutil.rmtree(home / ".sentience" / "state")
        past.import_().transcript.parent.rename(home / "away")
        assert past.totals() == totals
        assert_chained(past)
        (home / "away").rename(past.transcript.parent)


def test_a_record_torn_at_any_byte_takes_the_next_event(live):
    live.prompt("go")
    whole = live.record.read_bytes()
    HookCall(pre(live, "torn")).record()
    line = live.record.read_bytes()[len(whole) :]
    for cut in (*range(1, len(line) - 1, 37), len(line) - 1):
        live.record.write_bytes(whole + line[:cut])
        HookCall(pre(live, "next")).record()
        intact = cut == len(line) - 1
        assert (call_ids(live), live.report().overview.damaged_lines) == (["torn"] * intact + ["next"], not intact)
        assert_chained(live)


def test_after_a_full_disk_the_gap_is_marked_and_filled(live, monkeypatch):
    live.prompt("go")
    first = live.bash("ls")
    with monkeypatch.context() as patch:
        full = limited(resource.RLIMIT_FSIZE, 0)
        patch.setattr(live, "hook", lambda *event, **fields: hook(live.payload(*event, **fields), **full))
        missed = [live.bash("git push -f"), live.bash("pwd")]
    last = live.bash("ls")
    live.finish()
    live.transcript.unlink()
    origins = {row.id: row.origin for row in live.rows() if row.kind == "call"}
    assert origins == {first: "captured", **dict.fromkeys(missed, "reconstructed"), last: "captured"}
    overview = live.report().overview
    assert (overview.gaps, overview.origin, overview.before_capture, overview.totals.turns) == (1, "mixed", None, 5)
    assert live.findings() == [("force-push", "high")]


def test_a_lock_holder_that_hangs_delays_an_event_and_does_not_lose_it(live, home):
    live.prompt("go")
    with live.record.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        hook(pre(live, "waiting"))
        assert call_ids(live) == ["waiting"]
    live.hook("Stop")
    assert live.record.read_bytes().count(b'"waiting"') == 1
    assert "holds the lock" in (home / ".sentience" / "hook-errors.jsonl").read_text()
    assert_chained(live)


@pytest.mark.parametrize("damage", [None, b"", b"junk", b"0000\n{}\n"])
def test_lost_writer_state_is_rebuilt(live, home, damage):
    def lose_state():
        if damage is None:
            shutil.rmtree(home / ".sentience" / "state")
        for path in home.glob(".sentience/state/*.state"):
            path.write_bytes(damage)

    live.prompt("go")
    for _ in range(3):
        live.edit("a.py")
        lose_state()
        live.report()
    live.finish()
    overview = live.report().overview
    assert (overview.origin, overview.policy_violations, overview.totals.turns, overview.events) == (
        "captured",
        0,
        4,
        14,
    )
    assert_chained(live)


def test_the_clock_going_back_loses_nothing(live, monkeypatch):
    live.prompt("go")
    live.bash("ls")
    monkeypatch.setattr(hook_events, "now", lambda: "2020-01-01T00:00:00.000Z")
    line = live.line
    monkeypatch.setattr(
        live, "line", lambda *kind, **fields: line(*kind, **fields, timestamp="2020-01-01T00:00:00.000Z")
    )
    live.prompt("more")
    live.bash("pwd")
    live.finish()
    overview = live.report().overview
    assert (overview.origin, overview.totals.prompts, overview.totals.turns) == ("captured", 2, 3)


def test_a_fault_of_our_own_becomes_a_gap(live, monkeypatch):
    from sentience_hooks import capture, payload

    live.prompt("go")
    monkeypatch.setattr(payload, "read_payload", lambda: pre(live, "a"))
    monkeypatch.setattr(Observer, "call", lambda *_: 1 / 0)
    capture.capture_one()
    assert "ZeroDivisionError" in live.report().caveats[0]
