"""Builds Claude Code sessions for tests: transcripts, and hook calls run in this process."""

import json
import uuid
from datetime import UTC, datetime, timedelta

from sentience_engine.history import sessions
from sentience_engine.history.session_import import import_session
from sentience_engine.record import catalog
from sentience_engine.record.format import record_path
from sentience_engine.sources.claude_code.hook_events import HookCall
from sentience_engine.sources.registry import default_source

MODEL = "claude-sonnet-4-5-20250929"
LONG_AGO = datetime(2026, 3, 1, 9, tzinfo=UTC)


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


class Client:
    """Writes a transcript as Claude Code does. While `hooked`, it calls the hook too, and uses the real clock."""

    def __init__(self, project, session_id=None, hooked=True, clock=LONG_AGO):
        self.project, self.id, self.hooked, self.clock = project, session_id or str(uuid.uuid4()), hooked, clock
        self.transcript = project.parent / ".claude" / "projects" / f"-{project.name}" / f"{self.id}.jsonl"
        self.prompt_id = None

    def file(self, agent=None):
        return self.transcript.with_suffix("") / "subagents" / f"agent-{agent}.jsonl" if agent else self.transcript

    def line(self, type, agent=None, **fields):
        self.clock = datetime.now(UTC) if self.hooked else self.clock + timedelta(seconds=1)
        line = {"type": type, "uuid": str(uuid.uuid4()), "sessionId": self.id, "cwd": str(self.project)}
        line |= {"timestamp": self.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z")}
        line |= {"isSidechain": bool(agent), **fields}
        self.file(agent).parent.mkdir(parents=True, exist_ok=True)
        with self.file(agent).open("a") as file:
            file.write(json.dumps(line) + "\n")
        return line

    def payload(self, event, agent=None, **fields):
        common = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": str(self.project)}
        return {**common, "hook_event_name": event, "prompt_id": self.prompt_id, "agent_id": agent, **fields}

    def hook(self, event, agent=None, **fields):
        if self.hooked:
            HookCall(self.payload(event, agent, **fields)).record()

    def prompt(self, text):
        self.prompt_id = str(uuid.uuid4())
        self.hook("UserPromptSubmit", prompt=text)
        return self.line("user", promptId=self.prompt_id, message={"role": "user", "content": text})

    def reply(self, content, tokens=(10, 20, 300, 4000), agent=None, id=None, model=MODEL, stop="end_turn", **usage):
        keys = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        message = {"id": id or new_id("msg"), "model": model, "stop_reason": stop}
        message |= {"usage": dict(zip(keys, tokens, strict=True)) | usage}
        message["content"] = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return self.line("assistant", agent, message=message, requestId=new_id("req"))

    def call(self, tool, error=None, agent=None, tokens=(10, 20, 300, 4000), output="done", **tool_input):
        """One turn with one call. Returns the call's id."""
        call_id = new_id("toolu")
        call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": call_id}
        self.reply(
            [{"type": "tool_use", "id": call_id, "name": tool, "input": tool_input}], tokens, agent, stop="tool_use"
        )
        self.hook("PreToolUse", agent, **call)
        if error:
            self.hook("PostToolUseFailure", agent, **call, error=error, duration_ms=12)
        else:
            self.hook("PostToolUse", agent, **call, tool_response={"stdout": output}, duration_ms=12)
        result = {"type": "tool_result", "tool_use_id": call_id, "content": error or output, "is_error": bool(error)}
        self.line("user", agent, message={"role": "user", "content": [result]}, toolUseResult={"stdout": output})
        return call_id

    def begin(self, tool, **tool_input):
        """A call's line alone. Returns the call's id."""
        call_id = new_id("toolu")
        self.reply([{"type": "tool_use", "id": call_id, "name": tool, "input": tool_input}], stop="tool_use")
        return call_id

    def answer(self, call_id, text, is_error=False, **response):
        """A result's line alone, with the tool's own response."""
        result = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": is_error}
        self.line("user", message={"content": [result]}, toolUseResult=response)

    def bash(self, command, **options):
        return self.call("Bash", command=command, **options)

    def edit(self, path, **options):
        return self.call("Edit", file_path=str(self.project / path), old_string="a", new_string="b", **options)

    def finish(self, text="Done.", end=True):
        self.reply(text)
        self.hook("Stop", last_assistant_message=text)
        if end:
            self.hook("SessionEnd", reason="other")

    def import_(self):
        import_session(default_source().log_at(self.id, str(self.transcript)))
        return self

    @property
    def record(self):
        return self.project / record_path(self.id)

    def events(self):
        return [json.loads(line) for line in self.record.read_bytes().splitlines()]

    def report(self):
        return sessions.report(catalog.find(self.id))

    def rows(self):
        return sessions.read(catalog.find(self.id), keep_rows=True).state.trace.rows

    def totals(self):
        return self.report().overview.totals

    def findings(self):
        return [(finding.rule, finding.severity) for finding in self.report().findings]
