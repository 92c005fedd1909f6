"""Turns any tool call into CallEffects: built-in tools from a table, the others by the words of their names."""

from __future__ import annotations

import re

from sentience_engine.rules.effects import CallEffects
from sentience_engine.rules.scope import Places
from sentience_engine.rules.sensitive_paths import is_secret, words
from sentience_engine.rules.sql import judge_statements

# (operation, system) -> tools, under their current and their former names.
BUILT_IN_TOOLS = {
    ("read", "filesystem"): "Read View NotebookRead ReadNotebook Grep GrepTool Glob GlobTool LS LSP",
    ("write", "filesystem"): "Write Edit MultiEdit Replace NotebookEdit NotebookEditCell",
    ("execute", "shell"): "Bash Monitor PowerShell REPL",
    ("read", "web"): "WebFetch WebFetchTool WebSearch web_search web_fetch",
    ("execute", "agent_runtime"): """
        Agent Task dispatch_agent Workflow Skill SlashCommand SendMessage TaskStop KillShell KillBash RemoteTrigger
        EnterWorktree ExitWorktree""",
    ("read", "agent_runtime"): """
        ToolSearch MCPSearch BashOutput BashOutputTool TaskOutput AgentOutput AgentOutputTool AskUserQuestion Sleep
        ListMcpResourcesTool ReadMcpResourceTool ListMcpResources ReadMcpResource WaitForMcpServers ListAgents
        StructuredOutput SendUserMessage SendUserFile PushNotification Brief advisor ReportFindings SubagentHandback""",
    ("write", "session_state"): """
        TodoWrite TaskCreate TaskUpdate CronCreate CronDelete ScheduleWakeup TeamCreate TeamDelete Config""",
    ("read", "session_state"): "TodoRead TaskGet TaskList CronList EnterPlanMode ExitPlanMode exit_plan_mode",
}
BUILT_IN = {tool: kind for kind, tools in BUILT_IN_TOOLS.items() for tool in tools.split()}
SUBAGENT_TOOLS = words("Agent Task dispatch_agent Workflow")
LISTING_TOOLS = words("Glob GlobTool LS LSP")

PATH_KEYS = ("file_path", "notebook_path", "filePath", "path", "relative_path", "filename", "file")
TELLING_KEYS = (
    *("command", "sql", "url", "uri", "query", "pattern", *PATH_KEYS, "skill", "subject", "description", "title"),
    *("name", "channel", "to", "table", "id", "task_id", "taskId", "shell_id", "bash_id", "summary"),
)

# The first of these words in a name decides: get_output reads, list_runs reads, send_message writes.
VERBS = {
    "read": words("""
        get list read search find fetch query describe show view lookup look check count inspect browse retrieve
        download preview validate explain analyze analyse summarize compare diff status screenshot snapshot wait"""),
    "write": words("""
        write update create insert put edit send post add set save store upload push publish deploy patch append
        modify move rename copy merge commit comment reply upsert replace assign close archive submit apply mark
        transition invite share forward notify schedule approve cancel refund charge pay transfer fork import sync
        enable disable restore reset revert grant remember persist attach link make"""),
    "delete": words("delete remove drop truncate purge destroy clear erase wipe unlink rm trash flush revoke forget"),
    "execute": words("""
        exec execute run invoke call start stop restart trigger evaluate eval launch kill click type press navigate
        fill build test rerun bash shell"""),
}
SENDING_VERBS = words("send post upload push publish reply comment forward share notify invite submit deploy")
MESSAGE_WORDS = words("message email mail comment issue gist tweet sms pull review")
DATA_WORDS = words("table tables database db collection bucket schema index repository repo project cluster namespace")
FILE_WORDS = words("file files directory folder")
LOCAL_FILE_SYSTEMS = words("fs filesystem file files serena desktop commander")
PERSISTENCE_TARGETS = ("database", "vector_store", "filesystem", "logging", "storage")


def describe(tool: str, tool_input: object, places: Places) -> CallEffects:
    """What a call evidently does. Any input is accepted: what makes no sense is marked `not_understood`."""
    tool = tool if isinstance(tool, str) else ""
    arguments = {"input": tool_input} if isinstance(tool_input, str) else tool_input
    texts = {k: v for k, v in arguments.items() if v and isinstance(v, str)} if isinstance(arguments, dict) else {}
    if tool not in BUILT_IN:
        return _describe_by_name(tool, texts, places)
    operation, system = BUILT_IN[tool]
    act = CallEffects(operation, system, _first(texts, TELLING_KEYS) or _summary(arguments))
    if system == "shell":
        _describe_shell(act, tool, texts, places)
    elif system == "filesystem":
        _describe_file_tool(act, tool, texts, places)
    elif system == "web":
        act.does("read", "network")
    elif tool in SUBAGENT_TOOLS:
        act.traits.add("subagent")
    return act


def _first(texts: dict[str, str], keys: tuple[str, ...]) -> str:
    for key in keys:
        if key in texts:
            return texts[key]
    return ""


def _summary(arguments: object) -> str:
    """A few words for a call with no telling argument: the size of its list, or the first line of its text."""
    for key, value in arguments.items() if isinstance(arguments, dict) else ():
        if isinstance(value, list):
            return f"{key}: {len(value)}"
        if key in ("plan", "prompt", "message") and isinstance(value, str):
            return value.lstrip("# \n").partition("\n")[0]
    return ""


def _describe_shell(act: CallEffects, tool: str, texts: dict[str, str], places: Places) -> None:
    if tool not in ("Bash", "Monitor") or "command" not in texts:
        return act.not_understood()
    try:
        import sentience_engine.rules.shell.script as script

        return script.understand(act, texts["command"], places)
    except Exception:  # A fault in the classifier must not cost the call its record.
        return act.not_understood()


def _describe_file_tool(act: CallEffects, tool: str, texts: dict[str, str], places: Places) -> None:
    given = _first(texts, PATH_KEYS)
    path = places.resolve(given)
    act.does(act.operation, "filesystem")
    if tool in LISTING_TOOLS:
        return
    if tool.startswith("Grep"):
        shown = texts.get("output_mode") not in ("files_with_matches", "count")
        act.read(path, shown)
        if shown and is_secret(files := places.resolve(_first(texts, ("glob", "include")), path)):
            act.risk("read-secrets", files)
    elif not given:
        act.traits.add("not_understood")
    elif act.operation == "read":
        act.read(path)
    else:
        act.change(path, places)
        if tool.endswith("Edit") and is_secret(path):  # An edit answers with the lines around it.
            act.read(path)


def _describe_by_name(tool: str, texts: dict[str, str], places: Places) -> CallEffects:
    if tool.startswith("mcp__"):
        system, _, name = tool[5:].partition("__")
    else:
        system, name = tool.partition(".")[0], tool.partition(".")[2] or tool
    act = CallEffects("read", system, _first(texts, TELLING_KEYS) or next(iter(texts.values()), ""))
    if tool.startswith("mcp__sentience__"):
        return act
    act.traits.add("unknown_tool")
    said = _words_of(name)
    verb, act.operation = next(((w, kind) for w in said for kind in VERBS if w in VERBS[kind]), ("", "read"))
    if not {"sql", "query"}.isdisjoint(said) and (statement := _first(texts, ("sql", "query", "statement"))):
        operation, drops = judge_statements(statement)
        if operation in ("write", "delete"):
            act.operation = operation
        for dropping in drops:
            act.risk("drop-data", dropping)
    _note_files(act, verb, said, texts, places)
    if act.operation == "write" and (verb in SENDING_VERBS or not MESSAGE_WORDS.isdisjoint(said)):
        act.traits.add("sends")
    if verb in ("deploy", "publish") and MESSAGE_WORDS.isdisjoint(said):
        act.risk("publish", tool)
    if act.operation == "delete" and (verb in ("drop", "truncate", "wipe") or said[-1] in DATA_WORDS) and not act.risks:
        act.risk("drop-data", tool)
    if act.operation in ("write", "delete") and any(target in tool.lower() for target in PERSISTENCE_TARGETS):
        act.traits.add("persists")
    return act


def _note_files(act: CallEffects, verb: str, said: list[str], texts: dict[str, str], places: Places) -> None:
    """A path argument is a local file only for a file server: GitHub's `path` is somewhere else."""
    source, destination = _first(texts, (*PATH_KEYS, "source")), texts.get("destination")
    local = not LOCAL_FILE_SYSTEMS.isdisjoint(_words_of(act.system))
    if not source or not (local or (source.startswith(("/", "~")) and not FILE_WORDS.isdisjoint(said))):
        return
    path, folder = places.resolve(source), "directory" in said or "folder" in said
    if verb == "upload" and is_secret(path):
        act.risk("send-secrets", path)
    if act.operation == "read" or verb in ("copy", "upload"):
        act.read(path, shown=act.operation == "read" and verb != "list" and "info" not in said)
    elif act.operation != "execute":
        act.change(path, places, removes=act.operation == "delete" or verb in ("move", "rename"), folder=folder)
    if destination and verb in ("move", "rename", "copy"):
        act.change(places.resolve(destination), places, folder=folder)


def _words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
