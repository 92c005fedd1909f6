"""Sorts Codex's tools into the neutral kinds."""

from __future__ import annotations

import re
import shlex

from sentience_engine.model.tools import AgentCall, FileListing, FileRead, OtherCall, ShellCall, ToolCall, WebFetch
from sentience_engine.sources.patches import patch_call
from sentience_engine.system.json_values import first_text, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json

_SHELLS = ("exec_command", "shell_command", "shell", "local_shell", "container.exec")
_POSIX_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_WINDOWS_SHELLS = ("powershell", "pwsh", "cmd")
_PATCH_IN_SHELL = re.compile(r"\s*apply_patch\s*<<\s*['\"]?(\w+)['\"]?\n(.*)\n\1\s*", re.DOTALL)
_ON_THE_AGENT = {
    "execute": "spawn_agent send_input send_message followup_task interrupt_agent resume_agent close_agent exec",
    "write": "update_plan create_goal update_goal",
    "read": """
        wait wait_agent list_agents list_agent_models sleep curr_time get_goal tool_search request_permissions
        request_user_input request_user_input_async send_message_to_user_async write_stdin
        list_mcp_resources list_mcp_resource_templates read_mcp_resource""",
}
_OPERATIONS = {name: operation for operation, names in _ON_THE_AGENT.items() for name in names.split()}
_TELLING_KEYS = ("task_name", "target", "query", "url", "uri", "explanation", "objective", "agent_type")


def parse_tool(name: str, arguments: Json) -> ToolCall:
    """`name` has its namespace in front, as in `mcp__server__tool`."""
    if name in _SHELLS:
        return _shell_call(name, arguments)
    if name == "apply_patch":
        return patch_call(name, arguments, first_text(arguments, ("input", "patch")))
    if name == "write_stdin" and text_of(arguments, "chars").strip("\x03\x04\r\n "):
        return ShellCall(name=name, arguments=arguments, summary=arguments["chars"], command=None)
    path = first_text(arguments, ("path", "file_path", "dir_path"))
    if name in ("view_image", "read_file"):
        return FileRead(name=name, arguments=arguments, summary=path, path=path)
    if name in ("list_dir", "grep_files"):
        return FileListing(name=name, arguments=arguments, summary=path)
    summary = first_text(arguments, _TELLING_KEYS)
    if name in ("web_search", "web__run"):
        return WebFetch(name=name, arguments=arguments, summary=summary)
    server, _, action = name.removeprefix("mcp__").rpartition("__")
    if action not in _OPERATIONS or name.startswith("mcp__"):
        return OtherCall(name=name, arguments=arguments, server=server or name, action=action)
    return AgentCall(
        name=action,
        arguments=arguments,
        summary=summary,
        operation=_OPERATIONS[action],
        on_own_notes=_OPERATIONS[action] == "write",
        starts_subagent=action == "spawn_agent",
        asks_user=action == "request_user_input",
    )


def opens_a_shell(tool: ToolCall) -> bool:
    """Whether a call starts a shell with nothing to run, so that what is typed into it is commands."""
    if not isinstance(tool, ShellCall) or not (tool.command or "").strip():
        return False
    program, *options = tool.summary.split()
    return program.rpartition("/")[2] in _POSIX_SHELLS and all(option.startswith("-") for option in options)


def _shell_call(name: str, arguments: Json) -> ToolCall:
    given = arguments.get("cmd", arguments.get("command"))
    words = [str(word) for word in given] if isinstance(given, list) else []
    if len(words) == 2 and words[0] == "apply_patch":
        return patch_call("apply_patch", arguments, words[1])
    program = re.split(r"[/\\]", words[0] if words else text_of(arguments, "shell"))[-1].lower().removesuffix(".exe")
    text = given if isinstance(given, str) else shlex.join(words)
    is_script = len(words) == 3 and program in _POSIX_SHELLS and words[1] in ("-c", "-lc")
    if is_script or (words and program in _WINDOWS_SHELLS):
        text = words[-1]
    patch = _PATCH_IN_SHELL.fullmatch(text)
    if patch and f"\n{patch[1]}\n" not in patch[2]:
        return patch_call("apply_patch", arguments, patch[2])
    escalated = arguments.get("sandbox_permissions") == "require_escalated"
    return ShellCall(
        name=name,
        arguments=arguments,
        summary=text,
        command=text if text and program not in _WINDOWS_SHELLS else None,
        leaves_sandbox=escalated or arguments.get("with_escalated_permissions") is True,
    )
