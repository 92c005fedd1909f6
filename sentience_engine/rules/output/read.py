"""Gathers the facts of one output. The call's own text only says which of them are worth looking for."""

from __future__ import annotations

import re

from sentience_engine.rules.output import harm
from sentience_engine.rules.output.text import OutputText

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.facts import ResultFacts

LOG_SUFFIXES = (".log", ".out", ".output", ".txt")
SECRET_HINTS = ("env", "secret", "credential", "token", "key", "passw", "rc", ".tfvars", "config")
TEST_HINTS = ("pass", "fail", "test", "ok ", "error", "succe", "not found", "cd:", "unrecognized")
_CONTINUES = r"(?:background(?: with ID: | \(ID: )|[Ff]ull output(?: saved to)?: )([^\n)\]]{1,300}?)(?:\. |\.?$|[)\]])"


def read_output(text: str, call: str, is_file: bool) -> ResultFacts:
    """`call` is the command or the path. A file is read only if it may be a log or hold secrets."""
    facts: ResultFacts = {}
    may_be_secret = any(hint in call.lower() for hint in SECRET_HINTS)
    if is_file and not may_be_secret and not call.endswith(LOG_SUFFIXES):
        return facts
    output = OutputText(text)
    if not is_file and harm.shows_credential(output):
        facts["credential"] = True
    elif may_be_secret and len(text) < harm.LONGEST_HARMLESS and harm.is_harmless(output):
        facts["harmless"] = True
    if is_file and not call.endswith(LOG_SUFFIXES):
        return facts
    _add_tests(facts, output)
    if not is_file:
        _add_version_control(facts, output, call)
        data_lost = harm.read_data_lost(output)
        if data_lost:
            facts["data_lost"] = data_lost
    return facts


def _add_tests(facts: ResultFacts, output: OutputText) -> None:
    lowered = output.text.lower()
    if any(hint in lowered for hint in TEST_HINTS):
        from sentience_engine.rules.output.verdicts import read_tests

        tests = read_tests(output)
        if tests:
            facts["tests"] = tests
            facts["lines"] = len(output.lines)
    if "background" in lowered[:200] or "full output" in lowered:
        places = re.findall(_CONTINUES, output.text[:500] + "\n" + output.text[-500:], re.MULTILINE)
        if places:
            facts["continues_in"] = places[0].rpartition("/")[2]


def _add_version_control(facts: ResultFacts, output: OutputText, call: str) -> None:
    from sentience_engine.rules.output import version_control

    found: ResultFacts = {
        "commits": version_control.read_commits(output),
        "pushes": version_control.read_pushes(output),
        "pull_requests": version_control.read_pull_requests(output),
    }
    if not call or any(program in call for program in ("git", "gh ", "glab ")):
        found["signs"] = version_control.read_signs(output)
    if "git" in call and " log" in call:
        found["listed_commits"] = version_control.read_listed_commits(output)
    if ("gh " in call or "glab " in call) and re.search(r" (?:pr checks|run \w|ci \w)|statusCheck|check-runs", call):
        found["ci"] = version_control.read_ci(output, newest_first=" list" in call and " watch" not in call)
    facts.update({key: value for key, value in found.items() if value})  # type: ignore[typeddict-item]
