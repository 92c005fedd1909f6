import json
import os
import pty
import select
import socket
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from sentience_engine.memory.hooks import backlog
from sentience_engine.memory.settings import load_settings, settings_file
from sentience_tui.cli.main import main
from tests.conftest import SCRIPTS
from tests.engine.memory.ollama_mock import ollama  # noqa: F401
from tests.engine.memory.sessions import (
    CLEARED,
    ERROR,
    INJECTED,
    ISOLATED,
    NO_SUBCOMMAND,
    TASK,
    Session,
    configure,
    drafts,
    experiences,
    learn,
    remember,
)


@pytest.fixture
def memory(capfd, project, monkeypatch):
    monkeypatch.chdir(project)

    def memory(*arguments, code=0):
        try:
            result = main(["memory", *map(str, arguments)])
        except SystemExit as exit:
            result = exit.code
        out, err = capfd.readouterr()
        assert result == code, err
        return json.loads(out) if "--json" in arguments else err if code else out

    return memory


@pytest.mark.parametrize(
    ("scope", "file"),
    [([], "shop/.claude/settings.local.json"), (["--scope", "global"], ".claude/settings.json")],
)
def test_init_keeps_other_settings_is_repeatable_and_can_be_undone(memory, home, scope, file):
    path = home / file
    path.parent.mkdir()
    mine = {"model": "opus", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    path.write_text(json.dumps(mine))
    assert memory("status", "--json")["hooks"] == []
    memory("init", "--no-model", *scope)
    assert "already" in memory("init", "--no-model", *[word.replace("global", "user") for word in scope])
    hooks = json.loads(path.read_text())["hooks"]
    assert {event: len(groups) for event, groups in hooks.items()} == {
        "Stop": 2,
        "UserPromptSubmit": 1,
        "SessionEnd": 1,
        "PostToolUse": 1,
        "PostToolUseFailure": 1,
    }
    [handler] = hooks["SessionEnd"][0]["hooks"]
    assert (handler["command"][0], handler["timeout"]) == ("/", 10)
    assert memory("status", "--json")["hooks"] == [str(path)]
    memory("init", "--remove")
    assert json.loads(path.read_text()) == mine


def test_init_again_leaves_user_wide_hooks_where_they_are(memory, home):
    memory("init", "--no-model", "--scope", "user")
    memory("init", "--no-model")
    assert memory("status", "--json")["hooks"] == [str(home / ".claude/settings.json")]


def test_init_refuses_settings_that_it_cannot_parse(memory, project):
    path = project / ".claude" / "settings.local.json"
    path.parent.mkdir()
    path.write_text('{"model": ')
    assert "not valid JSON" in memory("init", "--no-model", code=1)
    assert path.read_text() == '{"model": '


def test_init_says_where_prompts_go_and_only_warns_of_a_dead_provider(memory, ollama):  # noqa: F811
    ollama.forced = (404, {"error": "model not found"})
    assert "is sent to Ollama" in memory("init", "--no-model")


def test_switches_are_saved_and_init_leaves_them(memory):
    for arguments in (["disable"], ["debug", "on"], ["init", "--no-model"]):
        memory(*arguments)
    assert (load_settings().enabled, load_settings().debug) == (False, True)
    memory("enable")
    assert load_settings().enabled


def test_reading_an_unused_memory_creates_nothing(memory, home):
    assert "No experiences" in memory("list")
    assert memory("review", "list", "--json") == memory("search", "x", "--json") == []
    assert "falling back to word matching" in memory("status")
    assert not (home / ".sentience").exists()


def test_from_draft_to_second_revision(memory):
    session = Session()
    session.struggle()
    [draft] = memory("review", "list", "--json")
    assert (draft["session_id"], draft["outcome"]) == (session.id, "resolved")
    assert all(text in memory("review", "detail", draft["id"][:4]) for text in (TASK, "npx jest", ERROR, ISOLATED))
    assert "stored" in memory("review", "confirm", draft["id"])
    [first] = memory("list", "--json")

    Session().struggle(failed=[CLEARED, ISOLATED], fix=INJECTED)
    assert f"may revise {first['id']}" in memory("review", "list")
    assert f"evolved {first['id']} to revision 2" in memory("review", "confirm", "--recent")
    assert f"{first['id']} rev 2" in memory("list")
    assert "1 effective" in memory("detail", first["id"])
    assert [each["revision"] for each in memory("history", first["id"], "--json")] == [1, 2]
    assert "Revision 2 (current)" in memory("history", first["id"])
    memory("delete", first["id"])
    assert experiences() == []


def test_confirming_all_goes_on_after_a_failure(memory, home, monkeypatch):
    editor = home / "editor"
    editor.write_text('#!/bin/sh\ngrep -q docker "$1" && exit 3\necho "- Inject it" >> "$1"\n')
    editor.chmod(0o700)
    monkeypatch.setenv("VISUAL", str(editor))
    Session().struggle(task="Build the docker image", error="fatal error: Python.h is absent")
    Session().struggle()
    rows = memory("review", "confirm", "--all", "--edit", "--json", code=1)
    assert [row["result"] for row in rows] == ["failed", "stored"]
    assert [each.lessons for each in experiences()] == [["Inject it"]]
    assert memory("review", "reject", "--all") == "Rejected 1 draft\n"
    assert drafts() == []


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        *((command, 1) for command in ("detail zz", "history %", "delete zz", "review detail zz", "review reject zz")),
        *((command, 1) for command in ("review confirm zz", "review confirm --recent", "add missing.md", "reindex")),
        *((command, 2) for command in ("", "reset", "review", "review confirm", "review confirm zz --all", "debug")),
        *((command, 2) for command in ("review confirm --all --evolve zz", "dashboard --port 70000")),
    ],
)
def test_failure_exits_one_and_misuse_two(memory, arguments, code):
    experience = remember("Slow builds")
    assert memory(*arguments.split(), code=code)
    assert experiences() == [experience]


def test_an_id_must_pick_exactly_one(memory, monkeypatch):
    for name in ("ab12", "ab34"):
        monkeypatch.setattr("sentience_engine.memory.learning.evolution.new_id", lambda name=name: name)
        remember(name)
    assert "ab12, ab34" in memory("delete", "ab", code=1)
    memory("delete", "", code=1)
    assert memory("detail", "AB3", "--json")["id"] == "ab34"


def test_a_folder_is_imported_past_its_bad_files_and_searched(memory, project):
    (project / "deep").mkdir()
    notes = {"a.md": b"\xff\xfe", "b.md": b" \n", "c.txt": b"no", "d.md": b"# Slow webpack builds"}
    for name, content in (notes | {"deep/E.MD": b"# Postgres has too many clients", "f.md": b"x" * 200_000}).items():
        (project / name).write_bytes(content)
    results = [row["result"] for row in memory("add", ".", "--json", code=1)]
    assert results == ["failed", "empty", "stored", "stored", "failed"]
    assert "not a Markdown" in memory("add", "c.txt", code=1)
    assert "1 Markdown file, 1 unchanged" in memory("add", "d.md")
    best, other = memory("search", "postgres clients", "--json")
    assert (best["problem"], best["score"] > other["score"]) == ("Postgres has too many clients", True)


def test_a_change_of_model_is_noticed_and_mended(memory, ollama):  # noqa: F811
    learn()
    configure(llm=ollama.llm | {"ollama": ollama.llm["ollama"] | {"embeddingModel": "other"}})
    assert memory("status", "--json")["without_vector"] == 1
    memory("reindex")
    assert memory("status", "--json")["without_vector"] == 0


def test_stored_text_stays_text(memory):
    experience = remember("[bold]red[/] \x1b[2J", solution="[/x]\x07", lessons=["\x1b]0;title"])
    for arguments in (["list"], ["detail", experience.id], ["history", experience.id], ["search", "red"]):
        shown = memory(*arguments)
        assert "[bold]red[/] ␛[2J" in shown
        assert shown.replace("\n", "").isprintable()


@pytest.mark.parametrize("is_damaged", [False, True])
def test_reset_forgets_everything_but_the_settings(memory, is_damaged):
    configure(debug=True)
    learn()
    Session().mend()
    drafts()
    if is_damaged:
        Path(load_settings().database).write_bytes(b"damaged" * 100)
        assert "is damaged" in memory("list", code=1)
        Session().hook("stop")
        status = memory("status", "--json", code=1)
        assert (status["drafts"], status["waiting_events"]) == (None, 1)
    memory("reset", "--confirm")
    assert (experiences(), drafts(), Path(settings_file()).exists()) == ([], [], True)


def test_another_programs_database_is_left_alone(memory, home):
    with closing(sqlite3.connect(home / "theirs.db")) as theirs:
        theirs.execute("CREATE TABLE drafts (id)")
    before = (home / "theirs.db").read_bytes()
    configure(storage={"dbPath": "~/theirs.db"})
    assert "another program" in memory("reset", "--confirm", code=1)
    assert (home / "theirs.db").read_bytes() == before


def test_a_busy_port_is_one_line(memory):
    pytest.importorskip("flask")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert memory("dashboard", "--port", busy.getsockname()[1], code=1).count("\n") == 1


def past_sessions():
    """Sessions that no hook saw: one error once, another three times, and one in another project."""
    Session().mend("gh pr diff 8 --name-only", "gh pr diff 8 --stat", "unknown flag: --stat")
    for project in ("shop", "shop", "shop", "blog"):
        Session(project).mend()
    for file in backlog.waiting():
        os.unlink(file)


def test_a_new_install_tells_the_agent_and_says_so(memory):
    assert "the agent is told" in memory("init", "--no-model")
    assert load_settings().share_with_claude
    memory("share", "off")
    assert "not to the agent" in memory("init", "--no-model")
    assert not load_settings().share_with_claude


def test_an_existing_install_keeps_its_setting(memory):
    configure(enabled=True, debug=False)
    assert "sentience memory share on" in memory("init", "--no-model")
    assert not load_settings().share_with_claude


def test_init_offers_past_sessions_and_learning_shows_the_recurring_error_first(memory):
    past_sessions()
    assert "run: sentience memory learn" in memory("init", "--no-model")
    assert drafts() == []
    shown = memory("init", "--no-model", "--learn")
    assert (
        shown.index("met 3 times in 3 sessions · 3 calls · $0.09") < shown.index(NO_SUBCOMMAND) < shown.index("--stat")
    )
    assert [draft["times"] for draft in memory("learn", "--all", "--json")["drafts"]] == [3, 1, 1]


def test_on_a_terminal_one_key_confirms_a_draft(project):
    past_sessions()
    ours, theirs = pty.openpty()
    command = [SCRIPTS / "sentinel", "init", "--no-model", "--scope", "local"]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=project)
    try:
        for question, answer in ((b"[Y/n]", b"\n"), (b"now? [y/n]", b"y"), (b"quit", b"l"), (b"quit", b"q")):
            shown = b""
            while question not in shown:
                assert select.select([ours], [], [], 30)[0], shown
                shown += os.read(ours, 4096)
            os.write(ours, answer)
        assert process.wait(30) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert f"- `wrap bun run test` fails: {NO_SUBCOMMAND}. Worked: Left out `wrap`".encode() in shown
    assert ([each.error_signatures for each in experiences()], len(drafts())) == ([[NO_SUBCOMMAND]], 1)


def test_an_edit_is_a_revision_that_can_be_undone(memory, home, monkeypatch):
    first = learn()
    editor = home / "editor"
    editor.write_text('#!/bin/sh\necho "- Inject it" >> "$1"\n')
    editor.chmod(0o700)
    monkeypatch.setenv("VISUAL", str(editor))
    assert "now revision 2" in memory("edit", first.id)
    memory("edit", first.id, "--solution", "Reset the mocks", "--general")
    assert memory("edit", first.id, "--general") == "Nothing was changed.\n"
    assert "what the problem was" in memory("edit", first.id, "--problem", " ", code=1)
    [edited] = experiences()
    assert (edited.lessons, edited.solution, edited.general) == (["Inject it"], "Reset the mocks", True)
    assert edited.error_signatures == first.error_signatures
    assert memory("line", first.id).endswith("Worked: Reset the mocks. Lesson: Inject it.\n")

    assert "no revision 9" in memory("restore", first.id, 9, code=1)
    memory("restore", first.id, 1)
    assert [(each.text, each.revision, each.general) for each in experiences()] == [(first.text, 4, False)]


def test_an_edit_is_kept_when_the_provider_is_down(memory, ollama):  # noqa: F811
    experience = remember("Slow builds")
    ollama.forced = (500, {"error": "gone"})
    memory("edit", experience.id, "--solution", "Cache them")
    assert (experiences()[0].solution, memory("status", "--json")["without_vector"]) == ("Cache them", 1)


def test_not_relevant_is_remembered_for_that_prompt_and_not_for_others(memory):
    experience = learn()
    assert "has not been recalled" in memory("not-relevant", experience.id, code=1)
    near_miss = "the jest tests of the user service fail on a snapshot"
    assert f"not-relevant {experience.id}" in Session().say(near_miss)
    memory("not-relevant", experience.id)
    assert Session().say(near_miss) == Session().say(f"{near_miss} today") == ""
    assert experience.id in Session().say(ERROR)
    assert "1 not relevant" in memory("detail", experience.id)
