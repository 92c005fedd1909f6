"""What each hook does. This runs for every prompt and command, so the adviser is loaded only when there is work."""

from __future__ import annotations

import os

from sentience_engine.memory.hooks import backlog
from sentience_engine.system.json_values import object_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sentience_engine.memory.hooks.adviser import Adviser
    from sentience_engine.memory.settings import Settings

PROMPT = "UserPromptSubmit"
CALL_ENDS = ("PostToolUse", "PostToolUseFailure")


def listen(event: str, payload: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """Returns what to tell Claude Code."""
    if event in CALL_ENDS:
        return _after_call(event, payload, settings)
    log = _field(payload, "transcript_path")
    if event != "SessionEnd" or os.path.exists(log):  # a session that was closed unused has no log
        backlog.add(_field(payload, "session_id"), log)
    return _before_prompt(payload, settings) if event == PROMPT else {}


def _before_prompt(payload: dict[str, Any], settings: Settings) -> dict[str, Any]:
    from sentience_engine.memory.complaints import reports_fault, says_it_persists
    from sentience_engine.memory.store import idle_check
    from sentience_engine.sources.claude_code import message_patterns

    prompt = message_patterns.human_prompt(text_of(payload, "prompt"))
    if not prompt or message_patterns.looks_like_command(prompt):
        return {}
    answer: dict[str, Any] = {}
    is_fault = reports_fault(prompt) or says_it_persists(prompt)
    if (is_fault or settings.on_every_prompt) and idle_check.has_experiences(settings.database):
        answer = _adviser(PROMPT, payload, settings).on_prompt(prompt, is_fault)
    if waiting := idle_check.drafts_to_announce(settings.database, _field(payload, "session_id")):
        drafts = "1 draft is" if waiting == 1 else f"{waiting} drafts are"
        reminder = f"Sentinel: {drafts} waiting for review: sentience memory review"
        answer["systemMessage"] = f"{answer.get('systemMessage', '')}\n{reminder}".strip()
    return answer


def _after_call(event: str, payload: dict[str, Any], settings: Settings) -> dict[str, Any]:
    command = text_of(object_of(payload, "tool_input"), "command")
    has_failed = event == "PostToolUseFailure"
    if payload.get("is_interrupt") or not (has_failed or "|" in command or ";" in command):
        return {}

    from sentience_engine.memory.signatures import hidden_errors
    from sentience_engine.memory.store import idle_check

    response = object_of(payload, "tool_response")
    output = text_of(payload, "error") or f"{text_of(response, 'stdout')}\n{text_of(response, 'stderr')}"
    if not (idle_check.has_experiences(settings.database) and (has_failed or hidden_errors(output))):
        return {}
    return _adviser(event, payload, settings).on_call(_field(payload, "tool_use_id"), command, output, has_failed)


def _adviser(event: str, payload: dict[str, Any], settings: Settings) -> Adviser:
    from sentience_engine.memory.hooks.adviser import Adviser

    # The working folder follows the agent's `cd`, and this variable does not.
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or _field(payload, "cwd") or None
    return Adviser(event, settings, _field(payload, "session_id"), folder, _field(payload, "transcript_path"))


def _field(payload: dict[str, Any], key: str) -> str:
    return text_of(payload, key)[:4096].encode(errors="replace").decode()
