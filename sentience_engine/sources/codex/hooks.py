"""Codex's hooks. It runs only those that the person has approved, and says nothing of the others."""

from __future__ import annotations

import json
from contextlib import suppress

from sentience_engine.sources import hooks
from sentience_engine.sources.codex.own_files import codex_home
from sentience_engine.system.json_values import object_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sentience_engine.model.events import Event
    from sentience_engine.model.messages import Message
    from sentience_engine.model.tools import ToolCall
    from sentience_engine.system.json_values import Json

_TIMEOUT_SECONDS = 10
_LONGEST_AT_END = 3  # that Codex allows


class CodexHooks(hooks.Hooks):
    approval = 'Start codex, and trust them when it says "Hooks need review".'

    def __init__(self) -> None:
        self.moments = {
            "UserPromptSubmit": hooks.PROMPT,
            "PreToolUse": hooks.BEFORE_CALL,
            "PostToolUse": hooks.AFTER_CALL,
            "PermissionRequest": hooks.WAITING,
            "Stop": hooks.STOP,
            "SessionEnd": hooks.END,
        }

    def settings_file(self) -> str:
        return codex_home("hooks.json")

    def handler(self, event: str, command: str) -> Json:
        timeout = _LONGEST_AT_END if event == "SessionEnd" else _TIMEOUT_SECONDS
        return {"type": "command", "command": command, "timeout": timeout}

    def tool_of(self, payload: Json) -> ToolCall:
        from sentience_engine.model.tools import AgentCall
        from sentience_engine.sources.codex.tools import parse_tool

        name = text_of(payload, "tool_name")
        arguments = object_of(payload, "tool_input")
        if name == "Bash":
            return parse_tool("exec_command", arguments)
        if name == "apply_patch":
            return parse_tool(name, {"input": text_of(arguments, "command")})
        if name.startswith("mcp__"):
            return parse_tool(name, arguments)
        return AgentCall(name=name, arguments=arguments)

    def latest_steps(self, payload: Json) -> Iterable[Message | Event]:
        from sentience_engine.sources.codex.rollout import RolloutReader

        return RolloutReader(text_of(payload, "transcript_path"), last_bytes=hooks.TAIL_BYTES).read().steps

    def needs_other_logs(self, log_path: str) -> bool:
        from sentience_engine.sources.codex.rollout_file import RolloutLines, header_of

        with suppress(OSError):
            for _, first_line in RolloutLines(log_path):
                return bool(header_of(first_line).get("forked_from_id"))
        return False

    def switched_off(self) -> str:
        features = object_of(_config(), "features")
        off = [name for name in ("hooks", "codex_hooks") if features.get(name) is False]
        return f"features.{off[0]} in {codex_home('config.toml')}" if off else ""

    def is_approved(self, event: str, position: tuple[int, int], handler: Json) -> bool:
        """Codex notes a digest of each approved hook, so a changed one needs approving again. This only reads it."""
        import os
        import re
        from hashlib import sha256

        name = re.sub("(?<=.)(?=[A-Z])", "_", event).lower()
        identity = {"event_name": name, "hooks": [{"async": False} | handler]}
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        expected = f"sha256:{sha256(text.encode(errors='replace')).hexdigest()}"
        states = object_of(object_of(_config(), "hooks"), "state")
        files = {self.settings_file(), os.path.join(os.path.realpath(codex_home()), "hooks.json")}
        noted = [object_of(states, f"{file}:{name}:{position[0]}:{position[1]}") for file in files]
        return any(state.get("trusted_hash") == expected and state.get("enabled") is not False for state in noted)


def _config() -> Json:
    import tomllib

    with suppress(OSError, ValueError), open(codex_home("config.toml"), encoding="utf-8-sig") as file:
        return tomllib.loads(file.read())
    return {}
