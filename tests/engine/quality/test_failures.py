"""A tool that did not finish never gives a passing report, and never damages the baseline."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from sentience_engine.quality import process
from sentience_engine.quality.checks import registry
from tests.engine.quality import recordings
from tests.engine.quality.samples import SAMPLES
from tests.engine.quality.workbench import SCRIPT, is_running, wait_until

FAILURES = {
    "timeout": ("sleep 30", "timed out after 300 ms"),
    "endless output": ("while echo y; do :; done", "printing over 0.01 MB"),
    "crash": ("echo '[]'; kill -KILL $$", "crashed"),
    "missing": (None, "ruff is not installed"),
    "broken config": ("printf '\\033[31mruff.toml: unknown field\\033[0m' >&2; exit 2", ": ruff.toml: unknown field"),
    "unreadable": ("echo '[{\"code\":'", "unreadable"),
    "wrong shape": ("echo '{}'", "unreadable"),
    "silent": ("true", "unreadable"),
    "fails without findings": ("echo '[]'; echo 'Out of memory' >&2; exit 1", "no findings: Out of memory"),
    "skips a file": ("echo '[]'; echo 'warning: Failed to lint a.py' >&2", "Failed to lint a.py"),
}


def without_tools(bench, monkeypatch):
    """Leaves on PATH only what the stand-ins and git need."""
    folder = bench.folder.parent / "bin"
    folder.mkdir()
    for name in filter(shutil.which, ("git", "sleep", "cat")):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))


@pytest.mark.parametrize("kind", FAILURES)
def test_a_failure_is_named_and_leaves_the_baseline_alone(bench, monkeypatch, kind):
    bench.lint({"a.py": "bad\n"})
    bench("baseline", "init")
    before = bench.baseline
    script, cause = FAILURES[kind]
    monkeypatch.setattr(process, "MOST_OUTPUT_MB", 0.01)
    if kind == "timeout":
        bench.configure({"ruff": {}}, tiers={"fast": {"timeoutMs": 300}})
    if script:
        bench.tool("ruff", script)
    else:
        (bench.folder / "node_modules/.bin/ruff").unlink()
        without_tools(bench, monkeypatch)
    ran = bench("check")
    assert (ran.code, ran.json["summary"]["status"], ran.json["summary"]["blocking"]) == (3, "error", True)
    assert cause in ran.json["checks"][0]["errorMessage"]
    assert ran.json["agentInstructions"]["mustFix"][0].startswith("[error] check 'ruff'")
    assert bench("baseline", "init").code == 3
    assert bench("baseline", "prune").json["kept"] == 1
    assert cause in bench("baseline", "update").stderr
    assert bench("baseline", "accept", "--fingerprint", "f" * 64, "--reason", "x").code == 1
    assert bench.baseline == before


@pytest.mark.parametrize("script", ["exit 0", "exit 1", "echo '{\"a\": 1}'", "echo Oops", "kill -KILL $$", None])
@pytest.mark.parametrize("id", [id for id in SAMPLES if id != "coverage"])
def test_no_check_passes_on_a_tool_that_says_nothing_useful(bench, monkeypatch, id, script):
    recordings.prepare(bench, id)
    if script:
        bench.tool(registry.load(id).tool.program, script)
    else:
        without_tools(bench, monkeypatch)
    # Silence is how mypy says that all is well. Tools that print only text have their exit code.
    text_only = id in (*registry.ROWS, "tsc", "cargo-test", "lockfile-lint")
    clean = (id, script) == ("mypy", "exit 0") or (text_only and str(script).startswith(("exit 0", "echo")))
    assert bench("check", "--all").code == (0 if clean else 3)


def test_an_old_report_file_cannot_pass_for_new(bench, monkeypatch):
    recordings.prepare(bench, "jscpd")
    bench.write({".sentiness/cache/jscpd/jscpd-report.json": '{"duplicates": [], "statistics": {"total": {}}}'})
    bench.tool("jscpd", "true")
    assert bench("check").code == 3


def test_osv_scanner_failing_with_valid_empty_json_is_an_error(bench):
    recordings.prepare(bench, "osv-scanner")
    for code, expected in ((127, 3), (128, 0), (0, 0)):
        bench.answer("osv-scanner", {"results": []}, code)
        assert bench("check", "--all").code == expected


def test_one_lockfiles_findings_do_not_excuse_a_failure_on_another(bench):
    bench.configure({"lockfile-lint": {}})
    bench.write({"package-lock.json": "{}", "yarn.lock": ""})
    bench.tool(
        "lockfile-lint", '[ "$2" = yarn.lock ] || echo "detected invalid host(s) for package: integrity@1" >&2; exit 1'
    )
    assert bench("check").code == 3
    (bench.folder / "yarn.lock").unlink()
    assert [each["ruleId"] for each in bench("check").findings] == ["disallowed-host"]


@pytest.mark.parametrize("script", [None, "echo 'fatal: detected dubious ownership' >&2; exit 128"])
def test_a_git_that_cannot_answer_does_not_skip_the_dependency_check(bench, monkeypatch, script):
    bench.configure({"deps-diff": {}})
    bench.write({"package.json": "{}"})
    assert bench("check").json["checks"][0]["status"] == "skipped"
    bench.commit()
    if script:
        bench.tool("git", script, "bin")
    monkeypatch.setenv("PATH", str(bench.folder / "bin"))
    ran = bench("check")
    assert (ran.code, ran.json["checks"][0]["errorMessage"][:4]) == (3, "git ")


def test_a_clean_lockfile_passes(bench):
    recordings.prepare(bench, "lockfile-lint")
    bench.answer("lockfile-lint", "No issues detected")
    assert bench("check").json["summary"]["status"] == "ok"


def test_hiding_what_stopped_a_tool_gives_no_pass(bench):
    bench.configure({"mypy": {}})
    line = {"file": "a.py", "line": 1, "message": "Bad", "severity": "error", "code": "misc"}
    bench.answer("mypy", json.dumps(line) + "\n" + json.dumps({**line, "file": "b.py"}), 1)
    bench("baseline", "init")
    bench.answer("mypy", {**line, "code": "syntax"}, 2)
    ran = bench("check")
    assert ran.code == 1
    assert bench("baseline", "prune").json["kept"] == 2
    assert bench("baseline", "init").code == 3
    bench("baseline", "accept", "--fingerprint", ran.findings[0]["fingerprint"], "--reason", "Later")
    assert bench("check").code == bench("check", "--trend").code == 3


def test_pytest_that_was_cut_short_gives_no_pass(bench, monkeypatch):
    recordings.use_real_tool(bench, "pytest", monkeypatch)
    bench.configure({"pytest": {}})
    bench.write({"test_a.py": "import pytest\ndef test_a(): pass\ndef test_b(): pytest.exit('Enough')\n"})
    assert bench("check", "--all").code == 3
    bench.write({"test_a.py": "import absent\n"})
    ran = bench("check", "--all")
    assert (ran.code, ran.places) == (1, [("test_a.py", None)])
    assert "No module named 'absent'" in ran.findings[0]["message"]


def test_a_timeout_kills_the_tools_children(bench):
    bench.configure({"ruff": {}}, tiers={"fast": {"timeoutMs": 1000}})
    bench.tool("ruff", "sleep 60 & echo $! > pid; wait")
    assert bench("check").code == 3
    wait_until(lambda: not is_running(bench.read("pid")))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_the_command_stops_its_tools(bench, number):
    bench.configure({"ruff": {}})
    bench.tool("ruff", "sleep 600 & echo $! > next; mv next pid; wait")
    with subprocess.Popen(
        [SCRIPT, "check"], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as command:
        wait_until((bench.folder / "pid").exists)
        command.send_signal(number)
    assert command.returncode == (-number if number == signal.SIGKILL else 128 + number)
    wait_until(lambda: not is_running(bench.read("pid")))


def test_a_closed_pipe_keeps_the_exit_code(bench):
    bench.lint({"a.py": "bad\n"})
    reading, writing = os.pipe()
    os.close(reading)
    for format in ("json", "text"):
        command = [SCRIPT, "check", "--format", format]
        assert subprocess.run(command, stdout=writing).returncode == 1
    os.close(writing)


def test_an_optional_tool_may_be_absent_but_not_broken(bench, monkeypatch):
    without_tools(bench, monkeypatch)
    bench.configure({"ruff": {"optional": True}})
    ran = bench("check")
    assert (ran.code, ran.json["checks"][0]["status"]) == (0, "skipped")
    assert "No check ran" in ran.json["agentInstructions"]["shouldFix"][0]
    bench.tool("ruff", "exit 2")
    assert bench("check").code == 3


def test_a_tier_without_checks_says_so(bench):
    bench.lint({})
    assert "the tier slow has no checks" in bench("check", "--tier", "slow").json["agentInstructions"]["shouldFix"][0]


def test_an_unknown_check_is_an_error_that_cannot_be_baselined(bench):
    bench.lint({})
    bench("baseline", "init")
    bench.configure({"rufff": {}})
    ran = bench("check", "--tier", "fast")
    (finding,) = ran.findings
    assert (ran.code, ran.json["checks"][0]["category"]) == (3, "platform")
    assert (finding["ruleId"], finding["fingerprint"], ran.places) == (
        "check-load-error",
        "0" * 64,
        [("sentiness.config.json", None)],
    )
    assert bench("baseline", "accept", "--fingerprint", "0" * 64, "--reason", "x").code == 1


def test_a_bad_option_fails_only_its_check(bench):
    bench.lint({})
    bench.configure({"ruff": {}, "jscpd": {"extraArgs": "--silent"}})
    ruff, jscpd = bench("check").json["checks"]
    assert (ruff["status"], jscpd["status"]) == ("ok", "error")
    assert "checks.jscpd.extraArgs" in jscpd["errorMessage"]


@pytest.mark.parametrize("content", ["", "{", "[]", '{"schemaVersion": "1.0"}', b"\xff\xfe{\0"])
def test_a_malformed_baseline_is_refused_and_kept(bench, content):
    bench.lint({".sentiness/baseline.json": content})
    before = (bench.folder / ".sentiness/baseline.json").read_bytes()
    for command in (["check"], ["baseline", "prune"], ["baseline", "update"]):
        ran = bench(*command)
        assert (ran.code, ran.stdout) == (3, "")
        assert "baseline.json" in ran.stderr
    assert (bench.folder / ".sentiness/baseline.json").read_bytes() == before
