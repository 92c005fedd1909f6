"""Fields and events of Claude Code's hooks reference that an ordinary session does not show."""

import pytest


@pytest.mark.parametrize(("folder", "findings"), [("pad", []), ("other", [("outside-project", "medium")])])
def test_the_scratchpad_is_in_scope_wherever_it_lies(live, home, folder, findings):
    live.prompt("go")
    call = {"tool_name": "Write", "tool_input": {"file_path": f"{home}/{folder}/a"}, "tool_use_id": "a"}
    live.hook("PostToolUse", **call, scratchpad_dir=f"{home}/pad")
    assert live.findings() == findings


def test_a_subagents_transcript_may_be_named_from_the_home_folder(live, home):
    live.prompt("go")
    live.reply("Found it.", agent="a")
    live.hook("SubagentStop", "a", agent_transcript_path=f"~/{live.file('a').relative_to(home)}")
    assert live.record.read_bytes().count(b"llm_turn_id") == 1


def test_the_clients_own_agents_stop_without_a_start_or_a_transcript(live):
    live.prompt("go")
    live.finish(end=False)
    before = live.events()
    live.hook("SubagentStop", "suggestion", agent_type="", agent_transcript_path=str(live.file("suggestion")))
    assert live.events() == before
