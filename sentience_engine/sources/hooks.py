"""The hooks of an agent whose log is the only account of its calls.

They add what a log cannot: a checkpoint before each call, and word that the agent waits or has ended. They record no
call themselves, so none is counted twice.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sentience_engine.model.events import Event
    from sentience_engine.model.messages import Message
    from sentience_engine.model.tools import ToolCall
    from sentience_engine.system.json_values import Json

PROMPT = "prompt"
BEFORE_CALL = "before_call"
AFTER_CALL = "after_call"
WAITING = "waiting"
STOP = "stop"
END = "end"

TAIL_BYTES = 1 << 19  # how much of a log's end a hook reads


class Hooks:
    """Payloads must have `hook_event_name`, `session_id`, `cwd` and `transcript_path`."""

    moments: dict[str, str]  # each event to wire, and which of the moments above it is
    approval = ""  # what the person must do before the hooks run
    allows_comments = False  # in its settings file

    def settings_file(self) -> str:
        raise NotImplementedError

    def handler(self, event: str, command: str) -> Json:
        """The entry for one event in the settings file."""
        raise NotImplementedError

    def tool_of(self, payload: Json) -> ToolCall:
        raise NotImplementedError

    def latest_steps(self, payload: Json) -> Iterable[Message | Event]:
        """The end of the log, with the same call ids as a whole reading gives."""
        raise NotImplementedError

    def needs_other_logs(self, log_path: str) -> bool:
        """Whether reading this log means reading others too, such as that of a fork's parent."""
        return False

    def switched_off(self) -> str:
        """The setting that keeps every hook from running, and where it is; empty if there is none."""
        return ""

    def is_approved(self, event: str, position: tuple[int, int], handler: Json) -> bool:
        """`position` is that of the handler's group among the event's, and its own in that group."""
        return True
