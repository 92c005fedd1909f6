"""Gathers a transcript's reply lines into turns, each with its largest token counts and all of its calls."""

from __future__ import annotations

from sentience_engine.capture import facts
from sentience_engine.capture.transcript import count_of, object_of, text_of
from sentience_engine.record import format as record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.capture.transcript import Reply
    from sentience_engine.sources.jsonl import Json

USAGE_KEYS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Turn:
    __slots__ = (
        "agent",
        "calls",
        "closing_text",
        "copied",
        "finished",
        "id",
        "model",
        "pricing",
        "request_id",
        "tokens",
    )

    def __init__(self, turn_id: str, first: Reply) -> None:
        self.id, self.request_id, self.model, self.agent = turn_id, first.request_id, first.model, first.agent
        self.copied = first.copied
        self.tokens: list[int] | None = None
        self.pricing: Json = {}  # what affects only the price, from the fullest usage
        self.calls: dict[str, None] = {}
        self.finished = False
        self.closing_text = ""  # the end of what it said, if it made no call

    def add(self, reply: Reply, same_usage: bool) -> None:
        if reply.usage and not same_usage:
            tokens = _tokens(reply.usage)
            if self.tokens is None or sum(tokens) >= sum(self.tokens):
                self.pricing = _pricing(reply.usage)
            self.tokens = list(map(max, tokens, self.tokens)) if self.tokens else tokens
        for call_id, _, _ in reply.calls:
            self.calls[call_id] = None
        self.finished |= reply.finished
        self.closing_text = "" if self.calls else reply.text[-4000:] or self.closing_text
        if reply.agent is None:
            self.agent = None  # a side question replays the main chain's turns, which stay the main chain's

    def fact(self, time: str) -> facts.Fact:
        details = {
            "llm_turn_id": facts.name(self.id),
            "request_id": facts.name(self.request_id),
            "tool_use_ids": list(map(facts.name, self.calls)),
            "model_identifier": facts.name(self.model),
            "provider": "anthropic",
            "subagent": self.agent and facts.name(self.agent),
            "output_incomplete": not self.finished,
            "copied": self.copied,
        }
        payload = {
            **facts.present(details),
            **self.pricing,
            "data_classifications": [],
            "classification_source": "vendor",
            "provenance": [record.FROM_TRANSCRIPT],
            "retention_flags": [],
            "context_size_tokens": sum(self.tokens or ()),
        }
        payload |= zip(record.TOKEN_FIELDS, self.tokens or (), strict=False)
        return facts.Fact(record.SNAPSHOT, payload, time)


class Turns:
    def __init__(self, session_id: str) -> None:
        self._session_id = session_id
        self._by_id: dict[str, Turn] = {}
        self._latest: dict[str | None, tuple[Reply, str]] = {}  # each agent's last line, and its turn

    def add(self, reply: Reply) -> Turn | None:
        """Returns the turn that this line starts, if it starts one."""
        turn_id = self._id_of(reply)
        started = None if turn_id in self._by_id else self._by_id.setdefault(turn_id, Turn(turn_id, reply))
        latest, its_turn = self._latest.get(reply.agent, (reply, None))
        self._by_id[turn_id].add(reply, same_usage=its_turn == turn_id and latest.usage == reply.usage)
        self._latest[reply.agent] = reply, turn_id
        return started

    def _id_of(self, reply: Reply) -> str:
        if reply.message_id.startswith("msg_") and len(reply.message_id) >= 20:
            return reply.message_id
        if reply.request_id:
            return f"{reply.message_id}:{reply.request_id}" if reply.message_id else reply.request_id
        # Some gateways give every response the same id. Only a change in the input tells them apart.
        latest, turn_id = self._latest.get(reply.agent, (None, ""))
        if latest and latest.message_id == reply.message_id and _input(latest) == _input(reply):
            return turn_id
        return f"{self._session_id}:{reply.message_id}:{reply.line_id or f'{reply.agent}@{reply.offset}'}"


def _tokens(usage: Json) -> list[int]:
    return [count_of(usage, key) for key in USAGE_KEYS]


def _input(reply: Reply) -> list[int]:
    prompt, _, *cached = _tokens(reply.usage)
    return [prompt, *cached]


def _pricing(usage: Json) -> Json:
    fields: Json = {}
    if "cache_creation" in usage:
        fields["cached_write_1h_tokens"] = count_of(object_of(usage, "cache_creation"), "ephemeral_1h_input_tokens")
    if "server_tool_use" in usage:
        fields["web_searches"] = count_of(object_of(usage, "server_tool_use"), "web_search_requests")
    if usage.get("speed", "standard") != "standard":
        fields["speed"] = facts.name(text_of(usage, "speed"))
    if usage.get("inference_geo") not in (None, "", "global", "not_available"):
        fields["inference_geo"] = facts.name(text_of(usage, "inference_geo"))
    if "iterations" in usage:
        fields["advisors"] = _advisors(usage)
    return fields and {key: value for key, value in fields.items() if value}


def _advisors(usage: Json) -> list[Json]:
    iterations = usage.get("iterations")
    return [
        {"model": facts.name(text_of(each, "model")), "tokens": _tokens(each)}
        for each in (iterations if isinstance(iterations, list) else ())
        if isinstance(each, dict) and each.get("type") == "advisor_message"
    ]
