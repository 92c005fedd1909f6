"""A conversation as a source reads it from an agent's log or hooks.

Messages hold text as the agent wrote it, whole and unmasked. Capture makes events of them, and the archive keeps them.
"""

from __future__ import annotations

from sentience_engine.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.tools import FileEdit, ToolCall


class Message(Value):
    id: str  # the same at every reading, and unique among the session's messages of its class
    time: str = ""
    agent: str | None = None  # the subagent's id


class Prompt(Message):
    text: str
    # human, command (a slash command), scheduled (a wake-up), or task (what another agent asked this one to do)
    kind: str = "human"
    prompt_id: str = ""  # the id that the client's hooks give it
    branch: str = ""
    permission_mode: str = ""


class Remark(Message):
    """The person's words that start no turn: an answer, a reason for refusing a call, or a command of their own.

    The archive keeps these, and the record only a command that holds a credential.
    """

    text: str
    call_id: str = ""  # of the call that it ended


class Reply(Message):
    text: str
    turn_id: str = ""
    ends_turn: bool = False  # the agent stopped here, and waits for the person


class Call(Message):
    tool: ToolCall
    cwd: str = ""
    branch: str = ""
    permission_mode: str = ""


class Result(Message):
    """The end of the call with the same id."""

    outcome: str = "ok"  # or failed, refused, interrupted
    output: str = ""  # what the model was shown, errors included
    shown_length: int | None = None  # if it was shown only the start of that
    edits: tuple[FileEdit, ...] = ()
    duration_ms: int | None = None
    started_subagent: str = ""
    in_background: bool = False  # the call has only started; another Result follows if its end is ever reported
    task_id: str = ""  # by which the agent knows the call in the background
    ends_background: bool = False  # this is that other Result


class History(Message):
    """What is never stored, and only shows which values are secrets, such as the conversation that a fork continues."""

    id: str = "history"
    messages: tuple[Message, ...]
