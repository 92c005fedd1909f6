"""Decides what the archive keeps of a conversation, and takes all of it through the masking gate."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from sentience_engine.archive.format import Item
from sentience_engine.archive.notes import FILE_CONTENTS, KEPT_OUT, NOTES, SECRETS
from sentience_engine.archive.texts import texts_in, with_texts
from sentience_engine.masking.answers import as_assignments, asks_for_secret
from sentience_engine.masking.colours import without_colours
from sentience_engine.masking.known import KnownSecrets
from sentience_engine.masking.secrets import REDACTED, find_secrets
from sentience_engine.model.messages import Call, History, Prompt, Remark, Reply, Result
from sentience_engine.model.tools import AgentCall, FileEdit, FileRead, FileWrite, OtherCall, ShellCall
from sentience_engine.rules.effects import CallEffects
from sentience_engine.rules.scope import Places, home_of
from sentience_engine.rules.sensitive_paths import is_secret, may_hold_secrets
from sentience_engine.system.kept_out import kept_out_projects, lies_in

# Characters kept at each end of a text.
OUTPUT_END = 4_000
REPORT_END = 20_000  # of a subagent's report, a plan or the person's answers
TEXT_END = 500_000

_WORD = r"[^\s\"'=;&|()<>]+"
_SAMPLE_SECRET = "q7Lm2Xv9Rt4Zk8Wp"


def excerpts(items: list[Item], judged: Mapping[str, bool]) -> list[Item]:
    """The items as they may be stored. `judged` says of calls, by their ids, whether they read secrets."""
    inherited = [message for item in items if isinstance(item, History) for message in item.messages]
    own = [item for item in items if not isinstance(item, History)]
    return _excerpts([*inherited, *own], judged)[len(inherited) :]


def _excerpts(items: list[Item], judged: Mapping[str, bool]) -> list[Item]:
    calls = {item.id: item for item in items if isinstance(item, Call)}
    left_out = _secrets_asked_for(items)
    chosen: list[Item] = []
    kept_out = _calls_in(kept_out_projects(), calls.values())
    for item in items:
        if isinstance(item, Call):
            item = _chosen_of_call(item, left_out)
        elif isinstance(item, Result):
            item = _chosen_of_result(item, calls.get(item.id), judged, left_out)
        if kept_out and isinstance(item, Call | Result) and item.id in kept_out:
            left_out += texts_in(item)
            item = _without_contents(item)
        chosen.append(item)
    # A text is masked before it is cut, as part of a secret may no longer look like one.
    masked = _masked(chosen, left_out)
    return [_cut_output(item, calls) if isinstance(item, Result) else item for item in masked]


def _secrets_asked_for(items: list[Item]) -> list[str]:
    """The person's answers to the agent's requests for secrets, as texts to learn from."""
    answers = []
    last_reply = ""
    for item in items:
        if isinstance(item, Reply) and not item.agent:
            last_reply = item.text
        elif isinstance(item, Remark) and item.call_id:
            continue  # it answers its call
        elif isinstance(item, Prompt | Remark) and not item.agent and asks_for_secret(last_reply):
            answers.append(as_assignments(item.text))
    return answers


def _masked(items: list[Item], left_out: Iterable[str]) -> list[Item]:
    """A secret is masked all through the session, even if only a text that is left out gave it away."""
    texts = list(dict.fromkeys(texts_in(items)))
    masked = KnownSecrets().mask_all(texts, only_learn=left_out)
    changed = {}
    for text, safe in zip(texts, masked, strict=True):
        if len(safe) > TEXT_END or not safe.isascii():
            safe = _storable(_ends(safe, TEXT_END))
        if safe != text:
            changed[text] = safe
    return with_texts(items, lambda text: changed.get(text, text)) if changed else items


def _calls_in(entries: list[str], calls: Iterable[Call]) -> set[str]:
    """The ids of the calls that run in a project that is kept out, or name something in one."""
    if not entries:
        return set()
    return {call.id for call in calls if any(lies_in(path, entries) for path in _paths_of(call))}


def _paths_of(call: Call) -> set[str]:
    """Any word of a command may be a path, as in `git -C FOLDER diff`."""
    effects, places = _effects_of(call), _places(call.cwd)
    command = (call.tool.command or "") if isinstance(call.tool, ShellCall) else ""
    words = map(places.resolve, set(re.findall(_WORD, command)))
    return {call.cwd, *words, *map(places.real, (*effects.reads, *effects.changes)), *effects.reads, *effects.changes}


def _without_contents(item: Call | Result) -> Call | Result:
    """What is left is what the record has too: the command or the path."""
    if isinstance(item, Result):
        return item.replace(output=KEPT_OUT, edits=())
    tool = item.tool.replace(arguments={})
    if isinstance(tool, FileWrite):
        tool.edits = tuple(map(_without_lines, tool.edits))
    return item.replace(tool=tool)


def _without_lines(edit: FileEdit) -> FileEdit:
    return FileEdit(path=edit.path, change=edit.change, moved_to=edit.moved_to)


def _chosen_of_call(call: Call, left_out: list[str]) -> Call:
    tool = call.tool
    if isinstance(tool, FileWrite) and tool.edits:  # its arguments would only repeat them
        return call.replace(tool=tool.replace(arguments={}, edits=_chosen_of_edits(tool.edits, left_out)))
    if all(map(_is_plain, tool.arguments.items())):  # as most are
        return call
    return call.replace(tool=tool.replace(arguments=_without_named_secrets(tool.arguments, left_out)))


def _is_plain(argument: tuple[str, object]) -> bool:
    name, value = argument
    return isinstance(value, int) or (isinstance(value, str) and not _may_name_secret(name))


def _without_named_secrets(value: Any, left_out: list[str]) -> Any:
    """Masks the arguments that only their names give away, as in {"password": "…"}."""
    kept = with_texts(value, str)  # a copy
    pending = [kept]
    while pending:
        container = pending.pop()
        if isinstance(container, list):
            pending += container
        elif isinstance(container, dict):
            for name, each in container.items():
                if not isinstance(each, str):
                    pending.append(each)
                elif _may_name_secret(name) and find_secrets(named := f'"{name}": "{each}"'):
                    left_out.append(named)
                    container[name] = REDACTED
    return kept


@lru_cache(1024)
def _may_name_secret(name: str) -> bool:
    return any(find_secrets(f'"{name}": "{value}"') for value in (_SAMPLE_SECRET, f"Basic {_SAMPLE_SECRET}"))


def _chosen_of_edits(edits: tuple[FileEdit, ...], left_out: list[str]) -> tuple[FileEdit, ...]:
    chosen = []
    for edit in edits:
        if edit.file_before and may_hold_secrets(edit.path):
            left_out.append(edit.file_before)
        if is_secret(edit.path.replace("\\", "/")):
            left_out += [edit.old, edit.new, edit.hunks]
            edit = _without_lines(edit)
        elif edit.file_before is not None:
            edit = edit.replace(file_before=None)
        chosen.append(edit)
    return tuple(chosen)


def _chosen_of_result(result: Result, call: Call | None, judged: Mapping[str, bool], left_out: list[str]) -> Result:
    if result.edits:
        result = result.replace(edits=_chosen_of_edits(result.edits, left_out))
    if not result.output or result.output in NOTES:
        return result
    output = without_colours(result.output)
    if call and (note := _why_left_out(call, result, judged)):
        left_out.append(output)
        output = note
    return result if output is result.output else result.replace(output=output)


def _why_left_out(call: Call, result: Result, judged: Mapping[str, bool]) -> str:
    tool = call.tool
    if result.outcome == "refused" or isinstance(tool, AgentCall):
        return ""
    read_secrets = judged[call.id] if call.id in judged else "read-secrets" in _effects_of(call).rules()
    if read_secrets:
        return SECRETS
    if result.outcome != "ok":
        return ""
    if isinstance(tool, FileRead):
        shows_file = tool.shows_contents and not tool.is_search
    elif isinstance(tool, FileWrite):
        shows_file = tool.shows_contents
    elif isinstance(tool, OtherCall):
        effects = _effects_of(call)
        shows_file = effects.operation == "read" and bool(effects.reads)
    else:
        shows_file = False
    return FILE_CONTENTS if shows_file else ""


def _effects_of(call: Call) -> CallEffects:
    from sentience_engine.rules.describe import describe

    return describe(call.tool, _places(call.cwd))


@lru_cache(64)
def _places(cwd: str) -> Places:
    return Places(cwd or "/", cwd or "/", home_of(cwd))


def _cut_output(item: Result, calls: dict[str, Call]) -> Result:
    if len(item.output) <= 2 * OUTPUT_END:
        return item
    call = calls.get(item.id)
    is_report = call and isinstance(call.tool, AgentCall)
    return item.replace(output=_ends(item.output, REPORT_END if is_report else OUTPUT_END))


def _ends(text: str, length: int) -> str:
    left_out = len(text) - 2 * length
    if left_out <= 100:  # the note would be as long, and a text that has one is not cut again
        return text
    return f"{text[:length]}\n[… {left_out:,} characters left out …]\n{text[-length:]}"


def _storable(text: str) -> str:
    """A log may hold half of a surrogate pair, which UTF-8 cannot."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode()
    return text
