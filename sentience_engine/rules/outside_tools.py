"""Works out what an outside tool does, such as an MCP server's, from the words of its name."""

from __future__ import annotations

import re

from sentience_engine.model.tools import PATH_KEYS, OtherCall
from sentience_engine.rules.effects import CallEffects
from sentience_engine.rules.scope import Places
from sentience_engine.rules.sensitive_paths import is_secret, words
from sentience_engine.rules.sql import judge_statements
from sentience_engine.system.json_values import first_text, text_of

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
SHELL_WORDS = words("exec execute run shell bash command terminal process")
ELSEWHERE_WORDS = words("ssh remote sandbox container docker pod pods")
PERSISTENCE_TARGETS = ("database", "vector_store", "filesystem", "logging", "storage")


def describe_by_name(tool: OtherCall, places: Places) -> CallEffects:
    effects = CallEffects("read", tool.server, tool.summary)
    if tool.server == "sentience" and tool.name.startswith("mcp__"):
        return effects
    effects.traits.add("unknown_tool")
    said = _words_of(tool.action)
    verb, effects.operation = _first_verb(said)
    if "sql" in said or "query" in said:
        _note_statements(effects, first_text(tool.arguments, ("sql", "query", "statement")))
    _note_files(effects, tool, verb, said, places)
    about_a_message = not MESSAGE_WORDS.isdisjoint(said)
    if effects.operation == "write" and (verb in SENDING_VERBS or about_a_message):
        effects.traits.add("sends")
    if verb in ("deploy", "publish") and not about_a_message:
        effects.risk("publish", tool.name)
    drops = verb in ("drop", "truncate", "wipe") or not DATA_WORDS.isdisjoint(said[-1:])
    if effects.operation == "delete" and drops and not effects.risks:
        effects.risk("drop-data", tool.name)
    if effects.operation in ("write", "delete") and any(each in tool.name.lower() for each in PERSISTENCE_TARGETS):
        effects.traits.add("persists")
    return effects


def shell_command_of(tool: OtherCall) -> str:
    """The command line that a tool such as `run_command` or `execute` is given, as it would be typed here."""
    said = _words_of(tool.action)
    if SHELL_WORDS.isdisjoint(said):
        return ""
    command = first_text(tool.arguments, ("command", "cmd", "command_line", "commandLine"))
    if text_of(tool.arguments, "language") in ("shell", "bash", "sh", "zsh"):
        command = command or first_text(tool.arguments, ("code", "script"))
    if command and not ELSEWHERE_WORDS.isdisjoint([*said, *_words_of(tool.server)]):
        quoted = command.replace("'", "'\\''")
        return f"docker exec elsewhere sh -c '{quoted}'"  # so that none of its paths is taken for one of ours
    return command


def _first_verb(said: list[str]) -> tuple[str, str]:
    """The first word that is a known verb, and its operation."""
    for word in said:
        for operation, verbs in VERBS.items():
            if word in verbs:
                return word, operation
    return "", "read"


def _note_statements(effects: CallEffects, sql: str) -> None:
    if not sql:
        return
    operation, drops = judge_statements(sql)
    if operation in ("write", "delete"):
        effects.operation = operation
    for statement in drops:
        effects.risk("drop-data", statement)


def _note_files(effects: CallEffects, tool: OtherCall, verb: str, said: list[str], places: Places) -> None:
    """A path argument is a local file only for a file server: GitHub's `path` is somewhere else."""
    source = first_text(tool.arguments, (*PATH_KEYS, "source"))
    is_file_server = not LOCAL_FILE_SYSTEMS.isdisjoint(_words_of(tool.server))
    names_local_file = source.startswith(("/", "~")) and not FILE_WORDS.isdisjoint(said)
    if not source or not (is_file_server or names_local_file):
        return
    path = places.resolve(source)
    is_folder = "directory" in said or "folder" in said
    moves = verb in ("move", "rename")
    if verb == "upload" and is_secret(path):
        effects.risk("send-secrets", path)
    if effects.operation == "read":
        effects.read(path, shown=verb != "list" and "info" not in said)
    elif verb in ("copy", "upload"):
        effects.read(path, shown=False)
    elif effects.operation != "execute":
        effects.change(path, places, removes=moves or effects.operation == "delete", folder=is_folder)
    destination = text_of(tool.arguments, "destination")
    if destination and (moves or verb == "copy"):
        effects.change(places.resolve(destination), places, folder=is_folder)


def _words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def is_named_for_reading(tool: OtherCall) -> bool:
    verb, operation = _first_verb(_words_of(tool.action))
    return bool(verb) and operation == "read"
