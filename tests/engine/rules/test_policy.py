import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.rules.profile.cache import load_policy
from sentience_engine.rules.profile.model import load_profile, profile_view
from sentience_engine.rules.profile.policy import Policy, accept_snippet
from sentience_engine.rules.profile.writing import from_text

NEVER = "session_intent:\n  demand_at: never\n"
PRIVATE = "privacy:\n  store_text: false\n"


@pytest.fixture
def save(home):
    def save(text, name="profile.yaml"):
        (home / ".sentience").mkdir(exist_ok=True)
        (home / ".sentience" / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_policy()

    return save


def test_without_a_profile_the_defaults_apply(home, save):
    assert vars(load_policy()) == vars(Policy())
    assert not (home / ".sentience").exists()
    policy = save("# nothing yet\n")
    assert (policy.fingerprint, policy.error, policy.store_text) == (None, None, True)
    assert (policy.demand_at, policy.signals, policy.time_gap_seconds) == ("session_start", [], 300)


def test_known_fingerprints(shared):
    folder = shared / "governor-traces"
    for name, expected in json.loads((folder / "profiles.expected.json").read_text()).items():
        profile = load_profile(str(folder / name))
        problems = profile.document.problems
        assert (profile.error, profile.content_hash) == (None, expected["content_hash"])
        assert len(problems) == expected["warning_count"]
        assert any(problem.is_error(strict=True) for problem in problems) != expected["valid_strict"]


def test_only_meaning_changes_the_fingerprint(save):
    assert save("schema_version: 1").fingerprint == "e9364ed6c11c"
    assert save(NEVER).fingerprint == save("\ufeff# mine\r\n\r\n" + NEVER.replace("\n", "\r\n")).fingerprint
    assert save(NEVER).fingerprint != "e9364ed6c11c"
    rules = "high_consequence: {operations: [%s]}"
    one, other = "{domain: [network, process]}, {action: read}", "{action: read}, {domain: [process, network, process]}"
    assert save(rules % one).fingerprint == save(rules % other).fingerprint


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("\ntask_boundary:\n  dir_change_depth: 0", "line 3: task_boundary.dir_change_depth: should be greater"),
        ("task_boundary: {time_gap_seconds: .inf}", "time_gap_seconds: should be a finite"),
        ("high_consequence:\n  tools:\n  - a\n  - 5", "line 4: high_consequence.tools[1]: should be a valid string"),
        ("session_intent: {demand_at: [never]}", "line 1: session_intent.demand_at"),
        ("schema_version: true", "schema_version"),
        ("task_boundary: 5", "task_boundary: should be a mapping"),
        ("accept:\n- rule: a\n  mach: b", "line 3: accept[0].mach: unknown key; did you mean match?"),
        ("accept:\n- match: b", "line 2: accept[0].rule"),
        ("a: 1\nb: [", "line 2: not valid YAML"),
        ("- a", "should be a mapping"),
        ("a:\n  1: b", "line 2: a.1: a key should be text"),
        ("a: &a [*a]", "refers to itself"),
        ("a: !!binary aGk=", "not supported"),
        (b"a: 1\nb: \xe9", "line 2: not plain UTF-8"),
        pytest.param("#" * 300_000, "larger than", id="huge"),
    ],
)
def test_a_broken_profile_gives_the_defaults_and_says_why(save, text, error):
    policy = save(text)
    assert error in policy.error
    assert (policy.fingerprint, policy.dir_change_depth, policy.store_text) == (None, 2, True)
    assert (profile_view()["error"], profile_view()["from_file"]) == (policy.error, False)


def test_what_draws_a_warning_is_left_out_and_the_rest_applies(save):
    policy = save(
        "reviewed: 2026-01-02\nsession_intent: {demand_at: later}\ntask_boundary: {signals: [moon, time_gap]}\n"
        "high_consequence: {tools: ['(', ok], operations: [{domian: network}, 5, {action: read}]}"
    )
    assert (policy.error, policy.demand_at, policy.signals) == (None, "session_start", ["time_gap"])
    assert policy.high_consequence("Bash", "shell", "ok", []) == "ok"
    assert policy.high_consequence("Bash", "shell", "ls", [("network", "create", False)]) is None
    assert save("session_intent:\ntask_boundary:\nhigh_consequence:\naccept:\nprivacy:").error is None


def test_high_consequence(save):
    match = save(
        r"high_consequence: {tools: ['Bash:.*rm -rf', 'Write:.*\.env', 'shell/network'],"
        " operations: [{domain: [filesystem, packages], destructive: true}]}"
    ).high_consequence
    assert match("Bash", "shell", "cd x\nrm -rf build", []) == "Bash:.*rm -rf"
    assert match("Write", "filesystem", "/shop/.env", []) == r"Write:.*\.env"
    assert match("Bash", "shell/network", "curl x", []) == "shell/network"
    assert match("Read", "filesystem", "/shop/.env", []) is None
    assert "destructive: true" in match("Bash", "shell", "x", [("packages", "delete", True)])
    assert match("Bash", "shell", "x", [("packages", "read", None), ("network", "delete", True)]) is None


@pytest.mark.parametrize(
    ("entry", "target", "accepted"),
    [
        ({}, "anything", True),
        ({"rule": "other"}, "anything", False),
        ({"project": "~/shop"}, "anything", True),
        ({"project": "~/sho"}, "anything", False),
        ({"match": "git push -f origin wip"}, "cd x && git push -f origin wip", True),
        ({"match": "git push -f origin wip"}, "git push -f origin wip-2", False),
        ({"match": "git push * wip/*"}, "git push -f origin wip/a", True),
        ({"match": "~/notes/*.md"}, "~/notes/cart.md", True),
        ({"match": "~/notes/"}, "~/notes/a/b", True),
        ({"match": "~/notes"}, "~/notes-2/b", False),
        ({"match": ".env"}, "~/shop/.env", True),
        ({"match": ".env"}, "cat .env", True),
        ({"match": ".env"}, "~/shop/.env.production", False),
        ({"match": ".env"}, "~/other/.env", False),
        ({"match": "*"}, "~/other/.env", True),
        ({"match": ".env"}, None, False),
    ],
)
def test_accepts(save, home, entry, target, accepted):
    policy = save(json.dumps({"accept": [{"rule": "r"} | entry]}))
    assert policy.accepts("r", target and target.replace("~", str(home)), f"{home}/shop") is accepted


@given(st.text(min_size=1) | st.sampled_from(["rm -rf *", "T=[redacted]; ls [ab]?", "/a/[id]/b", "no", "a\u2028b"]))
def test_a_snippet_accepts_its_finding_and_no_other(target):
    policy = Policy(from_text(accept_snippet({"force-push": [target]}), "").require_valid().settings())
    assert policy.accepts("force-push", target, "/shop")
    assert not policy.accepts("force-push", "rm -rf /srv/data-2", "/shop")


@pytest.mark.parametrize(
    "text",
    [
        PRIVATE,
        PRIVATE + "a: [",
        PRIVATE + "schema_version: x",
        PRIVATE.encode("utf-16"),
        "privacy: {store_txt: false}",
        "privacy: {store_text: 'false'}",
        "Privacy: {store_text: false}",
        "store_text: false",
    ],
)
def test_text_that_was_turned_off_is_off(save, text):
    assert not save(text).store_text


def test_text_stays_off_until_a_sound_profile_turns_it_on(save):
    assert save("# privacy:\n#  store_text: false\na: [").store_text
    assert save("privacy: {store_text: true}\na: [").store_text
    save(PRIVATE)
    assert not save("a: [").store_text
    assert not save("b: [").store_text
    assert save(NEVER).store_text


def test_bindings(save):
    save("session_intent: {demand_at: first_write}\n" + PRIVATE)
    save(NEVER, "ci.yaml")
    save("bindings: [{agent_id: 'ci-x', profile: gone.yaml}, {agent_id: 'ci-*', profile: ci.yaml}]", "resolution.yaml")
    assert (load_policy("ci-1").demand_at, load_policy("ci-1").store_text) == ("never", False)
    assert (load_policy("me").demand_at, load_policy("me").error) == ("first_write", None)
    assert load_policy("ci-x").demand_at == "first_write"
    assert "gone.yaml: cannot be read" in load_policy("ci-x").error
    save("schema_version: 1", "ci.yaml")
    assert load_policy("ci-1").demand_at == "session_start"
    policy = save("bindings:\n- agent_id: x", "resolution.yaml")
    assert policy.demand_at == "first_write"
    assert "resolution.yaml: line 2: bindings[0].profile" in policy.error


def test_the_cache_changes_no_answer(save, home):
    other, policy = save(NEVER.replace("never", "nevar")), save(NEVER)
    assert other.stamp != policy.stamp
    cache = home / ".sentience/cache/policy.json"
    for damage in ("", "[]", '{"stamp": 1}', cache.read_text().replace("never", "first_write")):
        cache.write_text(damage)
        assert vars(load_policy()) == vars(policy)
    cache.unlink()
    cache.mkdir()
    assert vars(load_policy()) == vars(policy)


def test_a_cached_profile_needs_nothing_heavy(save):
    save(NEVER)
    code = (
        "import sys; from sentience_engine.rules.profile.cache import load_policy\n"
        "assert load_policy().demand_at == 'never' and not {'yaml', 'pydantic', 'dataclasses'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
