"""What the record leaves out of a call or a prompt, read from the agent's log on demand and masked."""

import difflib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

from sentience_engine.analysis.identity import Identity
from sentience_engine.analysis.report import Row
from sentience_engine.capture.observer import TARGET_LIMIT
from sentience_engine.masking.secrets import excerpt
from sentience_engine.model import messages
from sentience_engine.model.tools import FileEdit, FileWrite
from sentience_engine.sources.registry import source_named
from sentience_engine.system.json_values import first_text

TEXT_LIMIT = 20_000
_NAMING_KEYS = ("command", "file_path")
_EDIT_KEYS = ("old_string", "new_string", "edits", "content")


class Details(NamedTuple):
    """Each text is masked, and ends in … if it went past TEXT_LIMIT."""

    text: str = ""  # the whole command, path or prompt
    arguments: str = ""  # what else the tool was given
    diff: str = ""
    output: str = ""
    said_before: str = ""
    said_after: str = ""
    missing: str = ""  # why there is nothing else


@dataclass
class _Exchange:
    start: messages.Call | messages.Prompt
    said_before: str = ""
    result: messages.Result | None = None
    said_after: str = ""


class CallDetails:
    """Reads a session's log again whenever it has changed. Safe to share between threads."""

    def __init__(self, session_id: str, log_path: str = "") -> None:
        self.was_sought = False  # only the first look can take long
        self._session_id = session_id
        self._log_path = log_path
        self._exchanges: dict[str, _Exchange] = {}
        self._version = ""
        self._lock = Lock()

    def details(self, row: Row, identity: Identity) -> Details:
        try:
            if not self._read(identity):
                return Details(missing="The transcript is gone, so only what the record kept is shown.")
        except OSError as error:
            return Details(missing=f"The transcript could not be read: {error}")
        if row.id not in self._exchanges:
            return Details(missing="The transcript does not have this, or not yet.")
        return _details(self._exchanges[row.id])

    def fill(self, rows: Iterable[Row], identity: Identity) -> None:
        """Gives the calls that sentience-governor recorded their commands, paths and outcomes, in memory."""
        if not self._read(identity):
            return
        for row in rows:
            exchange = self._exchanges.get(row.id)
            if exchange and isinstance(exchange.start, messages.Call) and not row.target:
                row.target = excerpt(exchange.start.tool.summary, TARGET_LIMIT)
                if row.outcome == "unknown" and exchange.result:
                    row.outcome = exchange.result.outcome

    def _read(self, identity: Identity) -> bool:
        source = source_named(identity.source) or source_named(identity.vendor)
        log = source and source.find(self._session_id, self._log_path or identity.log)
        if source and log:
            with self._lock:
                version = source.version(log)
                if version != self._version:
                    self._exchanges = _exchanges_in(source.read(log))
                    self._version = version
        self.was_sought = True
        return bool(log)


def _exchanges_in(items: Iterable[object]) -> dict[str, _Exchange]:
    exchanges: dict[str, _Exchange] = {}
    words: dict[str | None, str] = {}  # by agent: what it has said since its last result
    unanswered: dict[str | None, list[_Exchange]] = {}  # by agent: what it has not yet spoken of
    for item in items:
        if isinstance(item, messages.Prompt):
            exchange = exchanges.setdefault(item.id, _Exchange(item))
            exchanges.setdefault(item.prompt_id, exchange)
            words.pop(item.agent, None)
            unanswered[item.agent] = [exchange]
        elif isinstance(item, messages.Reply):
            words[item.agent] = item.text
            for exchange in unanswered.pop(item.agent, ()):
                exchange.said_after = item.text
        elif isinstance(item, messages.Call):
            exchanges[item.id] = _Exchange(item, words.get(item.agent, ""))
            unanswered.pop(item.agent, None)
        elif isinstance(item, messages.Result) and item.id in exchanges:
            exchanges[item.id].result = item.replace(output=item.output[: 2 * TEXT_LIMIT])
            words.pop(item.agent, None)
            unanswered.setdefault(item.agent, []).append(exchanges[item.id])
    exchanges.pop("", None)
    return exchanges


def _details(exchange: _Exchange) -> Details:
    start = exchange.start
    details = Details(said_before=exchange.said_before, said_after=exchange.said_after)
    if isinstance(start, messages.Prompt):
        details = details._replace(text=start.text)
    else:
        diff = _diff(start, exchange.result)
        shown = _NAMING_KEYS + _EDIT_KEYS if diff else _NAMING_KEYS
        others = {
            name: value for name, value in start.tool.arguments.items() if name not in shown and value is not False
        }
        details = details._replace(
            text=first_text(start.tool.arguments, _NAMING_KEYS),
            arguments="\n".join(f"{name}: {_as_text(value)}" for name, value in others.items()),
            diff=diff,
            output=exchange.result.output if exchange.result else "",
        )
    return Details(*(excerpt(text.strip("\n"), TEXT_LIMIT) for text in details))


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _diff(call: messages.Call, result: messages.Result | None) -> str:
    """The client's own patch has line numbers and context. An edit that did not happen has only its input."""
    if result and any(edit.hunks for edit in result.edits):
        return "".join(edit.hunks for edit in result.edits)
    if not isinstance(call.tool, FileWrite):
        return ""
    return "\n@@\n".join(filter(None, map(_changed_lines, call.tool.edits)))


def _changed_lines(edit: FileEdit) -> str:
    # Masked first: a key that is cut short, or split by a hunk, may no longer look like one.
    old = excerpt(edit.old, TEXT_LIMIT).splitlines()
    new = excerpt(edit.new, TEXT_LIMIT).splitlines()
    return "\n".join(list(difflib.unified_diff(old, new, lineterm="", n=TEXT_LIMIT))[3:])
