"""Translates one of OpenCode's sessions into messages and events. To OpenCode, a subagent is a session too."""

from __future__ import annotations

import posixpath
import re

from sentience_engine.model.events import Compacted, Stopped, Titled, TurnUsage
from sentience_engine.model.messages import Call, Prompt, Reply
from sentience_engine.sources.opencode.tools import parse_tool, result_of
from sentience_engine.sources.threads import Thread
from sentience_engine.system import times
from sentience_engine.system.json_values import count_of, first_text, object_of, objects_in, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.events import Counts
    from sentience_engine.system.json_values import Json

_PART_NAMES = "text tool step-start step-finish reasoning patch snapshot file agent subtask retry compaction"
_KNOWN_PARTS = frozenset(_PART_NAMES.split())
_UNTITLED = ("New session - ", "Child session - ")
_SUBAGENT_TITLE = re.compile(r"(.*) \(@(\S+) subagent\)")
_OWN_GATEWAY = "opencode"  # which passes on the makers' prices
_YEAR_9999 = 253_402_300_000_000


class SessionReader:
    def __init__(self, session_id: str, session: Json, as_subagent: bool) -> None:
        self._info = object_of(session, "info")
        self._messages = objects_in(session.get("messages"))
        self.project = text_of(self._info, "directory")
        self.thread = Thread(session_id, as_subagent)
        self.thread.time = self.started = _time_of(self._info, "created")

    def read(self) -> Thread:
        for number, message in enumerate(self._messages):
            info = object_of(message, "info")
            parts = objects_in(message.get("parts"))
            if self._is_copy(message):
                continue
            self.thread.time = _time_of(info, "created") or self.thread.time
            if not info or not all(parts):
                self.thread.add_gap(f"damaged:{number}", f"message {number + 1} of the session is damaged")
            if info.get("role") == "user":
                self._take_user(info, parts)
            elif info.get("role") == "assistant":
                self._take_response(info, parts)
            elif info:
                self.thread.add_unknown(first_text(info, ("role", "type")), may_be_an_act=True)
            for part in parts:
                if part and text_of(part, "type") not in _KNOWN_PARTS:
                    self.thread.add_unknown(text_of(part, "type"), may_be_an_act="state" in part)
        self._take_title(text_of(self._info, "title"))
        return self.thread

    def read_copies(self) -> Thread:
        """What a fork took over from its parent."""
        copies = list(filter(self._is_copy, self._messages))
        return SessionReader(self.thread.id, {"messages": copies}, as_subagent=False).read()

    def _is_copy(self, message: Json) -> bool:
        """A fork copies its parent's messages under new ids, but with their times."""
        return "" < _time_of(object_of(message, "info"), "created") < self.started

    def _take_title(self, title: str) -> None:
        named = _SUBAGENT_TITLE.fullmatch(title)
        if self.thread.agent:
            self.thread.description, self.thread.role = named.groups() if named else (title, "")
        elif title and not title.startswith(_UNTITLED) and self.thread.steps:
            self.thread.add(Titled(title=title, rank=1))

    def _take_user(self, info: Json, parts: list[Json]) -> None:
        message_id = text_of(info, "id")
        for part in _of_type("compaction", parts):
            self.thread.add(Compacted(line_id=message_id, trigger="auto" if part.get("auto") else "manual"))
        texts = [text_of(part, "text") for part in _of_type("text", parts) if not part.get("synthetic")]
        text = "\n".join(texts + [text_of(part, "prompt") for part in _of_type("subtask", parts)]).strip()
        if re.fullmatch(r'"(?:[^"\\]|\\.)*+"', text, re.DOTALL):  # `opencode run` quotes an argument with spaces
            text = text[1:-1].replace('\\"', '"')
        if text:
            self.thread.add(Prompt(id=message_id, text=text, kind="task" if self._info.get("parentID") else "human"))

    def _take_response(self, info: Json, parts: list[Json]) -> None:
        """Early releases put all the steps for a prompt in one message, whose own tokens are only the last step's."""
        steps = 0
        calls: list[str] = []
        reply = None
        for part in parts:
            if part.get("type") == "text" and _is_reply(part, info):
                reply = Reply(id=text_of(part, "id"), text=text_of(part, "text"))
                self.thread.add(reply)
            elif part.get("type") == "tool" and object_of(part, "state").get("status") != "pending":
                calls.append(self._take_call(part, text_of(object_of(info, "path"), "cwd") or self.project))
                reply = None
            elif part.get("type") == "step-finish" and object_of(part, "tokens"):
                self._add_turn(info, steps, object_of(part, "tokens"), calls)
                steps += 1
                calls = []
        if not steps:
            self._add_turn(info, 0, object_of(info, "tokens"), calls)
        self.thread.time = _time_of(info, "completed") or self.thread.time
        error = object_of(info, "error")
        if error.get("name") == "MessageAbortedError":
            self.thread.add(Stopped(line_id=text_of(info, "id"), interrupted=True))
        elif error:
            said = text_of(object_of(error, "data"), "message") or text_of(error, "name")
            self.thread.add_failure(text_of(info, "id"), said)
        elif reply and _time_of(info, "completed") and info.get("finish") != "tool-calls":
            reply.ends_turn = True

    def _take_call(self, part: Json, cwd: str) -> str:
        call_id = text_of(part, "id")  # some providers give the same `callID` in every turn
        state = object_of(part, "state")
        arguments = object_of(state, "input")
        tool = parse_tool(text_of(part, "tool"), arguments)
        if text_of(arguments, "workdir"):
            cwd = posixpath.join(cwd, arguments["workdir"])
        self.thread.time = _time_of(state, "start") or self.thread.time
        self.thread.add(Call(id=call_id, tool=tool, cwd=cwd))
        result = result_of(call_id, state, tool)
        if result:
            self.thread.time = _time_of(state, "end") or self.thread.time
            self.thread.add(result)
        return call_id

    def _add_turn(self, info: Json, step: int, tokens: Json, calls: list[str]) -> None:
        message_id = text_of(info, "id")
        provider = text_of(info, "providerID")
        given = tokens | object_of(tokens, "cache")
        self.thread.check_counts(f"{message_id}:{step}", given, "input", "output", "reasoning", "read", "write")
        counts = _counts_of(tokens)
        if not any(counts):
            return  # the response has not ended, or never did
        turn = TurnUsage(
            id=f"{message_id}:{step}" if step else message_id,
            model=text_of(info, "modelID"),
            provider="unknown" if provider == _OWN_GATEWAY else provider,
            counts=counts,
            calls=tuple(calls),
            from_log=True,
        )
        self.thread.add(turn)


def _is_reply(part: Json, info: Json) -> bool:
    """Text that is still arriving is not one yet, and nor is compaction's summary."""
    is_whole = _time_of(part, "end") or _time_of(info, "completed")
    is_own = not part.get("synthetic") and info.get("summary") is not True
    return bool(is_whole and is_own and text_of(part, "text").strip())


def _counts_of(tokens: Json) -> Counts:
    """Reasoning was once counted inside the output, and is now beside it. The total shows which."""
    cache = object_of(tokens, "cache")
    prompt = count_of(tokens, "input")
    output = count_of(tokens, "output")
    read = count_of(cache, "read")
    written = count_of(cache, "write")
    reasoning = count_of(tokens, "reasoning")
    if count_of(tokens, "total") >= prompt + output + read + written + reasoning or reasoning > output:
        output += reasoning
    return prompt, output, read, written


def _of_type(kind: str, parts: list[Json]) -> list[Json]:
    return [part for part in parts if part.get("type") == kind]


def _time_of(fields: Json, key: str) -> str:
    milliseconds = object_of(fields, "time").get(key)
    is_time = isinstance(milliseconds, int | float) and 0 < milliseconds < _YEAR_9999
    return times.timestamp(fields["time"][key] / 1000) if is_time else ""
