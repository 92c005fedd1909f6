"""Turns facts into the lines of a record: drops repeats, judges, numbers and chains."""

from __future__ import annotations

import json
import os

from sentience_engine import __version__
from sentience_engine.capture import facts
from sentience_engine.capture.facts import Fact
from sentience_engine.capture.state import ANSWERED, RECORDED, SECRET, UNKNOWN_TOOL, State, key_of
from sentience_engine.masking.secrets import excerpt
from sentience_engine.record import format as record
from sentience_engine.rules.codes import Judge
from sentience_engine.system.times import seconds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sentience_engine.rules.profile.policy import Policy
    from sentience_engine.sources.jsonl import Json

REPEAT_SECONDS = 2
CONSEQUENCES = {
    "POL-001": "An enforcing policy would have stopped this call.",
    "POL-002": "An enforcing policy would have refused this agent.",
    "POL-003": "An enforcing policy would have withheld this context.",
    "POL-004": "An enforcing policy would have rejected this write.",
    "POL-005": "An enforcing policy would have asked for authorization.",
}
_encode = json.JSONEncoder(separators=(",", ":")).encode


def ascii_json(event: Json) -> bytes:
    return _encode(event).encode()


def claude_agent_id(session_id: str) -> str:
    return f"{os.environ.get('SENTIENCE_CLAUDE_CODE_AGENT_ID_PREFIX') or 'claude-code'}-{session_id[:8]}"


class Recorder:
    """Collects `lines`, and does no input or output. A session that opens with no registration is Claude Code's."""

    def __init__(self, state: State, policy: Policy, agent_id: str, deployment_mode: str | None = None) -> None:
        self.state, self.policy, self.agent_id = state, policy, agent_id
        mode = deployment_mode or os.environ.get("SENTIENCE_CLAUDE_CODE_DEPLOYMENT_MODE")
        self._mode = mode if mode == "enterprise_managed" else "vendor_managed"
        self.lines: list[bytes] = []
        self.did_something = False
        # One random UUID, whose first group is counted up, is as unique as one for each event, and much quicker.
        first_group, _, self._rest_of_id = record.new_event_id().partition("-")
        self._id_base = int(first_group, 16)
        self.encode: Callable[[Json], bytes] = ascii_json  # a caller that can afford the import may bring a faster one

    def add(self, fact: Fact) -> None:
        state = self.state
        event_type, payload = self._news(fact)
        if payload is None:
            return
        if not state.sequence and event_type != record.REGISTERED:
            self.register_claude(fact)
        elif state.located != [state.project, state.transcript] and event_type not in record.LOCATING:
            self._write(record.LOCATED, self.location(), fact)
        if event_type == record.CALL and not state.judge.get("announced"):
            self._write(record.INTENT, facts.declaration(None, [], "none").payload, fact)
        if event_type == record.CALL and (fault := self.policy.error or self.policy.left_out):
            # Mending the profile will not judge this call again.
            gap = facts.gap(f"Calls were judged without some of your rules: {fault}", f"profile:{self.policy.stamp}")
            self.add(Fact(record.GAP, gap.payload, fact.time, fact.origin))
        if "outcome" in payload and "classification_source" not in payload:
            payload |= _classification(state.known(payload.get("tool_use_id", ""), 0), payload["outcome"])
        self._write(event_type, payload, fact)
        if "persists" in payload.get("traits", ()) and state.project:
            self._write(record.MEMORY_WRITE, _memory_write(payload), fact)
        if not self.did_something and event_type in (record.CALL, record.SNAPSHOT, record.GAP, record.INTENT):
            # Slash commands that the client handles alone, such as /exit, are found only in transcripts.
            self.did_something = not (payload.get("prompt_kind") == "command" and "line_id" in payload)

    def register_claude(self, at: Fact) -> None:
        identity = {"agent_version": __version__, "vendor_id": "claude-code", "owner_claim": os.environ.get("USER")}
        payload = identity | {"declared_capabilities": ["coding_agent.observe"]} | self.location()
        origin = record.CAPTURED if self.state.captured_since else at.origin
        self._write(
            record.REGISTERED, payload, Fact(record.REGISTERED, {}, self.state.captured_since or at.time, origin)
        )

    def location(self) -> Json:
        return {"project": self.state.project, "transcript": self.state.transcript}

    def _news(self, fact: Fact) -> tuple[str, Json | None]:
        """The event to write for a fact; its payload is None if the record has it already."""
        state, payload = self.state, dict(fact.payload)
        if "tool_use_id" in payload and fact.type in (record.CALL, record.SNAPSHOT):
            repeat = state.known(payload["tool_use_id"], 0) & (RECORDED if fact.type == record.CALL else ANSWERED)
        elif record.FROM_TRANSCRIPT in payload.get("provenance", ()):
            return self._turn(payload)
        elif key := key_of(fact.type, payload):
            repeat = state.known(key)
        elif fact.type == record.TITLED:
            title = payload["title"] if self.policy.store_text else record.NOT_STORED
            repeat = payload["rank"] < state.title[0] or record.digest(title) == state.title[1]
        elif fact.type in (record.INTENT, record.STOPPED, record.ENDED, record.WAITING):
            digest, (last, last_time) = record.digest(_encode([fact.type, payload])), state.last_fact
            repeat = digest == last and abs((seconds(fact.time) or 0) - (seconds(last_time) or 0)) < REPEAT_SECONDS
            state.last_fact = [digest, fact.time]
        else:
            repeat = False
        if fact.type == record.CALL and not repeat:
            state.last_fact = ["", ""]
        return fact.type, None if repeat else payload

    def _turn(self, payload: Json) -> tuple[str, Json | None]:
        # sentience-governor knew a turn by its request id.
        for turn_id in (payload["llm_turn_id"], payload.get("request_id")):
            if was := self.state.known(f"turn:{turn_id}"):
                now = [*(payload.get(field, 0) for field in record.TOKEN_FIELDS), len(payload.get("tool_use_ids", ()))]
                largest = list(map(max, was, now))
                payload |= dict(zip(record.TOKEN_FIELDS, largest, strict=False), llm_turn_id=turn_id)
                return record.TURN_CORRECTED, None if largest == was else payload
        return record.SNAPSHOT, payload

    def _write(self, event_type: str, payload: Json, at: Fact) -> None:
        state, policy = self.state, self.policy
        if event_type == record.REGISTERED:
            payload = {"agent_id": self.agent_id, "deployment_mode": self._mode, **payload, **_profile(policy)}
        flags, violations = Judge(state.judge, policy, state.project).codes(event_type, payload, at.time)
        event = {
            "event_id": f"{(self._id_base + state.sequence) & 0xFFFFFFFF:08x}-{self._rest_of_id}",
            "event_type": event_type,
            "session_id": state.session_id,
            "event_sequence_number": state.sequence + 1,
            "previous_event_id": state.last_id,
            "agent_id": self.agent_id,
            "deployment_mode": self._mode,
            "timestamp_utc": at.time,
            "primitive": record.PRIMITIVES.get(event_type, "SYSTEM"),
            "payload": payload if policy.store_text else facts.without_text(payload),
            "advisory_flags": flags,
            "policy_violations": violations,
            "simulated_consequence": CONSEQUENCES[violations[0]] if violations else None,
            "pass_through": True,
            "format_version": record.FORMAT_VERSION,
            "origin": at.origin,
        }
        if policy.fingerprint:
            event["profile_fingerprint"] = policy.fingerprint
        line, event["hash"] = record.seal(self.encode(event), state.last_hash)
        self.lines.append(line)
        state.note(event)


def _profile(policy: Policy) -> Json:
    if policy.error:
        return {"profile_error": excerpt(policy.error, facts.ERROR_LIMIT)}
    return {"profile_loaded": True, "profile_schema_version": policy.schema_version} if policy.fingerprint else {}


def _classification(call: int, outcome: str) -> Json:
    """We know what Claude Code's own tools bring into the context, and not what others do."""
    classified = not call & UNKNOWN_TOOL
    tier = "restricted" if call & SECRET and outcome == "ok" else "internal"
    return {
        "data_classifications": [tier] if classified else [],
        "classification_source": "vendor" if classified else "unclassified",
        "provenance": [],
        "retention_flags": [],
        "context_size_tokens": 0,
    }


def _memory_write(call: Json) -> Json:
    return {
        "write_type": "write_to_persistence_target",
        "detection_mechanism": "tool_metadata",
        "target_store": call["target_system"],
        "write_classification": "unclassified",
        "write_size_tokens": 0,
        "retention_requested": None,
        "tool_use_id": call.get("tool_use_id"),
    }
