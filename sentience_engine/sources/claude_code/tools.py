"""Sorts Claude Code's tools, under their current and their former names, into the neutral kinds."""

from __future__ import annotations

from sentience_engine.model import tools
from sentience_engine.model.tools import PATH_KEYS, TELLING_KEYS, FileEdit
from sentience_engine.system.json_values import first_text, objects_in, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sentience_engine.system.json_values import Json

SUBAGENT_TOOLS = ("Agent", "Task", "dispatch_agent", "Workflow")
_QUESTION_TOOLS = ("AskUserQuestion", "ExitPlanMode")


def parse_tool(name: str, given: object) -> tools.ToolCall:
    """Any input is accepted."""
    arguments = given if isinstance(given, dict) else {}
    if isinstance(given, str):
        arguments = {"input": given}
    if name not in BUILT_IN:
        return tools.other_call(name, arguments)
    tool = BUILT_IN[name](name, arguments)
    tool.summary = tool.summary or first_text(arguments, TELLING_KEYS) or _few_words(arguments)
    return tool


def _few_words(arguments: Json) -> str:
    """For a call with no telling argument: the size of its list, or the first line of its text."""
    for key, value in arguments.items():
        if isinstance(value, list):
            return f"{key}: {len(value)}"
        if key in ("plan", "prompt", "message") and isinstance(value, str):
            return value.lstrip("# \n").partition("\n")[0]
    return ""


def _posix_shell(name: str, arguments: Json) -> tools.ToolCall:
    command = text_of(arguments, "command") or None
    leaves_sandbox = arguments.get("dangerouslyDisableSandbox") is True
    return tools.ShellCall(name=name, arguments=arguments, command=command, leaves_sandbox=leaves_sandbox)


def _other_shell(name: str, arguments: Json) -> tools.ToolCall:
    return tools.ShellCall(name=name, arguments=arguments, command=None)


def _read(name: str, arguments: Json) -> tools.ToolCall:
    return tools.FileRead(name=name, arguments=arguments, path=first_text(arguments, PATH_KEYS))


def _search(name: str, arguments: Json) -> tools.ToolCall:
    return tools.FileRead(
        name=name,
        arguments=arguments,
        path=first_text(arguments, PATH_KEYS),
        is_search=True,
        glob=first_text(arguments, ("glob", "include")),
        shows_contents=arguments.get("output_mode") not in ("files_with_matches", "count"),
    )


def _listing(name: str, arguments: Json) -> tools.ToolCall:
    return tools.FileListing(name=name, arguments=arguments)


def _write(name: str, arguments: Json) -> tools.ToolCall:
    path = first_text(arguments, PATH_KEYS)
    edits: tuple[FileEdit, ...] = ()
    if path:
        edits = tuple(_edit(path, each) for each in objects_in(arguments.get("edits")) or [arguments])
    return tools.FileWrite(name=name, arguments=arguments, edits=edits, shows_contents=name.endswith("Edit"))


def _edit(path: str, given: Json) -> FileEdit:
    if "content" in given:
        return FileEdit(path=path, new=text_of(given, "content"), whole_file=True)
    return FileEdit(
        path=path,
        old=text_of(given, "old_string"),
        new=first_text(given, ("new_string", "new_source")),
        every_match=given.get("replace_all") is True,
    )


def _web(name: str, arguments: Json) -> tools.ToolCall:
    return tools.WebFetch(name=name, arguments=arguments)


def _sending(name: str, arguments: Json) -> tools.ToolCall:
    """These tools also list and fetch, and only then name a file that is not local."""
    action = first_text(arguments, ("action", "method"))
    paths: list[object] = []
    if action in ("", "publish", "upload_asset", "project_write"):
        for key in ("file_path", "file_paths", "local_path", "files", "attachments"):
            given = arguments.get(key)
            paths += given if isinstance(given, list) else [given]
    files = tuple(path for path in paths if path and isinstance(path, str))
    if files:
        return tools.FileUpload(name=name, arguments=arguments, paths=files, summary=" ".join(files))
    operation = "write" if "write" in action or "delete" in action else "read"
    return tools.AgentCall(name=name, arguments=arguments, operation=operation)


def _exit_worktree(name: str, arguments: Json) -> tools.ToolCall:
    """Without `discard_changes`, the client refuses to remove a worktree that holds work."""
    tool = tools.AgentCall(name=name, arguments=arguments, operation="execute", summary=text_of(arguments, "action"))
    if tool.summary == "remove" and arguments.get("discard_changes") is True:
        tool.discards_work = True
        tool.summary = "remove the worktree and discard its changes"
    return tool


def _agent_tool(operation: str, on_own_notes: bool = False) -> Callable[[str, Json], tools.ToolCall]:
    def parse(name: str, arguments: Json) -> tools.ToolCall:
        return tools.AgentCall(
            name=name,
            arguments=arguments,
            operation=operation,
            on_own_notes=on_own_notes,
            starts_subagent=name in SUBAGENT_TOOLS,
            asks_user=name in _QUESTION_TOOLS,
        )

    return parse


_NAMES = {
    _posix_shell: "Bash Monitor",
    _other_shell: "PowerShell REPL",
    _read: "Read View NotebookRead ReadNotebook",
    _search: "Grep GrepTool",
    _listing: "Glob GlobTool LS LSP",
    _write: "Write Edit MultiEdit Replace NotebookEdit NotebookEditCell",
    _web: "WebFetch WebFetchTool WebSearch web_search web_fetch",
    _sending: "Artifact Projects SendUserFile SendUserMessage Brief",
    _exit_worktree: "ExitWorktree",
    _agent_tool("execute"): """
        Agent Task dispatch_agent Workflow Skill SlashCommand SendMessage TaskStop KillShell KillBash RemoteTrigger
        EnterWorktree""",
    _agent_tool("read"): """
        ToolSearch MCPSearch BashOutput BashOutputTool TaskOutput AgentOutput AgentOutputTool AskUserQuestion Sleep
        ListMcpResourcesTool ReadMcpResourceTool ListMcpResources ReadMcpResource WaitForMcpServers ListAgents
        StructuredOutput PushNotification advisor ReportFindings SubagentHandback""",
    _agent_tool("write", on_own_notes=True): """
        TodoWrite TaskCreate TaskUpdate CronCreate CronDelete ScheduleWakeup TeamCreate TeamDelete Config""",
    _agent_tool("read", on_own_notes=True): """
        TodoRead TaskGet TaskList CronList EnterPlanMode ExitPlanMode exit_plan_mode""",
}
BUILT_IN = {name: parse for parse, names in _NAMES.items() for name in names.split()}
