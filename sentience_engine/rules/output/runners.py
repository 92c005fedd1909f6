"""How test runners word their results. Each entry is a text that the line must hold, and a pattern for its start."""

from sentience_engine.rules.output.text import Wordings, search_together

_PYTEST_COUNT = r"\d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests \w+)"
_PYTEST = rf"=* ?{_PYTEST_COUNT}(?:, {_PYTEST_COUNT})* in [\d.]+ ?s"

# Lines that sum up a run. The counts in them decide.
SUMMARIES = Wordings(
    (" passed", _PYTEST),
    (" failed", _PYTEST),
    (" error", _PYTEST),
    ("Tests: ", r"Tests: +\d+ (?:passed|failed|skipped|todo|risky|incomplete|deprecated|warning|notice)"),  # Jest, Pest
    ("Test Suites: ", r"Test Suites: +[1-9]\d* failed"),
    ("Tests  ", r"Tests  +\d+ (?:passed|failed)"),  # Vitest
    ("Test Files ", r"Test Files +\d+ failed"),
    (" pass", r"\d+ pass$"),  # Bun
    (" fail", r"\d+ fail$"),
    (" passing", r"\d+ passing \(\d"),  # Mocha, Cypress
    (" failing", r"\d+ failing$"),
    (" passed (", r"\d+ passed \([\d.]+m?[smh]\)"),  # Playwright
    (" failed", r"[1-9]\d* (?:tests? )?failed$"),  # Playwright, AVA
    (" passed", r"\d+ tests? passed$"),  # AVA
    ("pass ", r"[#ℹ] pass +\d+$"),  # node --test, TAP
    ("fail ", r"[#ℹ] fail +\d+$"),
    (" passed", r"(?:ok|FAILED) \| \d+ passed"),  # Deno
    (" run: ", r"Summary \[.*\] +[\d/]+ tests? run: "),  # nextest
    ("Tests run: ", r"Tests run: \d+, Failures: \d+(?!.*Time elapsed)"),  # Maven, JUnit 4
    (" completed, ", r"\d+ tests? completed, \d+ failed"),  # Gradle
    (" tests ", r"\[ +\d+ tests (?:successful|failed) +\]"),  # the JUnit console
    ("Tests: succ", r"Tests: succeeded \d+, failed \d+"),  # ScalaTest
    (": Total ", r"(?:Passed|Failed): Total \d+, Failed \d+"),  # sbt
    (" failure", r"(?:\d+ \w+, )*\d+ (?:examples?|specs?|tests?|runs?), (?:\d+ assertions, )?\d+ failures?"),
    (
        "Result: ",
        r"Result: [\d/]+ passed(?: \(\d+.*\))?(?:, \d+ (?:skipped|excluded|invalid))*$",
    ),  # newer ExUnit
    (" failures, ", r"\d+ failures, \d+ errors\.$"),  # clojure.test
    ("Assertions: ", r"Tests: \d+, Assertions: \d+"),  # PHPUnit
    ("OK (", r"OK \(\d+ tests?"),  # PHPUnit, JUnit 4
    ("Failed: ", r"(?:Passed|Failed)! +- Failed: +\d+"),  # dotnet
    ("Test summary: ", r"Test summary: total: \d+"),
    ("Tests Passed: ", r"Tests Passed: \d+, Failed: \d+"),  # Pester
    ("Executed ", r"Executed \d+ tests?, with .*\d+ failures?"),  # XCTest
    ("% tests passed", r"\d+% tests passed, \d+ tests failed"),  # CTest
    (" Failed |", r"(?:SUCCESS|FAIL)! -- \d+ Passed"),  # Ginkgo
    ("test cases: ", r"test cases: +\d+ \|"),  # Catch2, doctest
    (" scenario", r"\d+ scenarios? (?:\(|passed)"),  # Cucumber, behave
    (" tests passed", r"All \d+ tests passed"),  # Zig, Tasty
    (" Failures ", r"\d+ Tests \d+ Failures"),  # Unity
)

CARGO_SUMMARIES = Wordings(("test result: ", "test result: "))  # one for each binary

# Lines that end a good run and give no counts.
PASSES = Wordings(
    (" tests passed!", r"[\d:]+ \+\d+(?: ~\d+)?: All (?:other )?tests passed!"),  # Dart
    ("All tests passed", r"All tests passed \(\d+ assert"),  # Catch2
    ("0 failures, 0 errors.", r"0 failures, 0 errors\.$"),  # clojure.test
    ("[ FAIL 0 ", r"\[ FAIL 0 \|.* PASS [1-9]"),  # testthat
    ("100% tests passed", r"100% tests passed"),  # CTest
    ("0 fail", r"0 fail$"),  # Bun, with the count of passes cut off
    ("[  PASSED  ]", r"\[  PASSED  \] \d+ test"),  # GoogleTest
    ("TEST SUCCEEDED", r"\*\* TEST SUCCEEDED"),  # Xcode
    ("Test run with ", r". Test run with \d+ tests? .*passed"),  # Swift Testing
    ("Test Run Succ", r"Test Run Successful"),  # dotnet
    ("Test run summary: ", r"Test run summary: Passed!"),
    ("Result: PASS", r"Result: PASS$"),  # prove
    ("Executed ", r"Executed \d+ out of \d+ tests?: \d+ tests? pass(?:es)?\.$"),  # Bazel
    ("TOTAL: ", r"TOTAL: \d+ SUCCESS"),  # Karma
    ("All specs passed", r". +All specs passed!"),  # Cypress
    ("DONE ", r"DONE [1-9]\d* tests(?:, \d+ skipped)? in "),  # gotestsum
    ("Passed", r"(?i:[\w -]*test[\w -]*)\.{5,}Passed$"),  # a hook of pre-commit
)

# unittest's "OK" counts only with its "Ran 3 tests".
UNITTEST_COUNT = Wordings(("Ran ", r"Ran [1-9]\d* tests? in "))
UNITTEST_PASS = Wordings(("OK", r"OK(?: \((?:skipped|expected failures)=.*\))?$"))

# Lines that say that one part passed. A later part may still fail.
GO_PACKAGES = Wordings(("ok ", r"ok +\t\S+\s+(?:\(cached\)|[\d.]+s)(?!.*no tests to run)"))
PARTS = Wordings(
    *GO_PACKAGES.entries,
    ("PASS", r"PASS$"),
    ("[100%]", r"[.sx]*\.[.sx]* +\[100%\]$"),  # pytest -qq, which sums up only a run that failed
    ("test result: ", r"test result: ok\. "),  # Cargo
)

# Lines that only a failing run prints. A group is the name of the test or of its file.
FAILURES = Wordings(
    ("FAILED ", r"FAILED (\S+\.py(?:::\S+)?)"),  # pytest
    (" FAILED", r"(\S+\.py::\S+) FAILED"),
    ("ERROR ", r"ERROR (?:collecting )?(\S+\.py(?:::\S+)?)(?: - |$)"),
    ("%]", r"(?:\S+\.py )?[.sxX]*+[FE][.sxXFE]* +\[ *\d+%\]$"),
    ("ImportError while ", r"ImportError while loading conftest"),
    ("FAILED (", r"FAILED \((?:failures|errors|unexpected successes)="),  # unittest
    (": test", r"(?:FAIL|ERROR): (test\w*) \("),
    ("--- FAIL: ", r"--- FAIL: (\S+)"),  # Go
    ("FAIL", r"FAIL$|FAIL\t\S+\s+(?:[\d.]+s|\[build failed)"),
    ("DONE ", r"DONE \d+ tests,.* \d+ (?:failure|error)"),
    ("FAIL ", r"FAIL +(?:\S+ +)?(\S+\.(?:test|spec)\.\w+(?: > .*)?)"),  # Jest, Vitest
    ("Errors  ", r"Errors  +[1-9]\d* errors?$"),  # Vitest, for what was thrown outside any test
    ("#test", r"Failed: +\S+#test"),  # Turborepo
    ("_FIRST_FAIL", r"ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL\s+\S+ test[\w:-]*: "),
    ("(fail) ", r"\(fail\) (.+?)(?: \[[\d.]+m?s\])?$"),  # Bun
    ("not ok ", r"not ok \d+ (?:- )?(?!.*# (?i:todo|skip))(.*)"),  # TAP, Bats
    ("FAILED", r"test (\S+)(?: - .*)? \.\.\. FAILED|test result: FAILED"),  # Cargo
    ("error: test", r"error: test(?: run)? failed"),
    ("FAIL [", r"FAIL \[ *[\d.]+s\] +(?:\(.*?\) )?\S+ (\S+)"),  # nextest
    (" FAILED", r"(\S+ > .+) FAILED$|> Task \S*:(?:\w*Test\w*|test) FAILED"),  # Gradle
    ("There were failing tests", r"> There were failing tests"),
    ("<<< ", r"(?:Tests run: |(?!\[)(\S+)).*<<< (?:FAILURE|ERROR)!"),  # Maven
    ("Failed to execute goal", r"Failed to execute goal \S+:(?:maven-(?:surefire|failsafe)-plugin|\S+:testCompile)"),
    ("-reports for the ", r"(?:Please refer to|See) .*-reports for the individual test results"),
    ("rspec ", r"rspec '?(\./[^\s']+)"),
    (" invalid", r"(?:\d+ \w+, )+\d+ failures?, .*?\b[1-9]\d* invalid"),  # ExUnit, when a module's set-up fails
    ("Result: ", r"Result: \d+ passed.* [1-9]\d* invalid"),
    ("FAILURES!", r"FAILURES!"),  # PHPUnit, JUnit 4
    ("ERRORS!", r"ERRORS!$"),
    ("Failed ", r"Failed (\S+?)(?:\(.*\))? \[[\d< .]+m?s\]"),  # dotnet
    ("Test Run ", r"Test Run (?:Failed|Aborted)"),
    ("Test run summary: ", r"Test run summary: Failed!"),
    (" -", r"\d+:\d\d \+\d+(?: ~\d+)? -\d+: "),  # Dart
    ("[ FAIL ", r"\[ FAIL [1-9]\d* \| WARN"),  # testthat
    ("[  FAILED  ]", r"\[  FAILED  \] (\w+\.\S+)"),  # GoogleTest
    ("TEST FAILED", r"\*\* TEST FAILED"),  # Xcode
    ("Test run with ", r". Test run with \d+ tests? .*failed"),
    ("Result: FAIL", r"Result: FAIL$"),
    ("Executed ", r"Executed \d+ (?:out )?of \d+ .*(?:FAILED|fails? )"),  # Bazel, Karma
    ("Failed", r"(?i:[\w -]*test[\w -]*)\.{5,}Failed$"),
)

# Lines that name a failing test, in a run that is known to have failed.
NAMES = Wordings(
    ("● ", r"● (?!Console|Test suite failed)(.+)"),  # Jest
    (" [E]", r"\d+:\d\d \+\d+(?: ~\d+)? -\d+: (.+) \[E\]$"),  # Dart
    ("✕ ", r"✕ (.+?)(?: \(\d+ m?s\))?$"),
    (") ", r"\d+\) (?:test )?(\S.+)"),  # Mocha, Playwright, RSpec, ExUnit, PHPUnit
    ("✖ ", r"✖ (.+) \([\d.]+ms\)$"),  # node --test
    ("[fail]: ", r". \[fail\]: (.+)"),  # AVA
    (" (Failed)", r"\d+ - (\S+) \(Failed\)"),  # CTest
    ("[-] ", r"\[-\] (.+?)(?: \d+m?s .*)?$"),  # Pester
)

# A project's own scripts, and tools that are not about tests, word things like this too.
GENERIC_SUMMARIES = Wordings(
    (
        " passed",
        r".{0,60}?\b\d+ (?:\w+ )?passed\W+(?:\d+ \w+\W+)?\d+ (?:\w+ )?failed|.{0,60}?\b\d+ failed\W+\d+ passed",
    ),
    (" passed", r"(?:.{0,40}\W)?\d+(?:/\d+)? (?:tests? )?passed\W*(?:\d+ \w+\W*)*$"),
    ("ailed: ", r"(?i:.{0,40}?passed: +\d+\W+failed: +\d+)"),
)
GENERIC_PASSES = Wordings(
    ("assed", r"(?i:\W*all (?:\d+ )?(?:\w+ )?tests passed)"),
    ("PASSED", r"\W*ALL (?:\d+ )?(?:\w+ )?(?:TESTS )?PASSED"),
    ("BUILD SUCCESS", r"BUILD SUCCESS"),  # Gradle names no test when all pass
)
GENERIC_FAILURES = Wordings(
    ("FAIL", r"\W*(?:FAIL|FAILED)\b[:\]] *(?!0|git )\S"),
    ("could not compile", r"error: could not compile"),
    ("BUILD FAIL", r"BUILD FAIL(?:URE|ED)"),  # Maven, Gradle
    ("/MAVEN/Mojo", r"\[Help \d+\] http\S+/MAVEN/Mojo"),  # all that a short `tail` leaves of Maven's report
    ("mvn <args> -rf", r"mvn <args> -rf"),
    (": error ", r".*: error (?:CS|FS|BC)\d+: "),  # dotnet
    ("Compilation ", r"== Compilation error|.*Compilation failed"),
    ("task failed", r"\[test[\w:-]*\] ERROR task failed"),
    ('script "test', r'error: script "test[\w:-]*" exited'),
    ("Test failed", r".*(?:ERR!|ELIFECYCLE).{1,3}Test failed"),
    ("*** [", r"g?make\S* \*\*\* \[(?:\S+ )?test[\w-]*\] Error"),
)

# A build of several modules may stop at one that does not compile, after the tests of another have passed.
BROKEN_BUILDS = Wordings(("COMPILATION ERROR", r"COMPILATION ERROR"))

search_together(
    *(SUMMARIES, CARGO_SUMMARIES, PASSES, UNITTEST_COUNT, PARTS, FAILURES, BROKEN_BUILDS),
    *(GENERIC_SUMMARIES, GENERIC_PASSES, GENERIC_FAILURES),
)

# Playwright lists failing tests under a heading and above the count of passes, so `tail` can leave only the list.
LISTED_TEST = r" *(?:(?:\[.+\] › )?\S+:\d+:\d+ › |\d+ (?:did not run|interrupted)$)"

# The runner found nothing to run, or was not there.
NOTHING_RAN = (
    "no tests ran",
    "No tests found",
    "No test files found",
    "did not match any test files",
    "[no test files]",
    "no tests to run",
    "Ran 0 tests",
    "No tests executed",
    "No examples found",
    "No test matches the given",
    "No tests to run.",
    "There are no tests to run",
    "Tests are skipped.",
    "command not found",
    "No module named pytest",
    "Missing script",
    "No rule to make target",
    "unrecognized arguments",
    "Failed to spawn",
    "unrecognized subcommand",
    "cd:1: no such file",
    ": cd: ",
)
NO_SUCH_PACKAGE = ("matched no packages", "directory not found", "does not contain main module")
