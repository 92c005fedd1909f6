"""Says what a report could not tell."""

from collections.abc import Iterator

from sentience_engine.analysis.report import Overview, RecordCounts
from sentience_engine.analysis.state import SessionState
from sentience_engine.analysis.totals import buckets_of
from sentience_engine.model.events import GOVERNOR
from sentience_engine.rules.profile.policy import Policy

GAPS_NAMED = 3


def caveats_of(
    state: SessionState, record: RecordCounts, overview: Overview, calls_without_turn: int, policy: Policy
) -> list[str]:
    caveats = [
        *_about_the_record(state, record),
        *_about_the_governor(state, overview),
        *_about_the_checks(state),
        *_about_prices(state, overview),
        *_about_the_profile(state, policy),
    ]
    # Until the end, a turn can be on its way: even an idle session may have subagents at work.
    if calls_without_turn and overview.state == "ended":
        caveats.append(f"Calls with no turn in the transcript, whose tokens are missing: {calls_without_turn:,}.")
    unseen = state.trace.unseen_subagents
    if unseen and overview.state in ("idle", "ended"):
        caveats.append(f"Subagents known only from their results, whose calls and tokens are missing: {unseen:,}.")
    return caveats


def checked_in(state: SessionState) -> list[str]:
    """What an empty Focus vouches for."""
    if state.identity.source == GOVERNOR:
        return ["policy codes"]
    checked = ["risky commands", "secrets", "writes outside the project"]
    if state.identity.is_coding_agent and not state.detectors.unread_results:
        checked += ["skipped hooks", "weakened tests", "claims"]
    return checked


def _about_the_record(state: SessionState, record: RecordCounts) -> Iterator[str]:
    if record.damaged_lines:
        yield f"Damaged lines in the record, left out: {record.damaged_lines:,}."
    if record.mistyped:
        yield f"Events with a field of the wrong type, read without it: {record.mistyped:,}."
    if state.unknown_lines:
        kinds = ", ".join(list(state.unknown_lines)[:GAPS_NAMED])
        count = state.unknown_lines.total()
        yield f"Lines and tools in the log that this release does not know, and did not check: {count:,} ({kinds})."
    gaps = list(dict.fromkeys(state.gaps))
    for gap in gaps[:GAPS_NAMED]:
        yield f"Gap: {gap}"
    if len(gaps) > GAPS_NAMED:
        yield f"More gaps: {len(gaps) - GAPS_NAMED:,}."


def _about_the_governor(state: SessionState, overview: Overview) -> Iterator[str]:
    if not state.identity.is_coding_agent:
        return
    if state.trace.has_governor_calls:
        yield "sentience-governor recorded no commands, paths or failures, so risky acts could not be checked."
    if overview.totals.turns and (overview.source == GOVERNOR or state.trace.has_governor_calls):
        yield "sentience-governor dated turns at the session's end, and its totals include any from before capture."


def _about_the_checks(state: SessionState) -> Iterator[str]:
    if state.trace.has_no_text:
        yield "No text was stored, so changed files are not listed and retry loops were not checked."
    if state.trace.not_understood:
        yield f"Commands not understood, and so not fully checked: {state.trace.not_understood:,}."
    if state.detectors.unread_results:
        count = state.detectors.unread_results
        yield f"Calls whose output is no longer known, so that tests and commits may be missing: {count:,}."
    if state.files.unfinished_comparisons:
        yield f"Working-tree comparisons that did not finish: {state.files.unfinished_comparisons:,}."


def _about_prices(state: SessionState, overview: Overview) -> Iterator[str]:
    buckets = buckets_of(state.before_capture, state.counted)
    models = sorted({bucket.model or "an unnamed model" for bucket in buckets if bucket.unpriced_tokens})
    if models:
        yield f"No price for {', '.join(models)}: {overview.totals.unpriced_tokens:,} tokens are not in the cost."
    if state.prices.error:
        yield f"Your own rates are not used: {state.prices.error}"


def _about_the_profile(state: SessionState, policy: Policy) -> Iterator[str]:
    if policy.error:
        yield f"Your profile is broken, so the defaults apply: {policy.error}"
    if policy.left_out:
        yield f"Part of your profile is left out: {policy.left_out}"
    if state.identity.profile_error and not policy.error:
        yield f"The profile was broken when this session began: {state.identity.profile_error}"
