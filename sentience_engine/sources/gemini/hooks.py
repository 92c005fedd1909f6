"""Gemini CLI's hooks. Their payloads name neither a call nor a subagent."""

from __future__ import annotations

import os

from sentience_engine.sources import hooks
from sentience_engine.sources.gemini.own_files import gemini_home
from sentience_engine.system.json_comments import read_commented
from sentience_engine.system.json_values import object_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sentience_engine.model.events import Event
    from sentience_engine.model.messages import Message
    from sentience_engine.model.tools import ToolCall
    from sentience_engine.system.json_values import Json

_TIMEOUT_MILLISECONDS = 10_000
_MOST_CHATS = 4  # the latest ones, among which a call is looked for


class GeminiHooks(hooks.Hooks):
    allows_comments = True

    def __init__(self) -> None:
        self.moments = {
            "BeforeAgent": hooks.PROMPT,
            "BeforeTool": hooks.BEFORE_CALL,
            "AfterTool": hooks.AFTER_CALL,
            "Notification": hooks.WAITING,
            "AfterAgent": hooks.STOP,
            "SessionEnd": hooks.END,
        }

    def settings_file(self) -> str:
        return gemini_home("settings.json")

    def handler(self, event: str, command: str) -> Json:
        return {"name": "sentience", "type": "command", "command": command, "timeout": _TIMEOUT_MILLISECONDS}

    def tool_of(self, payload: Json) -> ToolCall:
        from sentience_engine.sources.gemini.tools import parse_tool

        return parse_tool(text_of(payload, "tool_name"), object_of(payload, "tool_input"), "")

    def latest_steps(self, payload: Json) -> Iterable[Message | Event]:
        from sentience_engine.sources.gemini.chat import Chat
        from sentience_engine.sources.gemini.locations import files_beside

        main = text_of(payload, "transcript_path")
        paths = sorted([main, *files_beside(main, text_of(payload, "session_id"))], key=os.path.getmtime)
        return Chat("", paths[-_MOST_CHATS:], last_bytes=hooks.TAIL_BYTES).read("").steps

    def switched_off(self) -> str:
        config = object_of(read_commented(self.settings_file()), "hooksConfig")
        disabled = config.get("disabled")
        if config.get("enabled") is False:
            return f"hooksConfig.enabled in {self.settings_file()}"
        if isinstance(disabled, list) and "sentience" in disabled:
            return f"hooksConfig.disabled in {self.settings_file()}"
        return ""
