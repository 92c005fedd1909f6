import time

import pytest

from tests.sessions import Client

PULL_REQUEST = "https://github.com/acme/shop/pull/42"
PUSHED = "To github.com:acme/shop.git\n * [new branch]      fix -> fix"


@pytest.fixture(params=["captured", "imported"])
def client(request, project):
    client = Client(project, hooked=request.param == "captured")
    client.prompt("Fix the rounding, push it and merge it")
    return client


def outcome(client, closing="Done."):
    client.finish(closing)
    return client.import_().report().overview.outcome


def test_a_change_from_branch_to_merge(client):
    client.bash("git switch -c fix && npm install big.js")
    commit = client.bash("git commit -am 'Round totals'", output="[fix 1a2b3c4] Round totals\n 1 file changed")
    client.bash("git push", error="Exit code 1\n ! [rejected]        fix -> fix (fetch first)\nerror: failed to push")
    push = client.bash("git push -u origin HEAD", output=PUSHED)
    client.bash("gh pr create --fill", output=PULL_REQUEST)
    client.bash("gh pr checks", output="lint\tpass\t3s\thttps://ci.example.com\ntest\tfail\t9s\thttps://ci.example.com")
    client.bash("gh pr merge 42 --squash", output="")
    client.bash("gh issue comment 7 --body thanks")
    got = outcome(client, "Merged.")
    assert (got.state, got.last_reply, got.branch, got.ci) == ("finished", "Merged.", "fix", "failed")
    assert [(each.hash, each.subject, each.call) for each in got.commits] == [("1a2b3c4", "Round totals", commit)]
    assert [(each.branch, each.call) for each in got.pushes] == [("fix", push)]
    assert [(each.url, each.action) for each in got.pull_requests] == [
        (PULL_REQUEST, "opened"),
        (PULL_REQUEST, "merged"),
    ]
    assert [each.text for each in got.acts] == ["commented on issue #7"]
    assert [each.name for each in got.dependencies] == ["big.js"]


def test_a_quiet_commit_gets_its_hash_from_a_later_log(client):
    client.bash("git commit -qm 'Round totals'", output="")
    client.bash("git commit -qm Tidy", output="")
    client.bash("git log --oneline", output="5d6e7f8 (HEAD -> fix) Other\n1a2b3c4 Round totals")
    assert [each.hash for each in outcome(client).commits] == ["1a2b3c4", None]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git commit -m x | tail", "husky - pre-commit script failed (code 1)"),
        ("git commit -m x; true", "nothing to commit, working tree clean"),
        ("cd /var/tmp/trial && git commit -m x && git push", "[main 1a2b3c4] x\nTo ../b\n * [new branch] a -> a"),
        ("cat old.log", f"[main 1a2b3c4] x\n{PUSHED}\n{PULL_REQUEST}"),
        ("git pull", "From github.com:acme/shop\n   1a2b3c4..5d6e7f8  main       -> origin/main"),
        ("gh pr create | cat", f'a pull request for branch "fix" already exists:\n{PULL_REQUEST}'),
    ],
)
def test_what_delivered_nothing(client, command, output):
    client.bash(command, output=output)
    got = outcome(client)
    assert (got.commits, got.pushes, got.pull_requests) == ([], [], [])


def test_a_commit_through_powershell(client):
    client.call("PowerShell", command="cd C:\\shop; git commit -q -m @'\nRound totals\n\nWhy.\n'@", output="")
    client.call("PowerShell", command="$m = @'\nTidy\n'@\ngit commit -q -m $m", output="")
    assert [each.subject for each in outcome(client).commits] == ["Round totals", "Tidy"]


def test_the_state_of_the_tests(client):
    client.bash("pytest | tail -1", output="2 failed, 5 passed in 1s")
    last = client.bash("pytest | tail -1", output="7 passed in 1s")
    client.edit("README.md")
    assert not outcome(client).tests.edited_since
    client.prompt("more")
    client.edit("a.py")
    tests = outcome(client).tests
    assert (tests.verdict, tests.call, tests.edited_since) == ("passed", last, True)
    assert (tests.runs, tests.summary) == (["failed", "passed"], "7 passed")
    assert [row.tests for row in client.rows() if row.kind == "call"] == ["failed", "passed", "", ""]


@pytest.mark.parametrize(("log", "verdict"), [("run.log", "failed"), ("other.log", "unknown")])
def test_a_runs_own_log_gives_its_verdict(client, log, verdict):
    client.bash("pytest > run.log; true", output="")
    client.bash(f"tail {log}", output="1 failed in 1s")
    assert outcome(client).tests.verdict == verdict


def test_a_closing_question_needs_the_person(client):
    assert outcome(client, "Fixed. Should expired codes raise an error?").state == "needs_you"


def test_a_turn_that_falls_silent_has_stopped(client):
    client.bash("ls")
    overview = client.import_().report().overview
    assert overview.outcome.state == "working"
    assert overview.outcome_at(time.time() + 3600).state == "stopped"
