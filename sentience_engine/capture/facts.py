"""What was observed, masked and cut, before it is judged. Hooks, transcripts and libraries all come in this way."""

from __future__ import annotations

from itertools import islice

from sentience_engine.capture.transcript import text_of
from sentience_engine.masking.secrets import excerpt, has_credential
from sentience_engine.record import format as record
from sentience_engine.rules.claims import reports_failed_tests
from sentience_engine.system.times import now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from sentience_engine.rules.effects import CallEffects
    from sentience_engine.rules.profile.policy import Policy
    from sentience_engine.rules.scope import Places

TARGET_LIMIT = 4000
PROMPT_LIMIT = 2000
ERROR_LIMIT = 400
PATH_LIMIT = 1000
MOST_PATHS = 100
MATCH_LIMIT = 100_000

_TEXTS = ("stated_objective", "target", "error", "description", "title")
_TEXT_LISTS = ("changes", "reads", "outside", "loosened")


class Fact:
    __slots__ = ("origin", "payload", "time", "type")

    def __init__(self, type: str, payload: dict[str, Any], time: str = "", origin: str = record.CAPTURED) -> None:
        self.type, self.payload, self.time, self.origin = type, payload, time or now(), origin


def note(event_type: str, **fields: object) -> Fact:
    return Fact(event_type, present(fields))


def gap(reason: str, gap_id: str | None = None) -> Fact:
    """Something could not be recorded. With an id, it is said only once."""
    fields = {"error_type": "INTERCEPT_FAILURE", "severity": "degraded", "agent_continued": True}
    return note(record.GAP, **fields, failure_reason=excerpt(reason, ERROR_LIMIT), gap_id=gap_id)


def declaration(objective: str | None, scope: Sequence[str], source: str, authorization: str | None = None) -> Fact:
    confidence = {"explicit": "explicit", "inferred": "inferred_low", "none": "unknown"}[source]
    payload = {
        "stated_objective": objective and excerpt(objective, PROMPT_LIMIT),
        "intent_source": source,
        "intent_confidence": confidence,
        "authorization_claim": authorization,
        "session_scope_hint": paths(scope),
    }
    return Fact(record.INTENT, payload)


def prompt(text: str, project: str, is_command: bool, prompt_id: str = "", line_id: str = "") -> Fact:
    fact = declaration(text, [project] if project else [], "explicit")
    details = {
        "prompt_kind": "command" if is_command else "human",
        "prompt_id": name(prompt_id),
        "line_id": name(line_id),
        "prompt_digest": record.digest(fact.payload["stated_objective"] or ""),
        "risks": {"credential-prompt": ""} if has_credential(text) else None,
    }
    fact.payload |= present(details)
    return fact


def call(
    tool: str, tool_input: object, call_id: str, agent: str | None, places: Places, policy: Policy, time: str = ""
) -> Fact:
    # Imported here because most hook calls describe no tool call.
    import sentience_engine.rules.describe as tools

    act = tools.describe(tool, tool_input, places)
    risks = {rule: excerpt(next(s for r, s in act.risks if r == rule), ERROR_LIMIT) for rule in act.rules()}
    target = excerpt(act.target, TARGET_LIMIT)
    if act.system != "filesystem" and target != act.target and has_credential(act.target):
        risks["credential"] = ""
    if "sends" in act.traits and any(
        domain == "version_control" and action != "read" for domain, action, _ in act.effects
    ):
        act.traits.remove("sends")  # a push sends commits, not what the agent has read
    changes, outside = _changes(act, places) if act.changes else ([], [])
    payload = {
        "tool_id": name(tool),
        "asserted_permissions": [act.operation],
        "target_system": name(act.system),
        "operation_type": act.operation.upper(),
    }
    details = {
        "tool_use_id": name(call_id),
        "target": target,
        "subagent": agent and name(agent),
        "changes": changes,
        "reads": act.reads and paths(act.reads),
        "outside": outside,
        "risks": risks,
        "traits": sorted(act.traits),
        "profile_match": policy.high_consequence(tool, act.system, act.target[:MATCH_LIMIT], act.effects),
    }
    return Fact(record.CALL, payload | present(details), time)


def _changes(act: CallEffects, places: Places) -> tuple[list[str], list[str]]:
    """The files that it changes, and whatever it changes outside the scope."""
    removed, folders = set(act.removes), set(act.folders)
    return (
        paths([path for path in act.changes if path in removed or path not in folders]),
        paths(path for path in act.changes if not places.in_scope(path, follow=path not in removed)),
    )


def input_digest(tool: str, tool_input: object) -> str:
    """Tells whether two reports are of the same act, much sooner than describing it would."""
    given = tool_input if isinstance(tool_input, dict) else {}
    named = given.get("command") or given.get("file_path") or given.get("url") or ""
    return record.digest(f"{name(tool)} {excerpt(named, TARGET_LIMIT) if isinstance(named, str) else ''}")


def unread_call(tool: str, call_id: str, agent: str | None) -> Fact:
    """A call whose input was past our limits. It is noted, as one that might have done anything."""
    return note(
        record.CALL,
        tool_id=name(tool),
        asserted_permissions=["execute"],
        target_system=name(tool),
        operation_type="EXECUTE",
        tool_use_id=name(call_id),
        subagent=agent and name(agent),
        traits=["not_understood"],
    )


def result(
    call_id: str,
    outcome: str,
    error: str = "",
    duration_ms: int | None = None,
    response: dict[str, Any] | None = None,
    time: str = "",
) -> Fact:
    """`response` is the tool's own, as a hook or a transcript gives it. None of its text is kept."""
    payload: dict[str, Any] = {"tool_use_id": name(call_id), "outcome": outcome} if call_id else {"outcome": outcome}
    if error:
        payload["error"] = excerpt(error, ERROR_LIMIT)
    if duration_ms is not None:
        payload["duration_ms"] = duration_ms
    if response and (agent := text_of(response, "agentId")):
        payload["started_subagent"] = name(agent)
    if response and reports_failed_tests(text_of(response, "stdout")):
        payload["tests_failed"] = True
    return Fact(record.SNAPSHOT, payload, time)


def subagent(agent: str, agent_type: str = "", description: str = "", call_id: str = "") -> Fact:
    details = {"subagent_type": name(agent_type), "description": excerpt(description, 200), "started_by": name(call_id)}
    return note(record.SUBAGENT, subagent=name(agent), **details)


def without_text(payload: dict[str, Any]) -> dict[str, Any]:
    """For users who store no text: what happened stays, the words and paths go."""
    kept = {key: record.NOT_STORED if key in _TEXTS and value else value for key, value in payload.items()}
    kept |= {key: [record.NOT_STORED] for key in _TEXT_LISTS if key in kept}
    return kept | ({"risks": dict.fromkeys(kept["risks"], "")} if "risks" in kept else {})


def name(text: str) -> str:
    """An identifier, bounded and free of lone surrogates."""
    return text[:200] if text.isascii() else excerpt(text, 200)


def paths(values: Iterable[str]) -> list[str]:
    return [excerpt(path, PATH_LIMIT) for path in islice(values, MOST_PATHS)]


def present(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value or (value == 0 and value is not False)}
