"""What analysis says about a session. Views draw these, and --json prints them."""

import time
from typing import Any

from msgspec import Struct, field, structs

from sentience_engine.analysis.cause_types import Cause, CauseSlot, Saving
from sentience_engine.analysis.outcome_types import Outcome
from sentience_engine.analysis.policy.results import CodeCounts, Pulse
from sentience_engine.model.events import CAPTURED, GOVERNOR, RECONSTRUCTED
from sentience_engine.model.tokens import Tokens
from sentience_engine.system.times import seconds

SEVERITIES = ("high", "medium", "low")
QUIET_SECONDS = 30 * 60
UNRECORDED = 1 << 40
UNDO_COMMAND = "sentience restore"  # starts the line of evidence that says how to undo a finding


class RecordCounts(Struct):
    """What reading found out about the record itself."""

    path: str
    events: int
    events_before_capture: int = 0
    damaged_lines: int = 0
    mistyped: int = 0
    copied_turns: int = 0


class Totals(Struct):
    prompts: int
    slash_commands: int
    tool_calls: int
    failed_calls: int
    refused_calls: int
    interrupted_calls: int
    turns: int
    subagent_turns: int
    tokens: Tokens
    cost_usd: float | None  # None when nothing can be priced
    unpriced_tokens: int
    turns_with_partial_output: int


class Row(Struct, gc=False):
    """A line of the trace.

    Its kind is call, prompt, command (a slash command), declaration, compaction, api-error, gap, changes, quality,
    claim, interruption, attachment, remark, context or registration.
    """

    kind: str
    index: int  # of its event among the session's; from UNRECORDED up if only the transcript has it yet
    time: str
    target: str  # the command, path or address; for other kinds, the text
    origin: str = CAPTURED
    id: str = ""
    tool: str = ""
    system: str = ""
    operation: str = ""
    agent: str | None = None
    codes: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    outcome: str = "unknown"
    error: str = ""
    duration_ms: int | None = None
    rules: tuple[str, ...] = ()  # that fired on it, accepted ones too; Finding.events has the rows that stand
    position: int = 0  # among the rows, in the order in which they happened
    tests: str = ""  # passed, failed or unknown, if it ran any
    milestone: bool = False  # it made a commit, a push, a pull request or another act that the outcome lists


class Work(Struct, gc=False):
    """What was done under one prompt, or before the first."""

    prompt: Row | None
    calls: int = 0
    changes: dict[str, Row] = {}  # each file, with the row that first changed it
    test_runs: list[Row] = []  # the last few
    events: list[Row] = []  # milestones, refusals, errors and the rows of findings
    earlier_events: int = 0  # that are left out


class Turn(Struct, gc=False):
    id: str
    time: str
    model: str
    agent: str | None
    origin: str
    prompt: int | None  # the index of its prompt's row
    calls: tuple[str, ...]
    tokens: Tokens
    cost_usd: float | None
    provider: str = ""
    duration_ms: int | None = None


class Finding(Struct):
    severity: str
    title: str
    rule: str
    why: str
    calls: list[str]
    targets: list[str]  # the distinct commands or paths, a few at most
    target_count: int
    count: int
    events: list[int]  # the index of each of its rows
    before_capture: bool
    evidence: list[str] = []  # a few short lines: the failing test, the printed line, the claim's words
    prompt: str | None = None  # the start of the prompt under which it first happened


class ChangedFile(Struct, gc=False):
    path: str
    calls: list[str]  # none if only the working tree showed the change, so that its cause is not known
    certain: bool  # false if the calls that would have made `change` failed, were conditional or have no outcome
    change: str = "modified"  # or added, deleted, renamed: net
    added: int | None = None  # lines; None where there is no diff
    removed: int | None = None
    renamed_from: str | None = None
    partial: bool = False  # some of its changes have no checkpoint
    unchanged: bool = False  # it ended as it began, or was made and removed again
    kind: str = "file"  # or what stands for an unknown number of files: a folder, a pattern, or a path of unknown kind


class Subagent(Struct):
    id: str
    type: str = ""
    description: str = ""
    started_by: str = ""


class Share(Struct):
    """What one model, subagent or prompt used. Its key is the model, the subagent's id or the prompt's row index."""

    key: str
    label: str
    turns: int
    tokens: int
    cost_usd: float | None


class Spend(Struct):
    by_model: list[Share]  # each the dearest first
    by_subagent: list[Share]
    by_prompt: list[Share]
    context: list[int]  # the main agent's context size over its turns, in at most CONTEXT_POINTS points
    compactions: list[int]  # positions in `context`
    cache_misses: int
    cache_miss_tokens: int
    context_parts: dict[str, list[int]] = {}  # what filled it, at the same points
    causes: list[Cause] = []  # the dearest first; with the part before capture as one, they add up to the whole cost
    savings: list[Saving] = []
    long_context_usd: float = 0  # the cost of the turns that read more than 200k tokens
    client_cost_usd: float | None = None  # the agent's own total, where its log has one


class Slot(Struct, array_like=True):
    """What one model used in a quarter of an hour, the step in which time zones differ."""

    start: str
    model: str
    turns: int
    tokens: Tokens
    cost_usd: float | None
    unpriced_tokens: int


class Concern(Struct):
    """One act behind a high or medium finding."""

    severity: str
    rule: str
    title: str
    target: str
    time: str
    call: str
    is_running: bool


class Present(Struct):
    """The latest turn, and the call that the session works or waits on."""

    turn_started: str = ""
    paused: str = ""  # when it last stopped, or began to wait
    turn_seconds: float = 0.0  # from the prompt to that
    has_failed: bool = False  # an error ended it
    call: str = ""
    tool: str = ""
    target: str = ""
    is_question: bool = False


class Overview(Struct):
    session_id: str
    path: str
    source: str  # a coding agent's name, library, or governor for a record that holds only its events
    project: str | None
    transcript: str | None
    title: str | None
    origin: str  # captured, reconstructed or mixed
    state: str  # working, waiting, idle or ended, as of last_active
    started: str | None
    last_active: str | None
    events: int
    empty: bool
    damaged_lines: int
    gaps: int
    totals: Totals  # with the part before capture
    before_capture: Totals | None
    copied_turns: int  # that another session owns, and that are in no figure here
    subagents: int
    files_changed: int
    finding_counts: dict[str, int]
    policy_violations: int
    advisory_flags: int
    outcome: Outcome = field(default_factory=Outcome)  # as of last_active
    present: Present = field(default_factory=Present)
    concerns: list[Concern] = []
    scratch_files: int = 0  # of `files_changed`: temporary files, the agent's notes, and those that came to nothing
    uncounted_changes: int = 0  # the folders and patterns, scratch aside, whose files `files_changed` cannot count
    paths_not_stored: bool = False  # as with `store_text: false`, so that its changes are not known

    @property
    def is_incomplete(self) -> bool:
        """Whether having no findings may only mean that the record cannot tell."""
        return bool(self.gaps or self.damaged_lines) or self.source == GOVERNOR

    @property
    def stopped_on_error(self) -> bool:
        return self.outcome.state == "stopped" and self.present.has_failed

    def state_at(self, now: float) -> str:
        """A killed client never says that it ended, so work that has long been silent is idle."""
        quiet = now - (seconds(self.last_active) or 0)
        if self.origin == RECONSTRUCTED and quiet > QUIET_SECONDS:  # a log never says that it has ended
            return "ended"
        limit = {"working": QUIET_SECONDS, "waiting": 24 * QUIET_SECONDS}.get(self.state)
        return "idle" if limit and quiet > limit else self.state

    def outcome_at(self, now: float) -> Outcome:
        """Likewise, a turn that has long been silent has stopped."""
        quiet = now - (seconds(self.last_active) or 0)
        if self.outcome.state == "working" and quiet > QUIET_SECONDS:
            return structs.replace(
                self.outcome, state="stopped", cause="the client went silent in the middle of a turn"
            )
        return self.outcome

    def as_json(self) -> dict[str, Any]:
        fields = structs.asdict(self)
        del fields["present"], fields["concerns"]
        now = time.time()
        fields["outcome"] = self.outcome_at(now)
        if self.origin == RECONSTRUCTED:
            fields["state"] = self.state_at(now)
        totals = structs.asdict(fields.pop("totals"))
        return fields | totals


class Outline(Struct):
    """The fields of a Report that lists and sums of many sessions use."""

    overview: Overview
    files: list[ChangedFile]
    unlisted_files: int
    usage: list[Slot]
    cause_slots: list[CauseSlot]


class Report(Struct):
    overview: Overview
    counted: Totals  # without the part before capture, as are `spend`, `tools` and `pulse`
    findings: list[Finding]  # worst first
    accepted: int  # findings that the profile hides
    caveats: list[str]  # what could not be told
    calls_without_turn: int  # whose tokens are missing, because the transcript lags or its client was killed
    profile_error: str | None  # why the user's own rules were not applied, at capture or now
    files: list[ChangedFile]
    subagents: list[Subagent]
    spend: Spend
    usage: list[Slot]  # with the part before capture
    tools: dict[str, int]
    quality: Row | None  # the last quality check
    codes: CodeCounts
    pulse: Pulse  # with its long lists cut short
    checked: list[str] = []  # what Focus could look for in this session
    unchecked: int = 0  # commands that were not understood
    edited_since_quality: bool = False  # code changed after the last quality check
    work: list[Work] = []
    cause_slots: list[CauseSlot] = []  # with the part before capture
    unlisted_files: int = 0  # changed files that the record counts and does not name

    @property
    def key_events(self) -> list[Row]:
        return [row for work in self.work for row in (work.prompt, *work.changes.values(), *work.events) if row]
