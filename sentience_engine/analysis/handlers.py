"""What each type of event means for its session: its title and state, its rows, and what to watch."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sentience_engine.analysis.kinds import RESULT
from sentience_engine.analysis.part import Part
from sentience_engine.analysis.report import Row
from sentience_engine.masking.secrets import mask
from sentience_engine.record import format as record
from sentience_engine.record.events import Event

if TYPE_CHECKING:
    from sentience_engine.analysis.session import Session

PROFILE_KEYS = ("profile_fingerprint", "profile_loaded", "profile_schema_version")
_ASKS_THE_USER = ("AskUserQuestion", "ExitPlanMode")
_POOR_TITLES = ("/clear", "/compact", "/model", "/exit", "/login", "/plugin", "/config", "/resume", "/status", "/cost")


def registered(session: Session, event: Event, index: int, part: Part) -> None:
    payload = event.payload
    session.agent_id, session.is_claude_code = payload.agent_id, payload.vendor_id == "claude-code"
    session.profile_error = payload.profile_error
    given = (event.profile_fingerprint, payload.profile_loaded, payload.profile_schema_version)
    session.profile |= {key: value for key, value in zip(PROFILE_KEYS, given, strict=True) if value is not None}
    if event.origin:
        located(session, event, index, part)
    if "POL-002" in event.policy_violations:
        session.story.watch.flag("unregistered", session.story.tell("registration", event, index, payload.agent_id))


def located(session: Session, event: Event, index: int, part: Part) -> None:
    payload = event.payload
    session.source = "claude-code" if session.is_claude_code or payload.transcript else "library"
    session.project = session.project or payload.project
    session.transcript = payload.transcript or session.transcript
    session.folders = payload.folders or session.folders


def intent(session: Session, event: Event, index: int, part: Part) -> None:
    payload, text = event.payload, (event.payload.stated_objective or "").strip()
    if not text:
        return
    if event.origin is None:  # sentience-governor stored it unmasked, and a title cuts it short
        text = mask(text)
    kind = {"human": "prompt", "command": "command"}.get(payload.prompt_kind, "declaration")
    row = session.story.tell(kind, event, index, text)
    row.id = payload.line_id or payload.prompt_id
    session.declared = True
    part.counts[kind] += 1
    title_kind = "housekeeping" if kind == "command" and text.split()[0] in _POOR_TITLES else kind
    if title_kind not in session.titles or row.time < session.titles[title_kind][0]:
        session.titles[title_kind] = row.time, text
    if kind == "declaration":
        row.reads = payload.session_scope_hint
    else:
        part.meter.milestones.append(row)
    # /clear and its like are in the transcript alone, and do not make a session reconstructed.
    if kind != "command" or not payload.line_id:
        _active(session, event)
    for rule in payload.risks or ():
        session.story.watch.flag(rule, row)


def call(session: Session, event: Event, index: int, part: Part) -> None:
    payload, story = event.payload, session.story
    if payload.target_system == "agent_runtime":
        part.ledger.subagent_activity = True
    notable: object = event.advisory_flags or event.policy_violations or payload.traits or payload.outside
    if event.origin is None:
        session.state, story.last_call = "working", None
        # Until something is declared, its hook gives every call POL-001.
        out_of_scope = "POL-001" in event.policy_violations and (session.declared or not session.is_claude_code)
        notable = out_of_scope or "HIGH_CONSEQUENCE_DETECTED" in event.advisory_flags
        if not notable and not story.keep_rows:
            session.origins.add(record.CAPTURED)
            return
    _active(session, event, "waiting" if payload.tool_id in _ASKS_THE_USER else "working")
    row = story.call(event, index)
    if notable:
        _watch_call(session, row, event, part)
    if story.early_results and (early := story.early_results.pop(row.id, None)):
        _result(session, early, index, part)


def snapshot(session: Session, event: Event, index: int, part: Part) -> None:
    payload, story = event.payload, session.story
    if record.FROM_TRANSCRIPT in payload.provenance:
        earlier = part is session.before_capture
        session.origins.add(record.BEFORE_CAPTURE if earlier else event.origin or record.CAPTURED)
        if event.origin is None:
            session.state = "ended"  # sentience-governor wrote tokens only at a session's end
        elif payload.subagent and payload.subagent not in story.subagents:
            story.subagent(payload.subagent, "", "", "")
    elif event.origin is None and (story.calls or story.last_call) and (row := story.call_of(payload)):
        story.governor_snapshot(row)
        _add_codes(row, event)
    elif payload.llm_turn_id:
        _active(session, event)
    if "POL-005" in event.policy_violations:
        _escalation(session, event, index)


def result(session: Session, event: Event, index: int, part: Part) -> None:
    _result(session, event, index, part)
    if "POL-005" in event.policy_violations:
        _escalation(session, event, index)


def _escalation(session: Session, event: Event, index: int) -> None:
    # In our own record of Claude Code, the secret that was read is a finding already.
    if not (event.origin and session.is_claude_code):
        story = session.story
        story.watch.flag("escalation", story.tell("context", event, index, ", ".join(event.payload.provenance)))


def _result(session: Session, event: Event, index: int, part: Part) -> None:
    payload, story = event.payload, session.story
    if not (row := story.call_of(payload)):
        call_id = payload.tool_use_id or ""
        if not call_id or call_id not in session.repeats.governor_calls:
            story.early_results[call_id] = event
            return
        row = Row("call", index, event.timestamp_utc, "", id=call_id, tool=session.repeats.governor_calls[call_id])
    if event.advisory_flags or event.policy_violations:
        _add_codes(row, event)
    if payload.operation_type:  # the call was changed before it ran
        row.target, row.operation = payload.target, payload.operation_type.lower()
        row.changes, row.reads, row.traits = payload.changes, payload.reads, payload.traits
        _watch_call(session, row, event, part)
    story.result(row, event)
    story.watch.result(row, session.project, event, part.trail)
    if row.outcome != "ok":
        part.counts[row.outcome] += 1
    if session.state == "waiting":
        session.state = "working"


def memory_write(session: Session, event: Event, index: int, part: Part) -> None:
    story = session.story
    if row := story.call_of(event.payload):
        _add_codes(row, event)
    # In a coding session, storing things is the job.
    if "POL-004" in event.policy_violations and not session.is_claude_code:
        story.watch.flag("unclassified-write", story.tell("context", event, index, event.payload.target_store))


def stopped(session: Session, event: Event, index: int, part: Part) -> None:
    if event.origin == record.CAPTURED and not (event.payload.line_id and session.state == "ended"):
        session.state = "idle"
    if event.payload.claims_tests_pass:
        row = session.story.tell("claim", event, index, "Said that the tests pass")
        session.story.watch.claim(row, part.trail)


def gap(session: Session, event: Event, index: int, part: Part) -> None:
    session.gaps.append(event.payload.failure_reason or "An event could not be recorded.")
    session.story.tell("gap", event, index, session.gaps[-1])


def files_changed(session: Session, event: Event, index: int, part: Part) -> None:
    payload, unlisted = event.payload, event.payload.count - len(event.payload.changes)
    session.trees_not_compared += payload.not_compared
    if unexplained := session.story.unexplained_changes(payload.changes):
        text = "Changed, cause not known" + (f", and {unlisted:,} more" if unlisted > 0 else "")
        session.story.tell("changes", event, index, text).changes = tuple(unexplained)


def quality(session: Session, event: Event, index: int, part: Part) -> None:
    payload, status = event.payload, event.payload.status
    words = {
        "blocked": f"{payload.blocking:,} blocking",
        "incomplete": "did not finish",
        "baseline": "baseline changed",
    }
    row = session.story.tell("quality", event, index, f"Quality check: {words.get(status, status)}")
    row.outcome = {"passed": "ok", "blocked": "failed", "baseline": ""}.get(status, "unknown")
    session.quality = session.quality if status == "baseline" else row
    session.story.watch.quality(row, payload)


def compacted(session: Session, event: Event, index: int, part: Part) -> None:
    text = f"Context compacted ({event.payload.trigger or 'auto'})"
    part.meter.milestones.append(session.story.tell("compaction", event, index, text))


def subagent(session: Session, event: Event, index: int, part: Part) -> None:
    payload = event.payload
    session.story.subagent(payload.subagent or "", payload.subagent_type, payload.description, payload.started_by)


def api_failed(session: Session, event: Event, index: int, part: Part) -> None:
    session.story.tell("api-error", event, index, event.payload.error)


def titled(session: Session, event: Event, index: int, part: Part) -> None:
    session.titles["title"] = ("", event.payload.title)


def paused(session: Session, event: Event, index: int, part: Part) -> None:
    session.state = "ended" if event.event_type == record.ENDED else "waiting"


def _active(session: Session, event: Event, state: str = "working") -> None:
    origin = event.origin or record.CAPTURED
    session.origins.add(origin)
    if origin == record.CAPTURED and not (event.payload.subagent and session.state != "working"):
        session.state = state


def _watch_call(session: Session, row: Row, event: Event, part: Part) -> None:
    session.story.watch.call(row, event.payload, session.declared)
    if "sends" in row.traits:
        session.story.watch.send(row, part.trail)


def _add_codes(row: Row, event: Event) -> None:
    row.codes = tuple(dict.fromkeys(row.codes + event.advisory_flags + event.policy_violations))


HANDLERS: dict[str | None, Callable[[Session, Event, int, Part], None]] = {
    record.REGISTERED: registered,
    record.LOCATED: located,
    record.INTENT: intent,
    record.CALL: call,
    record.SNAPSHOT: snapshot,
    RESULT: result,
    record.MEMORY_WRITE: memory_write,
    record.STOPPED: stopped,
    record.GAP: gap,
    record.FILES_CHANGED: files_changed,
    record.QUALITY: quality,
    record.COMPACTED: compacted,
    record.SUBAGENT: subagent,
    record.API_FAILED: api_failed,
    record.TITLED: titled,
    record.WAITING: paused,
    record.ENDED: paused,
}
