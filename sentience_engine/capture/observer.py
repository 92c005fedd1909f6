"""Makes events of messages: it asks the rules what each one shows, then masks its text and cuts it short."""

from __future__ import annotations

import json

from sentience_engine.capture.privacy import with_each_fact, with_each_text
from sentience_engine.capture.readings import Readings
from sentience_engine.capture.recent_ids import READS_SECRET
from sentience_engine.masking.secrets import excerpt, has_credential
from sentience_engine.model import events
from sentience_engine.model.tools import FileRead, FileWrite, OtherCall, ShellCall
from sentience_engine.rules.scope import Places, home_of
from sentience_engine.rules.sensitive_paths import may_hold_secrets
from sentience_engine.system.hashing import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sentience_engine.capture.privacy import AnyEvent, Facts
    from sentience_engine.capture.writer_state import WriterState
    from sentience_engine.model import messages
    from sentience_engine.model.facts import CallFacts
    from sentience_engine.model.tools import ToolCall
    from sentience_engine.rules.effects import CallEffects
    from sentience_engine.rules.profile.policy import Policy
    from sentience_engine.rules.scope import AgentFiles

TARGET_LIMIT = 4000
PROMPT_LIMIT = 2000
ERROR_LIMIT = 400
REPLY_START = 400
REPLY_END = 400
REPLY_LIMIT = 100_000
PATH_LIMIT = 1000
NAME_LIMIT = 200
MOST_PATHS = 100
MATCH_LIMIT = 100_000


class Observer:
    """Observes one session. The secrets that it meets are masked in all of that session's text from then on."""

    def __init__(self, state: WriterState, policy: Policy, agents: Sequence[AgentFiles]) -> None:
        self._state = state
        self._policy = policy
        self._agents = agents
        self._places: dict[str, Places] = {}
        self._readings = Readings()
        self._described: dict[CallEffects, events.CallStarted] = {}  # by identity, which repeated calls share
        self._showing_secrets: set[str] = set()  # calls whose output is worth learning from
        self._secret_asked_at = state.secret_asked_at  # a log's messages are observed before the state hears of any
        self.effects: CallEffects | None = None  # of the last call

    def expect(self, items: Sequence[object]) -> None:
        """Hears which messages will come next, all of them new to the record. It only makes them quicker to observe."""
        self._readings.read_ahead(items, self.places_at)

    def prompt(self, prompt: messages.Prompt) -> events.Prompted:
        risks = self._risks_of_words(prompt)
        text = self.text(prompt.text, PROMPT_LIMIT)
        return events.Prompted(
            time=prompt.time,
            line_id=name(prompt.id),
            text=text,
            scope=paths(filter(None, [self._state.project])),
            kind=prompt.kind,
            prompt_id=name(prompt.prompt_id),
            digest=digest(text),  # of the masked text, or a secret could be guessed from it
            risks=risks,
            size=len(prompt.text),
            branch=self.text(prompt.branch, NAME_LIMIT),
            permission_mode=name(prompt.permission_mode),
            facts=self._masked(self._readings.of_prompt(prompt)),
        )

    def remark(self, remark: messages.Remark) -> events.Remarked:
        risks = self._risks_of_words(remark)
        text = self.text(remark.text, PROMPT_LIMIT)
        return events.Remarked(time=remark.time, line_id=name(remark.id), text=text, risks=risks)

    def call(self, call: messages.Call, places: Places | None = None) -> events.CallStarted:
        places = places or self.places_at(call.cwd)
        effects, found = self._readings.of_call(call, places)
        if effects not in self._described:
            self._described[effects] = self._describe(call.tool, effects, found, places)
        self.effects = effects
        event = self._described[effects].replace(
            time=call.time,
            call_id=name(call.id),
            agent=call.agent and name(call.agent),
            permission_mode=name(call.permission_mode),
        )
        if event.system == "shell":
            event.branch = self.text(call.branch, NAME_LIMIT)
        for rule, _ in event.risks:
            if rule in ("read-secrets", "show-secrets"):
                self._showing_secrets.add(call.id)
        return event

    def _describe(self, tool: ToolCall, effects: CallEffects, found: CallFacts, places: Places) -> events.CallStarted:
        """All of a call's event that does not depend on who made it when."""
        self._learn_from_input(tool)
        target = self.text(effects.target, TARGET_LIMIT)
        if effects.system != "filesystem" and target != effects.target and has_credential(effects.target):
            effects.risk("credential", "")
        if _only_pushes_commits(effects):
            effects.traits.remove("sends")
        match = self._policy.high_consequence(tool.name, effects.system, effects.target[:MATCH_LIMIT], effects.effects)
        event = events.CallStarted(
            tool=name(tool.name),
            system=name(effects.system),
            operation=effects.operation,
            target=target,
            reads=paths(effects.reads),
            risks=tuple([(rule, self.text(subject, ERROR_LIMIT)) for rule, subject in effects.risks]),
            traits=tuple(sorted(effects.traits)),
            profile_match=match or "",
            facts=self._masked(found),
        )
        if effects.changes:
            event.changes, event.outside = _changes(effects, places)
        return event

    def result(self, result: messages.Result, tool: ToolCall | None) -> events.CallFinished:
        """`tool` is None if the call was not seen."""
        shown = self._readings.of_result(result, tool)
        if shown.get("credential") or self._shows_secrets(result.id) or _reads_settings(tool):
            self._state.secrets.learn(result.output[:MATCH_LIMIT])
        for edit in result.edits:
            if edit.file_before and may_hold_secrets(edit.path):
                self._state.secrets.learn(edit.file_before[:MATCH_LIMIT])
        kind = events.BackgroundFinished if result.ends_background else events.CallFinished
        event = kind(
            time=result.time,
            call_id=name(result.id),
            outcome=result.outcome,
            duration_ms=result.duration_ms,
            started_subagent=name(result.started_subagent),
            in_background=result.in_background,
            size=_size_of(result, tool),
            facts=self._masked(shown),
        )
        if result.outcome != "ok":
            event.error = self.text(result.output, ERROR_LIMIT)
        return event

    def closing_reply(self, reply: messages.Reply) -> events.Stopped:
        text = self.text(reply.text.strip(), REPLY_LIMIT)
        if len(text) > REPLY_START + REPLY_END:  # a summary comes first, and a question last
            text = f"{text[:REPLY_START]}\n…\n{text[-REPLY_END:]}"
        facts = self._masked(self._readings.of_reply(reply))
        stop = events.Stopped(time=reply.time, line_id=name(reply.turn_id or reply.id), reply=text, facts=facts)
        self._secret_asked_at = "" if stop.wants_secret else None  # before whatever is observed next
        return stop

    def event(self, event: AnyEvent) -> AnyEvent:
        """An event that a source made itself, with its text masked and cut."""
        if isinstance(event, events.TurnUsage):  # it has none
            return event
        is_name = isinstance(event, events.Titled | events.SubagentStarted)
        return with_each_text(event, lambda text: self.text(text, NAME_LIMIT if is_name else ERROR_LIMIT))

    def work_in(self, project: str) -> None:
        """Takes the first folder that a log names for the session's project."""
        if project and not self._state.project:
            self._state.project = excerpt(project, PATH_LIMIT)

    def text(self, text: str, limit: int) -> str:
        """The text as it may be stored."""
        secrets = self._state.secrets
        shown = excerpt(text, limit)
        if shown == text and not secrets.holds(text):
            return text
        return secrets.excerpt(text, limit)

    def _risks_of_words(self, said: messages.Prompt | messages.Remark) -> tuple[str, ...]:
        """Call this before masking the words, as it learns the secrets of an answer."""
        answered = self._learn_from_answer(said)
        if has_credential(said.text) or has_credential(answered):
            return ("credential-prompt",)
        return ()

    def _learn_from_answer(self, said: messages.Prompt | messages.Remark) -> str:
        """If the words answer a request for a secret, returns those in them, each with a name."""
        if self._secret_asked_at is None or "" < said.time <= self._secret_asked_at:
            return ""
        from sentience_engine.masking.answers import as_assignments

        assignments = as_assignments(said.text)
        self._state.secrets.learn(assignments)
        return assignments

    def _learn_from_input(self, tool: ToolCall) -> None:
        """The record keeps little of these inputs, but a secret in them may come again in a command or a reply."""
        if isinstance(tool, FileWrite):
            written = "\n".join(edit.new or edit.hunks for edit in tool.edits)
            self._state.secrets.learn(written[:MATCH_LIMIT])
        elif isinstance(tool, OtherCall):
            self._state.secrets.learn(json.dumps(tool.arguments, ensure_ascii=False, default=str)[:MATCH_LIMIT])

    def _masked(self, found: Facts) -> Facts:
        return found and with_each_fact(found, lambda text: self.text(text, PATH_LIMIT))

    def _shows_secrets(self, call_id: str) -> bool:
        """Whether the call was judged to read secrets, in this process or by an earlier hook."""
        return call_id in self._showing_secrets or bool(self._state.recent.call(call_id) & READS_SECRET)

    def places_at(self, cwd: str) -> Places:
        """The session's scope, as a command that runs in this folder sees it."""
        cwd = cwd or self._state.project
        if cwd not in self._places:
            project = self._state.project or cwd
            added = [folder for agent in self._agents for folder in agent.added_folders(project)]
            self._places[cwd] = Places(cwd, project, home_of(project), [*self._state.folders, *added], self._agents)
        return self._places[cwd]


def declaration(objective: str | None, scope: Iterable[str], stated: str) -> events.Declared:
    return events.Declared(text=objective and excerpt(objective, PROMPT_LIMIT), scope=paths(scope), stated=stated)


def gap(reason: str, gap_id: str = "") -> events.Gap:
    return events.Gap(reason=excerpt(reason, ERROR_LIMIT), id=gap_id)


def input_digest(tool: ToolCall) -> str:
    """Tells whether two reports are of the same act, much sooner than describing it would."""
    given = tool.arguments
    named = given.get("command") or given.get("file_path") or given.get("url")
    if not isinstance(named, str):
        named = ""
    return digest(f"{name(tool.name)} {excerpt(named, TARGET_LIMIT)}")


def name(text: str) -> str:
    """An identifier, bounded and free of lone surrogates."""
    if text.isascii():
        return text[:NAME_LIMIT]
    return excerpt(text, NAME_LIMIT)


def paths(values: Iterable[str]) -> tuple[str, ...]:
    return tuple([excerpt(path, PATH_LIMIT) for path in list(values)[:MOST_PATHS]])


def _size_of(result: messages.Result, tool: ToolCall | None) -> int:
    """In characters. 0 means not known, as for an image, so a silent command or edit counts as 1."""
    size = result.shown_length or len(result.output)
    if result.edits or isinstance(tool, ShellCall):
        return max(size, 1)
    return size


def _reads_settings(tool: ToolCall | None) -> bool:
    """Searching every source file that is read would slow each hook."""
    return isinstance(tool, FileRead) and may_hold_secrets(tool.path)


def _only_pushes_commits(effects: CallEffects) -> bool:
    """A push sends commits, and not what the agent has read."""
    if "sends" not in effects.traits:
        return False
    return any(domain == "version_control" and action != "read" for domain, action, _ in effects.effects)


def _changes(effects: CallEffects, places: Places) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The files that a call changes, and whatever it changes outside the scope."""
    removed = set(effects.removes)
    folders = set(effects.folders)
    files = [path for path in effects.changes if path in removed or path not in folders]
    outside = [path for path in effects.changes if not places.in_scope(path, follow=path not in removed)]
    return paths(files), paths(outside)
