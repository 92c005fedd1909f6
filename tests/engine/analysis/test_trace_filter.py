import time

from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.analysis import trace_filter
from sentience_engine.analysis.report import Row, Subagent
from sentience_engine.analysis.timeline import timeline_of
from sentience_engine.history import sessions
from sentience_tui.demo import story

AGENTS = st.sampled_from([None, "a", "b", "c"])


def calls(*agents):
    return [Row("call", index, "", "", id=str(index), agent=agent) for index, agent in enumerate(agents)]


def test_parallel_and_nested_subagents_go_under_their_calls():
    rows = calls(None, None, "a", "b", "a", None, "c", "b", "stray")
    subagents = [Subagent("a", started_by="0"), Subagent("b", started_by="1"), Subagent("c", started_by="2")]
    assert [row.index for row in trace_filter.nested(rows, subagents)] == [0, 2, 6, 4, 1, 3, 7, 5, 8]


@given(st.lists(AGENTS), st.lists(st.integers(0, 6), min_size=3, max_size=3))
def test_nesting_loses_no_row_whatever_claims_to_start_what(agents, starters):
    subagents = [Subagent(agent, started_by=str(call)) for agent, call in zip("abc", starters, strict=True)]
    assert sorted(row.index for row in trace_filter.nested(calls(*agents), subagents)) == list(range(len(agents)))


QUERIES = {
    "": 34,
    "GIT push": 2,
    '"push origin"': 1,
    "unauthorized": 1,
    "tool:edit": 5,
    "tool:": 34,
    "op:write tool:write": 1,
    "agent:explore": 4,
    "agent:main tool:read": 4,
    "file:money.py": 3,
    "file:money.py is:change": 2,
    "is:failed": 4,
    "is:failed !git": 3,
    "is:flagged": 1,
    "is:test": 3,
    "is:test is:failed": 2,
    "is:nonsense": 0,
    "round(": 1,
}


def test_queries():
    story.play(time.time())
    reading = sessions.read(sessions.find(story.SESSION_ID), keep_rows=True)
    rows = reading.state.trace.rows
    matchers = {query: trace_filter.matcher(query, reading.report(), {rows[3].index: "high"}) for query in QUERIES}
    assert {query: sum(map(matches, rows)) for query, matches in matchers.items()} == QUERIES


def test_a_long_pause_takes_a_minute_of_the_timeline():
    times = ["01T09:00:00", "01T09:00:30", "05T09:00:00", "05T09:00:30"]
    rows = [Row("call", index, f"2026-03-{time}.000Z", "") for index, time in enumerate(times)]
    line = timeline_of(rows, [], {2: "high"})
    assert (line.positions, line.findings) == ([0, 0.25, 0.75, 1], [(0.75, "high")])
    assert line.row_at(0.5) is rows[1]
