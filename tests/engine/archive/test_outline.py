from sentience_engine.archive.outline import outline
from sentience_engine.model.tools import AgentCall, FileEdit
from sentience_engine.sessions.conversation import conversation_of
from tests.engine.archive.said import call, edit, prompt, reply, shell

DELEGATE = AgentCall(name="Agent", arguments={"prompt": "Find the tests"}, summary="Look around")


def places(items):
    return [(entry.id, *entry.parents) for entry in outline(items)]


def test_a_subagent_is_nested_under_its_call_wherever_its_messages_come():
    inner = [prompt("task", "Find the tests", kind="task", agent="a"), *shell("ls", "ls", agent="a")]
    finished = [prompt("p", "go"), *call("c", DELEGATE, started_subagent="a"), reply("r", "Done"), *inner]
    assert places(finished) == [("p",), ("c",), ("ls", "c"), ("r",)]
    still_running = [call("c", DELEGATE)[0], *inner]
    assert places(still_running) == [("c",), ("ls", "c")]


def test_a_subagent_with_no_call_stands_at_its_time():
    items = [prompt("p", "go"), reply("r", "Done", time="2026-03-02"), reply("x", "Alone", agent="a")]
    assert places(items) == [("p",), ("subagent a",), ("x", "subagent a"), ("r",)]


def test_an_edit_shows_the_reported_patch_or_else_what_was_asked():
    patch = (FileEdit(path="a.py", hunks="@@ -7,1 +7,1 @@\n-b\n+c\n"),)
    asked, reported = outline([*edit("1", "a.py", "a\nb\nz", "a\nc\nz"), *edit("2", "a.py", "b", "c", edits=patch)])
    assert asked.diff == " a\n-b\n+c\n z"
    assert reported.diff == "@@ -7,1 +7,1 @@\n-b\n+c"


def test_a_call_in_the_background_has_the_output_of_its_start_and_of_its_end():
    started = shell("c", "make", "Running as job 7", in_background=True)
    ended = shell("c", "make", "Job 7 failed", outcome="failed")[1]
    (entry,) = outline([*started, ended])
    assert (entry.output, entry.outcome) == ("Running as job 7\nJob 7 failed", "failed")


def test_a_message_that_its_log_repeats_stands_once():
    items = [prompt("p", "go"), prompt("p", "go"), reply("r", "Done"), reply("r", "Done"), reply("again", "Done")]
    assert [(entry.id, entry.prompt) for entry in outline(items)] == [("p", 1), ("r", 1), ("again", 1)]


def test_a_reply_that_was_written_again_after_a_torn_line_stands_once(past):
    past.prompt("go")
    past.finish("Done")
    *earlier, last = past.transcript.read_text().splitlines()
    past.transcript.write_text("\n".join([*earlier, last + 'torn"}', last, ""]))
    assert [entry.text for entry in outline(conversation_of(past.id).items)] == ["go", "Done"]
