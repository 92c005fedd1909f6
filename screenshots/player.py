"""Plays a made-up session to the real hook, on a clock of its own, and writes its transcript as Claude Code would."""

import json
import random
import time
from pathlib import Path
from unittest.mock import patch

from sentience_engine.sources.claude_code.hook_events import HookCall
from sentience_engine.system.times import timestamp

MAIN_MODEL, SMALL_MODEL = "claude-sonnet-4-5-20250929", "claude-haiku-4-5-20251001"


class Player:
    def __init__(self, session_id, project, transcript, start):
        self.id, self.project, self.transcript, self.now = session_id, project, Path(transcript), start
        self.agent = self.prompt_id = None
        self._random = random.Random(session_id)
        self._context = {None: 17_400}
        self._fresh = {None: 17_400}

    def prompt(self, text, after=40):
        self.now += after
        self.prompt_id = self._id("prompt")
        self._hook("UserPromptSubmit", prompt=text)
        self._line("user", promptId=self.prompt_id, message={"role": "user", "content": text})

    def bash(self, command, output="", **options):
        self.call("Bash", {"command": command}, output, **options)

    def read(self, path, output="(the file's lines)", **options):
        self.call("Read", {"file_path": self._path(path)}, output, **options)

    def write(self, path, content, **options):
        self.call("Write", {"file_path": self._path(path), "content": content}, "File created.", **options)

    def edit(self, path, old, new, **options):
        self.call("Edit", {"file_path": self._path(path), "old_string": old, "new_string": new}, "Updated.", **options)

    def call(self, tool, given, output="", say="", took=0.02, outcome="ok"):
        call = self.start(tool, given, say)
        self.now += took
        self._finish(call, output, outcome, took)

    def start(self, tool, given, say=""):
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": self._id("toolu")}
        use = {"type": "tool_use", "id": call["tool_use_id"], "name": tool, "input": given}
        self._reply([{"type": "text", "text": say}, use] if say else [use], "tool_use")
        self._hook("PreToolUse", **call)
        return call

    def subagent(self, kind, description, work, answer, say=""):
        call, began = self.start("Agent", {"description": description, "subagent_type": kind}, say), self.now
        agent = self.agent = self._id("a").replace("_", "")[:12]
        self._context[agent] = self._fresh[agent] = 9_000
        self._file().parent.mkdir(parents=True, exist_ok=True)
        about = {"agentType": kind, "description": description, "toolUseId": call["tool_use_id"]}
        self._file().with_suffix(".meta.json").write_text(json.dumps(about))
        self._hook("SubagentStart", agent_type=kind)
        work()
        self._reply([{"type": "text", "text": answer}], "end_turn")
        self._hook("SubagentStop")
        self.agent = None
        self._finish(call, answer, "ok", self.now - began, agentId=agent)

    def stop(self, text):
        self._reply([{"type": "text", "text": text}], "end_turn")
        self._hook("Stop", last_assistant_message=text)

    def ask_permission(self, command):
        self.start("Bash", {"command": command})
        self._hook("PermissionRequest", tool_name="Bash")

    def compact(self):
        self._line("system", subtype="compact_boundary", compactMetadata={"trigger": "auto"})
        self._context[None] = self._fresh[None] = 21_000

    def end(self):
        self._hook("SessionEnd", reason="prompt_input_exit")

    def _finish(self, call, output, outcome, took, **response):
        if outcome == "refused":
            self._hook("PostToolBatch", tool_calls=[call | {"tool_response": output}])
        else:
            event = "PostToolUse" if outcome == "ok" else "PostToolUseFailure"
            told = {"tool_response": response} if outcome == "ok" else {"error": output}
            self._hook(event, **call, **told, duration_ms=round(took * 1000))
        result = {"type": "tool_result", "tool_use_id": call["tool_use_id"], "content": output}
        self._line("user", message={"role": "user", "content": [result | {"is_error": outcome != "ok"}]})

    def _reply(self, content, stop):
        self.now += self._random.uniform(2, 14)
        fresh, context = self._fresh[self.agent], self._context[self.agent]
        usage = {"input_tokens": 4, "output_tokens": 60 + len(json.dumps(content)) // 2}
        usage |= {"cache_read_input_tokens": context - fresh, "cache_creation_input_tokens": fresh}
        self._fresh[self.agent] = self._random.randint(900, 7000)
        self._context[self.agent] += self._fresh[self.agent]
        message = {"id": self._id("msg"), "model": SMALL_MODEL if self.agent else MAIN_MODEL, "stop_reason": stop}
        self._line("assistant", message=message | {"usage": usage, "content": content}, requestId=self._id("req"))

    def _line(self, kind, **fields):
        line = {"type": kind, "uuid": self._id("line"), "sessionId": self.id, "cwd": self.project}
        self._file().parent.mkdir(parents=True, exist_ok=True)
        with self._file().open("a") as file:
            print(json.dumps(line | {"timestamp": timestamp(self.now)} | fields), file=file)

    def _hook(self, event, **fields):
        payload = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": self.project}
        payload |= {"hook_event_name": event, "prompt_id": self.prompt_id, "agent_id": self.agent}
        with patch.object(time, "time", lambda: self.now):
            HookCall(payload | fields).record()

    def _file(self):
        own = self.transcript.with_suffix("") / "subagents" / f"agent-{self.agent}.jsonl"
        return own if self.agent else self.transcript

    def _path(self, path):
        return path if path.startswith("/") else f"{self.project}/{path}"

    def _id(self, prefix):
        return f"{prefix}_{self._random.getrandbits(96):024x}"
