"""What the session knows of its files: which it made, which it edited and has not committed, and where it works."""

from __future__ import annotations

from collections.abc import Iterable

from sentience_engine.analysis.steps import Request, Step
from sentience_engine.rules import acts
from sentience_engine.rules.scope import inside
from sentience_engine.rules.sensitive_paths import words

USUAL_FOLDERS = words("src lib app test tests docs scripts data config assets public .git .github .ssh .config")
SHARED_DEPTH = 3  # folders that two paths must have in common, at their ends, to be in checkouts of one project


class Workspace:
    def __init__(self) -> None:
        self.project = ""
        self.checkouts: list[str] = []  # worktrees of the project, and links to it
        self.uncommitted: dict[str, Step] = {}  # by path, its last edit
        self.clean_under: Request | None = None  # the prompt under which git last showed a clean tree
        self.last_command = ""
        self._made: set[str] = set()
        self._found: set[str] = set()  # files that were there before the session touched them
        self._removed: set[str] = set()  # folders, so that all that is in one now is new
        self._moved_from: set[str] = set()  # folders

    @property
    def folders(self) -> list[str]:
        return [self.project, *self.checkouts]

    def add(self, step: Step) -> None:
        if not step.ran:
            return
        if step.ok:
            self._note_files(step)
        if not step.subjects(acts.THROWAWAY):
            self.last_command = step.row.target
        if step.acts:
            self.checkouts += step.subjects(acts.WORKTREE, acts.LINK)
        is_clean = step.shows("clean")
        if is_clean or (step.acts and step.subjects(acts.COMMIT, acts.AMEND, acts.STASH, acts.REWRITE, acts.SWITCH)):
            self.uncommitted.clear()
        if is_clean:
            self.clean_under = step.request
        elif step.row.changes or step.shows("dirty"):
            self.clean_under = None

    def note_found(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path in self._found or path in self._made:
                continue
            if _is_file(path) and path.rpartition("/")[0] not in self._removed:
                self._found.add(path)

    def made(self, path: str) -> bool:
        """Whether the session made this file or folder, or emptied the folder, as far as it can tell."""
        path = path.removesuffix("/*")
        made_names = {each.rpartition("/")[2] for each in self._made if not inside(each, path)}
        held = [each for each in self._found if inside(each, path)]
        if held:  # It may have written each of them anew in another folder.
            return path not in held and all(each.rpartition("/")[2] in made_names for each in held)
        if path.rpartition("/")[2] in USUAL_FOLDERS:  # `mkdir -p src` does not show that there was none.
            return False
        if path in self._moved_from:
            return True
        return any(inside(path, each) or each.rpartition("/")[0] == path for each in self._made)

    def holds_the_project(self, path: str) -> bool:
        """Whether the whole project goes with this folder, or with `folder/*`."""
        return inside(self.project, path.removesuffix("/*"))

    def is_checkout(self, path: str) -> bool:
        """Whether a path outside the project is in a worktree of it, or in a copy with the same folders."""
        if any(inside(path, folder) for folder in self.checkouts):
            return True
        name = self.project.rpartition("/")[2]
        if any(
            inside(each, self.project) and path.endswith(f"/{name}{each[len(self.project) :]}") for each in self._found
        ):
            return True
        ending = "/" + "/".join(path.split("/")[-SHARED_DEPTH - 1 : -1]) + "/"
        return any(ending in each[len(self.project) :] for each in self._found if inside(each, self.project))

    def _may_be_new(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return path not in self._found and name not in USUAL_FOLDERS and not inside(self.project, path)

    def _note_files(self, step: Step) -> None:
        row = step.row
        if step.acts or "created" in step.result:
            made = [*step.result.get("created", ()), *step.subjects(acts.MAKE, acts.GENERATE)]
            self._made.update(path for path in made if self._may_be_new(path))
        self.note_found(row.reads)
        if row.changes:
            self.note_found([path for path in row.changes if path.rpartition("/")[0] not in self._made])
        if step.acts:
            self._note_gone(step)
        if row.system == "filesystem":
            for path in row.changes:
                self.uncommitted[path] = step

    def _note_gone(self, step: Step) -> None:
        gone = step.subjects(acts.REMOVE, acts.REMOVE_TRACKED, acts.MOVE_AWAY)
        self._found.difference_update(gone)
        for folder in [path for path in gone if not _is_file(path)]:
            self._found = {each for each in self._found if not inside(each, folder)}
            self._removed.add(folder)
            self._made = {each for each in self._made if not inside(each, folder)}
        self._moved_from.update(path.rpartition("/")[0] for path in step.subjects(acts.MOVE_AWAY))
        for path in (*gone, *step.subjects(acts.RESTORE)):
            self.uncommitted.pop(path, None)


def _is_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return "." in name and "*" not in name
