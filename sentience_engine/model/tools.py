"""The kinds of tool call that the rules judge. Each source sorts its agent's tools into these."""

from __future__ import annotations

from sentience_engine.model.value import Value
from sentience_engine.system.json_values import first_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATH_KEYS = ("file_path", "notebook_path", "filePath", "path", "relative_path", "filename", "file")
# The arguments that say most about a call, the most telling first.
TELLING_KEYS = (
    *("command", "sql", "url", "uri", "query", "pattern", *PATH_KEYS, "skill", "subject", "description", "title"),
    *("name", "channel", "to", "table", "id", "task_id", "taskId", "shell_id", "bash_id", "summary"),
)


class FileEdit(Value):
    """A change to one file: as a call asks for it, or as its result reports it. A source fills in what it knows."""

    path: str
    change: str = "modified"  # or added, deleted, renamed
    moved_to: str = ""
    old: str = ""  # the text that is replaced
    new: str = ""
    whole_file: bool = False  # `new` is all of the file
    every_match: bool = False
    hunks: str = ""  # a unified diff, from its first @@ line on
    file_before: str | None = None


class ToolCall(Value):
    name: str  # as the agent calls it
    arguments: dict[str, Any]  # as the agent gave them
    summary: str = ""  # the command, path, address or few words that stand for the call in a list


class ShellCall(ToolCall):
    command: str | None  # None if there is none to read, or it is not for a POSIX shell
    leaves_sandbox: bool = False


class FileRead(ToolCall):
    """Reads a file, or searches the files in a folder."""

    path: str
    is_search: bool = False
    glob: str = ""  # of the files that a search is limited to
    shows_contents: bool = True


class FileListing(ToolCall):
    """Looks at the names of files, and not into them."""


class FileWrite(ToolCall):
    edits: tuple[FileEdit, ...]
    shows_contents: bool = False  # it answers with the lines around the change


class FileUpload(ToolCall):
    """Sends local files away from the machine."""

    paths: tuple[str, ...]


class WebFetch(ToolCall):
    """Fetches a page or searches the web."""


class AgentCall(ToolCall):
    """Acts on the agent itself: its subagents, skills, plans, tasks and questions."""

    operation: str = "read"  # or execute, write
    on_own_notes: bool = False  # such as a to-do list
    starts_subagent: bool = False
    asks_user: bool = False
    discards_work: bool = False


class OtherCall(ToolCall):
    """A tool that the agent's makers did not write, as from an MCP server. It is judged by the words of its name."""

    server: str
    action: str


def other_call(name: str, arguments: dict[str, Any]) -> OtherCall:
    """A call of an outside tool that is named `mcp__server__action`, `server.action` or just `action`."""
    if name.startswith("mcp__"):
        server, _, action = name.removeprefix("mcp__").partition("__")
    else:
        server, _, action = name.partition(".")
    summary = first_text(arguments, (*TELLING_KEYS, *arguments))
    return OtherCall(name=name, arguments=arguments, summary=summary, server=server, action=action or name)
