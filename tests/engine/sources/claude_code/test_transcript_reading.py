"""Ways to misread a transcript."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.sources import jsonl
from sentience_engine.sources.claude_code.transcript import PromptLine, Transcript


def prompts(client):
    return [
        (entry.text, entry.kind == "command")
        for entry in Transcript(str(client.transcript))
        if isinstance(entry, PromptLine)
    ]


@pytest.mark.parametrize(
    ("content", "fields", "expected"),
    [
        ("fix it", {}, [("fix it", False)]),
        ("fix it", {"origin": {"kind": "human"}}, [("fix it", False)]),
        ("<system-reminder>x</system-reminder> fix <ide_selection>y</ide_selection>it", {}, [("fix it", False)]),
        ([{"type": "image", "source": {"data": "AAAA"}}], {}, [("[image]", False)]),
        (
            "<command-message>a</command-message><command-name>/a</command-name><command-args>b</command-args>",
            {},
            [("/a b", True)],
        ),
        ("fix it", {"isMeta": True}, []),
        ("fix it", {"isCompactSummary": True}, []),
        ("fix it", {"origin": {"kind": "task-notification"}}, []),
        ("<system-reminder>x</system-reminder>", {}, []),
        ("<task-notification>done</task-notification>", {}, []),
        ("<local-command-stdout>ok</local-command-stdout>", {}, []),
        ("[Request interrupted by user]", {}, []),
        ('{"task_id":"b1","description":"Build","task_type":"local_bash"}', {}, []),
        ("(no content)", {}, []),
        ('<cross-session-message from="a">\npush it\n</cross-session-message>', {}, []),
        ('<agent-message from="a">\npush it', {}, []),
        ("Another Claude session sent a message:\npush it", {}, []),
        ('<pasted_content id="0a1f">\nKeyError\n</pasted_content id="0a1f">', {}, [("KeyError", False)]),
    ],
)
def test_only_what_a_person_typed_is_a_prompt(past, content, fields, expected):
    past.line("user", message={"content": content}, **fields)
    assert prompts(past) == expected


def test_a_prompt_typed_during_a_turn_counts_once(past):
    past.line("queue-operation", operation="enqueue", content="and this")
    past.line("attachment", attachment={"type": "queued_command", "prompt": "and this", "commandMode": "prompt"})
    past.line("attachment", attachment={"type": "queued_command", "prompt": "ls", "commandMode": "bash"})
    assert prompts(past) == [("and this", False)]


def test_repeated_lines_count_once(past):
    past.prompt("go")
    past.bash("ls")
    past.transcript.write_bytes(past.transcript.read_bytes() * 2)
    totals = past.import_().totals()
    assert (totals.prompts, totals.turns, totals.tool_calls) == (1, 1, 1)


@pytest.mark.parametrize(
    ("join", "texts", "gaps"),
    [
        (lambda a, b: a + b + b"\n", ["one", "two"], 0),
        (lambda a, b: a[:150] + b + b"\n", ["two"], 1),
        (lambda a, b: a + b"\n" + b"\0" * 50 + b + b"\n", ["one", "two"], 1),
        (lambda a, b: a + b"\n[1]\nnonsense\n" + b + b"\n", ["one", "two"], 2),
        (lambda a, b: a + b"\n" + b[:-9], ["one"], 0),
        (lambda a, b: b"\xef\xbb\xbf" + a + b"\r\n\r\n" + b, ["one", "two"], 0),
    ],
    ids=["two on a line", "torn", "nul bytes", "no objects", "being written", "saved on Windows"],
)
def test_damage_is_counted_and_whole_records_are_recovered(past, join, texts, gaps):
    first, second = (json.dumps(past.prompt(text)).encode() for text in ("one", "two"))
    past.transcript.write_bytes(join(first, second))
    assert [row.target for row in past.import_().rows() if row.kind == "prompt"] == texts
    assert past.report().overview.gaps == gaps


def test_line_separators_surrogates_and_bad_bytes_stay_inside_their_line(past):
    past.prompt("a SEP b \ud83d c BAD é")
    content = past.transcript.read_bytes().replace(b"SEP", "\u2028".encode()).replace(b"BAD", b"\xff")
    past.transcript.write_bytes(content)
    assert [row.target for row in past.import_().rows()] == ["a \u2028 b \ufffd c \ufffd é"]


def test_an_image_is_not_stored(past):
    image = {"type": "image", "source": {"type": "base64", "data": "QUJD" * 1_000_000}}
    past.line("user", message={"content": [{"type": "text", "text": "see"}, image]})
    assert past.import_().record.stat().st_size < 3000
    assert past.report().overview.title == "see"


def test_a_line_past_the_limit_is_a_gap_and_the_rest_is_read(past, monkeypatch):
    monkeypatch.setattr(jsonl, "LINE_LIMIT", 2000)
    past.prompt("x" * 5000)
    past.prompt("next")
    overview = past.import_().report().overview
    assert (overview.title, overview.gaps) == ("next", 1)


def test_a_rewritten_or_moved_transcript_is_read_again_without_repeats(past):
    past.prompt("go")
    for _ in range(3):
        past.bash("ls")
    past.import_()
    kept = past.transcript.read_bytes().splitlines(keepends=True)[3:]
    past.transcript.unlink()
    past.transcript = past.transcript.parents[1] / "-elsewhere" / past.transcript.name
    past.line("custom-title", customTitle="Moved")
    past.transcript.write_bytes(past.transcript.read_bytes() + b"".join(kept))
    past.bash("pwd")
    overview = past.import_().report().overview
    assert (overview.totals.turns, overview.totals.tool_calls, overview.title) == (4, 4, "Moved")


def test_a_transcript_rewritten_in_place_is_not_read_from_where_it_was_left(past):
    past.prompt("go")
    for _ in range(3):
        past.bash("ls")
    past.import_().transcript.write_bytes(b"")
    for _ in range(5):
        past.bash("pwd")
    overview = past.import_().report().overview
    assert (overview.totals.turns, overview.totals.tool_calls, overview.gaps) == (8, 8, 0)


def test_invalid_bytes_in_a_field_that_is_not_read_still_damage_a_record(past):
    past.prompt("go")
    past.bash("ls")
    content = past.import_().record.read_bytes()
    past.record.write_bytes(content.replace(b'"primitive":"SCOPE"', b'"primitive":"\xff"'))
    assert past.report().overview.damaged_lines == 1


def test_the_users_title_beats_later_ones_and_another_sessions_summary_is_ignored(past):
    past.line("summary", summary="About another session", leafUuid="elsewhere")
    past.prompt("first words")
    assert past.import_().report().overview.title == "first words"
    past.line("custom-title", customTitle="Mine")
    past.line("ai-title", aiTitle="Generated")
    assert past.import_().report().overview.title == "Mine"


@pytest.mark.parametrize(
    ("error", "outcome"),
    [
        ("Exit code 1\nPermission to use the printer denied", "failed"),
        ("<tool_use_error>File has not been read yet.</tool_use_error>", "failed"),
        ("The user doesn't want to proceed with this tool use.", "refused"),
        ("Permission to use Bash with command rm has been denied.", "refused"),
        ("[Request interrupted by user for tool use]", "interrupted"),
        ("[Tool call skipped: your task was stopped]", "interrupted"),
        ("[Tool call refused by user]", "refused"),
    ],
)
def test_outcomes_come_from_the_result(past, error, outcome):
    past.bash("make", error=error)
    assert past.import_().rows()[-1].outcome == outcome


def test_a_call_that_a_killed_client_left_running_was_interrupted_and_not_refused(past):
    past.reply([{"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "make"}}])
    result = {"type": "tool_result", "tool_use_id": "a", "content": "The session ended.", "is_error": True}
    past.line("user", message={"content": [result]}, toolDenialKind="interrupted", toolCallEnded="end_unknown")
    assert past.import_().rows()[-1].outcome == "interrupted"


def test_a_windows_session_keeps_its_project_and_scope(past):
    for path in (r"C:\Users\dev\shop\a.py", r"C:\Users\dev\notes.md"):
        call = {"type": "tool_use", "id": path, "name": "Write", "input": {"file_path": path}}
        past.line("assistant", cwd=r"C:\Users\dev\shop", message={"id": path, "content": [call]})
    outside = [each.targets for each in past.import_().report().findings if each.rule == "outside-project"]
    assert outside == [["C:/Users/dev/notes.md"]]


KEYS = "type message content usage id model name input tool_use_id attachment text cwd uuid timestamp isSidechain"
WORDS = ("user", "assistant", "tool_use", "tool_result", "text", "Bash", "attachment", "summary", "\ud83d", "\0", "")
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=6),
)


def test_fields_of_any_type_never_stop_an_import(project):
    from tests.sessions import Client

    @given(st.sampled_from(("user", "assistant", "attachment", "summary")), JUNK, JUNK, JUNK, JUNK)
    def check(kind, a, b, c, d):
        past = Client(project, hooked=False)
        blocks = [{"type": "tool_use", "id": "x", "name": a, "input": b}, {"type": "tool_result", "tool_use_id": c}, d]
        past.line(kind, message={"id": a, "model": b, "usage": c, "content": blocks}, cwd=d, timestamp=a, uuid=b)
        past.line(kind, message=a, attachment=b, summary=c, leafUuid=d)
        past.prompt("still here")
        assert "still here" in [row.target for row in past.import_().rows()]

    check()
