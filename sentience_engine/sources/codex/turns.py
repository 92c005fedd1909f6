"""Counts each response of the model once, from whichever of its two reports a rollout has."""

from __future__ import annotations

from sentience_engine.model.events import TurnUsage
from sentience_engine.model.messages import Call, Reply
from sentience_engine.system.json_values import count_of, object_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.events import Event
    from sentience_engine.model.messages import Message
    from sentience_engine.sources.threads import Thread
    from sentience_engine.system.json_values import Json

# Any other provider is the user's own name for a gateway to OpenAI's API.
_PROVIDERS = ("azure", "openrouter", "amazon-bedrock", "ollama", "lmstudio", "oss")
_SPEEDS = {"fast": "priority", "default": "", "auto": ""}
_COUNTS = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens")


class Turns:
    def __init__(self, thread: Thread, header: Json) -> None:
        provider = text_of(header, "model_provider")
        self._provider = provider if provider in _PROVIDERS else "openai"
        self._thread = thread
        self._model = ""
        self._speed = ""
        self._has_records = False
        self._total: object = None
        self._starts_at_parents_total = "history_base" in header
        self._count = 0

    def take_settings(self, settings: Json) -> None:
        self._model = text_of(settings, "model") or self._model
        if "service_tier" in settings:
            tier = text_of(settings, "service_tier")
            self._speed = _SPEEDS.get(tier, tier)

    def take_record(self, record: Json) -> None:
        self._has_records = True
        self._add(text_of(record, "response_id"), text_of(record, "model"), object_of(record, "usage"))

    def take_count(self, event: Json, is_copy: bool = False) -> None:
        """A `token_count` event is sent again at other times, so only a new total means a new response."""
        info = object_of(event, "info")
        total = object_of(info, "total_token_usage")
        if not total or total == self._total:
            return
        is_inherited = self._starts_at_parents_total and self._total is None and not self._has_answered()
        self._total = total
        usage = object_of(info, "last_token_usage")
        is_estimate = not usage.get("input_tokens") and not usage.get("output_tokens")
        if not (self._has_records or is_copy or is_inherited or is_estimate):
            self._add("", "", usage)

    def _has_answered(self) -> bool:
        return any(isinstance(step, Call | Reply) for step in self._thread.steps)

    def _add(self, response_id: str, model: str, usage: Json) -> None:
        self._count += 1
        self._thread.check_counts(str(self._count), usage, *_COUNTS)
        read = count_of(usage, "cached_input_tokens")
        written = count_of(usage, "cache_write_input_tokens")
        prompt = max(0, count_of(usage, "input_tokens") - read - written)
        turn = TurnUsage(
            id=response_id or f"{self._thread.id}:{self._count}",
            model=model or self._model,
            provider=self._provider,
            speed=self._speed,
            counts=(prompt, count_of(usage, "output_tokens"), read, written),
            from_log=True,
        )
        self._thread.add(turn)


def link_calls(steps: list[Message | Event], late: set[str]) -> None:
    """Gives each turn the calls that came before it, and the `late` ones that its script ran after it."""
    turn = None
    calls: list[str] = []
    for step in steps:
        if isinstance(step, TurnUsage):
            turn = step
            turn.calls = tuple(calls)
            calls.clear()
        elif isinstance(step, Call) and step.id in late and turn and not calls:
            turn.calls += (step.id,)
        elif isinstance(step, Call):
            calls.append(step.id)
