import json
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from sentience_engine.archive.store import ARCHIVE
from sentience_engine.history import sessions
from sentience_engine.history.index import database
from sentience_engine.history.index.database import index_path
from sentience_engine.history.search import search
from sentience_engine.history.session_list import list_sessions
from sentience_engine.history.usage import usage
from sentience_engine.record.reader import RecordReader
from sentience_engine.sources.claude_code import reconcile
from sentience_engine.system import parallel
from tests.agent_logs import Chat, Rollout
from tests.engine.history.past import bring_in, counts, fork, past, record_bytes
from tests.sessions import MODEL, Client


def found(query):
    return [hit.text for hit in search(query).hits]


def test_it_is_private_and_follows_sentience_home(project, home, monkeypatch):
    assert Path(index_path()).is_relative_to(home / ".sentience")
    monkeypatch.setenv("SENTIENCE_HOME", str(home / "moved"))
    past(project)
    bring_in()
    index = Path(index_path())
    assert index.is_relative_to(home / "moved")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (index, index.parent)] == [0o600, 0o700]


def test_an_import_indexes_a_new_session_without_decoding_it_and_just_as_a_rebuild_does(project, home, monkeypatch):
    def indexed():
        with closing(sqlite3.connect(index_path())) as index:
            rows = "SELECT session_id, title, project, first_active, last_active, usage, overview, causes"
            summaries = index.execute(f"{rows} FROM sessions JOIN summaries ON session = id").fetchall()
        hits = [repr(hit) for word in "aeio" for hit in search(word).hits]
        return sorted(summaries), sorted(hits)

    client = Client(project, hooked=False)
    client.prompt("Fix the cart, and never push")
    client.edit(home / "notes.md")
    client.call("Agent", description="Look around", prompt="Look around")
    client.bash("pytest -q", error="Exit code 1\n1 failed, 2 passed in 0.1s", agent="a1")
    client.bash("git reset --hard; git push --force origin a; sudo ls; git push --force origin b; git clean -fdx")
    client.bash("git commit -m Done", output="[main 1a2b3c4] Done")
    client.finish("All tests pass. Shall I go on?")
    rollout = Rollout(home)
    rollout.prompt("Tidy up")
    rollout.call("call_1", "exec_command", cmd="rm -rf ~/old")
    rollout.usage("resp_1")
    Chat(home).respond("Looking", "run_shell_command", {"command": "cat .env"}, "PORT=80")
    with monkeypatch.context() as patched:
        patched.delattr(RecordReader, "read")
        assert bring_in().new == 3
    at_import = indexed()
    Path(index_path()).unlink()
    list_sessions()
    assert indexed() == at_import and len(at_import[0]) == 3


def test_a_running_sessions_tail_counts_once_and_reading_writes_no_record(project):
    client = Client(project)
    client.prompt("Fix the cart")
    for turns in (1, 2, 3):
        client.bash(f"echo {turns}")
        before = record_bytes()
        assert (usage().total.turns, len(found("echo"))) == (turns, turns)
        assert record_bytes() == before
    client.reply("Written after the last hook.")
    assert usage().total.turns == 4


def test_what_hooks_had_no_time_for_is_searched_and_owned(project, monkeypatch):
    monkeypatch.setattr(reconcile, "UNSEEN_BYTES", 100)
    parent = past(project, "parent")
    child = fork(parent, "child")
    child.hooked = True
    child.prompt("Go on")
    child.bash("git status")
    assert (found("pytest"), usage().total.turns) == (["pytest -q"], 3)
    for places in ([parent.transcript], []):
        bring_in(*places)
        assert counts() == {"parent": (1, 1, 2), "child": (1, 1, 1)}
        assert [hit.session_id for hit in search("pytest").hits] == ["parent"]


def test_a_deleted_records_text_leaves_every_cache(project, home):
    def holding(text):
        return [path for path in (home / ".sentience").rglob("*") if path.is_file() and text in path.read_bytes()]

    gone, kept = past(project, "one", "Secret plan"), past(project, "two", "Open plan")
    bring_in()
    for name in ("one", "two"):
        sessions.report(sessions.choose(name))
    before = holding(b"Open plan")
    assert len(holding(b"Secret plan")) == len(before) > 1 and kept.record in before
    gone.record.unlink()
    gone.transcript.unlink()
    Path(ARCHIVE.path("one")).unlink()
    found("plan")
    assert (holding(b"Secret plan"), holding(b"Open plan")) == ([], before)


def test_truncated_replaced_and_deleted_records_are_followed(project):
    client, other = past(project, "one", "Secret plan"), past(project, "two", "A different and longer plan")
    bring_in()
    assert len(found("plan")) == 2
    client.transcript.unlink()
    other.transcript.unlink()
    client.record.write_bytes(b"".join(client.record.read_bytes().splitlines(keepends=True)[:2]))
    shutil.rmtree(ARCHIVE.folder)
    assert (counts()["one"], found("pytest")) == ((1, 0, 0), ["pytest -q"])
    client.record.write_text(other.record.read_text().replace('"two"', '"one"').replace("different", "third"))
    other.record.unlink()
    assert (counts(), found("plan")) == ({"one": (1, 1, 2)}, ["A third and longer plan"])
    client.record.unlink()
    assert counts() == {}
    assert b"longer plan" not in Path(index_path()).read_bytes()


def test_new_rates_and_a_new_profile_apply_to_what_is_indexed(project, home):
    client = past(project)
    client.bash("git push --force")
    bring_in()
    assert list_sessions().sessions[0].finding_counts["high"] == 1
    rates = {MODEL: {"input": 1000, "output": 0, "cache_read": 0, "cache_write": 0}}
    (home / ".sentience/prices.yaml").write_text(json.dumps(rates))
    assert usage().total.cost_usd == pytest.approx(0.03)
    (home / ".sentience/profile.yaml").write_text("accept:\n  - rule: force-push\n")
    assert list_sessions().sessions[0].finding_counts["high"] == 0


def test_only_a_session_that_changed_is_read_again(project, monkeypatch):
    client, other = past(project, hooked=True), past(project, hooked=True)
    counts()
    opened, read = set(), RecordReader.read
    monkeypatch.setattr(RecordReader, "read", lambda reader: opened.add(reader.path) or read(reader))
    client.bash("git status")
    assert counts() == {client.id: (1, 2, 3), other.id: (1, 1, 2)}
    assert opened == {str(client.record)}
    assert found("git") == ["git status"]


def test_after_the_first_command_no_record_is_read_again(project, monkeypatch):
    past(project)
    bring_in()
    list_sessions()
    monkeypatch.delattr(RecordReader, "read")
    assert (found("pytest"), usage().total.turns) == (["pytest -q"], 2)


def test_workers_rebuild_the_same_figures(project, monkeypatch):
    clients = [past(project) for _ in range(4)]
    fork(clients[0])
    bring_in()
    before = usage(), list_sessions()
    Path(index_path()).unlink()
    monkeypatch.setattr(parallel, "BYTES_PER_WORKER", 1)
    assert (usage(), list_sessions()) == before


@pytest.mark.parametrize("damage", ["garbage", "cut", "DROP TABLE texts", "PRAGMA user_version = 7", "summary"])
def test_a_damaged_index_is_rebuilt(project, damage):
    past(project)
    bring_in()
    found("pytest")
    index = Path(index_path())
    if damage in ("garbage", "cut"):
        index.write_bytes(b"not a database" * 999 if damage == "garbage" else index.read_bytes()[:9000])
    else:
        with closing(sqlite3.connect(index)) as connection:
            connection.executescript("UPDATE summaries SET usage = x'c1'" if damage == "summary" else damage)
    assert (found("pytest"), usage().total.turns) == (["pytest -q"], 2)
    with closing(sqlite3.connect(index)) as connection:
        assert connection.execute("SELECT count(*) FROM texts").fetchone() == (2,)


def test_damaged_passages_are_made_anew(project):
    past(project)
    bring_in()
    before = search("pytest").hits
    with closing(sqlite3.connect(index_path())) as connection:
        connection.executescript("UPDATE said SET block = CAST(replace(block, 'call', 'cull') AS BLOB)")
    assert search("pytest").hits == before
    with closing(sqlite3.connect(index_path())) as connection:
        assert connection.execute("SELECT count(*) FROM said WHERE instr(block, 'cull')").fetchone() == (0,)


@pytest.mark.parametrize("fault", ["read-only", "no folder"])
def test_an_index_that_cannot_be_written_gives_current_answers(project, home, monkeypatch, fault):
    past(project)
    bring_in()
    past(project, hooked=True)
    if fault == "read-only":  # modes would not stop root
        monkeypatch.setattr(database, "_connect", _read_only)
    else:
        (home / "file").touch()
        monkeypatch.setattr(database, "index_path", lambda: str(home / "file" / "index"))
    assert (usage().total.turns, len(found("pytest"))) == (4, 2)


def _read_only(path):
    return sqlite3.connect(path if path == ":memory:" else f"file:{path}?mode=ro", uri=True, isolation_level=None)


def test_an_unreadable_record_is_named_and_hides_no_other(project):
    client = past(project, "good", hooked=True)
    client.record.with_name("future.jsonl").write_text('{"session_id": "future", "format_version": 99}\n')
    for _ in range(2):
        listing = list_sessions()
        sessions, (problem,) = listing.sessions, listing.problems
        assert [each.session_id for each in sessions] == ["good"]
        assert "future.jsonl has a newer format" in problem


def test_damaged_lines_are_counted_beside_the_figures(project):
    client = past(project, hooked=True)
    with client.record.open("a") as file:
        file.write("not JSON\n")
    report = usage()
    assert (report.total.turns, report.problems) == (2, [f"{client.record} has damaged lines, which are left out: 1."])


def test_every_session_of_a_shared_file_is_there(project, home, monkeypatch):
    monkeypatch.setenv("SENTIENCE_CLAUDE_CODE_SINK_PATH", str(home / "sink" / "all.jsonl"))
    past(project, "live", hooked=True)
    past(project, "imported")
    bring_in()
    assert counts() == {"live": (1, 1, 2), "imported": (1, 1, 2)}


def test_several_processes_import_and_read_at_once(project, run):
    clients = [past(project) for _ in range(6)]
    commands = [["import"], ["usage"], ["search", "pytest"], ["import"], ["list"]]
    with ThreadPoolExecutor(len(commands)) as pool:
        results = list(pool.map(lambda command: run("sentience", *command), commands))
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * len(commands)
    assert counts() == {client.id: (1, 1, 2) for client in clients}
    assert len(found("pytest")) == len(clients)
    assert len({len(client.events()) for client in clients}) == 1
