"""The reports in Markdown: the full one, and the short one for a pull request."""

from collections.abc import Collection, Iterable, Iterator

from sentience_engine.analysis.report import UNDO_COMMAND, Finding
from sentience_tui.export.outline import FOOTNOTE, IndexRow, Outline, Step, folded
from sentience_tui.views.markdown_text import bullets, code, code_block, prose
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.text import count, money

FILES_IN_BRIEF = 15


def document(index: list[IndexRow], sessions: Iterable[str]) -> Iterator[str]:
    if len(index) > 1:
        yield _joined([f"# {count(len(index), 'session')}", "\n".join(_index(index))])
    yield from sessions
    yield f"---\n\n{FOOTNOTE}\n"


def session(outline: Outline) -> str:
    place = [code(outline.project), code(outline.branch or "")]
    about = [f"**{outline.state.capitalize()}**", *place, *outline.about, f"session {code(outline.session_id)}"]
    steps, more_steps = outline.steps()
    return _joined(
        [
            f"# {prose(outline.title)}",
            " · ".join(filter(None, about)),
            *_outcome(outline),
            "## Findings",
            *_findings(outline, with_prompts=True, with_undo=True),
            "## Changes",
            *_changes(outline, outline.files()),
            "## Key events",
            *_steps(steps),
            more_steps,
            "## Cost",
            *_cost(outline),
        ]
    )


def short_report(outline: Outline, extras: Collection[str]) -> str:
    """It holds the person's prompts and the cost only if `extras` names them."""
    with_prompts = "prompts" in extras
    about = [
        f"**{outline.state.capitalize()}**",
        code(outline.branch or ""),
        f"session {code(outline.session_id[:12])}",
    ]
    blocks = [
        f"## {prose(outline.title) if with_prompts else 'What the agent did'}",
        " · ".join(filter(None, about)),
        *_outcome(outline),
        "### Findings",
        *_findings(outline, with_prompts, with_undo=False),  # its readers have no checkpoints
        "### Changes",
        *_changes(outline, outline.files(FILES_IN_BRIEF)),
    ]
    if with_prompts:
        blocks += ["### Prompts", bullets(prose(step.text.line) for step in outline.steps()[0] if step.is_prompt)]
    if "cost" in extras:
        blocks += ["### Cost", _total_cost(outline), *map(prose, outline.other_parts)]
    return _joined(blocks)


def _joined(blocks: Iterable[str]) -> str:
    return "".join(f"{block}\n\n" for block in blocks if block)


def _index(index: list[IndexRow]) -> Iterator[str]:
    """A list, as a table's cells cannot hold every text."""
    for number, row in enumerate(index, 1):
        facts = [row.started, code(row.project), row.state, row.findings, prose(row.cost), code(row.session_id[:12])]
        yield f"{number}. **{prose(row.title)}** · {' · '.join(filter(None, facts))}"


def _outcome(outline: Outline) -> Iterator[str]:
    if outline.reply:
        yield f"> {prose(f'“{outline.reply}”')}"
    facts = [f"**{fact.label}:** {prose(fact.text)}" for fact in outline.facts]
    if outline.tests.command:
        facts.append(f"**Last test run:** {code(folded(outline.tests.command).line)}")
    yield bullets(facts)


def _findings(outline: Outline, with_prompts: bool, with_undo: bool) -> Iterator[str]:
    for finding in outline.findings:
        yield from _finding(outline, finding, with_prompts, with_undo)
    yield from map(prose, outline.verdict)
    yield bullets(f"**Could not tell:** {prose(caveat)}" for caveat in outline.caveats)


def _finding(outline: Outline, finding: Finding, with_prompts: bool, with_undo: bool) -> Iterator[str]:
    glyph = SEVERITY_GLYPHS[finding.severity]
    yield f"{glyph} **{prose(outline.heading(finding))}** ({finding.severity}). {prose(finding.why)}"
    if finding.rule == "credential-prompt" and not with_prompts:
        return
    targets, left_out = outline.targets(finding)
    evidence = [line for line in finding.evidence if with_undo or not line.startswith(f"{UNDO_COMMAND} ")]
    items = [*(code(target.line) for target in targets), *map(_evidence, evidence)]
    if with_prompts and finding.prompt:
        items.append(f"Under the prompt: {prose(outline.prompt_of(finding))}")
    yield from (bullets(filter(None, items)), left_out)
    long_ones = [code_block(target.whole) for target in targets if target.whole]
    if long_ones:
        yield from ("<details><summary>In full</summary>", *long_ones, "</details>")


def _evidence(line: str) -> str:
    """A command of ours stays in one piece, to be copied."""
    return code(line) if line.startswith("sentience ") else prose(line)


def _changes(outline: Outline, files: tuple[list[tuple[str, str]], str]) -> Iterator[str]:
    commits, more_commits = outline.commits()
    if commits:
        yield from ("Commits:", bullets(f"{code(hash)} {prose(subject)}".strip() for hash, subject in commits))
    yield more_commits
    acts, more_acts = outline.acts()
    if acts:
        yield from ("Outside the repository:", bullets(map(code, acts)), more_acts)
    shown, more_files = files
    if shown:
        yield from ("Files:", bullets(f"{code(path)} ({how})" for path, how in shown))
    yield more_files


def _steps(steps: list[Step]) -> Iterator[str]:
    """What happened under a prompt is indented beneath it."""
    lines: list[str] = []
    indent = ""
    for step in steps:
        if step.day:
            yield from ("\n".join(lines), f"**{step.day}**")
            lines = []
            indent = ""
        if step.is_prompt:
            lines.append(f"- {_step(step)}")
            indent = "  "
        else:
            lines.append(f"{indent}- {_step(step)}")
    yield "\n".join(lines)


def _step(step: Step) -> str:
    text = code(step.text.line) if step.is_code else prose(step.text.line)
    parts = [step.time, SEVERITY_GLYPHS.get(step.severity), f"**{prose(step.label)}**", text]
    if step.remarks:
        parts.append(f"({prose(', '.join(text for text, _ in step.remarks))})")
    return " ".join(filter(None, parts))


def _total_cost(outline: Outline) -> str:
    tokens = outline.totals.tokens.total
    if not tokens:
        return "No tokens were recorded."
    return f"**{prose(outline.cost.capitalize())}** at list prices, for {tokens:,} tokens."


def _cost(outline: Outline) -> Iterator[str]:
    yield f"{_total_cost(outline)} {outline.activity}."
    yield from map(prose, outline.other_parts)
    if outline.totals.tokens.total:
        yield bullets(f"{name}: {count(number, 'token')}" for name, number in outline.token_classes)
    for heading, shares, left_out in outline.shares():
        lines = (f"{prose(money(each.cost_usd))} · {each.tokens:,} tokens · {prose(each.label)}" for each in shares)
        yield from (f"{heading}:", bullets(lines), left_out)
