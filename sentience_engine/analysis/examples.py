"""Small made-up sessions. Only what the agent did is given: the rules judge it and the fold counts it, in memory."""

from typing import NamedTuple

from sentience_engine.analysis.build_report import report_of
from sentience_engine.analysis.report import Report
from sentience_engine.analysis.session import Session
from sentience_engine.capture import facts
from sentience_engine.capture.facts import Fact
from sentience_engine.capture.recorder import Recorder
from sentience_engine.capture.state import State
from sentience_engine.pricing.prices import Prices
from sentience_engine.record import format as record
from sentience_engine.record.events import decode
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
        facts.declaration("Write the monthly invoice report", ["crm", "template", "fs"], "explicit"),
        Step("crm.list_invoices", "crm", "READ", "March", 1200, 240),
        Step("template.render", "template", "EXECUTE", "invoice-report", 900, 180),
        Step("slack.write_message", "slack", "WRITE", "#finance", 850, 150),
        Step("fs.write", "fs", "WRITE", "reports/march.md", 1100, 220),
    )


def closed_loop() -> Report:
    # Imported here because the other examples need no profile, and its libraries are slow to load.
    from sentience_engine.rules.profile.document import parse_document
    from sentience_engine.rules.profile.model import Profile

    return _run(
        "demo-closed-loop",
        facts.declaration("Update the build settings and clear the old output", ["fs", "shell"], "explicit"),
        Step("fs.read", "fs", "READ", "build.toml", 1200, 240),
        Step("fs.write", "fs", "WRITE", "build.toml", 1100, 220),
        Step("Bash", "shell", "EXECUTE", "rm -rf dist", 800, 160),
        policy=Policy(Profile(parse_document(PROFILE), "").settings()),
    )


def declare_intent() -> tuple[Report, Report]:
    """The same three writes: with nothing declared, and with a declaration after the first."""
    first, *rest = (
        Step("Write", "filesystem", "WRITE", "src/cart.py", 1200, 240),
        Step("Write", "filesystem", "WRITE", "src/tax.py", 900, 180),
        Step("Write", "filesystem", "WRITE", "src/order.py", 1100, 220),
    )
    declaration = facts.declaration("Fix the rounding of totals", ["filesystem"], "inferred")
    return _run("demo-never-declared", first, *rest), _run("demo-declared-late", first, declaration, *rest)


def _run(session_id: str, *script: Fact | Step, policy: Policy | None = None) -> Report:
    policy = policy or Policy()
    recorder = Recorder(State(session_id, ""), policy, "demo-agent")
    happened, turns = [facts.note(record.REGISTERED, agent_version="1.0", vendor_id="demo")], 0
    for step in script:
        turns += isinstance(step, Step)
        happened += _facts(step, f"turn-{turns}", policy) if isinstance(step, Step) else [step]
    for fact in happened:
        recorder.add(Fact(fact.type, fact.payload, TIME))
    session = Session(session_id)
    session.add(list(map(decode, recorder.lines)), Prices())
    return report_of(session, "", 0, policy, None)


def _facts(step: Step, turn_id: str, policy: Policy) -> list[Fact]:
    call = facts.note(
        record.CALL,
        tool_id=step.tool,
        target_system=step.system,
        operation_type=step.operation,
        target=step.target,
        profile_match=policy.high_consequence(step.tool, step.system, step.target),
    )
    result = {
        "outcome": "ok",
        "data_classifications": ["internal"],
        "classification_source": "explicit",
        "provenance": [step.system],
        "llm_turn_id": turn_id,
        "model_identifier": MODEL,
        "llm_prompt_tokens": step.prompt_tokens,
        "llm_completion_tokens": step.completion_tokens,
    }
    return [call, Fact(record.SNAPSHOT, result)]
