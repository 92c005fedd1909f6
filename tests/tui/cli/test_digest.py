import time
from datetime import UTC, datetime

import pytest

from sentience_engine.sessions import marks
from tests.sessions import Client


def session(project, prompt, *commands, reply="Done.", **options):
    time.sleep(0.002)  # times are recorded to the millisecond
    client = Client(project, **options)
    client.prompt(prompt)
    for command in commands:
        client.bash(command)
    client.finish(reply)
    time.sleep(0.002)
    return client


def titles(entries):
    return [entry["title"] for entry in entries]


def test_it_says_what_waits_worries_was_finished_and_cost(project, sentience):
    session(project, "Tidy the cart", "ls", hooked=False)
    pushed = session(project.with_name("api"), "Ship the api", "git push --force")
    session(project, "Fix rounding", reply="It is fixed.\n\nShould expired codes raise an error, or be ignored?")
    digest = sentience("scan", "--json").json
    assert [(each["title"], each["text"]) for each in digest["waiting"]] == [
        ("Fix rounding", "Should expired codes raise an error, or be ignored?")
    ]
    assert titles(digest["finished"]) == ["Ship the api", "Tidy the cart"]
    assert [(each["session_id"], each["rule"]) for each in digest["findings"]] == [(pushed.id, "force-push")]
    assert digest["cost_usd"] == pytest.approx(sentience("usage", "--json").json["total"]["cost_usd"])
    words = sentience("scan", "--since", "all", "--detail").words
    assert "All history Sessions 1 waiting for you · 2 finished Findings ▲ high in 1 session" in words
    assert "▲ Force push git push --force" in words


def test_by_default_it_begins_at_the_last_look_and_keeps_open_questions(project, sentience):
    old = session(project, "The old job", "git push --force")
    session(project, "The open question", reply="Which one do you want?")
    assert sentience("digest", "--json").json["sessions"] == 2
    old.prompt("One more thing")
    old.finish()
    for narrowed in (["--since", "7d"], ["--project", "shop"]):
        sentience("digest", *narrowed)
    sentience("scan")
    digest = sentience("digest", "--json").json
    assert (titles(digest["finished"]), titles(digest["waiting"])) == (["The old job"], ["The open question"])
    assert digest["findings"] == []
    digest = sentience("digest", "--json").json
    assert (digest["finished"], titles(digest["waiting"]), digest["cost_usd"]) == ([], ["The open question"], None)


def test_a_period_takes_only_its_own_cost_and_findings(project, sentience):
    client = session(project, "A long job", "git push --force", hooked=False)
    client.clock = datetime(2026, 3, 5, 9, tzinfo=UTC)
    client.prompt("Go on")
    client.finish()
    digest = sentience("digest", "--since", "2026-03-05", "--json").json
    assert (digest["tokens"]["total"], digest["findings"]) == (4330, [])
    assert "No session was active" in sentience("digest", "--since", "2026-03-06").out


def test_with_no_sessions_it_says_how_to_start(sentience):
    assert "sentience init claude-code" in sentience("digest").out


def test_a_name_shows_everywhere_and_is_redacted_and_forgotten(project, sentience, home):
    client = session(project, "Fix rounding")
    sentience("list")
    marks.rename(client.id, "Project Kestrel\n billing")
    assert titles(sentience("list", "--json").json) == ["Project Kestrel billing"]
    assert sentience("redact", "Project Kestrel", "--yes").code == 0
    assert sentience("open", "--json").json["title"] == "[redacted] billing"
    sentience("forget", client.id, "--yes")
    assert client.id not in (home / ".sentience/marks.json").read_text()


def test_damaged_marks_are_not_written_over(project, sentience, home):
    session(project, "Fix rounding")
    path = home / ".sentience/marks.json"
    path.write_text('{"sessions": {"a": {"name": "Mine"')
    done = sentience("digest")
    assert (done.code, "Fix rounding" in done.out, "is damaged" in done.err) == (0, True, True)
    assert "Mine" in path.read_text()
