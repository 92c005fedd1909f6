"""A session along its working time: how busy it was, where its findings lie, and how its context grew."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from sentience_engine.analysis.report import Row, Turn
from sentience_engine.system.times import seconds

LONGEST_PAUSE_SECONDS = 60
MOST_POINTS = 3000


class Timeline(NamedTuple):
    """Positions run from 0 to 1. A long pause takes no more room than a short one, and a long session is sampled."""

    times: list[str]
    positions: list[float]  # of each of those times
    rows: list[Row]  # likewise
    findings: list[tuple[float, str]]  # position and severity
    context: list[tuple[float, int]]  # position and tokens

    def position(self, time: str) -> float:
        return self.positions[max(bisect_right(self.times, time) - 1, 0)] if self.times else 0

    def row_at(self, position: float) -> Row:
        return self.rows[max(bisect_right(self.positions, position) - 1, 0)]


def timeline_of(rows: Sequence[Row], turns: Sequence[Turn], flagged: Mapping[int, str]) -> Timeline:
    sample = sorted(rows[:: len(rows) // MOST_POINTS + 1], key=lambda row: row.time)
    times = [row.time for row in sample]
    moments = [seconds(time) or 0 for time in times]
    pauses = (min(max(later - earlier, 0.001), LONGEST_PAUSE_SECONDS) for earlier, later in pairwise(moments))
    elapsed = list(accumulate(pauses, initial=0.0)) if times else []
    line = Timeline(times, [each / (elapsed[-1] or 1) for each in elapsed], sample, [], [])
    if flagged:
        line.findings.extend({(line.position(row.time), flagged[row.index]) for row in rows if row.index in flagged})
    own = [turn for turn in turns if turn.agent is None]
    step = len(own) // MOST_POINTS + 1
    for at in range(0, len(own), step):
        largest = max(turn.tokens.context for turn in own[at : at + step])
        line.context.append((line.position(own[at].time), largest))
    return line
