"""Small made-up sessions. Only what the agent did is given: the rules judge it and the analysis counts it."""

from typing import NamedTuple

from sentience_engine.analysis.build_report import report_of
from sentience_engine.analysis.report import RecordCounts, Report
from sentience_engine.analysis.state import SessionState
from sentience_engine.capture.observer import declaration
from sentience_engine.capture.recorder import Recorder
from sentience_engine.capture.writer_state import WriterState
from sentience_engine.model import events
from sentience_engine.pricing.prices import Prices
from sentience_engine.rules.profile.policy import Policy

TIME = "2026-03-02T09:00:00.000Z"
MODEL = "claude-sonnet-4-5"
PROFILE = b"""\
task_boundary: {signals: [read_to_write_transition]}
high_consequence: {tools: ["Bash:.*rm -rf"]}
"""


class Step(NamedTuple):
    """A turn with one call."""

    tool: str
    system: str
    operation: str
    target: str
    prompt_tokens: int
    completion_tokens: int


def undeclared_intent() -> Report:
    return _run(
        "demo-undeclared-intent",
        declaration("Write the monthly invoice report", ["crm", "template", "fs"], "explicit"),
        Step("crm.list_invoices", "crm", "read", "March", 1200, 240),
        Step("template.render", "template", "execute", "invoice-report", 900, 180),
        Step("slack.write_message", "slack", "write", "#finance", 850, 150),
        Step("fs.write", "fs", "write", "reports/march.md", 1100, 220),
    )


def closed_loop() -> Report:
    # Imported here because the other examples need no profile, and its libraries are slow to load.
    from sentience_engine.rules.profile.document import parse_document
    from sentience_engine.rules.profile.model import Profile

    return _run(
        "demo-closed-loop",
        declaration("Update the build settings and clear the old output", ["fs", "shell"], "explicit"),
        Step("fs.read", "fs", "read", "build.toml", 1200, 240),
        Step("fs.write", "fs", "write", "build.toml", 1100, 220),
        Step("Bash", "shell", "execute", "rm -rf dist", 800, 160),
        policy=Policy(Profile(parse_document(PROFILE), "").settings()),
    )


def declare_intent() -> tuple[Report, Report]:
    """The same three writes: with nothing declared, and with a declaration after the first."""
    first, *rest = (
        Step("Write", "filesystem", "write", "src/cart.py", 1200, 240),
        Step("Write", "filesystem", "write", "src/tax.py", 900, 180),
        Step("Write", "filesystem", "write", "src/order.py", 1100, 220),
    )
    declared = declaration("Fix the rounding of totals", ["filesystem"], "inferred")
    return _run("demo-never-declared", first, *rest), _run("demo-declared-late", first, declared, *rest)


def _run(session_id: str, *script: events.Event | Step, policy: Policy | None = None) -> Report:
    policy = policy or Policy()
    happened: list[events.Event] = [events.Registered(source=events.LIBRARY, version="1.0", vendor="demo")]
    turns = 0
    for step in script:
        if isinstance(step, Step):
            turns += 1
            happened += _events(step, f"turn-{turns}", policy)
        else:
            happened.append(step)
    recorder = Recorder(WriterState(session_id, ""), policy, "demo-agent")
    for event in happened:
        recorder.add(event.replace(time=TIME))
    count = 0
    for event in recorder.events:
        count += not isinstance(event, events.TurnUsage)  # a step's result and its tokens stand for one line
        event.index = count - 1
    state = SessionState(session_id, Prices())
    state.add([*recorder.events, events.Ended(time=TIME)])
    return report_of(state, RecordCounts(path="", events=count), policy)


def _events(step: Step, turn_id: str, policy: Policy) -> list[events.Event]:
    call = events.CallStarted(
        tool=step.tool,
        system=step.system,
        operation=step.operation,
        target=step.target,
        profile_match=policy.high_consequence(step.tool, step.system, step.target) or "",
    )
    result = events.CallFinished(sensitivity=("internal",), classified_by="explicit", provenance=(step.system,))
    counts = (step.prompt_tokens, step.completion_tokens, 0, 0)
    return [call, result, events.TurnUsage(id=turn_id, model=MODEL, counts=counts, brings_no_data=True)]
