"""Decides how a call's tests went, from what its command promised and what its output showed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.facts import CallFacts, ResultFacts

PASSED, FAILED, UNKNOWN, NONE = "passed", "failed", "unknown", "none"


def verdict_of(call: CallFacts, result: ResultFacts, outcome: str) -> str:
    """`outcome` is the call's own, or `background` while only its start is known."""
    named_for_tests = "exit_tells" in call
    tests = result.get("tests", {})
    shows = tests.get("shows", "")
    if outcome == "refused" or not call.get("runs_programs"):
        return NONE
    if shows == "nothing" or (not named_for_tests and (not shows or tests.get("generic"))):
        return NONE
    if shows == FAILED:
        return FAILED
    if outcome not in ("ok", "failed"):
        return UNKNOWN
    exit_tells = call.get("exit_tells", "nothing")
    if outcome == "ok" and exit_tells != "nothing":
        return PASSED
    if outcome == "failed" and exit_tells == "exact":
        return PASSED if shows == PASSED and not tests.get("generic") else FAILED
    if not shows:
        return NONE if outcome == "failed" and exit_tells == "success" else UNKNOWN
    if shows == "cut" or (shows == "passing" and _may_be_cut(call, result)):
        return UNKNOWN
    return PASSED


def _may_be_cut(call: CallFacts, result: ResultFacts) -> bool:
    if call.get("filtered") or "continues_in" in result:
        return True
    return "head" in call and result.get("lines", 0) >= call["head"]
