"""The experience memory: its drafts, its experiences and its health."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from sentience_tui.views.text import block, count, line, local, money, one_line, short_path

if TYPE_CHECKING:
    from sentience_engine.memory.patterns import Waiting
    from sentience_engine.memory.providers.base import Hit
    from sentience_engine.memory.records import Advice, Draft, Exchange, Experience, Step, Summary, Toll
    from sentience_engine.memory.status import Status

DAY = "%Y-%m-%d"
ABOUT = "The memory learns how errors were mended, and tells you and the agent when one returns."
DISABLED = "The memory is disabled. To switch it on, run: sentience memory enable"
TURN_ON = "To turn it on, run: sentience memory init"
NO_DRAFTS = "No drafts are waiting. A mended error makes one. For past sessions, run: sentience memory learn"
NO_EXPERIENCES = "No experiences yet. Confirm a draft, or import your notes with: sentience memory add PATH"
TELLS_AGENT = (
    "When a call fails with an error that you have confirmed a lesson for, the agent is told it: this project's"
    " lessons, and those that you mark as general. To stop that, run: sentience memory share off"
)
TELLS_NOBODY = "Recalls are shown to you, and not to the agent. To tell it too, run: sentience memory share on"
CHANGES = {
    "stored": "stored as {id}",
    "evolved": "evolved {id} to revision {revision}",
    "merged": "merged into {id}, now revision {revision}",
    "duplicate": "duplicate of {id}; nothing new to store",
}
_TONES = {
    **dict.fromkeys(("resolved", "resolution", "effective", "ok"), "good"),
    **dict.fromkeys(("abandoned", "abandonment", "ineffective", "failed"), "bad"),
    "frustrated": "medium",
}


def experience_row(experience: Experience) -> Text:
    revision = f" rev {experience.revision}" if experience.revision > 1 else ""
    unsolved = "" if experience.solution else "  no fix"
    general = "  general" if experience.general else ""
    facts = f"  {local(experience.updated_at, DAY)}{unsolved}{general}"
    return Text.assemble((experience.id, "accent"), revision, (facts, "muted"), no_wrap=True)


def toll(cost: Toll) -> str:
    parts = [f"met {count(cost.times, 'time')}"]
    if cost.sessions:
        parts = [f"{parts[0]} in {count(cost.sessions, 'session')}", count(cost.calls, "call")]
        parts.append("cost unknown" if cost.cost_usd is None else money(cost.cost_usd))
    return " · ".join(parts)


def draft_row(draft: Draft, cost: Toll | None = None) -> Text:
    mark = (f"  ↻ may revise {', '.join(draft.recalled)}", "medium") if draft.recalled else ""
    day = (f"  {local(draft.created_at, DAY)}  ", "muted")
    met = (f"  {toll(cost)}", "heading" if cost.times > 1 else "muted") if cost and cost.times else ""
    return Text.assemble((draft.id, "accent"), day, _toned(draft.outcome), met, mark, no_wrap=True, overflow="ellipsis")


def experiences(items: Sequence[Experience]) -> RenderableType:
    if not items:
        return Text(NO_EXPERIENCES)
    rows: list[Text] = []
    for each in items:
        lessons = [line(f"  Lesson: {lesson}", "muted") for lesson in each.lessons]
        rows += [experience_row(each), line(f"  {each.problem}"), *lessons]
    return Group(*rows, Text(), Text(count(len(items), "experience")))


def drafts(items: Sequence[Waiting], in_all: int | None = None) -> RenderableType:
    if not items:
        return Text(NO_DRAFTS)
    rows = []
    for each, cost in items:
        rows += [draft_row(each, cost), line(f"  {each.problem}")]
        if each.summary.solution:
            rows.append(line(f"  ✓ {each.summary.solution}", "muted"))
    hint = ("  To go through them, a key for each, run: sentience memory review", "muted")
    return Group(*rows, Text(), Text.assemble(count(in_all or len(items), "draft"), hint))


def hits(found: Sequence[Hit]) -> RenderableType:
    rows = [
        Text.assemble(f"{hit.score:5.2f}  ", (hit.experience.id, "accent"), f"  {one_line(hit.experience.problem)}")
        for hit in found
    ]
    for row in rows:
        row.no_wrap, row.overflow = True, "ellipsis"
    return Group(*rows) if rows else Text(NO_EXPERIENCES)


def summary(content: Summary) -> RenderableType:
    return _fields(_summary_fields(content))


def experience(item: Experience, advice: Sequence[Advice], cost: Toll) -> RenderableType:
    outcomes = Counter(each.outcome for each in advice)
    recalled = ", ".join(f"{times} {outcome}" for outcome, times in outcomes.items())
    facts = {
        **_source(item),
        "Created": line(local(item.created_at)),
        "Revision": line(f"{item.revision}, {local(item.updated_at)} ({item.reason})"),
        "Summary by": line(item.summarised_by),
        "Recalled": line(f"{count(len(advice), 'time')}: {recalled}" if advice else "never"),
        "Told in": line(where_told(item)),
    }
    if cost.times:
        facts["Error"] = line(toll(cost))
    return Group(experience_row(item), Text(), summary(item), Text(), _fields(facts))


def history(revisions: Sequence[Experience], current: Experience) -> RenderableType:
    parts: list[RenderableType] = []
    for each in revisions:
        title = (f"Revision {each.revision}{' (current)' if each is current else ''}", "heading")
        heading = Text.assemble(title, (f"  {local(each.updated_at)}  {one_line(each.reason)}", "muted"))
        parts += [Text(), heading, _fields(_summary_fields(each) | _source(each))]
    return Group(*parts[1:])


def proposal(item: Draft, cost: Toll) -> RenderableType:
    return Group(draft_row(item, cost), Text(), _fields(_summary_fields(item.summary) | _source(item)))


def draft(
    item: Draft, cost: Toll, revisable: Sequence[Experience], in_place_of_transcript: RenderableType | None = None
) -> RenderableType:
    parts = [proposal(item, cost)]
    for each in revisable:
        parts += [Text(), Text(f"It may revise {each.id}", "heading"), summary(each)]
    exchanges = (part for exchange in item.transcript for part in _exchange(exchange))
    return Group(*parts, Text(), Text("Transcript", "heading"), in_place_of_transcript or Group(*exchanges))


def has_words(item: Draft | Experience, wanted: str) -> bool:
    """Whether a filter's every word is in its id or its text."""
    text = f"{item.id} {item.text}".casefold()
    return all(word in text for word in wanted.casefold().split())


def where_told(item: Experience) -> str:
    """The projects in which an agent may be told of it."""
    if item.general:
        return "every project"
    projects = [short_path(each) for each in (item.project, *item.other_projects) if each]
    return ", ".join(projects) or "no project, until it is marked as general"


def confirmation(change: str, kept: Experience) -> str:
    return CHANGES[change].format(id=kept.id, revision=kept.revision)


def status(health: Status) -> RenderableType:
    def number(value: int | None) -> Text:
        return Text("unknown", "bad") if value is None else Text(f"{value:,}")

    no_hooks = Text(f"not installed here. {TURN_ON}", "medium")
    fallback = Text(
        "none; falling back to word matching, which finds less. Fetch it with: sentience memory init", "medium"
    )
    facts: dict[str, RenderableType] = {
        "Memory": Text("enabled", "good") if health.enabled else Text("disabled", "medium"),
        "Hooks": block("\n".join(map(short_path, health.hooks))) if health.hooks else no_hooks,
        "Provider": block(health.provider),
        "Model": block(health.model) if health.model else fallback,
        "Privacy": block(health.privacy or "The memory runs on this machine."),
        "The agent": Text(TELLS_AGENT if health.tells_agent else TELLS_NOBODY),
        "Debug": Text("on" if health.debug else "off"),
        "Database": block(short_path(health.database)),
        "Experiences": number(health.experiences),
        "Drafts": number(health.drafts),
    }
    if fault := health.last_error:
        facts["Last error"] = block(f"{local(fault.time)} {fault.component}: {fault.message}", "muted")
    warnings = [
        *health.problems,
        *(
            f"{each.component} failed {each.failures} times in the last hour: {each.last_error}"
            for each in health.failing
        ),
    ]
    if health.without_vector:
        warnings.append(f"No vector from this model for {health.without_vector:,}. Run: sentience memory reindex")
    if health.waiting_events:
        warnings.append(f"Waiting to be learnt from: {count(health.waiting_events, 'session')}")
    return Group(_fields(facts), *(block(f"● Warning: {warning}", "medium") for warning in warnings))


def _summary_fields(content: Summary) -> dict[str, RenderableType]:
    fields: dict[str, RenderableType] = {"Problem": block(content.problem)}
    if content.failed_approaches:
        fields["Did not work"] = _marked(("✗", "bad"), map(block, content.failed_approaches))
    unsolved = Text("no fix is recorded", "muted")
    fields["Worked"] = _marked(("✓", "good"), [block(content.solution)]) if content.solution else unsolved
    if content.lessons:
        fields["Lessons"] = _marked(("•", "muted"), map(block, content.lessons))
    if content.error_signatures:
        fields["Errors"] = block("\n".join(content.error_signatures), "muted")
    return fields


def _source(item: Draft | Experience) -> dict[str, RenderableType]:
    places = {"Project": item.project, "Session": item.session_id, "File": getattr(item, "file", None)}
    return {name: block(short_path(value)) for name, value in places.items() if value}


def _exchange(exchange: Exchange) -> list[RenderableType]:
    label = Text() if exchange.label == "normal" else Text.assemble("  ", _toned(exchange.label))
    prompt = _marked((">", "accent"), [block(exchange.prompt, "heading") + label])
    return [Text(), prompt, *(Padding(_step(step), (0, 0, 0, 2), expand=False) for step in exchange.steps)]


def _step(step: Step) -> RenderableType:
    if not step.tool:
        return block(step.text)
    call = Text.assemble((one_line(step.tool), "accent"), " ", block(step.text), "  ", _toned(step.outcome or ""))
    output = [_marked(("│", "muted"), [block(step.output.strip(), "muted")])] if step.output.strip() else []
    return Group(call, *output)


def _toned(word: str) -> tuple[str, str]:
    return word, _TONES.get(word, "muted")


def _fields(fields: dict[str, RenderableType]) -> Table:
    table = Table.grid(Column(style="muted", width=12, no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for name, value in fields.items():
        table.add_row(name, value)
    return table


def _marked(mark: tuple[str, str], items: Iterable[Text]) -> Table:
    table = Table.grid(Column(width=1, no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for item in items:
        table.add_row(Text(*mark), item)
    return table
