"""Finds the prompts that older clients left only as operations on their queue."""

from __future__ import annotations

from sentience_engine.sources.claude_code.message_patterns import human_prompt
from sentience_engine.system.hashing import digest
from sentience_engine.system.json_values import object_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json


class PromptQueue:
    """What is typed during a turn is enqueued. `dequeue` starts a turn with it, and `remove` adds it to this one.

    Newer clients write an attachment after `remove`. That there is none shows only when the model answers.
    """

    def __init__(self) -> None:
        self._waiting: list[Json] = []
        self._removed: list[Json] = []

    def lines_missing_before(self, fields: Json) -> list[Json]:
        """The attachments that a newer client would have written before this line of the main chain."""
        kind = fields.get("type")
        if kind == "queue-operation":
            self._operate(fields)
        elif kind == "attachment" and object_of(fields, "attachment").get("type") == "queued_command":
            self._removed.clear()
        elif kind == "assistant" and self._removed:
            removed, self._removed = self._removed, []
            return [_as_attachment(each) for each in removed if each.get("content")]
        return []

    def _operate(self, fields: Json) -> None:
        operation = fields.get("operation")
        if operation == "enqueue":
            self._waiting.append(fields)
        elif operation == "popAll":  # the person took them back, to edit them
            self._waiting.clear()
        elif operation in ("dequeue", "remove") and self._waiting:
            oldest = min(self._waiting, key=_is_from_the_client)  # its own notices wait behind the person's prompts
            self._waiting.remove(oldest)
            if operation == "remove" and "content" not in fields:  # a client that names it also attaches it
                self._removed.append(oldest | {"removed_at": fields.get("timestamp")})


def _is_from_the_client(enqueued: Json) -> bool:
    content = enqueued.get("content")
    return isinstance(content, str) and human_prompt(content) is None


def _as_attachment(enqueued: Json) -> Json:
    return {
        "type": "attachment",
        "uuid": digest(f"{text_of(enqueued, 'timestamp')}\n{enqueued['content']!a}"),
        "timestamp": enqueued["removed_at"],
        "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": enqueued["content"]},
    }
