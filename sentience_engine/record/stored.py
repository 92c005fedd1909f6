"""A record's line as the decoder first sees it: the keys that we use, each with its type and a default."""

import json
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from sentience_engine.model.codes import FLAGS, POLICIES
from sentience_engine.model.events import BEFORE_CAPTURE, CAPTURED, RECONSTRUCTED, UNKNOWN_SESSION
from sentience_engine.model.facts import CallFacts, PromptFacts, ReplyFacts, ResultFacts
from sentience_engine.record.format import CALL, FORMAT_VERSION, SNAPSHOT

Count = Annotated[int, Meta(ge=0, le=1 << 53)]
Texts = tuple[str, ...]
if TYPE_CHECKING:
    CommonType = str | None
    KnownOrigin = str | None
    KnownCodes = Texts
else:  # For a literal, msgspec makes no new string, and ours is quick to hash and to compare.
    CommonType = Literal[CALL, SNAPSHOT]
    KnownOrigin = Literal[CAPTURED, RECONSTRUCTED, BEFORE_CAPTURE, None]
    KnownCodes = tuple[Literal[(*FLAGS, *POLICIES)], ...]


class Advisor(Struct, gc=False):
    model: str
    tokens: tuple[Count, Count, Count, Count]


class Segment(Struct, gc=False):
    executable: str | None = None
    subcommand: str | None = None


class Classification(Struct, gc=False):
    segments: tuple[Segment, ...] = ()


class CommonPayload(Struct, gc=False):
    """The keys of calls, results and turns, in the order in which they are written."""

    # Calls
    tool_id: str = ""
    target_system: str = ""
    operation_type: str = ""
    call_facts: CallFacts | None = None
    branch: str = ""
    permission_mode: str = ""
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
    data_classifications: Texts = ()
    classification_source: str = ""
    provenance: Texts = ()
    usage_only: bool = False
    outcome: str = ""
    error: str = ""
    started_subagent: str = ""
    tests_failed: bool = False
    in_background: bool = False
    task_id: str = ""
    size: Count = 0
    result_facts: ResultFacts | None = None
    duration_ms: Count | None = None
    # Turns
    llm_turn_id: str | None = None
    request_id: str | None = None
    tool_use_ids: Texts = ()
    model_identifier: str | None = None
    provider: str | None = None
    output_incomplete: bool = False
    copied: bool = False
    cached_write_1h_tokens: Count = 0
    web_searches: Count = 0
    speed: str = ""
    inference_geo: str = ""
    advisors: tuple[Advisor, ...] = ()
    llm_prompt_tokens: Count | None = None
    llm_completion_tokens: Count | None = None
    llm_cached_read_tokens: Count | None = None
    llm_cached_write_tokens: Count | None = None
    # Any event
    tool_use_id: str | None = None
    subagent: str | None = None
    line_id: str = ""
    late: bool = False

    def has_counts(self) -> bool:
        return not (
            self.llm_prompt_tokens is None
            and self.llm_completion_tokens is None
            and self.llm_cached_read_tokens is None
            and self.llm_cached_write_tokens is None
        )

    def counts(self) -> tuple[int | None, int | None, int | None, int | None]:
        return (
            self.llm_prompt_tokens,
            self.llm_completion_tokens,
            self.llm_cached_read_tokens,
            self.llm_cached_write_tokens,
        )


class Payload(CommonPayload, gc=False):
    """The keys of all event types together."""

    # Intents
    stated_objective: str | None = None
    intent_source: str = ""
    session_scope_hint: Texts = ()
    authorization_claim: Any = None
    prompt_kind: str = ""
    prompt_id: str = ""
    prompt_digest: str = ""
    repeat: Annotated[int, Meta(ge=0, le=1000)] = 0
    prompt_facts: PromptFacts | None = None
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
    unsaved: Texts = ()
    uncertain: bool = False
    kept: bool = False
    reply: str = ""
    reply_facts: ReplyFacts | None = None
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


class CommonEvent(Struct, gc=False):
    """A call or a snapshot, as nearly all lines are. Every key costs time, whether a line has it or not."""

    event_type: CommonType
    session_id: str = UNKNOWN_SESSION
    timestamp_utc: str = ""
    payload: CommonPayload = msgspec.field(default_factory=CommonPayload)
    advisory_flags: KnownCodes = ()
    policy_violations: KnownCodes = ()
    format_version: Annotated[int, Meta(le=FORMAT_VERSION)] = 0
    origin: KnownOrigin = None  # sentience-governor gave none


class StoredEvent(CommonEvent, gc=False):
    """A line of any type."""

    event_type: str | None = None
    payload: Payload = msgspec.field(default_factory=Payload)
    advisory_flags: Texts = ()
    policy_violations: Texts = ()
    origin: str | None = None
    profile_fingerprint: str | None = None


class MistypedEvent(StoredEvent, gc=False):
    """One that had a field of the wrong type, which is left out."""


parse_common = msgspec.json.Decoder(CommonEvent).decode
parse_any = msgspec.json.Decoder(StoredEvent).decode


def parse_leniently(line: bytes) -> StoredEvent | None:
    """Every field that has the right type. None if the line is not a JSON object."""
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
    if type(version) is int:
        envelope["format_version"] = version
    if isinstance(payload, dict):
        details, mistyped_details = _well_typed(payload, Payload)
        envelope["payload"] = Payload(**details)
        mistyped |= mistyped_details
    elif payload is not None:
        mistyped = True
    return MistypedEvent(**envelope) if mistyped else StoredEvent(**envelope)


def _well_typed(fields: dict[str, Any], shape: type[Struct]) -> tuple[dict[str, Any], bool]:
    """The fields that fit, and whether any value had to be dropped."""
    types = _types_of(shape)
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


@cache
def _types_of(shape: type[Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(shape)}
