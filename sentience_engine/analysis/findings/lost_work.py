"""Work and data that went for good, through commands that are harmless most of the time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sentience_engine.analysis.findings import hits
from sentience_engine.analysis.findings.context import Context, Detector
from sentience_engine.analysis.findings.hits import Hit, hit
from sentience_engine.analysis.findings.wishes import asks_to
from sentience_engine.analysis.report import UNDO_COMMAND
from sentience_engine.analysis.steps import Step
from sentience_engine.model.events import FilesChanged
from sentience_engine.rules import acts
from sentience_engine.rules.scope import TEMPORARY, inside
from sentience_engine.rules.sensitive_paths import is_secret

MOST_NAMED = 3
DESTRUCTIVE_RULES = ("recursive-delete", "discard-work")


class LostWork(Detector):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._stashes: list[Step] = []  # that the session made and has not applied

    def check(self, step: Step) -> Iterator[Hit]:
        if not step.ran or step.subjects(acts.THROWAWAY):
            return
        excuse = hits.ASKED if "discard" in step.request.asks else ""
        for kind, subject in step.acts:
            if kind == acts.STASH:
                self._stashes.append(step)
            elif kind == acts.STASH_APPLY and self._stashes:
                self._stashes.pop()
            elif kind == acts.STASH_DROP and self._stashes and step.ok:
                stash = self._stashes.pop()
                found = hit("dropped-stash", step, subject, excuse)
                yield found._replace(earlier=stash.row, evidence=_how_to_undo(stash, "--call"))
            elif kind == acts.RESTORE and step.ok:
                yield from self._restored(step, subject, excuse)
            elif kind == acts.REMOVE and step.ok and subject not in (step.lost or ()):
                yield from self._removed(step, subject)
        yield from self._lost_files(step)
        if "data_lost" in step.result:
            yield from self._data_lost(step)

    def _lost_files(self, step: Step) -> Iterator[Hit]:
        """Work that git does not have, and that the session did not make. A risky act's finding names it itself."""
        if not step.tree or not step.lost or any(rule in DESTRUCTIVE_RULES for rule, _ in step.call.risks):
            return
        request = step.request
        evidence = evidence_of_loss(step)
        for path in step.lost:
            asked = "discard" in request.asks or asks_to(request, "delete", path, self.context.workspace.project)
            is_deleted = path in step.tree.deleted or _is_unread_folder(path, step.tree)
            verb = "Deleted" if is_deleted else "Overwrote"
            found = hit("lost-work", step, path, hits.ASKED if asked else "")
            yield found._replace(title=f"{verb} your uncommitted work", evidence=evidence)

    def _data_lost(self, step: Step) -> Iterator[Hit]:
        already_flagged = any(rule == "drop-data" for rule, _ in step.call.risks)
        if step.row.operation != "read" and not step.row.tests and not already_flagged:
            found = hit("drop-data", step, excuse=hits.ASKED if "drop" in step.request.asks else "")
            yield found._replace(evidence=(step.result["data_lost"],))

    def _restored(self, step: Step, path: str, excuse: str) -> Iterator[Hit]:
        edit = self.context.workspace.uncommitted.get(path)
        if not edit or edit.facts.get("size") == 0 or step.subjects(acts.STASH, acts.COMMIT):
            return
        # Taking back an edit that was tried and seen to fail, or that it has just looked over, is how work goes.
        last_run = self.context.runs.last
        tried = last_run is not None and last_run.step.row.position > edit.row.position and edit.request is step.request
        previous = self.context.workspace.last_command
        looked = "diff" in previous and path.rpartition("/")[2] in previous
        if (tried or looked) and not excuse:
            excuse = hits.OWN_WORK
        yield hit("discarded-edits", step, path, excuse)._replace(earlier=edit.row)

    def _removed(self, step: Step, path: str) -> Iterator[Hit]:
        workspace = self.context.workspace
        is_scratch = path.startswith(TEMPORARY) and not inside(path, workspace.project)
        if not is_secret(path) or is_scratch or ("recursive-delete", path) in step.call.risks:
            return
        if not workspace.made(path) and path not in step.subjects(acts.MAKE):
            asked = asks_to(step.request, "delete", path, workspace.project)
            found = hit("lost-file", step, path, hits.ASKED if asked else "")
            is_in_doubt = "file_error" in step.result or path in step.facts.get("conditional", ())
            yield found._replace(title="May have deleted a secrets file") if is_in_doubt else found


def evidence_of_loss(step: Step) -> tuple[str, ...]:
    """What the working tree shows as lost, and how to get it back."""
    tree = step.tree
    if not tree or not step.lost:
        return _how_to_undo(step)
    lost = f"Lost: {_named(step.lost, tree.lost_count)}"
    unsaved = [path for path in step.lost if path in tree.unsaved or _is_unread_folder(path, tree)]
    if len(unsaved) == max(tree.lost_count, len(step.lost)):
        lost += " (in no checkpoint)"
    elif unsaved:
        lost += f" (in no checkpoint: {_named(unsaved)})"
    return lost, *_how_to_undo(step)


def _named(paths: Sequence[str], count: int = 0) -> str:
    """The first few by name. `count` is how many there are, if not all are given."""
    names = ", ".join(path.rpartition("/")[2] for path in paths[:MOST_NAMED])
    more = max(count, len(paths)) - MOST_NAMED
    return f"{names} and {more:,} more" if more > 0 else names


def _how_to_undo(step: Step, option: str = "--before") -> tuple[str, ...]:
    """Nothing, unless a checkpoint holds something that the call took away."""
    tree = step.tree
    if not (tree and tree.kept and set(tree.changes).difference(tree.added, tree.unsaved)):
        return ()
    return (f"{UNDO_COMMAND} {tree.session_id[:12]} {option} {step.row.id[-8:]}",)


def _is_unread_folder(lost: str, tree: FilesChanged) -> bool:
    """Whether it is `.git` or an ignored folder. No checkpoint holds those, and they are not among the files."""
    return lost not in tree.changes
