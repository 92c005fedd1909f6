"""Ways to miscount a transcript's tokens."""

import pytest

from tests.sessions import MODEL, new_id


def use(call_id, name="Read"):
    return [{"type": "tool_use", "id": call_id, "name": name, "input": {}}]


def bare_reply(client, message_id, input_tokens, output_tokens):
    usage = {"input_tokens": input_tokens, "output_tokens": output_tokens}
    client.line("assistant", message={"id": message_id, "model": MODEL, "usage": usage, "content": []})


def test_a_turn_on_several_lines_counts_once_with_its_largest_counts_and_all_its_calls(past):
    turn = new_id("msg")
    past.reply(use("a"), (5, 1, 100, 10), id=turn, stop=None)
    past.reply(use("b"), (5, 400, 100, 10), id=turn)
    totals = past.import_().totals()
    assert (totals.turns, totals.tool_calls, totals.tokens.completion, totals.tokens.total) == (1, 2, 400, 515)
    assert totals.turns_with_partial_output == 0


def test_a_later_line_corrects_a_recorded_turn_with_an_event_of_its_own(past):
    turn = new_id("msg")
    past.reply("thinking", (5, 1, 100, 10), id=turn, stop=None)
    before = past.import_().record.read_bytes()
    assert past.totals().turns_with_partial_output == 1
    past.reply(use("b"), (5, 400, 100, 10), id=turn)
    assert past.import_().record.read_bytes().startswith(before)
    past.transcript.unlink()
    report = past.report()
    assert [event["event_type"] for event in past.events()].count("TURN_CORRECTED") == 1
    assert (report.counted.turns, report.counted.tokens.total, report.counted.turns_with_partial_output) == (1, 515, 0)
    assert report.counted.cost_usd == pytest.approx((5 * 3 + 400 * 15 + 100 * 0.3 + 10 * 3.75) / 1e6)
    assert report.pulse.status == "ok"


def test_a_turn_needs_no_request_id(past):
    turn = new_id("msg")
    bare_reply(past, turn, 7, 1)
    bare_reply(past, turn, 7, 9)
    assert past.import_().totals().tokens.total == 16


def test_a_gateway_that_repeats_one_id_gives_a_turn_for_each_change_of_input(past):
    for input_tokens, output_tokens in ((10, 1), (10, 5), (20, 7), (10, 2)):
        bare_reply(past, "chatcmpl", input_tokens, output_tokens)
    totals = past.import_().totals()
    assert (totals.turns, totals.tokens.total) == (3, 15 + 27 + 12)


def test_a_side_question_that_replays_a_turn_leaves_it_with_the_main_chain(past):
    turn = new_id("msg")
    past.reply("hello", id=turn)
    past.reply("hello", id=turn, agent="aside")
    past.reply("by the way", agent="aside")
    totals = past.import_().totals()
    assert (totals.turns, totals.subagent_turns) == (2, 1)


def test_usage_outside_assistant_lines_is_not_counted(past):
    line = past.reply("hello", (1, 2, 3, 4))
    nested = line["message"] | {"id": new_id("msg")}
    past.line("api-request-blob", message=nested)
    past.line("cost-state", totalCostUSD=9)
    result = {"type": "tool_result", "tool_use_id": "a", "content": ""}
    past.line("user", message={"content": [result]}, toolUseResult={"usage": nested["usage"]})
    assert past.import_().totals().tokens.total == 10


def test_the_clients_own_replies_are_no_turns_and_only_api_errors_show(past):
    past.prompt("go")
    past.reply("No response requested.", model="<synthetic>")
    past.line("assistant", isApiErrorMessage=True, message={"model": "<synthetic>", "content": "API Error: 529"})
    report = past.import_().report()
    assert (report.counted.turns, report.caveats) == (0, [])
    assert [(row.kind, row.target) for row in past.rows()] == [("prompt", "go"), ("api-error", "API Error: 529")]


def test_an_advisor_adds_to_the_cost_and_other_iterations_do_not(past):
    million = {"input_tokens": 100_000, "output_tokens": 0}
    iterations = [{"type": "message", **million}, {"type": "advisor_message", "model": "claude-haiku-4-5", **million}]
    past.reply("hello", (100_000, 0, 0, 0), iterations=iterations)
    totals = past.import_().totals()
    assert (totals.tokens.total, totals.cost_usd) == (100_000, pytest.approx(0.3 + 0.1))


def test_hour_long_cache_writes_and_searches_reach_the_price(past):
    split = {"ephemeral_5m_input_tokens": 1000, "ephemeral_1h_input_tokens": 2000}
    past.clock = past.clock.replace(year=2027, month=1)
    usage = {"cache_creation": split, "server_tool_use": {"web_search_requests": 1}}
    past.reply("hello", (10, 500, 50_000, 3000), model="claude-opus-5-6", **usage)
    assert past.import_().totals().cost_usd == pytest.approx(0.05104)


def test_an_unknown_model_is_unpriced_and_says_so(past):
    past.reply("hello", (1, 2, 3, 4), model="claude-future-9")
    report = past.import_().report()
    assert (report.counted.cost_usd, report.counted.unpriced_tokens) == (None, 10)
    assert "claude-future-9" in report.caveats[0]


def test_null_and_odd_usage_values_count_as_nothing(past):
    past.reply("hello", (None, 5, True, -3), cache_creation=None, server_tool_use=None, iterations=None, speed=None)
    assert past.import_().totals().tokens.total == 5


def test_counts_written_as_text_or_with_a_point_are_read(past):
    past.reply("hello", ("1", 20.0, "300", 4000))
    assert past.import_().totals().tokens.total == 4321


def test_subagents_in_the_main_file_are_told_apart(past):
    past.reply([{"type": "tool_use", "id": "t", "name": "Task", "input": {"prompt": "look", "description": "Survey"}}])
    root = past.line("user", isSidechain=True, parentUuid=None, message={"content": "look"})
    message = {"id": new_id("msg"), "model": MODEL, "usage": {"input_tokens": 7}, "content": use("r")}
    past.line("assistant", isSidechain=True, parentUuid=root["uuid"], message=message)
    report = past.import_().report()
    assert (report.counted.prompts, report.counted.subagent_turns) == (0, 1)
    assert [(share.label, share.tokens) for share in report.spend.by_subagent] == [("Survey", 7)]


@pytest.mark.parametrize(("geo", "dollars"), [("us", 1.05), ("global", 1.0), ("not_available", 1.0), (None, 1.0)])
def test_us_only_inference_costs_a_tenth_more(past, geo, dollars):
    past.reply("first", (100_000, 0, 0, 0), model="claude-opus-4-6")
    past.reply("second", (100_000, 0, 0, 0), model="claude-opus-4-6", inference_geo=geo)
    assert past.import_().totals().cost_usd == pytest.approx(dollars)
