"""How Full Trace came to be narrowed, by a link or a query, and the way back."""

from typing import NamedTuple

from sentience_engine.analysis import trace_filter
from sentience_engine.analysis.report import Report, Row
from sentience_tui.views.text import count
from sentience_tui.widgets.trace import TraceView


class Step(NamedTuple):
    pane: str
    row: Row | None
    test: trace_filter.Test | None
    label: str
    was_following: bool


class Trail:
    def __init__(self, trace: TraceView) -> None:
        self.steps: list[Step] = []
        self.query = ""  # the last one, which n and N still look for once it is cleared
        self.label = ""  # of what narrows the trace now
        self._trace = trace

    @property
    def is_filtered(self) -> bool:
        return bool(self._trace.test) and self.label == self.query

    def title(self) -> str:
        trace, snapshot = self._trace, self._trace.snapshot
        parts = ["Raw events" if trace.is_raw else "Full Trace"]
        if snapshot and trace.test and not trace.is_raw:
            parts.append(f"{self.label[:40]} · {len(trace.rows):,} of {count(len(snapshot.rows), 'row')}")
        if snapshot and snapshot.progress == 1 and snapshot.report.overview.state != "ended":
            parts += trace.status
        return " · ".join(parts)

    def leave(self, pane: str) -> None:
        trace = self._trace
        self.steps.append(Step(pane, trace.row, trace.test, self.label, trace.is_following))
        trace.stop_following()

    def go_back(self, pane: str) -> str:
        """Returns the pane to go back to, from `pane`."""
        trace, step = self._trace, self.steps.pop() if self.steps else Step("trace", None, None, "", False)
        if pane != "detail":
            stays = self.label == self.query and step.pane == "trace"  # on the row that a filter found
            self.label = step.label
            trace.narrow_to(step.test, at=None if stays and trace.row else step.row)
            if step.was_following and not stays:
                trace.action_bottom()
        return step.pane

    def forget(self) -> None:
        self.steps, self.label, self._trace.test = [], "", None

    def narrow(self, label: str, test: trace_filter.Test, at: Row | None) -> None:
        self.label = label
        self._trace.narrow_to(test, at=at)

    def filter(self, query: str) -> None:
        self.query = self.label = query
        self._trace.narrow_to(self.matcher() if query.strip() else None, trace_filter.plain_words(query))

    def matcher(self) -> trace_filter.Test:
        """Asks the newest report each time, so that findings and subagents that arrive later match too."""
        query, trace = self.query, self._trace
        made: tuple[Report, trace_filter.Test] | None = None

        def test(row: Row) -> bool:
            nonlocal made
            if (snapshot := trace.snapshot) and not (made and made[0] is snapshot.report):
                made = snapshot.report, trace_filter.matcher(query, snapshot.report, snapshot.flagged)
            return bool(made and made[1](row))

        return test

    def next_row(self, test: trace_filter.Test, step: int) -> Row | None:
        """Among all rows, hidden ones too, and going round the end."""
        rows, here = self._trace.snapshot.rows if self._trace.snapshot else [], self._trace.row
        at = next((at for at, row in enumerate(rows) if row is here), -1)
        onward = rows[at + 1 :] + rows[: at + 1] if step > 0 else (rows[at:] + rows[:at])[::-1]
        return next(filter(test, onward), None)
