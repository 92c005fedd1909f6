import json

import pytest

from sentience_tui.cli.main import main
from tests.engine.history.past import past


@pytest.fixture
def say(capfd):
    def say(*arguments, code=0):
        assert main(list(map(str, arguments))) == code
        return capfd.readouterr().out

    return say


def test_with_no_history_each_command_says_what_to_do(say):
    assert "Looked in ~/.claude/projects" in say("import")
    for command in (["list"], ["usage"], ["search", "cart"]):
        assert "sentience import" in say(*command)
    assert json.loads(say("list", "--json")) == json.loads(say("search", "cart", "--json")) == []
    total = json.loads(say("usage", "--json"))["total"]
    assert (total["turns"], total["tokens"]["total"], total["cost_usd"]) == (0, 0, None)


def test_list_shows_the_latest_twenty_with_what_open_says(say, project):
    clients = [past(project, "session-00")]
    for number in range(1, 22):
        clients.append(past(project, f"session-{number:02}", clock=clients[-1].clock))
    clients[-1].call("Write", file_path="/srv/notes.md", content="")
    assert "22 sessions: 22 new" in say("import")
    _, first, *others, last = say("list").splitlines()
    assert " ".join(first.split()) == "1 session-21 2026-03-01 shop Fix the cart stopped ●1 ⚠ 1v/1a $0.05"
    assert (len(others), last) == (19, " 2 more: add --all.")
    assert len(json.loads(say("list", "--json"))) == 20
    listed = json.loads(say("list", "--json", "--all"))
    assert len(listed) == 22
    assert listed[0].items() <= json.loads(say("open", "--json")).items()


def test_list_labels_an_empty_record(say, project):
    past(project, hooked=True).record.with_name("ghost.jsonl").touch()
    row = next(line for line in say("list").splitlines() if "ghost" in line)
    assert row.split()[2:7] == ["nothing", "could", "be", "recorded", "?"]


def test_a_row_number_stands_for_the_session_that_was_listed_there(say, project):
    older = past(project, "1-older")
    newer = past(project, "2-newer", clock=older.clock)
    assert json.loads(say("open", "1", "--json"))["session_id"] == "1-older"  # nothing was listed yet
    say("list")
    past(project, "3-newest", clock=newer.clock)
    assert [json.loads(say("open", row, "--json"))["session_id"] for row in "12"] == ["2-newer", "1-older"]
    say("forget", "1", "--yes")
    say("forget", "1", "--yes", code=1)
    assert [each["session_id"] for each in json.loads(say("list", "--json"))] == ["3-newest", "1-older"]


@pytest.mark.parametrize("words", [["-rf"], ["rm", "-rf"], ["--force", "--tool", "Bash"], ["--", "--all"], ["-hx"]])
def test_dashes_are_part_of_a_query(say, project, words):
    past(project).bash("rm -rf build; git push --force --all; ls -hx")
    say("import")
    assert [hit["tool"] for hit in json.loads(say("search", "--json", *words))] == ["Bash"]


@pytest.mark.parametrize("arguments", [["search"], ["search", "x", "--limit", "0"], ["usage", "--since", "soon"]])
def test_bad_arguments_are_usage_errors(say, arguments):
    with pytest.raises(SystemExit, match="2"):
        say(*arguments)


@pytest.mark.parametrize("width", [60, 80, 120])
def test_views_fit_and_recorded_text_stays_text(say, home, monkeypatch, width):
    client = past(home / "sh\x1b[2Jop", prompt="Fix \x1b[31m [/bold] " + "the cart " * 30)
    client.edit("src/cart.py")
    client.reply("Hello.", model="claude-future-9")
    say("import")
    monkeypatch.setenv("COLUMNS", str(width))
    commands = [["list"], ["search", "cart"], ["search", "--file", "cart.py"], ["usage"], ["usage", "--by", "session"]]
    outputs = [say(*command) for command in commands]
    assert all(len(line) <= width and line.isprintable() for output in outputs for line in output.splitlines())
    assert outputs[2].startswith("Changed by")
    assert all(text in outputs[3] for text in ("17,320", "$0.05+", "━", "No price for claude-future-9"))


def test_import_fails_only_when_nothing_could_be_read(run, project, home):
    (home / "bad.jsonl").write_text("not JSON\n")
    alone = run("sentience", "import", "bad.jsonl")
    beside = run("sentience", "import", "bad.jsonl", past(project).transcript)
    assert (alone.returncode, beside.returncode) == (1, 0)
    assert "bad.jsonl has a damaged line" in beside.stderr
