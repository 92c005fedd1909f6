"""What the memory keeps. All text in these records is already masked, and times are UTC."""

from __future__ import annotations

import os
import time
from typing import Literal

from msgspec import Struct

from sentience_engine.system.times import timestamp

Outcome = Literal["resolved", "abandoned", "unknown"]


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


class Step(Struct, omit_defaults=True):
    """A reply, or with `tool` a call: `text` is then its command or path."""

    text: str
    tool: str | None = None
    outcome: str | None = None
    output: str = ""
    changed: list[str] = []


class Exchange(Struct):
    """A prompt and what the assistant did about it. The label `earlier` marks part of a previous episode."""

    prompt: str
    label: str = "normal"
    steps: list[Step] = []


class Episode(Struct, kw_only=True):
    """A struggle in one session, from its first frustrated prompt until it is saved as a draft."""

    id: str
    session_id: str
    project: str | None
    transcript_path: str | None
    transcript_size: int
    """Where the transcript ended when the episode opened."""
    turns_since_last: int | None
    """Prompts since the session's previous episode, if it had one."""
    flagged_at: str
    updated_at: str
    outcome: Outcome = "unknown"
    exchanges: list[Exchange] = []
    """What the hooks saw, which makes a draft even with no transcript."""
    recalled: list[str] = []
    outlasted: list[str] = []
    """Recalled experiences after which the frustration went on."""

    @property
    def is_over(self) -> bool:
        return self.outcome != "unknown"


class Draft(Struct, kw_only=True):
    """An episode that waits for review. It has its episode's id."""

    id: str
    session_id: str
    problem: str
    outcome: Outcome
    project: str | None
    created_at: str
    recalled: list[str] = []
    outlasted: list[str] = []
    transcript: list[Exchange] = []


class Advice(Struct):
    """A recall, and how the episode ended after it."""

    session_id: str
    episode_id: str | None
    experience_id: str
    outcome: Literal["unknown", "effective", "ineffective"]
    time: str
