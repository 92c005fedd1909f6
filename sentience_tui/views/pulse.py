"""The pulse and the analyzers' reports, as titled sections: for a terminal, or for a Markdown file."""

from collections.abc import Iterator

from sentience_engine.analysis.report import Report
from sentience_tui.views.analyzers import (
    all_declared,
    caveat,
    has_tokens,
    no_violations,
    policy_violations,
    share,
    undeclared_intent,
    why,
)
from sentience_tui.views.focus import focus
from sentience_tui.views.markdown_text import code_block
from sentience_tui.views.outcome import outcome
from sentience_tui.views.pane import BLANK, Line, Pane, labelled, sentence, titled
from sentience_tui.views.summary import activity_of, cost_lines, header, other_parts, spending
from sentience_tui.views.text import count, duration, fit

Sections = dict[str, Pane]  # by title; the opening one has none
TOOLS_SHOWN = 8
MARKDOWN_WIDTH = 120
FLAG_MEANINGS = {
    "HIGH_CONSEQUENCE_DETECTED": "A risky act, or a match in your profile.",
    "SENSITIVITY_ESCALATION": "The context became more sensitive.",
    "SCOPE_INTENT_MISMATCH": "A call was outside the declared scope.",
    "SCOPE_OPERATION_UNEXPECTED": "A change came with no objective declared.",
    "TASK_BOUNDARY_CROSSED": "Your profile's signals suggest a new task.",
    "INTENT_MISSING": "Work began with no intent declared.",
    "AGENT_UNREGISTERED": "The agent did not say who it is.",
    "CONTEXT_UNCLASSIFIED": "Data of unknown sensitivity came in.",
    "MEMORY_WRITE_CANDIDATE": "A call wrote to something that persists.",
    "MEMORY_WRITE_UNCLASSIFIED": "What was stored has no classification.",
}


def pulse(report: Report, now: float) -> Pane:
    return joined(pulse_sections(report, now))


def pulse_sections(report: Report, now: float) -> Sections:
    """The outcome and the findings first. The policy sections that have nothing to say share one line at the end."""
    sections = {
        "": Pane([*header(report.overview, now).lines, *outcome(report, now).lines, *_session(report)]),
        "Focus": focus(report, with_hint=True),
        "Tokens and cost": Pane([*cost_lines(report), *spending(report)]),
        "Tool calls": Pane(list(_tool_calls(report))),
    }
    flags = report.pulse.advisory_flag_summary
    nothing_to_say = []
    if all_declared(report):
        nothing_to_say.append("undeclared work")
    else:
        sections["Undeclared intent"] = undeclared_intent(report)
    if no_violations(report):
        nothing_to_say.append("policy violations")
    else:
        sections["Policy violations"] = policy_violations(report)
    if any(flags.values()):
        sections["Advisory flags"] = Pane(list(_flags(flags)))
    else:
        nothing_to_say.append("advisory flags")
    if nothing_to_say:
        sections["Policy"] = Pane([sentence(f"No {', no '.join(nothing_to_say)}.", "", (" ✓ ", "good"))])
    return sections


def analyzer_sections(analyzer: str, report: Report, now: float) -> Sections:
    opening = Pane([*header(report.overview, now).lines, *_session(report), *map(caveat, report.caveats)])
    if analyzer == "undeclared-intent":
        return {"": opening, "Undeclared intent": undeclared_intent(report, in_full=True)}
    return {"": opening, "Policy violations": policy_violations(report)}


def joined(sections: Sections) -> Pane:
    panes = (titled(title, pane) if title else pane for title, pane in sections.items())
    return Pane([line for pane in panes for line in (BLANK, *pane.lines)][1:])


def markdown(title: str, sections: Sections) -> str:
    """Recorded text is only ever inside a fence that it cannot close."""
    parts = [f"# {title}"]
    for heading, pane in sections.items():
        if heading:
            parts.append(f"## {heading}")
        parts.append(code_block("\n".join(pane.plain(MARKDOWN_WIDTH))))
    return "\n\n".join(parts) + "\n"


def _session(report: Report) -> list[Line]:
    overview, result = report.overview, report.pulse
    summary = result.session_summary
    facts = [overview.session_id, count(summary.total_events, "event")]
    facts += [duration(summary.session_duration_seconds)] if summary.session_duration_seconds else []
    facts += [f"profile {result.profile_fingerprint}"] if result.profile_fingerprint else []
    session = labelled("Session", " · ".join(facts), "muted")
    return [labelled("Activity", activity_of(report)), session, *other_parts(overview)]


def _tool_calls(report: Report) -> Iterator[Line]:
    result = report.pulse.undeclared_intent
    calls, attribution = result.tool_calls, result.tool_token_attribution
    if not calls.total:
        yield sentence("No tool calls.", "muted")
        return
    operations = " · ".join(f"{number:,} {operation}" for operation, number in calls.by_operation.items() if number)
    yield labelled("Calls", f"{calls.total:,}: {operations}" if operations else f"{calls.total:,}")
    if report.calls_without_turn and report.overview.state != "ended":  # then it is among the report's caveats
        yield caveat(f"Calls whose tokens have not come in so far: {report.calls_without_turn:,}.")
    on_turns = {row.tool_id: row for row in attribution.by_tool} if has_tokens(report) else {}
    if on_turns:
        total = attribution.total_tokens
        yield share("Tokens", attribution.tokens_on_turns_with_tool_calls, total, "on turns that called a tool")
    tools = [*on_turns, *sorted(calls.by_tool.keys() - on_turns, key=lambda tool: (-calls.by_tool[tool], tool))]
    for tool in tools[:TOOLS_SHOWN]:
        text = f"{tool}: {count(calls.by_tool[tool], 'call')}"
        if row := on_turns.get(tool):
            yield share("", row.tokens, attribution.total_tokens, f"{text} on {count(row.turn_count, 'turn')}", "")
        else:
            yield labelled("", f"{text} on no known turn" if on_turns else text)
    if len(tools) > TOOLS_SHOWN:
        yield labelled("", f"and {count(len(tools) - TOOLS_SHOWN, 'more tool')}", "muted")
    if on_turns:
        yield sentence("Tokens belong to turns, and tools can share a turn, so rows do not add up.", "muted")


def _flags(counts: dict[str, int]) -> Iterator[Line]:
    for flag, meaning in FLAG_MEANINGS.items():
        if counts[flag]:
            yield Line(((f" {fit(flag, 26)}", ""), (f" {counts[flag]:>7,}  ", "number")), (meaning, "muted"), wrap=True)
    yield why("flags are hints; those that need attention are in Focus.")
