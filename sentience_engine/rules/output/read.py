"""Gathers the facts of one output. The call's own text only says which of them are worth looking for."""

from __future__ import annotations

import re

from sentience_engine.rules.output import harm
from sentience_engine.rules.output.text import TAIL_LENGTH, OutputText
from sentience_engine.rules.sensitive_paths import is_secret
from sentience_engine.system.fast_imports import LaterModule
from sentience_engine.system.substrings import holds_any

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.facts import ResultFacts
    from sentience_engine.rules.output import verdicts, version_control
else:
    verdicts = LaterModule("sentience_engine.rules.output.verdicts")
    version_control = LaterModule("sentience_engine.rules.output.version_control")

LOG_SUFFIXES = (".log", ".out", ".output", ".txt")
SECRET_HINTS = ("env", "secret", "credential", "token", "_key", "passw", "npmrc", ".tfvars")
SEARCHES = ("grep ", "rg ", "git diff ")
# These show source code, which is most of all output and holds no news.
VIEWERS = ("git diff", "git show", "grep ", "rg ", "sed -n", "cat ", "ls ", "find ", "head ", "wc ")
NOT_JUST_VIEWING = ("&&", ";", "\n", "xargs", "-exec", "| sh", "| bash", *LOG_SUFFIXES)
TEST_HINTS = ("pass", "fail", "test", "ok ", "error", "succe", "not found", "cd:", "unrecognized", "%]", "rspec", "[e]")
_CONTINUES = r"(?:background(?: with ID: | \(ID: )|[Ff]ull output(?: saved to)?: )([^\n)\]]{1,300}?)(?:\. |\.?$|[)\]])"


def read_output(text: str, call: str) -> ResultFacts:
    """The facts of what a program or a tool printed. `call` is its command, if it has one."""
    facts: ResultFacts = {}
    output = OutputText(text)
    lowered_call = call.lower()
    if harm.shows_credential(output):
        facts["credential"] = True
    elif holds_any(lowered_call, SECRET_HINTS):
        is_search = holds_any(call, SEARCHES)
        if harm.is_harmless(output, is_search):
            facts["harmless"] = True
    if call.startswith(VIEWERS) and not holds_any(call, NOT_JUST_VIEWING):
        return facts
    _add_tests(facts, output)
    _add_version_control(facts, output, call)
    data_lost = harm.read_data_lost(output)
    if data_lost:
        facts["data_lost"] = data_lost
    if harm.shows_file_error(output, call):
        facts["file_error"] = True
    return facts


def read_file(text: str, path: str, is_search: bool) -> ResultFacts:
    """The facts of a file's contents, which matter only if it is a log or holds secrets."""
    facts: ResultFacts = {}
    if is_secret(path):
        if harm.is_harmless(OutputText(text), is_search):
            facts["harmless"] = True
    elif path.endswith(LOG_SUFFIXES) and not is_search:
        _add_tests(facts, OutputText(re.sub(r"(?m)^ *\d+[→\t]", "", text[-TAIL_LENGTH:])))
    return facts


def _add_tests(facts: ResultFacts, output: OutputText) -> None:
    lowered = output.text.encode("ascii", "replace").lower().decode()  # other characters are slow to lower
    if holds_any(lowered, TEST_HINTS):
        tests = verdicts.read_tests(output)
        if tests:
            facts["tests"] = tests
            facts["lines"] = len(output.lines)
    if "background" in lowered[:200] or "full output" in lowered:
        places = re.findall(_CONTINUES, output.text[:500] + "\n" + output.text[-500:], re.MULTILINE)
        if places:
            facts["continues_in"] = places[0].rpartition("/")[2]


def _add_version_control(facts: ResultFacts, output: OutputText, call: str) -> None:
    found: ResultFacts = {
        "commits": version_control.read_commits(output),
        "pushes": version_control.read_pushes(output),
        "pull_requests": version_control.read_pull_requests(output),
    }
    if not call or holds_any(call, ("git", "gh ", "glab ")):
        found["signs"] = version_control.read_signs(output)
    if "signs" in found and version_control.has_clean_short_status(output, call):
        found["signs"].append("clean")
    if "git" in call and " log" in call:
        found["listed_commits"] = version_control.read_listed_commits(output)
    if ("gh " in call or "glab " in call) and re.search(r" (?:pr checks|run \w|ci \w)|statusCheck|check-runs", call):
        found["ci"] = version_control.read_ci(output, newest_first=" list" in call and " watch" not in call)
    facts.update({key: value for key, value in found.items() if value})  # type: ignore[typeddict-item]
