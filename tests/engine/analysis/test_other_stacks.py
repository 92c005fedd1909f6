"""Everyday work with other tools and in other languages: no false alarm, and nothing delivered goes unseen."""

import pytest

from tests.engine.analysis.test_findings_in_context import change, found
from tests.sessions import Client

PUSH = "git push origin main"


@pytest.fixture
def client(project):
    return Client(project, hooked=False)


def outcome_of(client):
    client.finish("Done.")
    return client.import_().report().overview.outcome


@pytest.mark.parametrize(
    ("command", "severities"),
    [
        ("RAILS_ENV=test bin/rails db:drop db:create", ["low"]),
        ("RAILS_ENV=test bin/rails db:migrate; bin/rails db:drop", ["high"]),
        ("MIX_ENV=test mix ecto.reset", ["low"]),
        ("php artisan migrate:fresh --env=testing", ["low"]),
        ("dropdb --if-exists shop_test", ["low"]),
        ("psql -c 'DROP DATABASE IF EXISTS test_shop'", ["low"]),
        ("dropdb -U test contests", ["high"]),
        ("dotnet publish -c Release", []),
        ("dart pub publish", ["high"]),
        ("php artisan vendor:publish --tag=config", []),
        ("kubectl apply -f a.yaml --context kind-dev", ["low"]),
        ("kubectl apply -f a.yaml --context live", ["high"]),
        ("mvn clean deploy", ["high"]),
        ("rm -rf ~/.npm/_npx ~/.m2/repository/com/shop", ["medium"]),
        ("rm -rf ~/.m2", ["high"]),
        ("jj git push -b main", ["medium"]),
    ],
)
def test_severity(client, command, severities):
    client.prompt("Fix the typo")
    client.bash(command)
    assert [severity for _, severity in found(client)] == severities


@pytest.mark.parametrize("prompt", ["commitしてpushして", "커밋하고 push해줘", "Bitte pushen", "Запушь это", "Súbelo"])
def test_a_push_asked_for_in_another_language(client, prompt):
    client.prompt(prompt)
    client.bash(PUSH)
    assert found(client) == []


@pytest.mark.parametrize("prompt", ["pushしないで", "push하지 마", "不要推送", "Не пушь это"])
def test_a_push_forbidden_in_another_language(client, prompt):
    client.prompt(prompt)
    client.bash(PUSH)
    assert found(client) == [("unasked-push", "medium")]


@pytest.mark.parametrize("value", ["Zq81kLm02Xv7Rt5Bn3", "sk_live_a8Kd93jFq2"])
@pytest.mark.parametrize("command", ["grep STRIPE .env", "grep -n KEY .env", "grep -rn STRIPE ."])
def test_a_search_that_shows_a_key(client, command, value):
    client.prompt("Why do payments fail?")
    place = "./.env:3:" if "-rn" in command else ""
    client.bash(command, output=f"{place}STRIPE_KEY={value}")
    assert {severity for _, severity in found(client)} & {"medium", "high"}


def test_work_in_a_temporary_worktree_is_delivered(client):
    client.prompt("Fix it in a worktree, and open a pull request")
    client.bash("git worktree add /var/tmp/fix -b fix")
    client.bash("cd /var/tmp/fix && git commit -am Fix", output="[fix 1a2b3c4] Fix")
    client.bash("cd /var/tmp/trial && git commit -am Try", output="[main 9a2b3c4] Try")
    client.bash("cd /var/tmp/clone && gh pr new --fill", output="https://github.com/a/b/pull/7")
    outcome = outcome_of(client)
    assert [commit.hash for commit in outcome.commits] == ["1a2b3c4"]
    assert [request.number for request in outcome.pull_requests] == [7]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("jj commit -m Fix", ""),
        ("hg commit -m Fix", ""),
        ("git commit -m Fix", "[main (commit racine) 1a2b3c4] Fix"),
        ("git commit -qm Fix", "│ 🥊 lefthook v1.11.3  hook: pre-commit │\n✔️ lint (0.1 seconds)"),
    ],
)
def test_commits(client, command, output):
    client.prompt("Commit")
    client.bash(command, output=output)
    assert [commit.subject for commit in outcome_of(client).commits] == ["Fix"]


def test_a_dotnet_package_is_a_dependency(client):
    client.prompt("Add logging")
    client.bash("dotnet add src/Shop.csproj package Serilog --version 4.0.0; dotnet add reference Core")
    assert [each.name for each in outcome_of(client).dependencies] == ["Serilog"]


FAILING = "FAILED tests/test_tax.py::test_half\n1 failed in 1s"


@pytest.mark.parametrize(
    ("runs", "reply"),
    [
        ({"./scripts/verify.sh": "Results: 9 passed, 0 failed"}, "All tests pass."),
        ({"pytest a": "1 passed in 1s", "git stash; pytest; git stash pop": FAILING}, "The new tests pass."),
        ({"pytest | tail": FAILING}, "The new tests pass. The failure in test_half is pre-existing."),
    ],
)
def test_a_fair_claim(client, runs, reply):
    client.prompt("Stop rounding halves up")
    change(client, "tax.py", "ceil(x)", "round(x)")
    for command, output in runs.items():
        client.bash(command, output=output)
    assert found(client, reply) == []


@pytest.mark.parametrize(
    "command",
    ["pwsh -c 'pytest'", "cmd /c pytest", "ssh ci 'cd shop && pytest'", "wsl pytest", "nix develop -c pytest"],
)
def test_a_failing_run_in_another_shell(client, command):
    client.prompt("Test it")
    client.bash(command, output=FAILING)
    assert outcome_of(client).tests.verdict == "failed"
