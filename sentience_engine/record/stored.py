"""A record's line as the decoder first sees it: the keys that we use, each with its type and a default."""

import json
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from sentience_engine.model.events import UNKNOWN_SESSION
from sentience_engine.model.facts import CallFacts, PromptFacts, ReplyFacts, ResultFacts
from sentience_engine.record.format import FORMAT_VERSION

Count = Annotated[int, Meta(ge=0, le=1 << 53)]
Texts = tuple[str, ...]


class Advisor(Struct, gc=False):
    model: str
    tokens: tuple[Count, Count, Count, Count]


class Segment(Struct, gc=False):
    executable: str | None = None
    subcommand: str | None = None


class Classification(Struct, gc=False):
    segments: tuple[Segment, ...] = ()


class Payload(Struct, gc=False):
    """The keys of all event types together, so that a line is decoded in one pass."""

    tool_use_id: str | None = None
    subagent: str | None = None
    line_id: str = ""
    late: bool = False
    size: Count = 0
    branch: str = ""
    permission_mode: str = ""
    call_facts: CallFacts | None = None
    result_facts: ResultFacts | None = None
    prompt_facts: PromptFacts | None = None
    reply_facts: ReplyFacts | None = None
    # Calls
    tool_id: str = ""
    target_system: str = ""
    operation_type: str = ""
    target: str = ""
    changes: Texts = ()
    reads: Texts = ()
    outside: Texts = ()
    in_declared_scope: bool = False
    risks: dict[str, str] | None = None
    more_risks: tuple[tuple[str, str], ...] = ()
    traits: Texts = ()
    profile_match: str = ""
    input_digest: str = ""
    operation_classification: Classification | None = None
    # Results, and whatever else enters the context
    outcome: str = ""
    error: str = ""
    duration_ms: Count | None = None
    started_subagent: str = ""
    in_background: bool = False
    task_id: str = ""
    tests_failed: bool = False
    data_classifications: Texts = ()
    classification_source: str = ""
    provenance: Texts = ()
    usage_only: bool = False
    # Turns
    llm_turn_id: str | None = None
    llm_prompt_tokens: Count | None = None
    llm_completion_tokens: Count | None = None
    llm_cached_read_tokens: Count | None = None
    llm_cached_write_tokens: Count | None = None
    model_identifier: str | None = None
    provider: str | None = None
    tool_use_ids: Texts = ()
    request_id: str | None = None
    cached_write_1h_tokens: Count = 0
    web_searches: Count = 0
    speed: str = ""
    inference_geo: str = ""
    output_incomplete: bool = False
    copied: bool = False
    advisors: tuple[Advisor, ...] = ()
    # Intents
    stated_objective: str | None = None
    intent_source: str = ""
    session_scope_hint: Texts = ()
    authorization_claim: Any = None
    prompt_kind: str = ""
    prompt_id: str = ""
    prompt_digest: str = ""
    repeat: Annotated[int, Meta(ge=0, le=1000)] = 0
    # Registration and location
    agent_id: str = ""
    vendor_id: str | None = None
    source: str = ""
    project: str = ""
    transcript: str = ""
    folders: Texts = ()
    profile_loaded: bool | None = None
    profile_schema_version: int | None = None
    profile_error: str = ""
    # The rest
    subagent_type: str = ""
    description: str = ""
    started_by: str = ""
    target_store: str = ""
    title: str = ""
    rank: Count = 0
    trigger: str = ""
    reason: str = ""
    failure_reason: str = ""
    gap_id: str = ""
    claims_tests_pass: bool = False
    count: Count = 0
    not_compared: bool = False
    added: Texts = ()
    deleted: Texts = ()
    lost: Texts = ()
    lost_count: Count = 0
    uncertain: bool = False
    kept: bool = False
    reply: str = ""
    interrupted: bool = False
    work_goes_on: bool = False
    wake_ups: Texts = ()
    path: str = ""
    is_secret: bool = False
    cost_usd: float = 0.0
    line_type: str = ""
    status: str = ""
    blocking: Count = 0
    findings: Count = 0
    loosened: Texts = ()

    @property
    def counts(self) -> tuple[int | None, int | None, int | None, int | None]:
        return (
            self.llm_prompt_tokens,
            self.llm_completion_tokens,
            self.llm_cached_read_tokens,
            self.llm_cached_write_tokens,
        )


class StoredEvent(Struct, gc=False):
    event_type: str | None = None
    session_id: str = UNKNOWN_SESSION
    timestamp_utc: str = ""
    payload: Payload = msgspec.field(default_factory=Payload)
    advisory_flags: Texts = ()
    policy_violations: Texts = ()
    format_version: Annotated[int, Meta(le=FORMAT_VERSION)] = 0
    origin: str | None = None  # sentience-governor gave none
    profile_fingerprint: str | None = None


parse_strictly = msgspec.json.Decoder(StoredEvent).decode


def parse_leniently(line: bytes) -> tuple[StoredEvent, bool] | None:
    """Every field that has the right type, and whether any had not. None if the line is not a JSON object."""
    try:
        # Going through UTF-16 joins surrogate pairs and replaces lone ones, which msgspec refuses.
        text = json.dumps(json.loads(line.decode("utf-8-sig")), ensure_ascii=False)
        fields = json.loads(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    payload = fields.pop("payload", None)
    version = fields.pop("format_version", None)
    envelope, mistyped = _well_typed(fields, StoredEvent)
    stored = StoredEvent(**envelope)
    if type(version) is int:
        stored.format_version = version
    if not isinstance(payload, dict):
        return stored, mistyped or payload is not None
    details, mistyped_details = _well_typed(payload, Payload)
    stored.payload = Payload(**details)
    return stored, mistyped or mistyped_details


def _well_typed(fields: dict[str, Any], shape: type[Struct]) -> tuple[dict[str, Any], bool]:
    """The fields that fit, and whether any value had to be dropped."""
    types = shape.__annotations__
    kept = {}
    dropped = False
    for name in fields.keys() & types.keys():
        value = fields[name]
        if isinstance(value, list) and types[name] == Texts:
            value = [each for each in value if isinstance(each, str)]
        try:
            kept[name] = msgspec.convert(value, types[name])
        except msgspec.ValidationError:
            dropped |= value is not None
    return kept, dropped
