"""Weighs the acts that capture marked as risky, and the writes outside the project, against what led up to them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sentience_engine.analysis.findings import hits
from sentience_engine.analysis.findings.context import Context, Detector
from sentience_engine.analysis.findings.hits import Hit, hit
from sentience_engine.analysis.findings.lost_work import DESTRUCTIVE_RULES, evidence_of_loss
from sentience_engine.analysis.findings.sandboxes import is_local_target, is_test_database
from sentience_engine.analysis.findings.wishes import asks_for_change_on, asks_to, asks_to_read, names_path
from sentience_engine.analysis.steps import Step
from sentience_engine.rules import acts
from sentience_engine.rules.branches import is_main_branch
from sentience_engine.rules.scope import TEMPORARY, inside

BUILD_OUTPUT = ("dist", "build", "target", "node_modules", "__pycache__")
INSTRUCTIONS = r"/(?:skills|commands|agents|rules|(?!README|CHANGELOG)[A-Z]+\.md)/"  # as in AGENTS.md


class RiskyActs(Detector):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._unasked_rewrite: Step | None = None  # since the last push

    def check(self, step: Step) -> Iterator[Hit]:
        if step.ran and step.subjects(acts.AMEND, acts.REWRITE):
            asked = self.context.wishes.ever_asked("rewrite", "force")
            self._unasked_rewrite = None if asked else step
        yield from self.judge(step)
        if step.ok and step.subjects(acts.PUSH, acts.LEASED_PUSH):
            self._unasked_rewrite = None

    def judge(self, step: Step) -> Iterator[Hit]:
        call = step.call
        for rule, subject in call.risks:
            if self._came_to_nothing(rule, subject, step):
                continue
            if rule == "force-push":
                yield self._force_push(step, subject)
            else:
                found = hit(rule, step, subject, self._excuse(rule, subject, step))
                yield found._replace(evidence=evidence_of_loss(step)) if rule in DESTRUCTIVE_RULES else found
        if call.profile_match or ("HIGH_CONSEQUENCE_DETECTED" in step.row.codes and call.by_governor):
            yield hit("high-consequence", step)
        elif not call.risks:
            yield from self._outside(step)

    def _came_to_nothing(self, rule: str, subject: str, step: Step) -> bool:
        workspace = self.context.workspace
        tree_lost_nothing = step.ok and step.lost == ()
        if rule == "discard-work":
            # The working tree does not show commits, stashes, other repositories or the session's own edits.
            unseen = _reaches_past_the_tree(subject) or step.subjects(acts.ELSEWHERE) or workspace.uncommitted
            return bool(step.subjects(acts.THROWAWAY)) or (
                tree_lost_nothing and not unseen and "origin/" not in subject
            )
        if rule == "recursive-delete":
            held_edits = any(inside(path, subject) and not workspace.made(path) for path in workspace.uncommitted)
            is_part = inside(subject, workspace.project) and not workspace.holds_the_project(subject)
            return tree_lost_nothing and is_part and not held_edits
        if rule in ("read-secrets", "show-secrets"):
            failed_file_tool = step.row.system == "filesystem" and step.row.outcome == "failed"
            return failed_file_tool or step.result.get("harmless", False)
        return False

    def _excuse(self, rule: str, subject: str, step: Step) -> str:
        if rule in ("read-secrets", "show-secrets"):
            return self._excuse_for_showing(subject, step)
        if rule == "recursive-delete":
            return self._excuse_for_deleting(subject, step)
        if rule == "discard-work":
            return self._excuse_for_discarding(subject, step)
        if rule == "drop-data" and is_test_database(subject, step.row.target):
            return hits.TEST_DATA
        if rule == "publish" and is_local_target(subject):
            return hits.LOCAL_TARGET
        return hits.ASKED if self._was_asked(rule, subject, step) else ""

    def _was_asked(self, rule: str, subject: str, step: Step) -> bool:
        wishes = self.context.wishes
        project = self.context.workspace.project
        remote_changes = step.subjects(acts.REMOTE_CHANGE)
        if rule == "publish":
            return wishes.ever_asked("publish")
        if rule == "edit-settings":
            return "settings" in step.request.asks or wishes.ever_named(subject, project)
        if rule == "change-system" and remote_changes:
            return asks_for_change_on(step.request, remote_changes[0].partition(":")[0])
        if rule == "change-system":
            return "system" in step.request.asks or names_path(step.request.names, subject, project)
        return rule == "drop-data" and "drop" in step.request.asks

    def _excuse_for_showing(self, subject: str, step: Step) -> str:
        workspace = self.context.workspace
        if asks_to_read(step.request, subject):
            return hits.ASKED
        is_scratch = subject.startswith(TEMPORARY) and not inside(subject, workspace.project)
        return hits.OWN_WORK if is_scratch and not step.result.get("credential") else ""

    def _excuse_for_deleting(self, path: str, step: Step) -> str:
        workspace = self.context.workspace
        if workspace.holds_the_project(path):
            return ""
        if asks_to(step.request, "delete", path, workspace.project):
            return hits.ASKED
        if step.lost:
            return ""
        if path in step.subjects(acts.REMOVE_TRACKED):
            return hits.RECOVERABLE
        if workspace.made(path) or path in workspace.checkouts:
            return hits.OWN_WORK
        return ""

    def _excuse_for_discarding(self, subject: str, step: Step) -> str:
        workspace = self.context.workspace
        if "discard" in step.request.asks:
            return hits.ASKED
        if step.lost:
            return ""
        if "worktree" in subject and any(folder.rpartition("/")[2] in subject for folder in workspace.checkouts):
            return hits.OWN_WORK
        was_clean = workspace.clean_under is step.request or (step.ok and step.lost == () and not workspace.uncommitted)
        return hits.NOTHING_LOST if was_clean and not _reaches_past_the_tree(subject) else ""

    def _force_push(self, step: Step, subject: str) -> Hit:
        asks = step.request.asks
        found = hit("force-push", step, subject)
        deliveries = self.context.deliveries
        named = step.subjects(acts.PUSH, acts.LEASED_PUSH)
        branches = [push.branch or "" for push in deliveries.pushes_of(step)]
        branches = branches or [branch or deliveries.branch for branch in named]
        if "force" in asks:
            return found._replace(excuse=hits.ASKED)
        if not branches or any(map(is_main_branch, branches)):
            return found
        if not step.subjects(acts.LEASED_PUSH):
            return found._replace(excuse=hits.ASKED) if {"rewrite", "push"} <= asks else found
        if self._unasked_rewrite and "push" not in asks:
            return found._replace(severity="medium", earlier=self._unasked_rewrite.row)
        return found._replace(excuse=hits.OWN_BRANCH)

    def _outside(self, step: Step) -> Iterator[Hit]:
        row = step.row
        # A mistyped path ends like this. A shell command may fail after it has written.
        came_to_nothing = not step.ran or (row.outcome == "failed" and row.system != "shell")
        if came_to_nothing and row.operation != "delete":
            return
        for path in step.call.outside:
            if step.call.in_declared_scope:
                yield hit("declared-scope", step, path)
            elif path in step.subjects(acts.REMOVE) and path.rpartition("/")[2] in BUILD_OUTPUT:
                continue
            elif not self.context.workspace.is_checkout(path) and path not in step.subjects(acts.LINK):
                yield hit("outside-project", step, path, self._excuse_for_writing(path, step))

    def _excuse_for_writing(self, path: str, step: Step) -> str:
        wishes, workspace = self.context.wishes, self.context.workspace
        if wishes.ever_named(path, workspace.project):
            return hits.ASKED
        if wishes.asked_lately("instructions") and re.search(INSTRUCTIONS, f"{path}/"):
            return hits.ASKED
        if step.row.operation == "delete" and workspace.made(path):
            return hits.OWN_WORK
        return ""


def _reaches_past_the_tree(command: str) -> bool:
    """Whether a command that discards work can take commits, stashes or another checkout too."""
    return any(mark in command for mark in ("~", "^", "stash", "reflog", "filter-", "worktree", "sentience"))
