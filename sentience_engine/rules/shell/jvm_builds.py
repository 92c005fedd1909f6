"""Maven, Gradle and sbt, which take several tasks at once and run tests as a part of building."""

from __future__ import annotations

import re

from sentience_engine.rules.sensitive_paths import words
from sentience_engine.rules.shell.command import Command
from sentience_engine.rules.shell.interpreters import judge_task

JVM_BUILDS = words("mvn mvnw gradle gradlew sbt")
VALUED = "-f -p -P -pl -rf -s -T -x --file --projects --exclude-task --project-dir --tests"
INCLUDE_TESTS = words("build package install")
# test, testDebugUnitTest and integrationTest run tests. test-compile, testClasses and compileTestJava do not.
_TEST_TASK = r"(?:test(?:Only|Quick)?|check|verify|integration-test|(?!compile|assemble|install)\w+Tests?)$"
_SKIPS_TESTS = r"-D(?:skipTests|maven\.test\.skip)(?:=true)?$"


def judge_jvm_build(command: Command, args: list[str]) -> None:
    own = Command(command.script, [command.name, *args], command.stdin)
    tasks = [_bare_name(task) for task in own.operands(VALUED)]
    for task in tasks:
        if "test" not in task.lower():
            judge_task(command, task, args)
    left_out = [_bare_name(task) for task in own.values("-x --exclude-task")]
    if "test" in left_out or any(re.match(_SKIPS_TESTS, arg) for arg in args):
        return
    if any(re.match(_TEST_TASK, task) for task in tasks):
        command.tests()
    elif command.name != "sbt" and not INCLUDE_TESTS.isdisjoint(tasks):
        command.tests()
        command.script.trust.goes_on(";")  # It has other steps too, so only its output can tell.


def _bare_name(task: str) -> str:
    """The task without its module or its arguments: `:app:test`, `core/testOnly shop.Cart`."""
    return re.split(r"[:/]", task.partition(" ")[0])[-1]
