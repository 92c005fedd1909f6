import json
import os
import subprocess
import sys

import pytest

from sentience_engine.analysis.build_report import LIST_LENGTH
from sentience_engine.errors import SentienceError
from sentience_engine.integrations.mcp_server import past_sessions
from sentience_engine.system.settings import update_section
from tests.conftest import SCRIPTS
from tests.sessions import Client, new_id

mcp = pytest.importorskip("mcp")

from sentience_engine.integrations.mcp_server.server import server  # noqa: E402


async def ask(tool, caller=None, target=server, call_id=None, **arguments):
    """With a caller, the hook sees the call first and its id is sent along, as in Claude Code."""
    if caller:
        call_id = new_id("toolu")
        caller.hook("PreToolUse", tool_name=f"mcp__sentience__{tool}", tool_input=arguments, tool_use_id=call_id)
    async with mcp.Client(target) as client:
        result = await client.call_tool(tool, arguments, meta={"claudecode/toolUseId": call_id} if call_id else None)
    answer = json.loads(result.content[0].text)
    assert result.structured_content == {"result": answer} and not result.is_error
    return answer


def declare(caller=None, scope=("~/notes",), objective="Keep notes", **options):
    return ask("sentience_declare_intent", caller, objective=objective, scope=list(scope), **options)


def working(project):
    client = Client(project)
    client.prompt("Fix the cart")
    client.bash("ls")
    return client


def declarations(client):
    return [event for event in client.events() if event["payload"].get("intent_source") == "inferred"]


async def test_the_script_serves_its_tools_over_stdio(run):
    script = mcp.StdioServerParameters(command=str(SCRIPTS / "sentience-mcp-server"), env=dict(os.environ))
    async with mcp.Client(script) as client:
        tools = {tool.name.removeprefix("sentience_"): tool for tool in (await client.list_tools()).tools}
        explained = await client.call_tool("sentience_explain")
        assert client.server_info.name == "sentience"
    assert set(tools) == {
        "explain",
        "profile_view",
        "pulse",
        "intent",
        "violations",
        "session_status",
        "declare_intent",
        "search",
        "read",
        "memory_search",
    }
    assert tools["declare_intent"].input_schema["required"] == ["objective", "scope"]
    assert explained.structured_content["result"] == json.loads(run("sentience", "explain", "--json").stdout)
    assert (await ask("sentience_profile_view"))["from_file"] is False


def test_without_the_extra_it_says_how_to_get_it():
    code = "import sys; sys.modules['mcp'] = None; from sentience_tui.cli.scripts import *; sys.exit(mcp_server())"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 1 and "mcp>=2" in done.stderr and "Traceback" not in done.stderr


async def test_each_declaration_applies_from_then_on(project, home):
    client = working(project)
    earlier = client.edit(home / "notes" / "a.md")
    answer = await declare(client, [" ~/notes "])
    await declare(client, ["~/drafts"])
    later = [client.edit(home / folder / "b.md") for folder in ("notes", "drafts")]
    assert (answer["status"], answer["session_id"], answer["binding"]) == ("declared", client.id, "tool_use_id")
    assert (answer["event_id"], answer["session_scope_hint"]) == (declarations(client)[0]["event_id"], ["~/notes"])
    violates = {row.id: "POL-001" in row.codes for row in client.rows()}
    assert [violates[each] for each in (earlier, *later)] == [True, False, False]


@pytest.mark.parametrize("shared_file", [False, True])
async def test_the_calls_id_outranks_a_stale_environment(project, home, monkeypatch, shared_file):
    if shared_file:
        monkeypatch.setenv("SENTIENCE_CLAUDE_CODE_SINK_PATH", str(home / "all.jsonl"))
    caller, other = working(project), working(project)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", other.id)
    assert (await declare(caller))["session_id"] == caller.id
    assert [event["session_id"] for event in declarations(caller)] == [caller.id]


async def test_without_a_calls_id_the_named_session_binds_though_another_is_newer(project, monkeypatch):
    named = working(project)
    assert (await declare(objective="Alone"))["binding"] == "fallback_mtime"
    working(project)
    assert (await declare())["status"] == "no_current_session"
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", named.id)
    answer = await declare()
    assert (answer["session_id"], answer["binding"]) == (named.id, "env_crosschecked")


async def test_nothing_is_written_when_unsure(project, monkeypatch):
    client = working(project)
    finished_call = client.bash("pwd")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", client.id)
    answers = [await declare(call_id="toolu_unseen"), await declare(call_id=finished_call)]
    answers += [await declare(client, scope) for scope in ([], [" "], ["a"] * 101)]
    answers.append(await declare(client, objective=" "))
    client.finish()
    answers.append(await declare())
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "never-seen")
    answers.append(await declare())
    statuses = ["not_yet_captured"] * 2 + ["invalid_request"] * 4 + ["no_current_session", "not_yet_captured"]
    assert [answer["status"] for answer in answers] == statuses
    assert not any(answer["written"] for answer in answers) and not declarations(client)


async def test_status_is_of_the_caller_and_has_no_token_figure(project):
    caller, _ = working(project), working(project)
    status = await ask("sentience_session_status", caller)
    assert (status["status"], status["session_id"], status["partial"]) == ("current_session", caller.id, True)
    assert status["tool_calls"]["total"] == 2 and [key for key in status if "token" in key] == ["token_analysis"]


async def test_reports_are_of_the_last_completed_session(project, run):
    done = working(project)
    assert (await ask("sentience_pulse"))["status"] == "no_completed_session"
    done.finish()
    caller, running = working(project), working(project)
    running.bash("pwd")
    commands = {"pulse": "pulse", "intent": "analyze undeclared-intent", "violations": "analyze policy-violations"}
    for tool, command in commands.items():
        answer = await ask(f"sentience_{tool}", caller)
        printed = json.loads(run("sentience", *command.split(), done.id, "--json").stdout)
        assert answer["session_id"] == done.id and "truncated" not in answer
        assert answer["result"] == printed


@pytest.mark.parametrize("names_its_project", [True, False])
async def test_another_project_s_report_has_its_figures_and_none_of_its_text(project, home, names_its_project):
    foreign = Client(home / "zebra", hooked=False)
    foreign.prompt("Feed the zebra")
    foreign.call("Agent", description="Find the zebra", prompt="Find the zebra")
    foreign.bash("git commit -m zebra", output="[zebra 1a2b3c4] zebra")
    foreign.bash("git push --force origin zebra")
    foreign.finish("The zebra is fed.")
    if not names_its_project:
        foreign.transcript.write_text(foreign.transcript.read_text().replace('"cwd"', '"unknown"'))
    foreign.import_()
    assert bool(foreign.report().overview.project) == names_its_project
    caller = working(project)
    for tool in ("intent", "violations", "pulse"):
        answer = await ask(f"sentience_{tool}", caller)
        assert answer["session_id"] == foreign.id and "all_projects" in answer["withheld"]
        assert "zebra" not in json.dumps(answer)
    assert [each["title"] for each in answer["result"]["findings"]] == ["Force push"]
    assert answer["result"]["cost_usd"] == foreign.report().counted.cost_usd

    update_section("mcp", {"all_projects": True})
    answer = await ask("sentience_pulse", caller)
    assert answer["result"]["outcome"]["last_reply"] == "The zebra is fed." and "withheld" not in answer


@pytest.mark.parametrize("writes", [LIST_LENGTH, LIST_LENGTH + 5])
async def test_a_cut_list_says_so(project, home, writes):
    client = working(project)
    for number in range(writes):
        client.edit(home / f"{number}.md")
    client.finish()
    answer = await ask("sentience_pulse")
    intent = answer["result"]["undeclared_intent"]
    assert (len(intent["undeclared_turns"]), intent["undeclared_turn_count"]) == (LIST_LENGTH, writes)
    cut = ("result.undeclared_intent.undeclared_turns", "result.findings[0].calls", "result.findings[0].events")
    expected = dict.fromkeys(cut, {"shown": LIST_LENGTH, "at_most": writes}) if writes > LIST_LENGTH else None  # noqa: RUF024
    assert answer.get("truncated", {}).get("lists") == expected


def earlier(project, reply):
    client = Client(project, hooked=False)
    client.prompt("Why is the total off?")
    client.finish(reply)
    return client


async def test_search_and_read_stay_in_the_caller_s_project_unless_the_user_allows_more(project, home):
    own, foreign = earlier(project, "The rounding is wrong"), earlier(home / "bank", "The rounding is secret")
    caller = working(project)
    caller.reply("I wonder about rounding")
    (hit,) = (await ask("sentience_search", caller, query="rounding"))["hits"]
    assert (hit["session_id"], hit["snippet"]) == (own.id, "The rounding is wrong")
    page = await ask("sentience_read", caller, session_id=own.id, at=hit["id"])
    assert [each["text"] for each in page["messages"]] == ["Why is the total off?", "The rounding is wrong"]
    with pytest.raises(SentienceError, match="has that id"):
        past_sessions.read_session("", foreign.id, 0, "")

    update_section("mcp", {"all_projects": True})
    assert len((await ask("sentience_search", caller, query="rounding"))["hits"]) == 2
    assert (await ask("sentience_read", caller, session_id=foreign.id))["total"] == 2


async def test_a_project_is_its_repository_and_never_all_under_a_plain_folder(project, home):
    for repository in (project, project / "vendored"):
        (repository / ".git").mkdir(parents=True)
    (project / "web").mkdir()
    inside = Client(project / "web", hooked=False)
    nested = Client(project / "vendored", hooked=False)
    for client in (inside, nested):
        client.transcript = home / ".claude" / "projects" / "-any" / client.transcript.name
        client.prompt("About rounding")
        client.finish()
    hits = (await ask("sentience_search", working(project), query="rounding"))["hits"]
    assert [hit["session_id"] for hit in hits] == [inside.id]
    at_home = Client(home)
    at_home.transcript = inside.transcript.with_stem(at_home.id)
    at_home.prompt("Hello")
    assert (await ask("sentience_search", at_home, query="rounding"))["hits"] == []


async def test_a_long_conversation_is_read_in_pages(project):
    client = earlier(project, "Short")
    for number in range(10):
        client.reply(f"{number} " * 2500)
    caller, start, pages = working(project), 0, []
    while start is not None:
        page = await ask("sentience_read", caller, session_id=client.id, start=start)
        pages.append(len(page["messages"]))
        start = page["next_start"]
    assert (len(pages), sum(pages)) == (3, 12)


async def test_a_past_session_that_was_just_imported_is_not_active(project):
    running = working(project)
    past = Client(project, hooked=False)
    past.prompt("Look around")
    past.bash("ls")
    past.import_()
    assert (await declare())["session_id"] == running.id
