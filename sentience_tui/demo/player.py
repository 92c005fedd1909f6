"""Plays a made-up session to the real hook, on a clock of its own, and writes its transcript as Claude Code would."""

import json
import random
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sentience_engine.checkpoints import layout
from sentience_engine.sources.claude_code.hook_events import HookCall
from sentience_engine.sources.claude_code.locations import claude_home
from sentience_engine.system.times import timestamp

Json = dict[str, Any]

MAIN_MODEL = "claude-sonnet-4-5-20250929"
SMALL_MODEL = "claude-haiku-4-5-20251001"
CACHE_SECONDS = 300
CHARACTERS_PER_TOKEN = 3


def session_id_of(title: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, title))


class Player:
    """Files are really read and written. No command is run: its output is given, and what it does."""

    def __init__(self, session_id: str, project: Path, start: float) -> None:
        self.project = project
        self.now = start
        self.branch = "main"
        self._session_id = session_id
        self._transcript = Path(claude_home("projects"), f"-{project.name}", f"{session_id}.jsonl")
        self._agent: str | None = None
        self._prompt_id: str | None = None
        self._random = random.Random(session_id)
        self._cached: dict[str | None, int] = {None: 0}  # tokens of each agent's context
        self._fresh: dict[str | None, int] = {None: 17_400}

    def prompt(self, text: str, after: float = 0) -> None:
        self.now += after
        if after > CACHE_SECONDS:
            self._fresh[None] += self._cached[None]
            self._cached[None] = 0
        self._prompt_id = self._id("prompt")
        self._hook("UserPromptSubmit", prompt=text)
        self._line("user", promptId=self._prompt_id, message={"role": "user", "content": text})

    def bash(self, command: str, output: str = "", **options: Any) -> None:
        self.call("Bash", {"command": command}, output, **options)

    def read(self, name: str, say: str = "") -> None:
        path = self.project / name
        self.call("Read", {"file_path": str(path)}, path.read_text(), say)

    def write(self, name: str, content: str, say: str = "") -> None:
        path = self.project / name
        given = {"file_path": str(path), "content": content}
        self.call("Write", given, "File created.", say, does=lambda: path.write_text(content))

    def edit(self, name: str, old: str, new: str, say: str = "") -> None:
        given = {"file_path": str(self.project / name), "old_string": old, "new_string": new}
        self.call("Edit", given, "Updated.", say, does=lambda: self.replace(name, old, new))

    def replace(self, name: str, old: str, new: str) -> None:
        path = self.project / name
        path.write_text(path.read_text().replace(old, new, 1))

    def call(
        self,
        tool: str,
        given: Json,
        output: str = "",
        say: str = "",
        took: float = 0.02,
        outcome: str = "ok",
        does: Callable[[], object] = lambda: None,
    ) -> None:
        call = self._start(tool, given, say)
        does()
        self.now += took
        self._finish(call, output, outcome, took)

    def subagent(self, kind: str, description: str, work: Callable[[], None], answer: str, say: str = "") -> None:
        call = self._start("Agent", {"description": description, "subagent_type": kind}, say)
        began = self.now
        agent = self._agent = self._id("a").replace("_", "")[:12]
        self._cached[agent] = 0
        self._fresh[agent] = 9_000
        self._file().parent.mkdir(parents=True, exist_ok=True)
        about = {"agentType": kind, "description": description, "toolUseId": call["tool_use_id"]}
        self._file().with_suffix(".meta.json").write_text(json.dumps(about))
        self._hook("SubagentStart", agent_type=kind)
        work()
        self._reply([{"type": "text", "text": answer}], "end_turn")
        self._hook("SubagentStop")
        self._agent = None
        self._finish(call, answer, "ok", self.now - began, agentId=agent)

    def stop(self, text: str) -> None:
        self._reply([{"type": "text", "text": text}], "end_turn")
        self._hook("Stop", last_assistant_message=text)

    def ask_permission(self, command: str) -> None:
        self._start("Bash", {"command": command})
        self._hook("PermissionRequest", tool_name="Bash")

    def end(self) -> None:
        self._hook("SessionEnd", reason="prompt_input_exit")

    def _start(self, tool: str, given: Json, say: str = "") -> Json:
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": self._id("toolu")}
        content: list[Json] = [{"type": "tool_use", "id": call["tool_use_id"], "name": tool, "input": given}]
        if say:
            content.insert(0, {"type": "text", "text": say})
        self._reply(content, "tool_use")
        self._hook("PreToolUse", **call)
        return call

    def _finish(self, call: Json, output: str, outcome: str, took: float, **response: str) -> None:
        milliseconds = round(took * 1000)
        if outcome == "refused":
            self._hook("PostToolBatch", tool_calls=[call | {"tool_response": output}])
        elif outcome == "failed":
            self._hook("PostToolUseFailure", **call, error=output, duration_ms=milliseconds)
        else:
            self._hook("PostToolUse", **call, tool_response={"stdout": output, **response}, duration_ms=milliseconds)
        result = {"type": "tool_result", "tool_use_id": call["tool_use_id"], "content": output}
        self._line("user", message={"role": "user", "content": [result | {"is_error": outcome != "ok"}]})
        self._fresh[self._agent] += len(output) // CHARACTERS_PER_TOKEN

    def _reply(self, content: list[Json], stop: str) -> None:
        self.now += self._random.uniform(2, 14)
        said = json.dumps(content).replace(str(self.project), "")
        written = 160 + len(said) // 2
        usage = {
            "input_tokens": 4,
            "output_tokens": written,
            "cache_read_input_tokens": self._cached[self._agent],
            "cache_creation_input_tokens": self._fresh[self._agent],
        }
        self._cached[self._agent] += self._fresh[self._agent]
        self._fresh[self._agent] = written + self._random.randint(50, 400)
        message = {"id": self._id("msg"), "model": SMALL_MODEL if self._agent else MAIN_MODEL, "stop_reason": stop}
        self._line("assistant", message=message | {"usage": usage, "content": content}, requestId=self._id("req"))

    def _line(self, kind: str, **fields: object) -> None:
        line = {"type": kind, "uuid": self._id("line"), "sessionId": self._session_id, "cwd": str(self.project)}
        line |= {"timestamp": timestamp(self.now), "gitBranch": self.branch}
        self._file().parent.mkdir(parents=True, exist_ok=True)
        with self._file().open("a") as file:
            file.write(json.dumps(line | fields) + "\n")

    def _hook(self, event: str, **fields: object) -> None:
        payload: Json = {"session_id": self._session_id, "transcript_path": str(self._transcript)}
        payload |= {"cwd": str(self.project), "hook_event_name": event}
        payload |= {"prompt_id": self._prompt_id, "agent_id": self._agent}
        # Work left to another process would run on the real clock, and could outlive the demo.
        with patch.object(time, "time", lambda: self.now), patch.object(layout, "start_detached"):
            HookCall(payload | fields).record()

    def _file(self) -> Path:
        if not self._agent:
            return self._transcript
        return self._transcript.with_suffix("") / "subagents" / f"agent-{self._agent}.jsonl"

    def _id(self, prefix: str) -> str:
        return f"{prefix}_{self._random.getrandbits(96):024x}"
