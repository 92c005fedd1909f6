"""Gathers a transcript's reply lines into turns, each with its largest token counts and all of its calls."""

from __future__ import annotations

from sentience_engine.capture.observer import name
from sentience_engine.model.events import TurnUsage
from sentience_engine.system.json_values import count_of, object_of, objects_in, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.events import Counts
    from sentience_engine.sources.claude_code.bare_replies import BareReply
    from sentience_engine.sources.claude_code.transcript import ReplyLine
    from sentience_engine.system.json_values import Json

    Line = ReplyLine | BareReply


class Turns:
    """A turn's event is made at its first line, and goes on being filled in by its later ones."""

    def __init__(self, session_id: str) -> None:
        self._session_id = session_id
        self._by_id: dict[str, TurnUsage] = {}
        self._latest: dict[str | None, tuple[Line, str]] = {}  # each agent's last line, and its turn's id

    @property
    def so_far(self) -> list[TurnUsage]:
        return list(self._by_id.values())

    def add(self, line: Line) -> tuple[TurnUsage, bool]:
        """Returns the line's turn, and whether the line starts it."""
        turn_id = self._id_of(line)
        turn = self._by_id.get(turn_id)
        is_new = turn is None
        if turn is None:
            turn = self._by_id[turn_id] = _new_turn(turn_id, line)
        if line.usage:
            self._take_usage(turn, turn_id, line)
        for call_id in line.call_ids:
            if (call := name(call_id)) not in turn.calls:
                turn.calls += (call,)
        if line.stop_reason:
            turn.output_incomplete = False
        if line.agent is None:
            turn.agent = None  # a side question replays the main chain's turns, which stay the main chain's
        self._latest[line.agent] = line, turn_id
        return turn, is_new

    def _take_usage(self, turn: TurnUsage, turn_id: str, line: Line) -> None:
        if line.model and line.model != turn.model and name(line.model) != turn.model:  # it fell back, and began again
            turn.model = name(line.model)
            turn.counts = None
            _drop_pricing(turn)
        if not turn.counts:
            turn.counts = _counts(line.usage)
            _take_pricing(turn, line.usage)
            return
        previous, previous_turn = self._latest.get(line.agent, (line, ""))
        if previous_turn == turn_id and previous.usage == line.usage:
            return
        counts = _counts(line.usage)
        if sum(counts) >= sum(turn.counts):
            _drop_pricing(turn)
            _take_pricing(turn, line.usage)
        prompt, completion, cached_read, cached_write = map(max, counts, turn.counts)
        turn.counts = (prompt, completion, cached_read, cached_write)

    def _id_of(self, line: Line) -> str:
        if line.message_id.startswith("msg_") and len(line.message_id) >= 20:
            return line.message_id
        if line.request_id:
            return ":".join(filter(None, [line.message_id, line.request_id]))
        # Some gateways give every response the same id. Only a change in the input tells them apart.
        previous, turn_id = self._latest.get(line.agent, (None, ""))
        if previous and previous.message_id == line.message_id and _continues(previous, line):
            return turn_id
        place = line.id or f"{line.agent}@{line.offset}"
        return f"{self._session_id}:{line.message_id}:{place}"


def _new_turn(turn_id: str, first: Line) -> TurnUsage:
    return TurnUsage(
        id=name(turn_id),
        time=first.time,
        request_id=name(first.request_id),
        model=name(first.model),
        provider="anthropic",
        agent=first.agent and name(first.agent),
        from_log=True,
        copied=first.copied,
        output_incomplete=True,
    )


def _drop_pricing(turn: TurnUsage) -> None:
    """Undoes `_take_pricing`, which sets these only if the usage has them."""
    turn.web_searches = 0
    turn.speed = turn.region = ""
    turn.advisors = ()


def _take_pricing(turn: TurnUsage, usage: Json) -> None:
    """What affects only the price comes from the fullest usage."""
    turn.cached_write_1h = count_of(object_of(usage, "cache_creation"), "ephemeral_1h_input_tokens")
    if "server_tool_use" in usage:
        turn.web_searches = count_of(object_of(usage, "server_tool_use"), "web_search_requests")
    if usage.get("speed") not in (None, "standard"):
        turn.speed = name(text_of(usage, "speed"))
    if usage.get("inference_geo") not in (None, "", "global", "not_available"):
        turn.region = name(text_of(usage, "inference_geo"))
    if iterations := usage.get("iterations"):
        consulted = [each for each in objects_in(iterations) if each.get("type") == "advisor_message"]
        turn.advisors = tuple([(name(text_of(each, "model")), _counts(each)) for each in consulted])


def _counts(usage: Json) -> Counts:
    return (
        count_of(usage, "input_tokens"),
        count_of(usage, "output_tokens"),
        count_of(usage, "cache_read_input_tokens"),
        count_of(usage, "cache_creation_input_tokens"),
    )


def _continues(previous: Line, line: Line) -> bool:
    """A gateway may give no counts before a response's last line."""
    had_no_counts = not previous.stop_reason and not any(_input(previous))
    return had_no_counts or _input(previous) == _input(line)


def _input(line: Line) -> list[int]:
    prompt, _, *cached = _counts(line.usage)
    return [prompt, *cached]
