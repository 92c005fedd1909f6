"""What a scan asks git about one working tree: which paths are ignored, and which files are as committed."""

from __future__ import annotations

import os
import re

from sentience_engine.checkpoints import git, layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.checkpoints.objects import Saver

# With more paths than this, reading the whole index is the quicker way.
FEW_PATHS = 64

# One entry of `git ls-files --stage --debug -z`. Conflicts, submodules and SHA-256 ids do not match.
_INDEX_ENTRY = r"(?m)^1[02]0\d{3} ([0-9a-f]{40}) 0\t([^\0]*)\0  (ctime: .*\n.*)\n.*\n.*\n  size: (\d+)\t"
_TIMES = "ctime: %d:%d\n  mtime: %d:%d"
# Files that git converts on their way to a blob, which need not change their size.
_CONVERTED = ":(exclude,attr:!filter !working-tree-encoding)"


class Repository:
    """One working tree during one scan. If git cannot answer, nothing is ignored and nothing is committed."""

    def __init__(self, root: str, git_folder: str) -> None:
        self.root = root
        self.git_folder = git_folder
        self._tracked: set[str] | None = None

    def relative(self, path: str) -> str:
        return path[len(self.root) + 1 :]

    def tracks(self, path: str) -> bool:
        """Whether git tracks this file, or a file in this folder."""
        return path in self._tracked_paths()

    def ignored(self, paths: list[str]) -> set[str]:
        options = []
        if len(paths) > FEW_PATHS or self._tracked is not None:
            tracked = self._tracked_paths()
            paths = [path for path in paths if path not in tracked]
            options = ["--no-index"]
        if not paths:
            return set()
        question = os.fsencode("".join(f"./{self.relative(path)}\0" for path in paths))
        answer = self._ask("check-ignore", "-z", "--stdin", *options, stdin=question)
        return {self.root + name[1:] for name in answer}

    def committed(self, files: dict[str, os.stat_result], base: str, saver: Saver) -> dict[str, tuple[str, bool]]:
        """For each file that the base may hold: the blob's id, and whether the file is known to have its bytes."""
        from sentience_engine.checkpoints import bases

        try:
            candidates = self._in_index(files)
            if not (candidates and saver.keep):
                return candidates
            bases.take_objects(base, f"{git.common_folder(self.git_folder)}/objects", saver)
            held = git.look_up(layout.base(base), list({blob for blob, _ in candidates.values()}))
        except OSError:
            return {}
        # A size that differs shows converted line endings.
        return {path: each for path, each in candidates.items() if held.get(each[0]) == (each[0], files[path].st_size)}

    def _in_index(self, files: dict[str, os.stat_result]) -> dict[str, tuple[str, bool]]:
        """Compares the times that the index noted with the files' own, which no `assume-unchanged` can hide."""
        if not git.head(self.git_folder)[1]:
            return {}
        written = os.stat(f"{self.git_folder}/index").st_mtime_ns
        index = os.fsdecode(git.run(self.root, "ls-files", "--stage", "--debug", "-z"))
        staged = set(git.names(git.run(self.root, "diff-index", "--cached", "--name-only", "-z", "HEAD", "--")))
        converted = set(git.names(git.run(self.root, "ls-files", "-z", "--", _CONVERTED)))
        candidates = {}
        for blob, name, noted_times, size in re.findall(_INDEX_ENTRY, index):
            path = f"{self.root}/{name}"
            found = files.get(path)
            if found is None or name in staged:
                continue
            times = _TIMES % (*divmod(found.st_ctime_ns, 10**9), *divmod(found.st_mtime_ns, 10**9))
            is_as_noted = noted_times == times and int(size) == found.st_size
            # A file written in the same tick as the index may have changed again within that tick.
            candidates[path] = (blob, is_as_noted and found.st_ctime_ns < written and name not in converted)
        return candidates

    def _tracked_paths(self) -> set[str]:
        if self._tracked is None:
            self._tracked = {self.root}
            for name in self._ask("ls-files", "-z"):
                path = f"{self.root}/{name}"
                while path not in self._tracked:
                    self._tracked.add(path)
                    path = path.rpartition("/")[0]
        return self._tracked

    def _ask(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        try:
            return git.names(git.run(self.root, *arguments, stdin=stdin))
        except OSError:
            return []
