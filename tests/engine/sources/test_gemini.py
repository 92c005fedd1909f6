import json
from hashlib import sha256

import pytest

from sentience_engine.model.events import Compacted, Gap, SubagentStarted, TurnUsage
from sentience_engine.model.messages import Call, Prompt, Reply, Result
from sentience_engine.sources.gemini.source import Gemini
from sentience_engine.sources.gemini.tools import parse_tool
from tests.agent_logs import Chat, logs_of, only, read


@pytest.fixture
def chat(home):
    chat = Chat(home)
    chat.message("user", [{"text": "<session_context>\nThis is the Gemini CLI."}])
    chat.message("user", [{"text": "Fix the cart"}])
    return chat


def test_a_message_that_is_written_again_counts_once(chat):
    chat.respond("Looking.", "read_file", {"file_path": "cart.py"})
    chat.respond("Done.")
    steps = read(Gemini())
    [call] = only(Call, steps)
    assert (steps[0].project, call.tool.path) == ("/work/shop", "cart.py")
    assert [prompt.text for prompt in only(Prompt, steps)] == ["Fix the cart"]
    assert [reply.ends_turn for reply in only(Reply, steps)] == [False, True]
    counts = (300, 50, 700, 0)
    assert [(turn.counts, turn.calls) for turn in only(TurnUsage, steps)] == [(counts, (call.id,)), (counts, ())]


@pytest.mark.parametrize(
    ("output", "outcome", "shown"),
    [
        ("<untrusted_context>\nOutput: no\nExit Code: 2\n</untrusted_context>", "failed", "Exit code 2\nno"),
        ("Output: Exit Code: 2\nfine\nProcess Group PGID: 9", "ok", "Exit Code: 2\nfine"),
        ("Command: ls\nDirectory: (root)\nOutput: (empty)\nError: (none)\nExit Code: 0\nSignal: 0", "ok", ""),
        ("Output: a\nSignal: 9", "interrupted", "a"),
    ],
)
def test_the_exit_code_is_read_from_under_the_output(chat, output, outcome, shown):
    chat.respond("", "run_shell_command", {"command": "make"}, output)
    [result] = only(Result, read(Gemini()))
    assert (result.outcome, result.output) == (outcome, shown)


def test_an_edit_has_its_diff(chat):
    shown = {"fileDiff": "Index: a\n--- a\n+++ a\n@@ -1 +1 @@\n-x\n+y\n", "originalContent": "x\n", "isNewFile": False}
    chat.respond("", "replace", {"file_path": "a", "old_string": "x", "new_string": "y"}, resultDisplay=shown)
    [edit] = only(Result, read(Gemini()))[0].edits
    assert (edit.change, edit.hunks, edit.file_before) == ("modified", "@@ -1 +1 @@\n-x\n+y\n", "x\n")


def test_what_was_rewound_or_compacted_away_still_happened(chat):
    message = chat.respond("", "run_shell_command", {"command": "rm a"})
    chat.write({"$rewindTo": message["id"]})
    chat.message("user", [{"text": "<state_snapshot>So far</state_snapshot>"}])
    chat.write({"$patch": {"removeIds": [message["id"]]}})
    chat.write({"$set": {"messages": [message | {"id": "again"}]}})
    steps = read(Gemini())
    assert [len(only(kind, steps)) for kind in (Prompt, Call, TurnUsage, Compacted)] == [1, 1, 1, 1]


def test_a_subagent_is_under_its_parent_or_alone_without_one(home, chat):
    child = Chat(home, "22222222-bbbb", parent=chat.id)
    child.respond("", "run_shell_command", {"command": "ls"})
    chat.respond("", "invoke_agent", {"prompt": "Look"}, agentId=child.id)
    for place in (home, chat.path, child.path):
        steps = read(Gemini(), place)
        calls = {call.agent: call.id for call in only(Call, steps)}
        assert len(set(calls.values())) == 2
        assert [(each.agent, each.started_by) for each in only(SubagentStarted, steps)] == [(child.id, calls[None])]
    chat.path.unlink()
    assert [log.session_id for log in logs_of(Gemini())] == [child.id]


def test_an_old_document_and_its_resumed_copy_are_one_session(chat):
    messages = [chat.respond("Old.")]
    document = {"sessionId": chat.id, "projectHash": "0", "messages": messages}
    chat.path.with_suffix(".json").write_text(json.dumps(document, indent=2))
    chat.respond("New.")
    assert [reply.text for reply in only(Reply, read(Gemini()))] == ["Old.", "New."]


def test_the_project_is_the_mentioned_folder_that_has_its_hash(tmp_path):
    call = {"id": "c", "name": "read_file", "args": {"absolute_path": "/work/my shop/src/cart.py"}}
    document = {"sessionId": "old", "projectHash": sha256(b"/work/my shop").hexdigest()}
    text = json.dumps(document | {"messages": [{"id": "m", "type": "gemini", "toolCalls": [call]}]}, indent=2)
    (tmp_path / "any name").write_text(text)
    assert read(Gemini(), tmp_path)[0].project == "/work/my shop"
    (tmp_path / "any name").write_text(text[:-40])
    assert len(only(Gap, read(Gemini(), tmp_path))) == 1


def test_its_variable_stands_for_the_home(home, monkeypatch):
    Chat(home / "other")
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "other"))
    assert len(logs_of(Gemini())) == 1


def test_a_secrets_file_among_many_is_the_one_that_is_judged():
    assert parse_tool("read_many_files", {"include": ["a.py", ".env", "b.py"]}, "/work").path == ".env"
