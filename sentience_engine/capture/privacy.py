"""Decides which parts of an event are the user's text, to mask those or to leave them out."""

from __future__ import annotations

from sentience_engine.model.events import NOT_STORED, Event
from sentience_engine.rules.facts import PLAIN_KEYS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    AnyEvent = TypeVar("AnyEvent", bound=Event)
    Facts = TypeVar("Facts")

# The fields that hold ids, names and our own fixed words. Every other string counts as text, so that a new field is
# private until it is named here.
_PLAIN_FIELDS = frozenset(
    """
    time origin agent call_id line_id flags violations session_id source project log folders agent_id version vendor
    owner capabilities profile_fingerprint stated kind prompt_id digest tool system operation traits input_digest
    sensitivity classified_by provenance outcome started_subagent id request_id model provider calls speed region
    advisors store classification retention type started_by status trigger permission_mode task_id wake_ups
    """.split()  # noqa: SIM905 - as a list it would take a line for each
)


def with_each_text(event: AnyEvent, change: Callable[[str], str]) -> AnyEvent:
    """A copy of the event in which `change` has been applied to every text."""
    changed = {name: _changed(value, change) for name, value in vars(event).items() if name not in _PLAIN_FIELDS}
    if "risks" in changed:
        changed["risks"] = tuple(_changed_risk(risk, change) for risk in vars(event)["risks"])
    return event.replace(**changed)


def with_each_fact(facts: Facts, change: Callable[[str], str]) -> Facts:
    changed: Facts = _changed(facts, change)
    return changed


def without_text(event: AnyEvent) -> AnyEvent:
    """The event for users who store no text: what happened stays, and the words and paths go."""
    return with_each_text(event, lambda _: NOT_STORED)


def _changed(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return value and change(value)
    if isinstance(value, Event):
        return with_each_text(value, change)
    if isinstance(value, dict):  # facts
        return {key: each if key in PLAIN_KEYS else _changed(each, change) for key, each in value.items()}
    if isinstance(value, tuple | list):
        items = [_changed(each, change) for each in value]
        if items and all(each == NOT_STORED for each in items):
            items = [NOT_STORED]
        return type(value)(items)
    return value


def _changed_risk(risk: str | tuple[str, str], change: Callable[[str], str]) -> object:
    """A rule's name is ours, and its subject is the user's."""
    if isinstance(risk, str):
        return risk
    rule, subject = risk
    return rule, _changed(subject, change)
