import json
from datetime import UTC, datetime

import pytest

from sentience_engine.attention import budgets, settings
from sentience_engine.attention.notifying import check_budgets
from sentience_engine.attention.spending import count_budgets
from sentience_engine.system.settings import update_section
from tests.notified import Notified
from tests.sessions import Client

THREE_DOLLARS = (100_000, 180_000, 0, 0)


def spend(client):
    client.prompt("Go")
    client.bash("ls", tokens=THREE_DOLLARS)


def test_each_period_begins_on_its_own_day(project, monkeypatch):
    for month, day in [(2, 28), (3, 1), (3, 2), (3, 4), (3, 4)]:
        spend(Client(project, hooked=False, clock=datetime(2026, month, day, 9, tzinfo=UTC)))
    update_section("budgets", {"daily": 6, "weekly": 9.5, "monthly": 10})
    monkeypatch.setattr("time.time", datetime(2026, 3, 4, 12, tzinfo=UTC).timestamp)
    counted = [(each.start, each.spent_usd, each.is_reached) for each in count_budgets()]
    assert counted == [("2026-03-04", 6, True), ("2026-03-02", 9, False), ("2026-03-01", 12, True)]
    monkeypatch.setattr("time.time", datetime(2026, 3, 5, 0, tzinfo=UTC).timestamp)
    assert [each.period for each in budgets.last_counted()] == ["weekly", "monthly"]


def test_a_budget_that_is_reached_is_told_once_and_shown(live, home, run):
    notified = Notified(home)
    settings.switch_on(notified.command)
    update_section("budgets", {"monthly": 5})
    spend(live)
    check_budgets(live.id)
    assert notified.said == []
    spend(live)
    run("sentience-claude-code-hook", input=json.dumps(live.payload("Stop", last_assistant_message="Done.")))
    notified.wait_for(1)
    check_budgets(live.id)
    assert notified.said == [("budget", "$6.00 is spent of your monthly budget of $5.00.")]
    assert "over monthly budget" in run("sentience", "statusline", input=json.dumps(live.payload(""))).stdout
    assert "$6.00 of $5.00 this month, reached" in run("sentience", "usage").stdout


@pytest.mark.parametrize("section", [{"daily": -1}, {"daily": "$5"}, {"yearly": 5}])
def test_a_mistake_in_them_is_named_and_stops_nothing(live, run, section):
    update_section("budgets", section)
    done = run("sentience-claude-code-hook", input=json.dumps(live.payload("UserPromptSubmit", prompt="Go")))
    assert (done.returncode, live.totals().prompts) == (0, 1)
    used = run("sentience", "usage")
    assert used.returncode == 0 and "budgets" in used.stderr
    assert "no budget is watched" in run("sentience", "status").stdout
