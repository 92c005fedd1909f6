import time
from datetime import UTC, datetime

import pytest

from sentience_engine.history.filters import Filters, period
from sentience_engine.history.usage import GROUPINGS, usage
from tests.engine.history.past import bring_in, counts, fork, past
from tests.sessions import MODEL, Client


def turns(by="day", **filters):
    return {row.key: row.turns for row in usage(by, Filters(**filters)).rows}


def test_a_turn_falls_on_its_own_local_day(project, monkeypatch):
    client = Client(project, hooked=False, clock=datetime(2026, 5, 31, 18, 14, 58, tzinfo=UTC))
    client.reply("A second before midnight in Nepal, on a Sunday.")
    client.reply("Midnight.")
    bring_in()
    assert turns() == {"2026-05-31": 2}
    monkeypatch.setenv("TZ", "NPT-5:45")
    time.tzset()
    assert turns() == {"2026-05-31": 1, "2026-06-01": 1}
    assert turns("week") == {"2026-05-25": 1, "2026-06-01": 1}
    assert turns("month") == {"2026-05": 1, "2026-06": 1}
    assert turns(since=period("2026-06-01")[0]) == {"2026-06-01": 1}
    assert turns(until=period("20260531")[1]) == {"2026-05-31": 1}


@pytest.mark.parametrize("by", GROUPINGS)
def test_every_grouping_sums_to_the_sessions_own_figures(project, home, by):
    resumed, other = past(project), past(home / "blog")
    other.reply("Hm.", model="claude-haiku-4-5", agent="a1")
    resumed.hooked = True
    resumed.prompt("Go on")
    resumed.finish()
    bring_in()
    report, own = usage(by), [client.report().overview.totals for client in (resumed, other)]
    assert sum(row.tokens.total for row in report.rows) == report.total.tokens.total == 6 * 4330
    assert report.total.cost_usd == pytest.approx(sum(each.cost_usd for each in own))
    assert report.total.sessions == 2


def test_an_unknown_model_is_unpriced_not_free(project):
    past(project).reply("Hello.", model="claude-future-9")
    bring_in()
    report = usage("model")
    assert [(row.key, row.cost_usd is None) for row in report.rows] == [(MODEL, False), ("claude-future-9", True)]
    assert (report.total.unpriced_tokens, report.unpriced_models) == (4330, ["claude-future-9"])


@pytest.mark.parametrize("text", ["", "soon", "2026-13", "2026-02-30", "7", "9" * 30 + "d"])
def test_what_is_not_a_time_is_refused(text):
    with pytest.raises(ValueError, match="is not a time"):
        period(text)


@pytest.mark.parametrize(("since", "until"), [("0001-01-01", "9999-12-31"), ("0001-01", "9999-12")])
def test_the_ends_of_the_calendar_leave_nothing_out(project, since, until):
    past(project, hooked=True)
    assert usage("day", Filters(since=period(since)[0], until=period(until)[1])).total.turns == 2


def test_the_answer_before_an_import_is_the_one_after_it(project, home):
    parent = past(project)
    parent.reply("Hm.", model="claude-haiku-4-5", agent="a1")
    fork(parent).reply("Going on.")
    past(home / "blog")
    before = [usage(by) for by in ("day", "model", "project")]
    assert before[0].total.turns == 6
    assert sorted(prompts for prompts, _, _ in counts().values()) == [0, 1, 1]  # the list still reads sessions whole
    bring_in()
    assert [usage(by) for by in ("day", "model", "project")] == before
