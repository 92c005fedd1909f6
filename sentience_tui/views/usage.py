"""Tokens and cost across sessions, with bars."""

from sentience_engine.history.usage import Usage, UsageRow
from sentience_engine.history.windows import Burn
from sentience_engine.sources.registry import title_of
from sentience_tui.views.pane import BLANK, Line, Pane, sentence
from sentience_tui.views.sessions import HOW_TO_START
from sentience_tui.views.text import bar, cells, compact, local, money, short_path

# Each column's heading, and the width below which it is dropped.
_COLUMNS = {"Sessions": 76, "Turns": 60, "In": 110, "Out": 110, "Cache read": 110, "Cache write": 110}
_COLUMNS |= {"Tokens": 0, "Cost": 0}


def usage_table(usage: Usage, width: int, filtered: bool = False) -> Pane:
    """Each row's line links to (what it is grouped by, its key)."""
    if not usage.rows:
        return Pane([sentence("No turns match these filters." if filtered else f"No usage yet. {HOW_TO_START}")])
    names = [name for name, least in _COLUMNS.items() if width >= least]
    if usage.by == "cause":
        names = [name for name in names if name in ("Sessions", "Tokens", "Cost")]
    figures = [{name: name for name in names}, *map(_figures, [*usage.rows, usage.total])]
    sizes = {name: max(len(row[name]) for row in figures) + 2 for name in names}
    labels = [{"week": "Week of"}.get(usage.by, usage.by.title()), *(_label(usage.by, row) for row in usage.rows)]
    room = width - 1 - sum(sizes.values())
    bar_width = max(room // 4, room - 2 - max(map(cells, labels)), 0)
    # Where some tokens have no price, a bar of cost would hide them.
    heights = [row.tokens.total if usage.unpriced_models else row.cost_usd or 0 for row in usage.rows]

    def line(label: str, row: dict[str, str], drawn: str, style: str, link: tuple[str, str] | None = None) -> Line:
        right = [(row[name].rjust(sizes[name]), style) for name in names]
        return Line(
            ((" ", ""),),
            (label, style),
            (*right, (f"  {drawn:<{bar_width}}", "accent")),
            link,
            keep_end=usage.by == "project",
        )

    top = max(heights) or 1
    lines = [line(labels[0], figures[0], "", "muted")]
    for row, label, numbers, height in zip(usage.rows, labels[1:], figures[1:-1], heights, strict=True):
        lines.append(line(label, numbers, bar(height / top, bar_width), "", (usage.by, row.key)))
    lines += [line("Total", figures[-1], "", "number"), BLANK]
    measure = "tokens" if usage.unpriced_models else "cost"
    lines.append(sentence(f"The cost is an estimate at API list prices, and a floor. Bars show {measure}.", "muted"))
    lines += map(_burn, usage.burn)
    if usage.by == "cause":
        lines.append(sentence("The parts of a context are estimated. Missed tokens are among them too.", "muted"))
    if usage.unpriced_models:
        left_out = f"{usage.total.unpriced_tokens:,} tokens are not in the cost"
        lines.append(sentence(f"No price for {', '.join(usage.unpriced_models)}: {left_out}.", "medium"))
    return Pane(lines)


def _burn(burn: Burn) -> Line:
    pace = f"{compact(burn.tokens_per_minute)} tokens a minute"
    if burn.usd_per_hour is not None:
        pace = f"{money(burn.usd_per_hour)} an hour, which would make {money(burn.projected_usd)}"
    agent = title_of(burn.window.split()[-1])
    return sentence(f"{agent}'s window is open until {local(burn.ends, '%H:%M')}, at {pace}.")


def _label(by: str, row: UsageRow) -> str:
    if by == "window":
        return f"{local(row.key.split()[0]) or row.key}  {row.label}"
    folder = "" if row.key == row.label else short_path(row.key)
    return {"session": f"{row.key[:12]}  {row.label}", "project": f"{row.label}  {folder}"}.get(by, row.label)


def _figures(row: UsageRow) -> dict[str, str]:
    tokens = row.tokens
    classes = map(compact, (tokens.prompt, tokens.completion, tokens.cached_read, tokens.cached_write))
    cost = money(row.cost_usd, row.unpriced_tokens)
    return dict(
        zip(_COLUMNS, (f"{row.sessions:,}", f"{row.turns:,}", *classes, f"{tokens.total:,}", cost), strict=True)
    )
