"""`read`, `forget`, `redact` and `prune`, and what is left on disk after them."""

import json
import os
import shutil
import zlib
from contextlib import suppress

import pytest

from sentience_engine.archive.store import ARCHIVE
from sentience_engine.checkpoints import settings as checkpoint_settings
from sentience_engine.history import erasing
from sentience_engine.history.search import search
from sentience_engine.system.compression import zstd
from sentience_engine.system.files import write_atomically
from sentience_engine.system.settings import settings_path, update_section
from sentience_tui.cli.main import main
from tests.checkpoints import really, really_edit, sh
from tests.engine.history.past import bring_in, counts, fork
from tests.sessions import Client

PRIVATE = 'Zoë "Quill" Marlow'


def talk(project, session_id, word, **options):
    client = Client(project, session_id, **{"hooked": False} | options)
    client.prompt(f"Please ask {word} about it")
    client.bash(f"grep -r '{word}' .", output=f"notes.txt: {word} said so")
    client.call("Edit", file_path=str(project / "a.py"), old_string="x", new_string=f"# by {word}")
    client.finish(f"I asked **{word}**.")
    return client


@pytest.fixture
def say(capsys, monkeypatch):
    def say(*arguments, code=0, answer=None):
        def reply(question):
            if answer is None:
                raise EOFError
            return answer

        monkeypatch.setattr("builtins.input", reply)
        assert main(list(arguments)) == code
        captured = capsys.readouterr()
        return captured.out + captured.err

    return say


def files_with(word, home):
    found = []
    for path in filter(os.path.isfile, (home / ".sentience").rglob("*")):
        content = zstd.decompress(path.read_bytes()) if ".zst" in path.name else path.read_bytes()
        if word.lower().encode() in content.lower():
            found.append(str(path.relative_to(home)))
    return found


def test_a_conversation_is_read_after_its_transcript_is_gone(project, say):
    client = talk(project, "one", "Marlow")
    before_import = say("read", "one", "--json")
    bring_in()
    client.transcript.unlink()
    assert say("read", "one", "--json") == before_import
    messages = json.loads(before_import)
    assert [(each["role"], bool(each["call"])) for each in messages] == [
        ("user", False),
        ("tool", True),
        ("tool", True),
        ("agent", False),
    ]
    assert messages[1]["text"] == "grep -r 'Marlow' .\nnotes.txt: Marlow said so"
    folded = say("read", "one")
    assert "- **Bash** `grep -r 'Marlow' .`" in folded
    assert "I asked **Marlow**." in folded
    assert "said so" not in folded
    assert "```diff\n-x\n+# by Marlow\n```" in say("read", "one", "--full")
    shutil.rmtree(ARCHIVE.folder)
    assert "was not kept" in say("read", "one", code=1)


def test_recorded_text_stays_text_in_markdown(project, say):
    client = Client(project, "one", hooked=False)
    client.prompt("go")
    client.reply("\x1b[2J<script>x</script> ![a](http://example.com/a) `<b>`\n```\nnever closed")
    client.finish("The end")
    printed = say("read", "one")
    assert "␛[2J\\<script>x\\</script> !\\[a](http://example.com/a) `<b>`" in printed
    assert "```\nnever closed\n```\n\nThe end" in printed


@pytest.mark.parametrize("hooked", [False, True])
def test_a_forgotten_session_is_in_no_file_and_stays_gone(project, home, say, hooked):
    gone = talk(project, "gone", "Marlow", hooked=hooked)
    talk(project, "kept", "Ashby")
    bring_in()
    say("pulse", "gone", "--save")
    assert search("Marlow").hits
    assert "Please ask Marlow" in say("forget", "gone", code=1)
    assert "nothing was changed" in say("forget", "gone", code=1, answer="")
    say("forget", "gone", answer="y")
    assert files_with("Marlow", home) == []

    gone.prompt("And Marlow again")
    bring_in()
    bring_in(gone.transcript)
    assert (list(counts()), search("Marlow").hits) == (["kept"], [])
    assert json.loads(say("usage", "--json"))["total"]["sessions"] == 1
    say("read", "gone", code=1)
    assert files_with("Marlow", home) == []
    assert search("Ashby said").hits


def test_a_session_that_was_only_searched_is_forgotten_too(project, home, say):
    talk(project, "gone", "Marlow")
    assert search("Marlow said").hits
    assert ARCHIVE.files() == []
    say("forget", "gone", "--yes")
    assert (search("Marlow").hits, files_with("Marlow", home)) == ([], [])


def test_forget_selects_by_a_project_s_whole_name_and_by_age(project, home, say):
    old = talk(project, "old", "Marlow")
    talk(project, "new", "Ashby", hooked=True)
    talk(home / "workshop", "other", "Crane")
    bring_in()
    old.record.unlink()
    old.transcript.unlink()
    assert "no session matches" in say("forget", "--project", "sho", "--yes", code=1)
    say("forget", "--project", "shop", "--older-than", "1d", "--yes")
    assert (set(counts()), files_with("Marlow", home)) == ({"new", "other"}, [])


def test_forget_names_the_fork_that_keeps_a_copy(project, say):
    fork(talk(project, "parent", "Marlow"), "child").prompt("Go on")
    bring_in()
    assert "keep their copy: child" in say("forget", "parent", "--yes")


def test_forget_leaves_a_file_that_is_not_ours(project, home, say):
    copy = shutil.copy(talk(project, "one", "Marlow").import_().record, home / "copy.jsonl")
    assert "not one of Sentience's own" in say("forget", str(copy), "--yes", code=1)
    assert os.path.exists(copy)


@pytest.mark.parametrize("hooked", [False, True])
def test_a_redacted_text_is_in_no_file_and_does_not_come_back(project, home, say, hooked):
    client = talk(project, "one", PRIVATE, hooked=hooked)
    bring_in()
    before = counts()
    assert "Redacted in 1 record, 1 conversation" in say("redact", PRIVATE, "--yes")
    assert files_with("Quill", home) == []
    assert "redacted, and otherwise intact" in say("verify", "one")
    bring_in()
    assert counts() == before

    client.prompt(f"Thank {PRIVATE}")
    client.finish(f"{PRIVATE} is thanked")
    bring_in()
    assert search("Quill").hits == []
    assert "[redacted] is thanked" in say("read", "one")
    assert files_with("Quill", home) == []
    assert json.loads(say("verify", "one", "--json"))["sessions"][0]["status"] == "redacted"


@pytest.mark.parametrize(("text", "part"), [('Zq"x\\y Müller-Geheim', "Geheim"), ("김민준", "민준")])
def test_a_text_is_redacted_where_an_output_has_it_as_json(project, say, text, part):
    client = Client(project, "one", hooked=False)
    client.prompt(f"Look for {text}")
    client.bash("curl api", output=json.dumps(text) + json.dumps(text, ensure_ascii=False))
    client.import_()
    say("redact", text, "--yes")
    assert search(part).hits == []
    assert '"[redacted]""[redacted]"' in say("read", "one", "--full")


def test_a_head_from_before_a_redaction_cannot_pass(project, say):
    talk(project, "one", "Marlow").import_()
    head = json.loads(say("verify", "one", "--json"))["sessions"][0]["head"]
    say("redact", "Marlow", "--yes")
    assert "cannot vouch" in say("verify", "one", "--head", head, code=1)


def test_redact_refuses_too_little_and_names_a_file_that_it_may_not_change(home, say):
    assert "at least 4" in say("redact", " a ", "--yes", code=1)
    update_section("projects", {"exclude": ["Marlow"]})
    assert "settings.json still holds the text" in say("redact", "Marlow", "--yes", code=1)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("steps", range(7))
@pytest.mark.parametrize("command", [("forget", "one"), ("redact", "Marlow")])
def test_a_kill_loses_nothing_else_and_a_second_run_finishes(project, home, say, monkeypatch, command, steps):
    for client in (talk(project, "one", "Marlow"), talk(project, "two", "Ashby")):
        client.import_().transcript.unlink()
    other = say("read", "two", "--json")
    allowed = iter(range(steps))

    def dying(change):
        def step(*arguments, **options):
            if next(allowed, None) is None:
                raise Killed
            change(*arguments, **options)

        return step

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", dying(os.replace))
        patch.setattr(os, "unlink", dying(os.unlink))
        with suppress(Killed):
            main([*command, "--yes"])
    say("verify", "--all")
    assert say("read", "two", "--json") == other
    say(*command, "--yes")
    assert files_with("Marlow", home) == []


def test_prune_drops_old_outputs_for_good_and_keeps_the_rest(project, home, say):
    old = talk(project, "old", "Marlow")
    talk(project, "new", "Ashby", hooked=True)
    bring_in()
    assert "Dropped 1 output" in say("prune", "--older-than", "1d", "--yes")
    old.prompt("One more")
    bring_in()
    assert files_with("Marlow said", home) == []
    assert {hit.kind for hit in search("Marlow").hits} == {"prompt", "call", "edit", "reply"}
    assert search("Ashby said").hits
    assert "No outputs" in say("prune", "--older-than", "1d")


def answer(client, tool, content, **result):
    """A call whose result has more than `Client.call` gives one."""
    client.answer(client.begin(tool, command="make"), content, is_error=not result, **result)


def test_all_that_the_person_typed_is_theirs_and_outlasts_pruning(past, say):
    past.prompt("Go")
    answer(past, "Bash", "The user doesn't want to proceed. To tell you how to proceed, the user said:\nask Ashby")
    answer(past, "Bash", "Permission for this tool use was denied. The user said:\nwhy?")
    answer(past, "Bash", "The user doesn't want to proceed, the user said:\nThe user wants to clarify these questions.")
    notes = {"Which?": {"notes": "as Ashby likes"}}
    answer(past, "AskUserQuestion", "Answered", questions=[], answers={"Which?": "Blue"}, annotations=notes)
    past.finish()
    past.line("user", message={"content": "<bash-input>git tag ashby</bash-input>"})
    past.line("user", message={"content": "<bash-stdout>tagged</bash-stdout>"})
    past.import_().transcript.unlink()
    say("prune", "--older-than", "1d", "--yes")
    typed = [each["text"] for each in json.loads(say("read", past.id, "--json")) if each["role"] == "user"]
    assert typed == ["Go", "ask Ashby", "why?", "Which?\n→ Blue\nas Ashby likes", "! git tag ashby"]
    assert "> ask Ashby" in say("read", past.id)
    assert "Answered" in say("read", past.id, "--full")
    assert (len(search("ashby", kinds=["prompt"]).hits), past.totals().prompts) == (3, 1)


def test_the_report_of_a_subagent_in_the_background_is_kept(past):
    past.prompt("Go")
    answer(past, "Agent", "Launched", status="async_launched", agentId="a1")
    end = "<task-id>a1</task-id><status>completed</status><summary>It ended</summary><result>Ashby did it</result>"
    past.prompt(f"<task-notification>{end}</task-notification>")
    past.import_().transcript.unlink()
    assert [(hit.tool, hit.kind) for hit in search("Ashby").hits] == [("Agent", "output")]


def test_a_fork_s_prompts_have_the_numbers_that_diff_and_restore_take(project, say):
    child = fork(talk(project, "parent", "Marlow"), "child")
    child.prompt("Go on")
    child.edit("b.py")
    bring_in()
    typed = [each for each in json.loads(say("read", "child", "--json")) if each["role"] == "user"]
    assert [each["prompt"] for each in typed] == [None, 1]
    assert "prompt 1  Go on" in say("diff", "child", "--list")
    for shown in (say("read", "child"), say("export", "child", "--with-conversation")):
        assert "## Prompt from before the fork" in shown and "## Prompt 2" not in shown


def test_without_stored_text_no_file_holds_any(project, home, say):
    write_atomically(home / ".sentience/profile.yaml", b"schema_version: 1\nprivacy:\n  store_text: false\n")
    talk(project, "one", "Marlow", hooked=True)
    talk(project, "two", "Marlow")
    assert "not kept, so not searched, for 2 sessions" in say("search", "Marlow")
    bring_in()
    assert "Marlow" in say("read", "two")
    assert files_with("Marlow", home) == []


def test_with_the_archive_off_no_output_or_edit_is_stored(project, home, say):
    update_section("archive", {"enabled": False})
    talk(project, "one", "Marlow")
    bring_in()
    assert {hit.kind for hit in search("Marlow").hits} == {"prompt", "call"}
    assert files_with("said so", home) == files_with("# by", home) == []


def test_a_project_that_is_kept_out_is_in_no_store_until_it_is_let_in(project, home, say):
    update_section("projects", {"exclude": ["shop"]})
    talk(project, "one", "Marlow", hooked=True)
    talk(home / "workshop", "two", "Ashby")
    assert (list(counts()), search("Marlow").hits) == (["two"], [])
    assert bring_in().excluded == 1
    assert files_with("Marlow", home) == []
    update_section("projects", {"exclude": []})
    assert set(counts()) == {"one", "two"}


@pytest.fixture
def kept_out(project):
    """The project's folder client-x is excluded, and checkpoints are on."""
    update_section("projects", {"exclude": ["client-x"]})
    checkpoint_settings.change(enabled=True)
    (project / "client-x").mkdir()


def test_a_session_that_reaches_into_a_project_that_is_kept_out_keeps_none_of_its_text(live, project, home, kept_out):
    sh(project, "echo 'Marlow plans' > client-x/plan.txt; echo 'Ashby plans' > plan.txt")
    live.prompt("Go")
    really(live, "echo more >> plan.txt; echo more >> client-x/plan.txt")
    really_edit(live, "client-x/plan.txt", "plans", "plans for Marlow")
    for command in ("cd client-x && cat plan.txt", "git -C client-x diff", "(cd client-x; make)"):
        live.bash(command, output="Marlow plans")
    live.finish()
    bring_in()
    objects = filter(os.path.isfile, (home / ".sentience/checkpoints/objects").rglob("*"))
    saved = b"".join(zlib.decompress(path.read_bytes()) for path in objects)
    assert (b"Ashby" in saved, b"Marlow" in saved, files_with("Marlow", home)) == (True, False, [])


def test_a_secret_of_a_project_that_is_kept_out_is_masked_where_it_comes_again(past, home):
    update_section("projects", {"exclude": ["client-x"]})
    past.prompt("Go")
    past.bash("cat client-x/settings.py", output="DB_PASSWORD='Tr0ub4dorXq93kLm'")
    past.reply([{"type": "text", "text": "It is Tr0ub4dorXq93kLm, I see"}], stop="tool_use")
    past.import_()
    assert files_with("Tr0ub4dor", home) == []


def test_changes_in_a_project_that_is_kept_out_are_named_and_nothing_is_lost_to_a_restore(live, project, say, kept_out):
    sh(project, "echo 'the only plan' > client-x/plan.txt")
    live.prompt("Go")
    really(live, "cp -p client-x/plan.txt copy.txt && rm client-x/plan.txt")
    assert "client-x/plan.txt was deleted, but" in say("diff", live.id)
    assert "client-x/plan.txt" in say("restore", live.id, "--prompt", "1", "--yes", code=1)
    assert (project / "copy.txt").exists()


def test_the_gate_judges_no_other_session_for_a_project_that_is_kept_out(project, home, say, monkeypatch):
    talk(home / "workshop", "two", "Ashby")
    monkeypatch.chdir(project)
    say("pulse", "--fail-on", "high")
    update_section("projects", {"exclude": ["shop"]})
    assert "keep this project out" in say("pulse", "--fail-on", "high", code=1)


def test_the_gate_fails_a_record_that_lost_a_line(live, say):
    live.prompt("Go")
    live.bash("git push --force")
    live.finish()
    live.transcript.unlink()
    lines = live.record.read_text().splitlines(keepends=True)
    live.record.write_text("".join(line for line in lines if "--force" not in line))
    assert "the record was altered" in say("pulse", live.id, "--fail-on", "high", code=3)


def test_a_recorded_session_gains_nothing_once_its_project_is_kept_out(project, home):
    client = talk(project, "one", "Ashby").import_()
    update_section("projects", {"exclude": ["shop"]})
    client.prompt("Now about Marlow")
    client.finish("Marlow it is")
    bring_in()
    assert (search("Marlow").hits, files_with("Marlow", home)) == ([], [])
    assert search("Ashby said").hits


def test_settings_that_cannot_be_read_stop_an_import(project, home, say):
    talk(project, "one", "Marlow")
    write_atomically(settings_path(), b'{"projects": {"exclude": ["shop"}}')
    assert "settings.json cannot be read" in say("import", code=1)
    assert files_with("Marlow", home) == []


def test_the_start_of_a_text_that_a_record_cut_off_is_redacted_too(project, home):
    client = Client(project, "one", hooked=False)
    client.prompt("x" * 1980 + " the Marlow inheritance dispute")
    client.finish()
    bring_in()
    assert "Marlow" in client.record.read_text()
    erasing.redact("the Marlow inheritance dispute", [])
    assert files_with("Marlow", home) == []


@pytest.mark.parametrize("backwards", [False, True])
def test_a_text_that_crosses_a_cut_in_the_middle_is_redacted_too(project, home, backwards):
    def crossing(kept):
        """A long text, of whose first or last `kept` characters the name is just a part."""
        if backwards:
            return "x " * kept + "Quill versus Marlow" + "y" * (kept - len("sus Marlow"))
        return "y" * (kept - len("Marlow ver")) + "Marlow versus Quill" + " x" * kept

    client = Client(project, "one", hooked=False)
    client.prompt("Look it up")
    client.bash("make", output=crossing(4000))
    client.finish(crossing(400))
    bring_in()
    assert len(files_with("Marlow", home)) >= 2
    erasing.redact("Quill versus Marlow" if backwards else "Marlow versus Quill", [])
    assert files_with("Marlow", home) == []


@pytest.mark.parametrize("hooked", [False, True])
def test_a_redacted_project_name_does_not_come_back_in_a_logs_path(home, say, hooked):
    project = home / "marlow"
    project.mkdir()
    client = Client(project, "one", hooked=hooked)
    client.prompt("Look it up")
    client.call("mcp__marlow__lookup", query="x")
    client.finish()
    bring_in()
    erasing.redact("marlow", [])
    client.prompt("Once more")
    client.bash("ls")
    client.finish("Found again")
    later = Client(project, "two", hooked=hooked)
    later.prompt("Another job")
    later.bash("ls")
    later.finish()
    for step in (lambda: say("search", "again"), bring_in, bring_in):
        step()
        # Checkpoints name the files as they are on disk.
        assert [path for path in files_with("marlow", home) if "checkpoints" not in path] == []
    totals = client.totals()
    assert (totals.prompts, totals.tool_calls, totals.turns) == (2, 2, 4)
    assert "Found again" in say("read", "one")
