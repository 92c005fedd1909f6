import random
from datetime import UTC, datetime, timedelta

import pytest

from sentience_engine.history.filters import Filters, period
from sentience_engine.history.usage import usage
from tests.sessions import Client

READ, WRITE, OUTPUT = 0.30e-6, 3.75e-6, 15e-6  # the model's list prices


def past(project, **options):
    client = Client(project, hooked=False, **options)
    client.prompt("Fix the cart")
    return client


def spend_of(client):
    return client.import_().report().spend


def causes(spend, kind):
    return [cause for cause in spend.causes if cause.kind == kind]


def test_a_large_result_costs_its_write_and_each_read(project):
    client = past(project)
    call = client.bash("cat build.log", tokens=(0, 100, 0, 20_000), output="x" * 40_000)
    client.reply("Read.", tokens=(0, 0, 20_000, 10_100))
    client.reply("Still here.", tokens=(0, 0, 30_100, 0))
    client.reply("Done.", tokens=(0, 0, 30_100, 0))
    spend = spend_of(client)
    (result,) = causes(spend, "result")
    assert (result.call, result.label, result.size, result.turns) == (call, "Bash: cat build.log", 10_000, 3)
    assert result.cost_usd == pytest.approx(10_000 * (WRITE + 2 * READ))
    assert causes(spend, "start")[0].cost_usd == pytest.approx(20_000 * (WRITE + 3 * READ))
    assert causes(spend, "output")[0].cost_usd == pytest.approx(100 * OUTPUT)
    assert spend.context_parts["result"] == [0, 10_000, 10_000, 10_000]
    assert [(each.cost_usd, each.estimated) for each in spend.savings] == [(pytest.approx(0.0326), True)]


def test_a_short_prompt_is_not_blamed_for_what_the_client_added(project):
    client = past(project)
    client.reply("Ready.", tokens=(0, 0, 0, 20_000))
    client.prompt("go on")
    client.reply("Done.", tokens=(0, 0, 20_000, 9_000))
    assert {cause.kind for cause in spend_of(client).causes} == {"start", "conversation"}


@pytest.mark.parametrize(
    ("minutes", "model", "for_an_hour", "reason"),
    [
        (6, "claude-sonnet-4-5", 0, "idle"),
        (6, "claude-sonnet-4-5", 100_000, "unknown"),
        (61, "claude-sonnet-4-5", 100_000, "idle"),
        (1, "claude-sonnet-4-6", 0, "model"),
        (1, "claude-sonnet-4-5", 0, "unknown"),
    ],
)
def test_a_cache_miss_has_its_price_and_its_reason(project, minutes, model, for_an_hour, reason):
    client = past(project)
    lifetime = {"ephemeral_1h_input_tokens": for_an_hour}
    client.reply("Ready.", tokens=(0, 0, 0, 100_000), model="claude-sonnet-4-5", cache_creation=lifetime)
    client.clock += timedelta(minutes=minutes)
    client.prompt("how's it going?")
    client.reply("Well.", tokens=(0, 0, 10_000, 90_010), model=model)
    spend = spend_of(client)
    (miss,) = causes(spend, "cache_miss")
    assert (miss.reason, miss.tokens, spend.cache_misses) == (reason, 90_000, 1)
    assert miss.cost_usd == pytest.approx(90_000 * (WRITE - READ))
    assert "how's it going?" in miss.label


def test_a_provider_with_no_cache_has_no_misses(project):
    client = past(project)
    client.reply("One.", tokens=(20_000, 10, 0, 0))
    client.reply("Two.", tokens=(21_000, 10, 0, 0))
    assert not causes(spend_of(client), "cache_miss")


def test_output_that_the_log_undercounts_is_not_blamed_on_the_results(project):
    client = past(project)
    write = {"type": "tool_use", "id": "toolu_1", "name": "Write", "input": {"file_path": "a.py", "content": "x"}}
    client.reply([write], tokens=(0, 1, 0, 20_000), stop=None)
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": "x" * 270}
    client.line("user", message={"role": "user", "content": [result]})
    client.reply("Done.", tokens=(0, 5, 20_000, 9_100))
    parts = spend_of(client).context_parts
    assert (parts["replies"][-1], parts["conversation"][-1]) == (pytest.approx(9_000, abs=1), pytest.approx(100, abs=1))


@pytest.mark.parametrize(
    "tool, response",
    [
        ("Bash", {"stdout": ""}),
        ("Bash", {"stdout": "x" * 30_000, "persistedOutputPath": "/saved.txt"}),
        ("Edit", {"filePath": "a.py", "oldString": "a", "newString": "b", "structuredPatch": []}),
    ],
)
def test_a_live_call_that_showed_the_model_little_is_not_a_large_result(project, tool, response):
    client = Client(project)
    client.prompt("Fix the cart")
    tool_input = {"command": "make"} if tool == "Bash" else {"file_path": "a.py"}
    client.reply([{"type": "tool_use", "id": "toolu_1", "name": tool, "input": tool_input}], tokens=(0, 0, 0, 20_000))
    call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": "toolu_1"}
    client.hook("PreToolUse", **call)
    client.hook("PostToolUse", **call, tool_response=response)
    client.reply("Done.", tokens=(0, 0, 20_000, 9_000))
    client.hook("Stop")
    assert {cause.kind for cause in client.report().spend.causes} == {"start", "conversation"}


def test_the_clients_own_total_is_given(project):
    client = past(project)
    client.reply("Done.")
    client.line("cost-state", totalCostUSD=0.5)
    assert spend_of(client).client_cost_usd == 0.5


def test_the_part_before_capture_is_one_cause(project):
    client = past(project)
    client.reply("Earlier.")
    client.hooked = True
    client.prompt("Go on")
    client.finish()
    report = client.report()
    assert causes(report.spend, "before_capture")[0].cost_usd == report.overview.before_capture.cost_usd
    assert sum(cause.cost_usd for cause in report.spend.causes) == pytest.approx(report.overview.totals.cost_usd)


def test_an_unpriced_models_causes_are_not_free(project):
    client = past(project)
    client.reply("Done.", model="no-such-model")
    assert {cause.cost_usd for cause in spend_of(client).causes} == {None}


@pytest.mark.parametrize("seed", range(8))
def test_causes_add_up_whatever_happens(project, seed):
    chance = random.Random(seed)
    client = past(project)
    size = 0
    for _ in range(120):
        client.clock += timedelta(seconds=chance.choice([1, 1, 1, 900]))
        if chance.random() < 0.05:
            client.line("system", subtype="compact_boundary", compactMetadata={"trigger": "auto"})
            size //= 5
        if chance.random() < 0.2:
            client.prompt("word " * chance.choice([2, 4000]))
        size = max(size + chance.choice([50, 900, 12_000, -9_000]), 10)
        read = chance.choice([0, size // 2, size - 5])
        tokens = (5, chance.randrange(2000), read, size - read - 5)
        client.bash(
            "ls", tokens=tokens, agent=chance.choice([None] * 6 + ["a1"]), output="x" * chance.randrange(30_000)
        )
    report = client.import_().report()
    assert sum(cause.cost_usd for cause in report.spend.causes) == pytest.approx(report.counted.cost_usd)
    assert min(cause.cost_usd for cause in report.spend.causes) >= 0
    assert sum(row.cost_usd for row in usage("cause").rows) == pytest.approx(report.counted.cost_usd)
    assert [sum(parts) for parts in zip(*report.spend.context_parts.values(), strict=True)] == report.spend.context


def test_a_window_opens_on_the_hour_and_other_projects_open_it_too(project, home):
    def turn_at(folder, hour, minute):
        past(folder, clock=datetime(2026, 5, 4, hour, minute, tzinfo=UTC)).reply("Done.")

    turn_at(home / "blog", 9, 50)
    turn_at(project, 13, 55)
    turn_at(project, 14, 5)
    turn_at(project, 20, 40)
    starts = {row.key[11:16]: row.turns for row in usage("window").rows}
    assert starts == {"09:00": 2, "14:00": 1, "20:00": 1}
    narrowed = usage("window", Filters(project=str(project), since=period("2026-05-04")[0]))
    assert {row.key[11:16]: row.turns for row in narrowed.rows} == {"09:00": 1, "14:00": 1, "20:00": 1}
    assert narrowed.burn == []


def test_an_open_window_has_a_burn_rate(project):
    past(project, clock=datetime.now(UTC) - timedelta(minutes=30)).reply("Done.", tokens=(0, 100_000, 0, 0))
    (burn,) = usage("window").burn
    assert burn.usd_per_hour == pytest.approx(3.0, rel=0.02)
