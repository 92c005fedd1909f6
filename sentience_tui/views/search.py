"""Search hits under their sessions; for a file, who changed it apart from who read it."""

from collections.abc import Iterator
from itertools import groupby

from sentience_engine.archive.query import Query
from sentience_engine.history.filters import project_name
from sentience_engine.history.hits.ranking import Hit
from sentience_engine.history.search import Results
from sentience_tui.views.pane import BLANK, Line, Pane, Span, marked, sentence
from sentience_tui.views.text import cells, count, fit, local, one_line

_ACCESS = {"changed": "Changed by", "maybe changed": "Calls to change it that did not succeed", "read": "Read by"}
_IN_RESULTS = ("output", "error", "edit")  # these hits show their call, and the match under it


def search_results(results: Results, query: Query, width: int, filtered: bool = False) -> Pane:
    """A session's line links to ("session", its id), and a hit's to ("hit", its position in the results)."""
    if not results.searched and not filtered:
        from sentience_tui.views.sessions import HOW_TO_START  # it brings in the types of a report

        return Pane([sentence(f"No sessions to search yet. {HOW_TO_START}")])
    lines = list(_lines(results, query, width))
    if results.without_conversation and query.text:
        sessions = count(results.without_conversation, "session")
        lines.append(sentence(f"Replies and output were not kept, so not searched, for {sessions}.", "muted"))
    if results.hits:
        shown = count(len(results.hits), "hit")
        first = shown.removeprefix("1 ")
        ending = f"The first {first}; add --all for the rest." if results.more else f"{shown}."
        return Pane([*lines, sentence(ending, "muted")])
    quoted = query.text if '"' in query.text else f'"{query.text}"'
    what = f" for {quoted}" if query.text else ""
    narrowed = ", with these filters" if filtered else ""
    return Pane([sentence(f"No hits{what} in {count(results.searched, 'session')}{narrowed}."), *lines])


def _lines(results: Results, query: Query, width: int) -> Iterator[Line]:
    for access, numbered in groupby(enumerate(results.hits), lambda each: each[1].access):
        if access:
            yield Line(body=(_ACCESS[access], "heading"))
        sessions: dict[str, list[tuple[int, Hit]]] = {}
        for position, hit in numbered:
            sessions.setdefault(hit.session_id, []).append((position, hit))
        for session_id, hits in sessions.items():
            first = hits[0][1]
            left = ((f" {session_id[:12]}  ", "muted"), (f"{project_name(first.project)[:30]}  ", "accent"))
            yield Line(left, (first.title or "", "heading"), link=("session", session_id))
            for position, hit in hits:
                yield from (Line(spans, link=("hit", str(position))) for spans in _hit(hit, query, width))
            yield BLANK


def _hit(hit: Hit, query: Query, width: int) -> Iterator[tuple[Span, ...]]:
    left = (f"   {local(hit.time):<16}  {fit(one_line(hit.tool or hit.kind), 9)} ", "muted")
    right = (f"  {hit.failure}" if hit.failure else "", "bad")
    room = width - cells(left[0]) - cells(right[0])
    inside = f"{hit.project}/" if hit.project and hit.kind not in ("prompt", "reply") else ""
    has_two_lines = hit.kind in _IN_RESULTS and hit.tool
    text = hit.text if has_two_lines else hit.snippet
    if hit.kind == "changes":
        text = ", ".join(path.removeprefix(inside) for path in hit.text.split("\n"))
    yield left, *_highlighted(text.removeprefix(inside), "", query, room), right
    if has_two_lines:
        label = (f"{'':<21}{hit.kind:>9} ", "muted")
        yield label, *_highlighted(hit.snippet, "bad" if hit.failure else "", query, width - len(label[0]))


def _highlighted(text: str, style: str, query: Query, room: int) -> list[Span]:
    """The text in exactly `room` cells, from late enough that its first match is in sight."""
    text = one_line(text[: 4 * max(room, 100)])
    marks = query.marks(text)
    spans = marked([(text, style)], marks)
    if len(spans) > 1 and cells(text) > room and cells(spans[0][0] + spans[1][0]) > room * 3 // 4:
        text = f"…{text[max(len(spans[0][0]) - room // 6, 0) :]}"
    return marked([(fit(text, room), style)], marks)
