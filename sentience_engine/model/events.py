"""What happened in a session, as its record keeps it. Text in an event is masked and cut short."""

from __future__ import annotations

from sentience_engine.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.facts import CallFacts, PromptFacts, ReplyFacts, ResultFacts

# An event's origin.
CAPTURED = "captured"  # hooks, or the library, were watching
RECONSTRUCTED = "reconstructed"  # read from a log afterwards
BEFORE_CAPTURE = "before_capture"  # from the part of a conversation before hooks first saw it

# The sources that are no coding agent's.
LIBRARY = "library"
GOVERNOR = "governor"

UNKNOWN_SESSION = "__unknown__"  # of events that name none
NOT_STORED = "(not stored)"  # stands for each text of a user who stores none

Counts = tuple[int, int, int, int]  # prompt, completion, cached read and cached write tokens, which do not overlap


class Event(Value):
    time: str = ""
    origin: str = CAPTURED
    agent: str | None = None  # the subagent that it is about
    call_id: str = ""  # the call that it is about
    line_id: str = ""  # the line of the log that it came from
    flags: tuple[str, ...] = ()  # advisory codes
    violations: tuple[str, ...] = ()  # policy codes
    is_late: bool = False  # it was recorded after events that it came before
    # These are set on reading.
    session_id: str = ""
    index: int = 0  # its place among the session's lines
    offset: int = -1  # of its line in the file, where there is one
    by_governor: bool = False  # sentience-governor wrote it
    mistyped: bool = False  # a field had the wrong type, and was left out


class Located(Event):
    """Where the session works, and where its agent's log is."""

    source: str = ""
    project: str = ""
    log: str = ""
    folders: tuple[str, ...] = ()  # besides the project, that the person lets the agent work in


class Registered(Located):
    """A record's first event, which says whose session it is."""

    agent_id: str = ""
    version: str | None = None
    vendor: str | None = None
    owner: str | None = None
    capabilities: tuple[str, ...] = ()
    is_coding_agent: bool = False
    profile_fingerprint: str | None = None
    profile_loaded: bool | None = None
    profile_schema_version: int | None = None
    profile_error: str = ""


class Intent(Event):
    """What the work is for. Without text, it records that nobody has said."""

    text: str | None = None
    stated: str = "explicit"  # or inferred, none
    scope: tuple[str, ...] = ()
    authorization: str | None = None


class Declared(Intent):
    """An intent in the agent's own words."""


class Prompted(Intent):
    """An intent that was given to the agent."""

    kind: str = "human"  # as in messages.Prompt
    prompt_id: str = ""
    digest: str = ""  # of the text
    risks: tuple[str, ...] = ()
    size: int = 0  # of the whole text, in characters
    branch: str = ""
    permission_mode: str = ""
    repeat: int = 0  # how often the same words had come before under this id
    facts: PromptFacts | None = None  # None, here and below, if it was recorded before there were facts

    @property
    def key(self) -> str:
        """Names a prompt that a hook reported. Several can share the client's id, so the text is part of it."""
        return self.prompt_id and self.prompt_id + self.digest + "+" * self.repeat


class CallStarted(Event):
    """A tool was called, with what the rules made of its input."""

    tool: str = ""
    system: str = ""  # shell, filesystem, web, agent_runtime, session_state, or an outside server's name
    operation: str = ""  # read, execute, write or delete
    target: str = ""  # the command, path or address
    changes: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()  # the changes that are out of scope
    in_declared_scope: bool = False  # the agent had declared all of those
    risks: tuple[tuple[str, str], ...] = ()  # each risky act's rule, and the command or path at fault
    traits: tuple[str, ...] = ()
    profile_match: str = ""
    input_digest: str = ""  # from a hook, to match the call with other reports of it
    branch: str = ""
    permission_mode: str = ""
    facts: CallFacts | None = None


class ContextObserved(Event):
    """Something entered the model's context."""

    sensitivity: tuple[str, ...] = ()
    classified_by: str = ""  # vendor, explicit or unclassified; empty until the recorder decides
    provenance: tuple[str, ...] = ()
    brings_no_data: bool = False
    confirms_call: bool = False  # all that sentience-governor recorded of a call's success
    has_stray_counts: bool = False  # token counts that belong to no turn


class CallFinished(ContextObserved):
    """A call's result, with what the rules made of its output."""

    outcome: str = "ok"  # or failed, refused, interrupted
    error: str = ""
    duration_ms: int | None = None
    started_subagent: str = ""
    in_background: bool = False  # the call has only started
    task_id: str = ""  # by which the agent knows it from then on
    size: int = 0  # of the output as the model saw it, in characters; 0 if not known
    facts: ResultFacts | None = None
    tests_failed: bool = False  # all that was kept of the output before there were facts
    ran_as: CallStarted | None = None  # if the call was changed after it was announced


class BackgroundFinished(CallFinished):
    """The real end of a call that went to the background."""


class TurnUsage(ContextObserved):
    """One response of the model. A later event with the same id corrects it."""

    id: str
    request_id: str = ""
    model: str = ""
    provider: str = ""
    counts: Counts | None = None
    calls: tuple[str, ...] = ()
    duration_ms: int | None = None
    from_log: bool = False
    output_incomplete: bool = False
    copied: bool = False  # the client marked it as a fork's copy
    is_correction: bool = False
    counts_as_written: tuple[int | None, ...] = ()  # by sentience-governor, which may leave some out
    # These affect only the price.
    cached_write_1h: int = 0
    web_searches: int = 0
    speed: str = ""
    region: str = ""
    advisors: tuple[tuple[str, Counts], ...] = ()  # other models that the response consulted


class MemoryWritten(Event):
    """An outside tool stored something."""

    store: str = ""
    classification: str = "unclassified"
    retention: str | None = None
    is_explicit: bool = False  # a classifier said so; otherwise the tool's name did


class SubagentStarted(Event):
    type: str = ""
    description: str = ""
    started_by: str = ""


class SubagentStopped(Event):
    """A subagent finished its task. It can be given another later."""


class PermissionRequested(Event):
    tool: str = ""


class CallApproved(Event):
    """A call that was waiting for permission has begun to run."""


class FileAttached(Event):
    """The person put a file into the context along with a prompt."""

    path: str = ""
    is_secret: bool = False


class Remarked(Event):
    """The person gave the client itself a shell command or a note. Only a risky one is recorded."""

    text: str = ""
    risks: tuple[str, ...] = ()


class CostReported(Event):
    """The agent's own total for the session so far. It includes requests that its log leaves out."""

    usd: float = 0.0


class Stopped(Event):
    """The agent finished a reply, was interrupted, or met an error that it could not get past."""

    reply: str = ""  # its start and its end
    interrupted: bool = False
    error: str = ""
    work_goes_on: bool = False  # in the background
    wake_ups: tuple[str, ...] = ()  # the digests of the prompts that are scheduled
    facts: ReplyFacts | None = None
    claims_tests_pass: bool = False  # all that was kept of the reply before there were facts

    @property
    def wants_secret(self) -> bool:
        return "wants_secret" in (self.facts or {})


class Ended(Event):
    """The client closed the session."""

    reason: str = ""


class FilesChanged(Event):
    """What the working tree shows as changed, whatever changed it. With a call id, it changed during that call."""

    changes: tuple[str, ...] = ()
    count: int = 0  # more than are listed, in a large change
    not_compared: bool = False
    added: tuple[str, ...] = ()  # these three are among the changes
    deleted: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()  # they held work that git lacks, and that the session did not make
    lost_count: int = 0
    unsaved: tuple[str, ...] = ()  # the changed files whose earlier contents were not read, such as large ones
    uncertain: bool = False  # something else ran at the same time
    kept: bool = False  # their earlier contents are in a checkpoint
    facts: ResultFacts | None = None


class QualityChecked(Event):
    status: str = ""
    blocking: int = 0
    findings: int = 0
    loosened: tuple[str, ...] = ()


class Compacted(Event):
    """The context was replaced by a summary."""

    trigger: str = ""


class ApiFailed(Event):
    error: str = ""


class Titled(Event):
    title: str = ""
    rank: int = 0  # a title replaces those of its own rank and below


class Gap(Event):
    """Something could not be recorded."""

    reason: str = ""
    id: str = ""  # a gap with an id is recorded only once


class GapFilled(Event):
    """What the gap with this id left out has been recorded after all."""

    id: str


class Unknown(Event):
    """An event of a later release, or of another program."""

    type: str | None = None


def lacking_facts(events: list[Event]) -> list[Event]:
    """Those that an earlier release of ours recorded, without what today's rules note."""
    return [each for each in events if not each.by_governor and isinstance(each, _WITH_FACTS) and each.facts is None]


_WITH_FACTS = (CallStarted, CallFinished, Prompted, Stopped)
