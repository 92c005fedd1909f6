"""What the memory keeps. All text in these records is already masked, and times are UTC."""

from __future__ import annotations

import os
import time
from typing import Literal

from msgspec import Struct

from sentience_engine.system.times import timestamp

Outcome = Literal["resolved", "abandoned", "unknown"]

# Who wrote a summary, when no language model did.
EXTRACTED = "embedded"
EDITED = "you"


def now(hours_ago: float = 0) -> str:
    return timestamp(time.time() - hours_ago * 3600)


def new_id() -> str:
    return os.urandom(4).hex()


class Summary(Struct, kw_only=True):
    problem: str
    failed_approaches: list[str] = []
    solution: str | None = None
    lessons: list[str] = []
    error_signatures: list[str] = []

    @property
    def text(self) -> str:
        """What is embedded and searched."""
        return "\n".join(filter(None, [self.problem, *self.failed_approaches, self.solution, *self.lessons]))

    @property
    def has_advice(self) -> bool:
        """Whether it holds a fix, a known dead end or the user's own lesson."""
        return bool(self.solution or self.failed_approaches or self.lessons)


class Experience(Summary, kw_only=True):
    """One revision of a confirmed summary. It came from a session or from a file."""

    id: str
    revision: int = 1
    reason: str = ""
    created_at: str
    updated_at: str
    project: str | None = None
    session_id: str | None = None
    file: str | None = None
    summarised_by: str
    other_projects: list[str] = []
    """Where its earlier revisions were learnt."""
    general: bool = False
    """The user lets an agent see it in every project."""
    error_keys: list[str] = []
    """The errors whose sightings count for it."""


class Step(Struct, omit_defaults=True):
    """A reply, or with `tool` a call: `text` is then its command or path."""

    text: str
    tool: str | None = None
    outcome: str | None = None
    output: str = ""
    changed: list[str] = []
    is_command: bool = False


class Exchange(Struct):
    """A prompt and what the assistant did about it.

    The label is normal, frustrated, resolution or abandonment, or `earlier` for part of a previous struggle.
    """

    prompt: str
    label: str = "normal"
    steps: list[Step] = []


class Draft(Struct, kw_only=True):
    """A lesson that waits for review. The session and transcript are those that its summary came from."""

    id: str
    session_id: str
    outcome: Outcome
    project: str | None
    created_at: str
    summary: Summary
    summarised_by: str = EXTRACTED
    error_key: str
    fix_key: str = ""
    recalled: list[str] = []
    outlasted: list[str] = []
    """Recalled experiences after which the trouble went on."""
    transcript: list[Exchange] = []

    @property
    def problem(self) -> str:
        return self.summary.problem

    @property
    def text(self) -> str:
        return self.summary.text


class Sighting(Struct, kw_only=True):
    """One time that an error was met. Its keys are digests, so it holds none of a session's text."""

    id: str
    session_id: str
    time: str
    error_key: str
    fix_key: str
    """Empty if it was not mended."""
    calls: int
    cost_usd: float | None


class Toll(Struct):
    """What an error has cost in all. The dollars are None if no turn of it had a price."""

    times: int = 0
    sessions: int = 0
    calls: int = 0
    cost_usd: float | None = None


class Advice(Struct):
    """A recall, and what followed it."""

    session_id: str
    episode_id: str | None
    """What called for it: the failed call's id, or the prompt's digest."""
    experience_id: str
    outcome: Literal["unknown", "effective", "ineffective", "not relevant"]
    time: str
