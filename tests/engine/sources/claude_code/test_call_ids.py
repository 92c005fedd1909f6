"""A gateway may give many calls one id."""

import shutil

import pytest

from tests.sessions import Client


class Gateway(Client):
    def turn(self, *commands, agent=None, given="call_0", deliveries=1, refused=False):
        calls = [{"tool_name": "Bash", "tool_input": {"command": each}, "tool_use_id": given} for each in commands]
        blocks = [{"type": "tool_use", "id": given, "name": "Bash", "input": call["tool_input"]} for call in calls]
        self.reply(blocks, agent=agent, stop="tool_use")
        for call in calls * deliveries:
            self.hook("PreToolUse", agent, **call)
        for call in calls:
            if not refused:
                self.hook("PostToolUse", agent, **call, tool_response={"stdout": ""})
            result = {"type": "tool_result", "tool_use_id": given, "content": "User rejected", "is_error": refused}
            self.line("user", agent, message={"content": [result]})

    def calls(self):
        return [(row.id, row.target, row.outcome) for row in self.rows() if row.kind == "call"]


@pytest.mark.parametrize("how", ["hooks", "transcript", "both", "lost state"])
def test_hooks_and_transcripts_give_the_same_ids(project, home, how):
    client = Gateway(project, hooked=how != "transcript")
    client.prompt("go")
    client.turn("ls")
    client.turn("ls", deliveries=2)
    client.turn("make", refused=True)
    if how == "lost state":
        shutil.rmtree(home / ".sentience" / "state")
    client.turn("make")
    client.turn("pwd", "git push -f")
    client.turn("date", agent="a")
    client.turn("id", agent="a")
    client.finish()
    if how == "hooks":
        shutil.rmtree(client.transcript.parent)
    else:
        client.import_()
    assert client.calls() == [
        ("call_0", "ls", "ok"),
        ("call_0#2", "ls", "ok"),
        ("call_0#3", "make", "refused"),
        ("call_0#4", "make", "ok"),
        ("call_0#5", "pwd", "ok"),
        ("call_0#6", "git push -f", "ok"),
        ("call_0@a", "date", "ok"),
        ("call_0@a#2", "id", "ok"),
    ]
    report = client.report()
    assert (report.overview.gaps, report.calls_without_turn) == (0, 0)


@pytest.mark.parametrize("given", ["call_0", "call_9f86d081884c7d659a2f"])
def test_capture_that_begins_late_goes_on_counting(project, given):
    client = Gateway(project, hooked=False)
    client.prompt("go")
    client.turn("ls", given=given)
    client.turn("pwd", given=given)
    client.hooked = True
    client.prompt("more")
    client.turn("id", given=given)
    client.finish()
    assert client.import_().calls() == [(given, "ls", "ok"), (f"{given}#2", "pwd", "ok"), (f"{given}#3", "id", "ok")]


def test_a_growing_or_doubled_transcript_counts_each_call_once(project):
    client = Gateway(project, hooked=False)
    client.prompt("go")
    for _ in range(4):
        client.turn("ls")
        client.import_()
    assert len(client.calls()) == 4
    other = Gateway(project, hooked=False)
    other.turn("ls")
    other.turn("ls")
    other.transcript.write_bytes(other.transcript.read_bytes() * 2)
    assert len(other.import_().calls()) == 2
