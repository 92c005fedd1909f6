"""Summary: what came of a session, what it cost, and what it consisted of."""

from collections.abc import Iterator

from sentience_engine.analysis.report import Overview, Report, Row, Share, Totals
from sentience_engine.analysis.titles import gist, names_a_subject
from sentience_engine.history.filters import project_name
from sentience_engine.model.events import CAPTURED
from sentience_engine.sources import registry
from sentience_tui.views.causes import cause_cost, cause_label, cause_link, counted_causes, main_cause, saving_lines
from sentience_tui.views.changes import lasting_files, number_of, path_of, what_changed
from sentience_tui.views.focus import focus_in_brief
from sentience_tui.views.outcome import last_words, outcome, standing_commits, state_of
from sentience_tui.views.pane import BLANK, Line, Pane, Span, label_column, labelled, separated
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.text import age, compact, count, fit, money, sparkline

TOP = 3
TOOLS_SHOWN = 5
SPARKLINE_WIDTH = 24
LONGEST_NAME = 22


def header(overview: Overview, now: float, with_branch: bool = True) -> Pane:
    """One line: the project, title and branch, then the state, the age and the cost."""
    state = state_of(overview, now)
    standing: list[Span] = [state]
    if state[0] != "working" and overview.last_active:
        standing.append((age(overview.last_active, now), "muted"))
    if overview.totals.cost_usd is not None and overview.totals.tokens.total:
        standing.append((money(overview.totals.cost_usd, overview.totals.unpriced_tokens), "number"))
    branch = overview.outcome.branch if with_branch else None
    line = Line(
        left=((name_of(overview), "accent"), (" · ", "muted")),
        body=(title_of(overview), "heading"),
        extra=((f"  {branch}", "accent"), (" ·", "muted")) if branch else (),
        right=((" " if branch else "  ", ""), *separated(standing)),
    )
    return Pane([line])


def verdict(report: Report, progress: float = 1) -> Pane:
    """The findings, tests and branch in a line. Until `progress` is 1, the figures are of a part of the record."""
    overview = report.overview
    left = [(f"{SEVERITY_GLYPHS[each]} {n:,} {each}  ", each) for each, n in overview.finding_counts.items() if n]
    if progress < 1:
        left.insert(0, (f"Reading {progress:.0%}, so far:  ", "accent"))
    elif not left:
        left = [("? no findings, not all checked  ", "medium") if report.caveats else ("✓ no findings  ", "good")]
    if overview.outcome.tests.verdict == "failed":
        left.append(("✗ tests failed  ", "bad"))
    origin = ((f"  {' · '.join([*_agent(overview), overview.origin])}", "muted"),)
    size = f"{count(report.counted.prompts, 'prompt')} · {count(report.counted.tool_calls, 'call')}"
    return Pane([Line(tuple(left), (overview.outcome.branch or "", "accent"), origin, extra=((f"  {size}", "muted"),))])


def name_of(overview: Overview) -> str:
    return fit(project_name(overview.project), LONGEST_NAME).rstrip() or overview.session_id[:12]


def title_of(overview: Overview) -> str:
    return overview.title or ("empty session" if overview.empty else "no prompt recorded")


def summary(report: Report, now: float, with_focus: bool = False) -> Pane:
    """`with_focus` adds the worst findings, for a screen that does not show Focus too."""
    overview = report.overview
    lines = _last_exchange(report, now)
    if with_focus:
        lines += focus_in_brief(report)
    lines += [*cost_lines(report), *other_parts(overview), BLANK]
    lines += list(_commits(report)) or _work_done(report)
    lines += [*_files(report), labelled("Activity", activity_of(report))]
    return Pane([*lines, *_tools(report), *spending(report)])


def activity_of(report: Report) -> str:
    """With the agent and the origin, where those are not the usual ones."""
    overview = report.overview
    parts = [activity(report.counted, overview.subagents), *_agent(overview)]
    if overview.origin != CAPTURED:
        parts.append(overview.origin)
    return " · ".join(parts)


def _agent(overview: Overview) -> list[str]:
    is_other_agent = overview.source in registry.SOURCES and overview.source != registry.DEFAULT
    return [registry.title_of(overview.source)] if is_other_agent else []


def activity(totals: Totals, subagents: int = 0) -> str:
    parts = {
        count(totals.prompts, "prompt"): totals.prompts,
        count(totals.tool_calls, "call"): True,
        f"{totals.failed_calls:,} failed": totals.failed_calls,
        f"{totals.refused_calls:,} refused": totals.refused_calls,
        f"{totals.interrupted_calls:,} interrupted": totals.interrupted_calls,
        count(subagents, "subagent"): subagents,
        count(totals.turns, "turn"): totals.turns,
    }
    return " · ".join(text for text, shown in parts.items() if shown)


def cost(totals: Totals) -> str:
    if totals.cost_usd is None:
        return "unpriced"
    return f"{'at least' if totals.unpriced_tokens else 'about'} {money(totals.cost_usd)}"


def cost_lines(report: Report) -> Iterator[Line]:
    totals = report.counted
    if totals.cost_usd is None and totals.tokens.total:
        yield labelled("Cost", "unpriced", "number")
    elif totals.tokens.total:
        why = main_cause(report)
        spans = (cost(totals), "number"), (" at list prices", "muted"), (why and f"; {why}", "")
        yield Line(label_column("Cost"), whole=spans, wrap=True)


def spending(report: Report) -> Iterator[Line]:
    """The tokens, and where they went."""
    totals = report.counted
    spend = report.spend
    tokens = report.counted.tokens
    if not tokens.total:
        yield labelled("Tokens", "none recorded" if report.overview.state == "ended" else "none recorded yet", "muted")
        return
    at_least = "at least " if totals.turns_with_partial_output else ""
    classes = f"{tokens.prompt:,} in · {at_least}{tokens.completion:,} out"
    classes += f" · {tokens.cached_read:,} cache read · {tokens.cached_write:,} cache write"
    yield labelled("Tokens", f"{tokens.total:,}", "number")
    yield labelled("", classes, "muted")
    yield from _causes(report)
    yield from saving_lines(spend)
    yield from _shares("Prompts", "row", spend.by_prompt if len(spend.by_prompt) > 1 else [])
    yield from _shares("Subagents", "subagent", spend.by_subagent)
    yield from _shares("Models", "model", spend.by_model)
    if len(spend.context) > 1:
        yield labelled("Context", _context(spend.context, spend.compactions), "accent")
    if spend.cache_misses:
        misses = f"{spend.cache_misses:,} {'miss' if spend.cache_misses == 1 else 'misses'}"
        yield labelled("Cache", f"{misses}, which sent {compact(spend.cache_miss_tokens)} tokens again")


def other_parts(overview: Overview) -> Iterator[Line]:
    return (labelled(label, text) for label, text in parts_left_out(overview).items())


def parts_left_out(overview: Overview) -> dict[str, str]:
    """What a session's figures leave out, by label."""
    parts = {}
    if before := overview.before_capture:
        figures = f"{activity(before)} · {before.tokens.total:,} tokens · {cost(before)}"
        parts["Earlier"] = f"{figures}: before capture, and not in the figures above"
    if overview.copied_turns:
        parts["Copied"] = f"{count(overview.copied_turns, 'turn')} from another session, counted there"
    return parts


def _last_exchange(report: Report, now: float) -> list[Line]:
    """The last request and the outcome. A turn that has not closed has no reply, so the one shown came before it."""
    lines = list(outcome(report, now).lines)
    ending = report.overview.outcome
    place = 1 if last_words(ending) and ending.state in ("working", "stopped") else 0
    lines[place:place] = _last_request(report)
    return lines


def _last_request(report: Report) -> list[Line]:
    """The latest request, if the work has moved on from its opening prompt."""
    prompts = (work.prompt for work in reversed(report.work) if work.prompt)
    requests = (row for row in prompts if names_a_subject(row.kind, row.target))
    last = next(requests, None)
    if not (last and next(requests, None)):
        return []
    return [Line(((" › ", "accent"),), (gist(last.target), "accent"), link=("row", str(last.index)))]


def _commits(report: Report) -> Iterator[Line]:
    named = [commit for commit in standing_commits(report.overview.outcome) if commit.hash or commit.subject]
    for position, commit in enumerate(named[-TOP:]):
        left = label_column("" if position else "Commits")
        if commit.hash:
            left += ((f"{commit.hash[:7]} ", "muted"),)
        yield Line(left, (commit.subject, ""), link=("call", commit.call))


def _work_done(report: Report) -> Iterator[Line]:
    """With no commit to tell of a long session's work, the requests that changed the most files do."""
    kinds = {file.path: file.kind for file in lasting_files(report)}
    requests: list[tuple[Row, set[str]]] = []
    for work in report.work:
        if work.prompt and names_a_subject(work.prompt.kind, work.prompt.target):
            requests.append((work.prompt, set()))
        if requests:  # "yes" and "go on" belong to the request before them
            requests[-1][1].update(kinds.keys() & work.changes)
    if len(requests) < 2:
        return
    busiest = sorted((each for each in requests if each[1]), key=lambda each: -len(each[1]))[:TOP]
    for position, (row, paths) in enumerate(sorted(busiest, key=lambda each: each[0].position)):
        right = ((f"  {number_of([kinds[path] for path in paths])}", "muted"),)
        yield Line(label_column("" if position else "Work"), (gist(row.target), ""), right, ("row", str(row.index)))


def _tools(report: Report) -> Iterator[Line]:
    tools = sorted(report.tools.items(), key=lambda each: -each[1])
    named = [f"{tool.rpartition('__')[2]} {calls:,}" for tool, calls in tools[:TOOLS_SHOWN]]
    more = [f"{len(tools) - TOOLS_SHOWN} more"] if tools[TOOLS_SHOWN:] else []
    if tools:
        yield labelled("Tools", " · ".join(named + more))


def _files(report: Report) -> Iterator[Line]:
    for position, file in enumerate(lasting_files(report)[:TOP]):
        path = path_of(file, report.overview.project)
        right = ((f"  {what_changed(file)}", "muted"),)
        yield Line(label_column("" if position else "Files"), (path, ""), right, ("file", file.path), keep_end=True)


def _causes(report: Report) -> Iterator[Line]:
    for position, cause in enumerate(counted_causes(report.spend)[:TOP]):
        figures = ((f"  {compact(cause.tokens):>5}", "muted"), (f" {cause_cost(cause):>8}", ""))
        label = cause_label(cause, report.overview.project)
        yield Line(label_column("" if position else "Causes"), (label, ""), figures, cause_link(cause))


def _shares(label: str, kind: str, shares: list[Share]) -> Iterator[Line]:
    for position, share in enumerate(shares[:TOP]):
        figures = ((f"  {compact(share.tokens):>5}", "muted"), (f" {money(share.cost_usd):>8}", ""))
        yield Line(label_column("" if position else label), (share.label, ""), figures, (kind, share.key))


def _context(sizes: list[int], compactions: list[int]) -> str:
    step = -(-len(sizes) // SPARKLINE_WIDTH)
    line = sparkline([max(sizes[at : at + step]) for at in range(0, len(sizes), step)])
    marked = {at // step for at in compactions}
    drawn = "".join(f"┆{level}" if at in marked else level for at, level in enumerate(line))
    return f"{drawn} peak {compact(max(sizes))}" + (" · ┆ compacted" if compactions else "")
