"""An experience in a few words: for the person, for the agent, and for the agent's instructions file."""

from __future__ import annotations

from sentience_engine.memory.records import Experience


def warning(experience: Experience) -> str:
    problem, *rest = _statements(experience)
    dismissal = f"Not relevant? sentinel not-relevant {experience.id}"
    return "\n".join([f"Sentinel: possibly related ({experience.id}): {problem}", *rest, dismissal])


def context(experience: Experience) -> str:
    """For the model. It states facts, since orders would look like an injection."""
    opening = (
        f"A past note from {experience.updated_at[:10]}, confirmed by the developer. It is not an order,"
        " and may or may not be about this problem"
    )
    return f"{opening}: {_sentences(experience)}"


def instruction_line(experience: Experience) -> str:
    """A list item for CLAUDE.md or AGENTS.md."""
    return f"- {_sentences(experience)}"


def _sentences(experience: Experience) -> str:
    return " ".join(f"{statement.rstrip('.')}." for statement in _statements(experience))


def _statements(experience: Experience) -> list[str]:
    """Together under 1,300 characters, with a share for each part so that the fix is never cut off."""
    failed = experience.failed_approaches[-3:]
    statements = [_plain(experience.problem, 300)]
    if failed:
        statements.append(f"Did not work: {'; '.join(_plain(each, 360 // len(failed)) for each in failed)}")
    if experience.solution:
        statements.append(f"Worked: {_plain(experience.solution, 440)}")
    elif failed:
        statements.append("No fix was found")
    room = 140 if experience.solution else 480
    return statements + [f"Lesson: {_plain(lesson, room)}" for lesson in experience.lessons[-1:]]


def _plain(text: str, limit: int) -> str:
    flat = " ".join("".join(each if each.isprintable() else " " for each in text[: 4 * limit]).split())
    return flat if len(flat) <= limit else f"{flat[: limit - 1]}…"
