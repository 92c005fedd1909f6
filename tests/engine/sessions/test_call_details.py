from sentience_engine.analysis.identity import Identity
from sentience_engine.analysis.report import Row
from sentience_engine.model.events import Located
from sentience_engine.sessions.call_details import TEXT_LIMIT, CallDetails
from tests.sessions import Client

TOKEN = "ghp_" + "Zx81Qw7Er5Ty" * 3


def identity_of(client):
    identity = Identity()
    identity.locate(Located(source="claude-code", log=str(client.transcript)))
    return identity


def details(client, row, transcripts=None):
    return (transcripts or CallDetails(client.id)).details(row, identity_of(client))


def call(call_id, tool="Bash"):
    return Row("call", 0, "", "", id=call_id, tool=tool)


def test_a_call_has_its_command_output_and_words_all_masked(project):
    client = Client(project, hooked=False)
    client.prompt("Deploy")
    client.reply(f"I will use {TOKEN}.")
    first = client.bash(f"deploy {TOKEN}", description=f"With {TOKEN}", output=f"Used {TOKEN}")
    transcripts = CallDetails(client.id)
    assert details(client, call(first), transcripts).said_after == ""
    client.reply(f"Done with {TOKEN}.")
    assert details(client, call(first), transcripts)[:6] == (
        "deploy [redacted]",
        "description: With [redacted]",
        "",
        "Used [redacted]",
        "I will use [redacted].",
        "Done with [redacted].",
    )


def test_words_belong_to_the_calls_beside_them(project):
    client = Client(project, hooked=False)
    client.reply("First.")
    first, own, second = client.bash("a"), client.bash("b", agent="helper"), client.bash("c")
    client.reply("Last.")
    said = [details(client, call(each))[4:6] for each in (first, own, second)]
    assert said == [("First.", ""), ("", ""), ("", "Last.")]


def test_an_edit_is_a_diff_and_the_client_s_patch_is_preferred(project):
    client = Client(project, hooked=False)
    edit = client.call("Edit", file_path="a.py", old_string="keep\nold", new_string="keep\nnew")
    write = client.call("Write", file_path="b.py", content=f"key = '{TOKEN}'")
    assert details(client, call(edit)).diff == " keep\n-old\n+new"
    assert details(client, call(write)).diff == "+key = '[redacted]'"
    patch = {
        "filePath": "a.py",
        "structuredPatch": [
            {"oldStart": 7, "oldLines": 2, "newStart": 7, "newLines": 2, "lines": [" x", "-old", "+new"]}
        ],
    }
    client.line("user", message={"content": [{"type": "tool_result", "tool_use_id": edit}]}, toolUseResult=patch)
    assert details(client, call(edit)).diff == "@@ -7,2 +7,2 @@\n x\n-old\n+new"


def test_a_huge_command_is_bounded(project):
    client = Client(project, hooked=False)
    text = details(client, call(client.bash("echo " * 200_000))).text
    assert (len(text), text[-1]) == (TEXT_LIMIT, "…")


def test_it_says_what_is_missing_and_survives_a_rewritten_transcript(project):
    client = Client(project, hooked=False)
    transcripts, first = CallDetails(client.id), client.bash("a rather long command")
    assert details(client, call(first), transcripts).text == "a rather long command"
    client.transcript.unlink()
    assert "is gone" in details(client, call(first), transcripts).missing
    second = client.bash("b")
    assert details(client, call(second), transcripts).text == "b"
    assert "does not have this" in details(client, call(first), transcripts).missing


def test_details_need_no_stored_text(project, home):
    (home / ".sentience").mkdir()
    (home / ".sentience" / "profile.yaml").write_text("schema_version: 1\nprivacy:\n  store_text: false\n")
    client = Client(project)
    client.prompt("A private wish")
    client.bash("make private")
    rows = client.rows()
    assert [row.target for row in rows] == ["(not stored)"] * 2
    assert [details(client, row).text for row in rows] == ["A private wish", "make private"]


def test_calls_that_sentience_governor_recorded_are_filled_in(project):
    client = Client(project, hooked=False)
    rows = [call(client.bash(f"deploy {TOKEN}", error="Exit code 1")), call(client.edit("a.py"), "Edit"), call("x")]
    CallDetails(client.id).fill(rows, identity_of(client))
    expected = [("deploy [redacted]", "failed"), (f"{project}/a.py", "ok"), ("", "unknown")]
    assert [(row.target, row.outcome) for row in rows] == expected
