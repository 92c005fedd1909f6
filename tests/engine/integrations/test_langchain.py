import asyncio
import json
from pathlib import Path

import pytest

pytest.importorskip("langgraph")

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import interrupt

from sentience_engine.integrations.langchain import SentienceCallback
from sentience_engine.record import catalog
from tests.engine.integrations.recorded import read

USAGE = {"input_tokens": 1000, "output_tokens": 50, "total_tokens": 1050}


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")


class Scripted(BaseChatModel):
    """Asks for each turn's tools in order, then answers."""

    turns: list[list[str]]
    details: dict = {"cache_read": 600, "cache_creation": 100}  # noqa: RUF012
    reported: dict = {}  # noqa: RUF012
    _llm_type = "scripted"

    def _generate(self, messages, stop=None, run_manager=None, **_):
        done = sum(message.type == "ai" for message in messages)
        tools = self.turns[done] if done < len(self.turns) else []
        message = AIMessage(
            "Done.",
            tool_calls=[{"id": f"call_{done}_{n}", "name": name, "args": {"id": n}} for n, name in enumerate(tools)],
            usage_metadata=USAGE | {"input_token_details": self.details},
            response_metadata={
                "model_name": "claude-sonnet-4-5",
                "model_provider": "anthropic",
                "usage": self.reported,
            },
        )
        return ChatResult(generations=[ChatGeneration(message=message)])


@tool
def get_order(id: int) -> str:
    """Finds an order."""
    return "two lamps"


@tool
def refund_order(id: int) -> str:
    """Fails."""
    raise ValueError("the till is locked")


@tool
def approve_order(id: int) -> str:
    """Asks a person."""
    return interrupt("May I?")


@tool
async def wait_for_order(id: int) -> None:
    """Never ends."""
    await asyncio.Event().wait()


def agent(*turns, handle_errors=True, **options):
    model, graph = Scripted(turns=list(turns)), StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    tools = [get_order, refund_order, approve_order, wait_for_order]
    graph.add_node("tools", ToolNode(tools, handle_tool_errors=handle_errors))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    return graph.compile(**options)


def ask(text="Refund order 7"):
    return {"messages": [("user", text)]}


@pytest.mark.parametrize("way", ["invoke", "ainvoke", "stream"])
def test_parallel_calls_a_tool_that_raises_and_a_tool_free_turn(way):
    handler, graph = SentienceCallback(scope=["get_order"]), agent(["get_order", "get_order"], ["refund_order"])
    answer = getattr(graph, way)(ask(), {"callbacks": [handler]})
    assert asyncio.run(answer) if way == "ainvoke" else list(answer)
    report, calls, turns = read(handler.session_id)
    assert {call.id: call.outcome for call in calls} == {"call_0_0": "ok", "call_0_1": "ok", "call_1_0": "failed"}
    assert calls[2].error == "ValueError: the till is locked" and all(call.duration_ms is not None for call in calls)
    assert [turn.calls for turn in turns] == [("call_0_0", "call_0_1"), ("call_1_0",), ()]
    tokens = report.counted.tokens
    assert (tokens.prompt, tokens.cached_read, tokens.cached_write, tokens.total) == (900, 1800, 300, 3150)
    intent = report.pulse.undeclared_intent
    assert (intent.status, intent.undeclared_tokens, intent.tool_free_tokens) == ("ok", 1050, 1050)
    assert report.codes.policy_violations == 1  # unclassified results are a baseline, not three more
    assert not handler._runs


def test_the_commands_read_it_like_any_session(run):
    agent(["get_order"], ["refund_order"]).invoke(ask(), {"callbacks": [SentienceCallback()]})
    (listed,) = json.loads(run("sentience", "list", "--json").stdout)
    assert (listed["title"], listed["state"], listed["source"]) == ("Refund order 7", "ended", "library")
    pulse = json.loads(run("sentience", "pulse", "--json").stdout)
    assert pulse["findings"] == [] and pulse["cost_usd"] == pytest.approx(3 * 0.002205)
    assert json.loads(run("sentience", "usage", "--json").stdout)["total"]["tokens"]["total"] == 3150


async def test_runs_at_once_are_sessions_of_their_own():
    await agent(["get_order"]).abatch([ask("One"), ask("Two")], {"callbacks": [SentienceCallback()]})
    reports = [read(ref.session_id)[0] for ref in catalog.all_sessions()]
    assert sorted((each.overview.title, each.counted.tool_calls) for each in reports) == [("One", 1), ("Two", 1)]


def test_an_error_that_ends_the_run_is_the_agents_own():
    handler = SentienceCallback(objective="Refunds")
    with pytest.raises(ValueError, match="till"):
        agent(["refund_order"], handle_errors=False).invoke(ask(), {"callbacks": [handler]})
    report, calls, _ = read(handler.session_id)
    assert (report.overview.title, report.overview.state, calls[0].outcome) == ("Refunds", "ended", "failed")


def test_a_pause_for_a_person_is_no_failure():
    handler = SentienceCallback()
    config = {"callbacks": [handler], "configurable": {"thread_id": "1"}}
    agent(["approve_order"], checkpointer=InMemorySaver()).invoke(ask(), config)
    assert read(handler.session_id)[1][0].outcome == "interrupted"


async def test_a_cancelled_run_ends_its_calls():
    handler = SentienceCallback()
    task = asyncio.create_task(agent(["wait_for_order"]).ainvoke(ask(), {"callbacks": [handler]}))
    while not any(run.call for run in handler._runs.copy().values()):
        await asyncio.sleep(0.01)
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    report, calls, _ = read(handler.session_id)
    assert (calls[0].outcome, report.overview.state, handler._runs) == ("interrupted", "ended", {})


@pytest.mark.parametrize(
    ("details", "prompt", "read_and_written"),
    [
        ({"priority_cache_read": 400}, 600, (400, 0)),
        ({"cache_creation": 0, "ephemeral_5m_input_tokens": 70, "ephemeral_1h_input_tokens": 30}, 900, (0, 100)),
    ],
)
def test_a_model_alone_and_the_ways_providers_name_cached_tokens(details, prompt, read_and_written):
    handler = SentienceCallback()
    Scripted(turns=[], details=details).invoke("Hello", {"callbacks": [handler]})
    report, _, (turn,) = read(handler.session_id)
    assert (turn.tokens.prompt, (turn.tokens.cached_read, turn.tokens.cached_write)) == (prompt, read_and_written)
    assert report.overview.title == "Hello"


def test_speed_region_and_searches_are_kept_for_the_price():
    handler = SentienceCallback()
    reported = {"speed": "fast", "inference_geo": "us", "server_tool_use": {"web_search_requests": 3}}
    Scripted(turns=[], reported=reported).invoke("Hello", {"callbacks": [handler]})
    lines = Path(catalog.find(handler.session_id).path).read_text().splitlines()
    (turn,) = [json.loads(line)["payload"] for line in lines if "llm_turn_id" in line]
    assert (turn["speed"], turn["inference_geo"], turn["web_searches"]) == ("fast", "us", 3)


class BreaksOff(Scripted):
    def _stream(self, messages, stop=None, run_manager=None, **_):
        yield ChatGenerationChunk(message=AIMessageChunk("Do", usage_metadata=USAGE))
        raise ConnectionError("cut")


@pytest.mark.parametrize("by_caller", [True, False])
def test_a_stream_that_ends_early_keeps_its_tokens(by_caller):
    handler = SentienceCallback()
    stream = BreaksOff(turns=[]).stream("Hello", {"callbacks": [handler]})
    next(stream)
    if by_caller:
        stream.close()
    else:
        with pytest.raises(ConnectionError):
            next(stream)
    assert read(handler.session_id)[0].counted.tokens.total == 1050
    assert ("API_FAILED" in Path(catalog.find(handler.session_id).path).read_text()) != by_caller


def test_a_record_that_cannot_be_written_does_not_stop_the_agent(home, caplog):
    answer = agent(["get_order"]).invoke(ask(), {"callbacks": [SentienceCallback(to=home)]})
    assert answer["messages"][-1].content == "Done." and "lost" in caplog.text
