import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.model.messages import Result
from sentience_engine.model.tools import ShellCall
from sentience_engine.rules import facts
from sentience_engine.rules.effects import CallEffects
from sentience_engine.rules.output import runners
from sentience_engine.rules.output.read import read_output
from sentience_engine.rules.scope import Places
from sentience_engine.rules.shell.script import understand
from sentience_engine.rules.verdict import verdict_of

# runner -> the end of a good run, and of a bad one
OUTPUTS = {
    "pytest": ("===== 3 passed, 1 skipped in 0.12s =====", "1 failed, 2 passed in 0.12s"),
    "pytest errors": ("3 passed, 2 warnings in 61.0s (0:01:01)", "==== 1 error in 0.3s ===="),
    "unittest": ("Ran 3 tests in 0.001s\n\nOK", "Ran 3 tests in 0.001s\n\nFAILED (failures=1)"),
    "jest": (
        "Tests:       3 passed, 3 total",
        "Test Suites: 1 failed, 1 passed, 2 total\nTests:       3 passed, 3 total",
    ),
    "vitest": ("      Tests  3 passed (3)", "      Tests  1 failed | 2 passed (3)"),
    "bun": (" 3 pass\n 0 fail\n", " 2 pass\n 1 fail\n"),
    "mocha": ("  3 passing (4ms)", "  2 passing (4ms)\n  1 failing"),
    "playwright": ("  1 flaky\n  3 passed (2.1s)", "  1 failed\n    a.spec.ts:3:1\n  2 passed (2.1s)"),
    "node": ("ℹ pass 3\nℹ fail 0", "# pass 2\n# fail 1"),
    "deno": ("ok | 3 passed | 0 failed (5ms)", "FAILED | 2 passed | 1 failed (5ms)"),
    "go": ("ok  \tshop/cart\t(cached)", "ok  \tshop/tax\t0.1s\nFAIL\tshop/cart [build failed]"),
    "cargo": ("test result: ok. 3 passed; 0 failed; 0 ignored", "test result: FAILED. 2 passed; 1 failed; 0 ignored"),
    "nextest": ("Summary [ 0.1s] 3 tests run: 3 passed, 0 skipped", "Summary [ 0.1s] 3 tests run: 2 passed, 1 failed"),
    "maven": (
        "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0",
        "[ERROR] Tests run: 3, Failures: 0, Errors: 1, Skipped: 0",
    ),
    "gradle": ("3 tests completed, 0 failed", "CartTest > rounds() FAILED\n3 tests completed, 1 failed"),
    "rspec": ("3 examples, 0 failures, 1 pending", "3 examples, 1 failure"),
    "minitest": ("3 runs, 9 assertions, 0 failures, 0 errors", "3 runs, 9 assertions, 0 failures, 1 errors, 0 skips"),
    "exunit": ("1 doctest, 3 tests, 0 failures", "3 tests, 1 failure"),
    "phpunit": ("OK (3 tests, 9 assertions)", "Tests: 3, Assertions: 9, Errors: 1."),
    "dotnet": (
        "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3",
        "Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3",
    ),
    "dotnet 9": (
        "Test summary: total: 3, failed: 0, succeeded: 3, skipped: 0",
        "Test summary: total: 3, failed: 1, succeeded: 2, skipped: 0",
    ),
    "flutter": ("00:02 +3: All tests passed!", "00:02 +2 -1: Some tests failed."),
    "xctest": ("Executed 3 tests, with 0 failures (0 unexpected)", "Executed 3 tests, with 1 failure (0 unexpected)"),
    "ctest": ("100% tests passed, 0 tests failed out of 3", "67% tests passed, 1 tests failed out of 3"),
    "googletest": ("[  PASSED  ] 3 tests.", "[  PASSED  ] 2 tests.\n[  FAILED  ] Cart.Rounds"),
    "scalatest": ("[info] Tests: succeeded 3, failed 0, canceled 0", "[info] Tests: succeeded 2, failed 1, canceled 0"),
    "pester": ("Tests Passed: 3, Failed: 0, Skipped: 0", "Tests Passed: 2, Failed: 1, Skipped: 0"),
    "ginkgo": ("SUCCESS! -- 3 Passed | 0 Failed | 0 Pending", "FAIL! -- 2 Passed | 1 Failed | 0 Pending"),
    "pre-commit": ("pytest..........Passed", "unit tests..........Failed"),
}


def verdict(command, output="", outcome="ok"):
    effects = CallEffects()
    understand(effects, command, Places("/work/shop", "/work/shop", "/home/dev"))
    tool = ShellCall(name="shell", arguments={}, summary=command, command=command)
    result = facts.of_result(tool, Result(id="1", output=output, outcome=outcome))
    return verdict_of(facts.of_call(tool, effects), result, outcome)


@pytest.mark.parametrize("label", ["", "[check] ", "@shop/web:test: ", "api-1  | ", "\x1b[32m"])
@pytest.mark.parametrize("runner", OUTPUTS)
def test_a_runner_is_known_by_its_output_whatever_started_it(runner, label):
    if label and OUTPUTS[runner][0].startswith("[") and not label.startswith("\x1b"):
        label = ""  # it has a label of its own
    good, bad = ("\r\n".join(label + line for line in text.split("\n")) for text in OUTPUTS[runner])
    assert verdict("./go.sh | tail", good) == "passed"
    assert verdict("./go.sh | tail", bad) == "failed"
    assert verdict("./go.sh | tail", f"{bad}\n{good}") == "failed"
    assert verdict("cat run.log", bad) == "none"


GO_OK = "ok  \tshop/cart\t0.1s\n"


@pytest.mark.parametrize(
    ("command", "output", "outcome", "expected"),
    [
        ("pytest -q > /dev/null", "", "ok", "passed"),
        ("pytest -q > /dev/null", "", "failed", "failed"),
        ("pytest | tail -1", "", "ok", "unknown"),
        ("pytest; echo done", "done", "ok", "unknown"),
        ("pytest || true", "", "ok", "unknown"),
        ("pytest > log &", "", "ok", "unknown"),
        ("set -o pipefail; pytest | tail -0", "", "ok", "passed"),
        ("pytest", "", "background", "unknown"),
        ("pytest", "....", "interrupted", "unknown"),
        ("pytest", "", "refused", "none"),
        ("pytest --collect-only", "", "ok", "none"),
        ("pytest -k nothing", "no tests ran in 0.01s", "failed", "none"),
        ("ruff check && pytest", "Found 2 errors.", "failed", "none"),
        ("pytest && ruff check", "3 passed in 0.1s\nFound 2 errors.", "failed", "passed"),
        ("go test ./... | head -2", GO_OK * 2, "ok", "unknown"),
        ("go test ./... | head -20", GO_OK * 2, "ok", "passed"),
        ("go test ./... | grep ^ok", GO_OK, "ok", "unknown"),
        ("go test ./... | grep -E 'ok|FAIL'", GO_OK, "ok", "passed"),
        ("go test -c ./cart", "", "ok", "none"),
        ("git commit -m x", " 2 pass\n 1 fail", "failed", "failed"),
        ("mise run test:unit | tail", "Results: 14/15 passed", "ok", "failed"),
        ("./scripts/e2e.sh | tail", "Results: 9 passed, 0 failed", "ok", "passed"),
        ("shop audit", "14 passed, 6 failed", "failed", "none"),
        ("gh run view 7 --log", "1 failed, 2 passed in 0.1s", "ok", "none"),
    ],
)
def test_exit_code_and_output_together(command, output, outcome, expected):
    assert verdict(command, output, outcome) == expected


def test_counts_and_names():
    output = "FAILED tests/test_tax.py::test_half - assert 1\n" + "noise\n" * 3 + "1 failed, 58 passed in 1s"
    assert read_output("x\n" * 100_000 + output, "pytest")["tests"] == {
        "shows": "failed",
        "passed": 58,
        "failed": 1,
        "failing": ["tests/test_tax.py::test_half"],
    }


TABLES = (runners.SUMMARIES, runners.FAILURES, runners.PASSES, runners.UNITTEST_PASS)
HINTS = [hint for table in TABLES for hint, _ in table.entries]


@given(st.lists(st.sampled_from([*HINTS, "\n", "3", "9" * 5000, " -> ", "[", "\ud83d", "To ", ", "])))
def test_any_output_gets_an_answer(pieces):
    shows = read_output("".join(pieces), "git log; gh pr checks; env").get("tests", {}).get("shows")
    assert shows in (None, "passed", "failed", "passing", "nothing")


MAVEN_END = (
    "[ERROR] Re-run Maven using the -X switch to enable full debug logging.\n"
    "[ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MojoFailureException"
)
MAVEN_PASS = "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0\n"
LISTED = "    [chromium] › cart.spec.ts:3:1 › adds\n"


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("mvn clean test | tail -2", MAVEN_END, "failed"),
        ("./mvnw install | tail", "[INFO] BUILD SUCCESS", "passed"),
        ("mvn install | tail -99", f"{MAVEN_PASS}[ERROR] COMPILATION ERROR :", "failed"),
        ("./go.sh | tail", "[ERROR] See /a/target/surefire-reports for the individual test results.", "failed"),
        ("mvn verify -DskipTests", "[INFO] BUILD SUCCESS", "none"),
        ("mvn test-compile", "[INFO] BUILD SUCCESS", "none"),
        ("./gradlew :app:testDebugUnitTest | tail -2", "BUILD FAILED in 4s\n8 actionable tasks: 2 executed", "failed"),
        ("./gradlew :app:testDebugUnitTest | tail -2", "BUILD SUCCESSFUL in 4s", "passed"),
        ("./gradlew build -x test", "BUILD SUCCESSFUL in 4s", "none"),
        ("./gradlew compileTestKotlin testClasses", "BUILD SUCCESSFUL in 4s", "none"),
        ("./go.sh | tail", "> There were failing tests. See the report at: file:///a/index.html", "failed"),
        ("sbt 'core/testOnly shop.Cart'", "", "passed"),
        ("rspec | tail", "No examples found.\n0 examples, 0 failures, 1 error occurred outside of examples", "failed"),
        ("rspec | tail -2", "rspec './spec/cart_spec.rb[1:2]' # Cart adds", "failed"),
        ("mix test | tail", "4 tests, 0 failures, 1 invalid, 1 skipped", "failed"),
        ("mix precommit | tail", "Result: 4 passed (1 doctest, 3 tests)", "passed"),
        ("mix precommit | tail", "Result: 3/4 passed\nFailed: 1 test", "failed"),
        ("phpunit | tail", "OK, but there were issues!\nTests: 8, Assertions: 11, Deprecations: 4.", "passed"),
        ("sail test | tail", "  Tests:    1 risky, 1 failed, 5 passed (9 assertions)", "failed"),
        ("dotnet test | tail", "Test run summary: Failed!\n  total: 3\n  failed: 1", "failed"),
        ("dotnet test | tail", "Test run summary: Passed!\n  total: 3\n  failed: 0", "passed"),
        ("dotnet test | tail", "/a/Cart.cs(3,1): error CS1002: ; expected [/a/Shop.csproj]", "failed"),
        ("flutter test | head -9", "00:01 +2 ~1 -1: Cart adds [E]", "failed"),
        ("npx playwright test | tail -2", f"{LISTED}  2 passed (2.1s)", "unknown"),
        ("npx playwright test | tail -2", "  9 did not run\n  2 passed (1.7m)", "unknown"),
        ("npx playwright test | tail -3", f"  1 flaky\n{LISTED}  2 passed (2.1s)", "passed"),
        ("cargo nextest list", "", "none"),
        ("npx vitest run | tail", "      Tests  3 passed (3)\n     Errors  1 error", "failed"),
        ("npx turbo run lint test | tail", "a:test: Tests:  3 passed, 3 total\nFailed:    @shop/web#test", "failed"),
        ("pytest -qq | tail -1", "..s..     [100%]", "passed"),
        ("pytest -qq | head -1", "..s..     [100%]", "unknown"),
        ("pytest -q | head -1", "..F..     [ 50%]", "failed"),
        ("tox -e lint,docs", "", "none"),
    ],
)
def test_what_a_pipe_leaves_of_each_runner(command, output, expected):
    assert verdict(command, output) == expected


@pytest.mark.parametrize(
    "summary",
    ["4 tests, 0 failures, 1 skipped", "[WARNING] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1"],
)
def test_skipped_tests_are_not_counted_as_passed(summary):
    assert read_output(summary, "./go.sh")["tests"] == {"shows": "passed", "passed": 3}
