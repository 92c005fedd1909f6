"""Teaches a coding agent when to run the report and what to do with it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from sentience_engine.errors import SentienceError
from sentience_engine.quality.json_files import read_text, write_shared
from sentience_engine.quality.setup.managed_section import find_section, read_verbatim, with_section

TARGETS = {
    "claude-code": "CLAUDE.md",
    "claude-code-skill": ".claude/skills/sentiness/SKILL.md",
    "codex": "AGENTS.md",
    "codex-skill": ".agents/skills/sentiness/SKILL.md",
    "gemini": "GEMINI.md",
}
START, END = "<!-- sentiness:start -->", "<!-- sentiness:end -->"
FRONT_MATTER = """\
---
name: sentiness
description: Runs this project's quality checks. Use when a session starts, after edits, and before finishing.
---

"""


def require_known(agents: Sequence[str]) -> None:
    for agent in agents:
        if agent not in TARGETS:
            raise SentienceError(f"There is no agent '{agent}'. The agents are: {', '.join(TARGETS)}.")


def install_skills(root: Path, agents: Sequence[str]) -> dict[str, object]:
    require_known(agents)
    lesson = read_text(Path(__file__).with_name("skill.md"))
    results = []
    for agent in agents:
        path = root / TARGETS[agent]
        if agent.endswith("-skill"):
            text = FRONT_MATTER + lesson
        else:
            text = read_verbatim(path)
            text = with_section(text, find_section(text, START, END, path), f"{START}\n{lesson}{END}")
        results.append({"agent": agent, "targetPath": str(path), "changed": write_shared(path, text)})
    return {"results": results}
