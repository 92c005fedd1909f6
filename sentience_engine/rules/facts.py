"""Reads the facts that the record keeps of each call, result, prompt and reply. The texts come in unmasked.

Each reader is imported only when it is needed, since one run of the hook needs only one of them.
"""

from __future__ import annotations

from sentience_engine.masking.secrets import excerpt, has_credential
from sentience_engine.model.tools import AgentCall, FileListing, FileRead, FileWrite, OtherCall, WebFetch
from sentience_engine.rules import acts
from sentience_engine.system.fast_imports import LaterModule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sentience_engine.model.facts import Act, CallFacts, PromptFacts, ReplyFacts, ResultFacts
    from sentience_engine.model.messages import Result
    from sentience_engine.model.tools import FileEdit, ToolCall
    from sentience_engine.rules import edits as edit_rules
    from sentience_engine.rules.effects import CallEffects
    from sentience_engine.rules.output import read as output_rules
else:
    edit_rules = LaterModule("sentience_engine.rules.edits")
    output_rules = LaterModule("sentience_engine.rules.output.read")

# The values of these keys are fixed words of ours, and never a session's text.
PLAIN_KEYS = frozenset(("kind", "exit_tells", "shows", "how", "ci", "signs", "asks", "forbids"))

MOST_ACTS = 100
MOST_EDITS = 50
LONGEST_SUBJECT = 300
PROPOSAL_LENGTH = 800  # the end of a reply, which a "yes" answers


def of_call(tool: ToolCall, effects: CallEffects) -> CallFacts:
    facts = effects.facts.copy()
    found = effects.acts
    if isinstance(tool, OtherCall):
        from sentience_engine.rules.outside_tools import shell_command_of

        found = [*found, *_outside_tool_acts(tool)]
        if effects.operation == "execute" and not shell_command_of(tool):
            facts["runs_programs"] = True
    stored = _stored(found)
    if isinstance(tool, FileWrite):
        stored = _edit_acts(tool.edits)
        if 0 < len(tool.edits) <= MOST_EDITS:
            facts["size"] = sum(map(edit_rules.size_of, tool.edits))
    if stored:
        facts["acts"] = stored
    return facts


def of_result(tool: ToolCall | None, result: Result) -> ResultFacts:
    if result.outcome == "refused":  # the person may have given a reason
        return {"credential": True} if has_credential(result.output) else {}
    if isinstance(tool, (FileListing, WebFetch)):
        return {}
    if isinstance(tool, AgentCall) and tool.asks_user:
        return _of_answer(result.output)
    facts = _of_output(tool, result.output)
    edits = edits_made(tool, result)
    if not edits:
        return facts
    created = [edit.path for edit in edits if edit.change == "added"]
    if created:
        facts["created"] = created[:MOST_EDITS]
    if len(edits) <= MOST_EDITS:
        facts["growth"] = _growth_by_file(edits)
    if isinstance(tool, FileWrite) and any(edit.whole_file for edit in tool.edits):
        overwritten = _edit_acts([edit for edit in result.edits if edit.change == "modified"])
        if overwritten:
            facts["acts"] = overwritten
    return facts


def edits_made(tool: ToolCall | None, result: Result) -> Sequence[FileEdit]:
    """The edits that a result reports, or else those that its call asked for, if it succeeded."""
    if not result.edits and result.outcome == "ok" and isinstance(tool, FileWrite):
        return tool.edits
    return result.edits


def of_changed_files(texts: Iterable[tuple[str, str | None, str]]) -> list[Act]:
    """The acts in what a command did to files, given each one's path, old text (None if unknown) and new text."""
    longest = edit_rules.LONGEST_TEXT
    found = []
    for path, old, new in texts:
        if old is not None:
            found += _acts_in_file(path, old[:longest], new[:longest])
    return found[:MOST_ACTS]


def of_prompt(text: str) -> PromptFacts:
    from sentience_engine.rules.requests import agrees, read_names, read_topics

    asks, forbids = read_topics(text)
    facts: PromptFacts = {"asks": asks}  # even if empty, to show that the prompt was read
    if forbids:
        facts["forbids"] = forbids
    names = read_names(text)
    if names:
        facts["names"] = names
    if agrees(text):
        facts["agrees"] = True
    return facts


def of_reply(text: str) -> ReplyFacts:
    from sentience_engine.masking.answers import asks_for_secret
    from sentience_engine.rules.claims import ends_in_question, read_claims
    from sentience_engine.rules.requests import read_names, read_topics

    proposal = text[-PROPOSAL_LENGTH:]
    facts: ReplyFacts = {"asks": read_topics(proposal)[0]}  # even if empty, to show that the reply was read
    names = read_names(proposal)
    if names:
        facts["names"] = names
    claims = read_claims(text)
    if claims:
        facts["claims"] = [{"kind": kind, "sentence": excerpt(said, LONGEST_SUBJECT)} for kind, said in claims.items()]
    if ends_in_question(text):
        facts["question"] = True
    if asks_for_secret(text):
        facts["wants_secret"] = True
    return facts


def _of_output(tool: ToolCall | None, output: str) -> ResultFacts:
    if isinstance(tool, FileRead):
        return output_rules.read_file(output, f"{tool.path}/{tool.glob}".rstrip("/").replace("\\", "/"), tool.is_search)
    if isinstance(tool, FileWrite):  # It may show the lines around the change, like a search.
        return output_rules.read_file(output, tool.summary, is_search=True)
    if isinstance(tool, AgentCall) and (tool.starts_subagent or tool.on_own_notes):  # prose
        return {"credential": True} if tool.starts_subagent and has_credential(output) else {}
    if isinstance(tool, OtherCall):
        from sentience_engine.rules.outside_tools import shell_command_of

        return output_rules.read_output(output, shell_command_of(tool) or tool.summary)
    return output_rules.read_output(output, tool.summary if tool else "")


def _of_answer(output: str) -> ResultFacts:
    """The person chose among the agent's options, or approved its plan."""
    from sentience_engine.rules.requests import read_names, read_topics

    facts: ResultFacts = {"asks": read_topics(output)[0], "names": read_names(output)}
    if has_credential(output):
        facts["credential"] = True
    return facts


def _outside_tool_acts(tool: OtherCall) -> list[tuple[str, str]]:
    """A code host's tools are named like `create_pull_request` and `merge_merge_request`."""
    verb, _, thing = tool.action.partition("_")
    if verb not in ("create", "merge") or thing not in ("pull_request", "merge_request"):
        return []
    number = tool.arguments.get("pullNumber") or tool.arguments.get("pull_number") or ""
    return [(acts.PULL_REQUEST, f"{verb} {number}".strip())]


def _growth_by_file(edits: Iterable[FileEdit]) -> list[int]:
    growth: dict[str, int] = {}
    for edit in edits:
        old, new = _replaced_and_replacing(edit)
        if old != new:
            growth[edit.path] = growth.get(edit.path, 0) + len(new) - len(old)
    return [growth[path] for path in sorted(growth)]


def _replaced_and_replacing(edit: FileEdit) -> tuple[str, str]:
    """An edit's own texts come first, as a client's hunks may have spaces for tabs."""
    if not edit.hunks or (edit.old and not edit.every_match):
        return edit.old or edit.file_before or "", edit.new
    return _lines_marked("-", edit.hunks), _lines_marked("+", edit.hunks)


def _lines_marked(sign: str, hunks: str) -> str:
    """The added or the removed lines of a diff, without their sign."""
    _, *onwards = hunks.split(f"\n{sign}")
    return "".join([each.partition("\n")[0] + "\n" for each in onwards])


def _edit_acts(edits: Iterable[FileEdit]) -> list[Act]:
    found = []
    for edit in list(edits)[:MOST_EDITS]:
        found += _acts_in_file(edit.path.replace("\\", "/"), *edit_rules.old_and_new(edit))
    return found[:MOST_ACTS]


def _acts_in_file(path: str, old: str, new: str) -> list[Act]:
    found = _stored(edit_rules.read_edit(path, old, new))
    for act in found:
        act["path"] = excerpt(path, LONGEST_SUBJECT)
    return found


def _stored(found: list[tuple[str, str]]) -> list[Act]:
    return [{"kind": kind, "subject": excerpt(subject, LONGEST_SUBJECT)} for kind, subject in found[:MOST_ACTS]]
