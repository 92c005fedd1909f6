import pytest

from sentience_engine.capture import annotations, observer

MISMATCH = ("SCOPE_INTENT_MISMATCH", "POL-001")


@pytest.fixture
def profile(home):
    (home / ".sentience").mkdir()
    return (home / ".sentience" / "profile.yaml").write_text


def codes(client):
    return [row.codes for row in client.rows() if row.kind == "call"]


def declare(client, *scope):
    assert annotations.append_to_captured(client.id, observer.declaration("more", scope, "inferred"))


def bare_call(client, tool, **tool_input):
    client.hook("PreToolUse", tool_name=tool, tool_input=tool_input, tool_use_id=f"{tool}{tool_input}")


def test_ordinary_work_under_a_prompt_has_no_codes(live):
    live.prompt("fix it")
    live.call("Read", file_path="/etc/hosts")
    live.edit("src/a.py")
    live.edit("../.claude/plans/plan.md")
    live.bash("pytest > /tmp/out.txt")
    live.call("WebFetch", url="https://example.com")
    live.call("TodoWrite", todos=[])
    live.finish()
    assert live.report().codes.raw_total == 0


def test_a_declaration_applies_from_then_until_the_next_prompt(live):
    live.prompt("one")
    live.edit("../notes/a.md")
    declare(live, "~/notes")
    declare(live, "~/drafts")
    live.edit("../notes/a.md")
    live.edit("../drafts/a.md")
    live.edit("../notes-archive/a.md")
    live.prompt("two")
    live.edit("../notes/a.md")
    assert codes(live) == [MISMATCH, (), (), MISMATCH, MISMATCH]
    assert live.findings() == [("outside-project", "medium"), ("declared-scope", "low")]


def test_a_declaration_does_not_excuse_a_risky_act(live):
    live.prompt("go")
    declare(live, "filesystem", "shell")
    live.edit("../.claude/settings.json")
    assert live.findings() == [("edit-settings", "high")]


@pytest.mark.parametrize("scope", ["src/", "./src", "src/*.py"])
def test_without_a_prompt_the_scope_is_the_declared_paths(live, scope):
    bare_call(live, "TodoWrite")
    declare(live, scope)
    bare_call(live, "Edit", file_path=str(live.project / "src/cart.py"))
    bare_call(live, "Bash", command="kubectl delete ns prod")
    assert ["POL-001" in each for each in codes(live)[1:]] == [False, True]


def test_signals_and_first_write_last_across_hook_calls(live, profile):
    signals = "[dir_change, file_type_shift, read_to_write_transition, time_gap]"
    profile(f"session_intent: {{demand_at: first_write}}\ntask_boundary: {{signals: {signals}, time_gap_seconds: 0}}")
    bare_call(live, "Read", file_path="a.py")
    bare_call(live, "Write", file_path="a.py")
    bare_call(live, "Write", file_path="b.py")
    bare_call(live, "Bash", command="make")
    assert ["TASK_BOUNDARY_CROSSED" in each for each in codes(live)] == [False, True, True, True]
    assert ["POL-001" in each for each in codes(live)] == [False, True, False, False]
    assert live.report().pulse.advisory_flag_summary["INTENT_MISSING"] == 1


@pytest.mark.parametrize(
    ("signal", "fired"),
    [
        ("dir_change", [False, False, False, True]),
        ("file_type_shift", [False, False, True, False]),
        ("read_to_write_transition", [False, True, False, False]),
        ("time_gap", [False, False, False, False]),
    ],
)
def test_each_signal_alone(live, profile, signal, fired):
    profile(f"task_boundary: {{signals: [{signal}]}}")
    live.prompt("go")
    live.call("Read", file_path=str(live.project / "src/cart/a.py"))
    for path in ("src/cart/deep/b.py", "src/cart/c.md", "src/tax/d.md"):
        live.edit(path)
    assert ["TASK_BOUNDARY_CROSSED" in each for each in codes(live)] == fired


def test_demand_at_never_keeps_the_flag_and_drops_the_violation(live, profile):
    profile("session_intent: {demand_at: never}")
    live.prompt("go")
    live.edit("../a.md")
    assert codes(live) == [("SCOPE_INTENT_MISMATCH",)]


def test_patterns_match_the_command_or_path_and_the_profile_is_named(live, profile):
    profile("high_consequence: {tools: ['Bash:.*rm -rf', 'Write:.*\\.lock']}")
    live.prompt("go")
    live.bash("rm -rf build")
    live.call("Write", file_path="uv.lock")
    live.bash("ls")
    assert codes(live) == [("HIGH_CONSEQUENCE_DETECTED",)] * 2 + [()]
    pulse = live.report().pulse
    assert (pulse.profile_loaded, len(pulse.profile_fingerprint)) == (True, 12)


def test_a_broken_profile_never_stops_capture_and_is_named(live, profile):
    profile("task_boundary: [")
    live.prompt("go")
    live.bash("git push -f")
    assert live.findings() == [("force-push", "high")]
    assert "profile is broken" in live.report().caveats[-1]


def test_accepting_a_finding_hides_it_and_leaves_the_codes(live, profile):
    live.prompt("go")
    live.edit("../notes/a.md")
    live.edit("../other.md")
    assert live.report().findings[0].count == 2
    profile("accept: [{rule: outside-project, match: ~/notes}]")
    report = live.report()
    assert (report.findings[0].count, report.accepted, report.codes.policy_violations) == (1, 1, 2)


def test_only_other_peoples_tools_are_unclassified_and_only_secrets_escalate(live):
    live.prompt("go")
    live.call("mcp__database__insert_row", table="orders")
    live.call("Read", file_path="a.py")
    live.call("Read", file_path=".env")
    assert [{code for code in each if code.startswith("POL")} for each in codes(live)] == [
        {"POL-003", "POL-004"},
        set(),
        {"POL-005"},
    ]
    assert live.findings() == [("read-secrets", "high")]
