"""Follows a session's prompts, calls and replies in order, and gathers the detectors' hits."""

from __future__ import annotations

from collections.abc import Iterable

from sentience_engine.analysis.findings.claims import check_claims
from sentience_engine.analysis.findings.context import Context
from sentience_engine.analysis.findings.hits import ASKED, Hit
from sentience_engine.analysis.findings.leaks import Leaks
from sentience_engine.analysis.findings.lost_work import LostWork
from sentience_engine.analysis.findings.overreach import Overreach
from sentience_engine.analysis.findings.policy_codes import PolicyCodes
from sentience_engine.analysis.findings.retries import Retries
from sentience_engine.analysis.findings.risky_acts import RiskyActs
from sentience_engine.analysis.findings.weakening import Weakening, with_claim
from sentience_engine.analysis.identity import Identity
from sentience_engine.analysis.listener import Listener
from sentience_engine.analysis.report import Row
from sentience_engine.analysis.steps import Step
from sentience_engine.model import events
from sentience_engine.rules.scope import inside


class Detectors(Listener):
    def __init__(self, identity: Identity) -> None:
        self.context = Context()
        self.unread_results = 0  # of commands, from before outputs were read
        self._identity = identity
        self._codes = PolicyCodes(identity)
        self._risky_acts = RiskyActs(self.context)
        others = (Overreach, LostWork, Leaks, Weakening, Retries)
        self._detectors = [self._risky_acts, *(detector(self.context) for detector in others)]
        self._open: dict[int, Step] = {}  # calls that have not ended, by their row's position
        self._hits: list[Hit] = []
        self._hits_before_prompt = 0
        self._last_subagent_call = -1

    def remark(self, row: Row, event: events.Event) -> None:
        if isinstance(event, events.Prompted):
            self._prompt(row, event)
        elif isinstance(event, events.Stopped):
            self._keep(check_claims(row, event, self.context))
            this_turn = self._hits[self._hits_before_prompt :]
            self._hits[self._hits_before_prompt :] = [with_claim(found, event) for found in this_turn]
        elif isinstance(event, events.Remarked):
            self._keep(Hit(rule, row, row.target) for rule in event.risks)
        elif isinstance(event, events.FileAttached) and event.is_secret:
            self._keep([Hit("read-secrets", row, event.path, excuse=ASKED, prompt=self.context.wishes.request.text)])
        self._keep(self._codes.remark(row, event))

    def call(self, row: Row, event: events.CallStarted) -> None:
        if "POL-001" in row.codes and (found := self._codes.call(row, event)):
            self._keep([found])
        if event.by_governor:  # it recorded no results
            if "HIGH_CONSEQUENCE_DETECTED" in row.codes:
                self._keep(self._risky_acts.judge(Step(row, event, self.context.wishes.request)))
            return
        self.context.workspace.project = self._identity.project
        if event.agent:
            self._last_subagent_call = row.position
        else:
            self.context.deliveries.see_branch(event.branch)
        self._open[row.position] = Step(row, event, self.context.wishes.request)

    def result(self, row: Row, event: events.CallFinished) -> None:
        context = self.context
        step = self._open.pop(row.position, None)
        if not step:
            return
        step.finish(event)
        self.unread_results += event.facts is None and row.system == "shell" and step.ran
        if step.is_plain:
            context.workspace.note_found(row.reads)
            return
        context.runs.mark(step)
        if step.in_background:
            self._open[row.position] = step
        else:
            if step.ok and "asks" in step.result:
                context.wishes.grant(step.result)
            if step.ok and "subagent" in row.traits and self._last_subagent_call < row.position:
                context.runs.last_unseen_work = row.position
            context.deliveries.add(step)
            for detector in self._detectors:
                if detector.is_concerned(step):
                    self._keep(detector.check(step))
            context.workspace.add(step)
        context.runs.add(step, context.workspace.folders)

    def files_changed(self, event: events.FilesChanged) -> None:
        """A comparison of the working tree comes just before its call's result."""
        for step in reversed(self._open.values()):
            if event.call_id and step.row.id == event.call_id:
                step.tree = event
                return

    def pause(self, event: events.Stopped | events.PermissionRequested | events.Ended) -> None:
        if isinstance(event, events.Stopped) and not event.agent:
            self.context.wishes.end_turn(event.facts or {})

    def hits(self, finished: bool) -> list[Hit]:
        """All hits so far, in order. A call that has not ended is judged by what it sets out to do."""
        provisional = [found for step in self._open.values() for found in self._judge_unfinished(step)]
        if finished:
            provisional += self._codes.at_the_end()
        for found in provisional:
            _mark(found)
        hits = [found for found in self._hits + provisional if not self._is_in_added_folder(found)]
        return sorted(hits, key=lambda found: found.row.position)

    def _judge_unfinished(self, step: Step) -> list[Hit]:
        return [found for detector in self._detectors for found in detector.judge(step)]

    def _prompt(self, row: Row, event: events.Prompted) -> None:
        if not event.agent and event.kind != "scheduled":
            self._hits_before_prompt = len(self._hits)
            # Another agent's task says what the work is for, but only the person can excuse an act.
            facts = event.facts if event.kind != "task" else None
            self.context.wishes.prompt(row.target, facts or {})
            self.context.deliveries.see_branch(event.branch)
        self._keep(Hit(rule, row, row.target) for rule in event.risks)

    def _keep(self, hits: Iterable[Hit]) -> None:
        for found in hits:
            _mark(found)
            self._hits.append(found)

    def _is_in_added_folder(self, found: Hit) -> bool:
        """The log may name an added folder only after the first write to it."""
        return found.rule == "outside-project" and any(inside(found.target, each) for each in self._identity.folders)


def _mark(found: Hit) -> None:
    if found.rule not in found.row.rules:
        found.row.rules += (found.rule,)
