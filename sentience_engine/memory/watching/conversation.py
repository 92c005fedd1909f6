"""A stretch of a session's transcript, as masked exchanges."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from msgspec.json import decode

from sentience_engine.masking.colours import without_colours
from sentience_engine.masking.secrets import excerpt
from sentience_engine.memory.evidence import SHELLS
from sentience_engine.memory.records import Exchange, Step
from sentience_engine.sources.claude_code.tools import parse_tool
from sentience_engine.sources.claude_code.transcript import Line as Entry
from sentience_engine.sources.claude_code.transcript import PromptLine as Prompt
from sentience_engine.sources.claude_code.transcript import ReplyLine as Reply
from sentience_engine.sources.claude_code.transcript import ResultLine as Result
from sentience_engine.sources.claude_code.transcript import Transcript
from sentience_engine.system.json_values import text_of

TEXT_CHARACTERS = 4_000
COMMAND_CHARACTERS = 1_000
QUIET_OUTPUT_CHARACTERS = 300
_LOOKBACKS = (1 << 18, 1 << 20, 1 << 22, 1 << 24)
_MASKED_FROM_END = 1 << 16


class Turn(NamedTuple):
    """A prompt and the main thread's entries after it, not yet masked."""

    prompt: Prompt
    entries: list[Entry]


def size_of(path: str | None) -> int:
    return os.path.getsize(path) if path and os.path.isfile(path) else 0


def turns_from(path: str, offset: int, earlier: int) -> list[Turn]:
    """The turns from `offset` on, after at most `earlier` of those before it."""
    if not os.path.isfile(path):
        raise FileNotFoundError(f"there is no transcript at {path}")
    offset = min(offset, size_of(path))
    for lookback in _LOOKBACKS:
        start = max(offset - lookback, 0)
        entries = takewhile(lambda entry: entry.offset < offset, Transcript(path, start, decode))
        prompts = [entry.offset for entry in entries if _is_typed(entry)]
        if len(prompts) >= earlier or start == 0:
            break
    return _turns(Transcript(path, min(prompts[-earlier:], default=offset), decode))


def recent_commands(path: str | None) -> list[Exchange]:
    """The last few prompts and their commands. A prompt waits for this, so it reads a bounded amount."""
    if not (path and (size := size_of(path))):
        return []
    opening = Turn(Prompt("", "", False, False), [])  # the stretch may begin in mid-turn
    turns = _turns(Transcript(path, max(size - _LOOKBACKS[1], 0), decode), opening)[-4:]
    return [Exchange(prompt_text(turn.prompt.text), steps=_commands(turn.entries)) for turn in turns if turn.entries]


def to_exchange(turn: Turn, label: str, project: str | None) -> Exchange:
    # Imported here, as it brings the shell parser and only a draft needs it.
    from sentience_engine.rules.describe import describe
    from sentience_engine.rules.scope import Places, home_of

    results, steps = _results(turn.entries), []
    places_at = cache(lambda cwd: Places(cwd, project or cwd, home_of(cwd)))
    for reply in (entry for entry in turn.entries if isinstance(entry, Reply)):
        if reply.text.strip():
            steps.append(Step(prompt_text(reply.text)))
        for call_id, tool, arguments in reply.calls:
            places = places_at(reply.cwd or project or "/")
            act = describe(parse_tool(tool, arguments), places)
            inside = f"{places.project}/"
            step = _call(tool, act.target if tool in SHELLS else act.target.removeprefix(inside), results.get(call_id))
            if step.outcome == "ok":
                step.changed = [excerpt(path.removeprefix(inside), 300) for path in act.changes[:20]]
            steps.append(step)
    return Exchange(prompt_text(turn.prompt.text), label, steps)


def prompt_text(text: str) -> str:
    return _ends(text.strip(), TEXT_CHARACTERS)


def shorten(masked: str, limit: int) -> str:
    """Keeps both ends: an error's cause is as often last as first."""
    return masked if len(masked) <= limit else f"{masked[: limit // 2]}\n…\n{masked[len(masked) - limit // 2 :]}"


def _ends(text: str, limit: int) -> str:
    text = without_colours(text)
    # Masked before it is cut, so that no secret loses the part that gives it away.
    if len(text) <= 2 * _MASKED_FROM_END:
        return shorten(excerpt(text, 4 * _MASKED_FROM_END), limit)
    return shorten(excerpt(text, limit) + excerpt(text[-_MASKED_FROM_END:], 2 * _MASKED_FROM_END), limit)


def _is_typed(entry: Entry) -> bool:
    return isinstance(entry, Prompt) and not entry.is_command and not entry.agent


def _turns(entries: Iterable[Entry], *opening: Turn) -> list[Turn]:
    turns, seen = list(opening), set()
    for entry in entries:
        if isinstance(entry, Prompt) and _is_typed(entry):
            if not entry.id or entry.id not in seen:
                turns.append(Turn(entry, []))
            seen.add(entry.id)
        elif turns and not entry.agent and isinstance(entry, Reply | Result):
            turns[-1].entries.append(entry)
    return turns


def _results(entries: list[Entry]) -> dict[str, Result]:
    return {entry.call_id: entry for entry in entries if isinstance(entry, Result)}


def _commands(entries: list[Entry]) -> list[Step]:
    results = _results(entries)
    calls = [call for entry in entries if isinstance(entry, Reply) for call in entry.calls if call[1] in SHELLS]
    return [
        _call(tool, text_of(arguments, "command"), results.get(call_id))
        for call_id, tool, arguments in calls[-20:]
        if isinstance(arguments, dict)
    ]


def _call(tool: str, target: str, result: Result | None) -> Step:
    step = Step(excerpt(target, COMMAND_CHARACTERS), excerpt(tool, 100) or "tool", "unknown")
    if result:
        step.outcome = result.outcome
        # What a file holds, or a search found, is not part of the struggle.
        if result.outcome != "ok":
            step.output = _ends(result.text, TEXT_CHARACTERS)
        elif tool in SHELLS:
            step.output = excerpt(without_colours(result.text), QUIET_OUTPUT_CHARACTERS)
    return step
