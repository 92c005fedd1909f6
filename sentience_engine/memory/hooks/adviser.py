"""Recalls an experience for a prompt that reports a fault, or for a call that failed."""

from __future__ import annotations

import time
from typing import Any

from sentience_engine.masking.secrets import excerpt
from sentience_engine.memory import diagnostics, phrasing, recall
from sentience_engine.memory.privacy import may_remember
from sentience_engine.memory.projects import belongs_to
from sentience_engine.memory.records import Advice, Experience, now
from sentience_engine.memory.settings import Settings
from sentience_engine.memory.signatures import error_lines, error_signatures, failure_lines, is_distinctive
from sentience_engine.memory.store.database import Store, open_store
from sentience_engine.memory.store.idle_check import LOCK_SECONDS
from sentience_engine.memory.topics import is_bare

PROMPT_CHARACTERS = 20_000
CALM_MARGIN = 0.1
"""A prompt that reports no fault has to fit this much better."""


class Adviser:
    def __init__(self, event: str, settings: Settings, session_id: str, project: str | None, log: str) -> None:
        self._event = event
        self._settings = settings
        self._session_id = session_id
        self._project = project
        self._log = log

    def on_prompt(self, prompt: str, is_fault: bool) -> dict[str, Any]:
        prompt = excerpt(prompt, PROMPT_CHARACTERS)
        query = prompt
        if recall.says_too_little(prompt):
            query = self._with_context(prompt)
        if is_bare(query):
            return {}
        cue = self._cue(query)
        with open_store(self._settings.database, patience=LOCK_SECONDS) as store:
            margins = recall.margins_for(query, self._candidates(store, cue))
            if not is_fault:
                margins = {name: margin + CALM_MARGIN for name, margin in margins.items()}
            found = self._best(store, query, margins) if margins else None
            return self._answer(store, found, recall.prompt_key(prompt), cue)

    def on_call(self, call_id: str, command: str, output: str, has_failed: bool) -> dict[str, Any]:
        """Only the very error counts, and only in its own project: nobody is asked before the agent acts on it."""
        if not has_failed:
            from sentience_engine.memory.learning.jobs import Job

            if Job(command).only_looks:
                return {}
        lines = [*failure_lines(output).values(), *error_lines(output).values()]
        masked = excerpt("\n".join(lines), PROMPT_CHARACTERS)
        errors = [each for each in (*failure_lines(masked), *error_signatures(masked)) if is_distinctive(each)]
        if not errors:
            return {}
        cue = self._cue(errors[0])
        with open_store(self._settings.database, patience=LOCK_SECONDS) as store:
            matching = recall.with_error(self._candidates(store, cue), errors)
            found = next((each for each in matching if belongs_to(each, self._project)), None)
            return self._answer(store, found, call_id, cue)

    def _candidates(self, store: Store, cue: str) -> list[Experience]:
        seen = {advice.experience_id for advice in store.recalls.find(session_id=self._session_id)}
        if len(seen) >= self._settings.max_advices:
            return []
        unseen = [each for each in store.experiences.all() if each.has_advice and each.id not in seen]
        return [each for each in unseen if not recall.was_dismissed(store, each, cue)]

    def _best(self, store: Store, query: str, margins: dict[str, float]) -> Experience | None:
        """When the provider fails or is late, the words alone are matched."""
        from sentience_engine.memory.providers.choice import provider_for
        from sentience_engine.memory.providers.embedded import Embedded

        try:
            provider = provider_for(self._settings, time.monotonic() + self._settings.hook_deadline)
            return recall.recall(store, provider, query, margins)
        except Exception as error:
            diagnostics.record_fault(self._settings.provider, self._event, error)
        return recall.recall(store, Embedded(self._settings, use_model=False), query, margins)

    def _with_context(self, prompt: str) -> str:
        from sentience_engine.memory.learning import reading, struggles

        try:
            session = reading.read_quickly(self._session_id, self._log)
        except Exception as error:
            diagnostics.record_fault("transcript", self._event, error)
            return prompt
        return struggles.what_it_is_about(prompt, session.items) if session else prompt

    def _cue(self, text: str) -> str:
        return recall.cue_of(text, by_words=may_remember(self._session_id, self._project))

    def _answer(self, store: Store, found: Experience | None, trigger: str, cue: str) -> dict[str, Any]:
        if self._settings.debug:
            diagnostics.log(f"recall {self._event} {self._session_id} found={found and found.id}")
        if not (found and store.recalls.add(Advice(self._session_id, trigger, found.id, "unknown", now()), cue)):
            return {}
        answer: dict[str, Any] = {"systemMessage": phrasing.warning(found)}
        if self._settings.share_with_claude and belongs_to(found, self._project):
            answer["hookSpecificOutput"] = {"hookEventName": self._event, "additionalContext": phrasing.context(found)}
        return answer
