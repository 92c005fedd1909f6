"""Questions to a git repository. None of them writes to it, or runs a filter or hook that it names."""

from __future__ import annotations

import os

TIME_CAP = 3.0
_LONGEST_REFLOG_READ = 1 << 20


def run(folder: str, *arguments: str, stdin: bytes = b"", seconds: float = TIME_CAP) -> bytes:
    """What git prints. Raises OSError if it is missing, fails or takes too long."""
    from sentience_engine.system import programs

    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    # With no protocol allowed, a partial clone cannot fetch what it lacks.
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_FLUSH": "0"}
    command = ["git", "-C", folder, "--no-replace-objects", "-c", "core.fsmonitor=", *arguments]
    try:
        code, output, errors = programs.run(command, environment, stdin, seconds)
    except TimeoutError:
        raise TimeoutError("git took too long") from None
    if code not in (0, 1):  # 1 means "none found"
        reason = errors.decode(errors="replace").partition("\n")[0]
        raise ChildProcessError(f"git failed: {reason}")
    return output


def names(output: bytes) -> list[str]:
    """The names in what git prints with -z."""
    return os.fsdecode(output).split("\0")[:-1]


def look_up(git_folder: str, wanted: list[str]) -> dict[str, tuple[str, int]]:
    """The id and size of each blob that exists, by the name it was asked for: an id, or `COMMIT:PATH`."""
    wanted = [name for name in wanted if "\n" not in name]
    question = os.fsencode("".join(f"{name}\n" for name in wanted))
    output = run(git_folder, "--git-dir=.", "cat-file", "--batch-check", "--buffer", stdin=question)
    found = {}
    for name, line in zip(wanted, output.split(b"\n"), strict=False):
        words = line.split(b" ")
        if len(words) == 3 and words[1] == b"blob" and words[2].isdigit():
            found[name] = (words[0].decode(), int(words[2]))
    return found


def read_blobs(git_folder: str, ids: list[str], seconds: float = TIME_CAP) -> dict[str, bytes]:
    """The bytes of each blob that exists."""
    question = "".join(f"{each}\n" for each in ids).encode()
    output = run(git_folder, "--git-dir=.", "cat-file", "--batch", "--buffer", stdin=question, seconds=seconds)
    blobs, position = {}, 0
    while position < len(output):
        end = output.index(b"\n", position)
        header = output[position:end].split()
        position = end + 1
        if len(header) == 3:
            size = int(header[2])
            blobs[header[0].decode()] = output[position : position + size]
            position += size + 1
    return blobs


def last_rename(root: str, name: str) -> tuple[str, float] | None:
    """The name that a file had before a commit last renamed it, and when that was."""
    options = ("--follow", "--diff-filter=R", "--name-status", "--no-show-signature", "--format=%ct", "-z", "-1")
    try:
        words = names(run(root, "--literal-pathspecs", "log", *options, "--", name))
    except OSError:
        return None
    return (words[2], float(words[0])) if len(words) == 4 else None


def common_folder(git_folder: str) -> str:
    """The folder with the objects and refs, which linked worktrees share."""
    return os.path.normpath(os.path.join(git_folder, _first_line(f"{git_folder}/commondir")))


def head(git_folder: str) -> tuple[str, str]:
    """The branch and the commit that are checked out. Either is empty if there is none."""
    pointer = _first_line(f"{git_folder}/HEAD")
    if not pointer.startswith("ref: "):
        return "", pointer
    ref, common = pointer.removeprefix("ref: "), common_folder(git_folder)
    if os.path.isdir(f"{common}/reftable"):
        answer = run(git_folder, "--git-dir=.", "rev-parse", "--revs-only", "HEAD", "--abbrev-ref", "HEAD")
        commit, _, branch = os.fsdecode(answer).strip().partition("\n")
        return branch, commit
    return ref.removeprefix("refs/heads/"), _first_line(f"{common}/{ref}") or _packed(common, ref)


def reflog_size(git_folder: str) -> int:
    try:
        return os.path.getsize(f"{git_folder}/logs/HEAD")
    except OSError:
        return 0


def moves_since(git_folder: str, reflog_position: int) -> list[tuple[str, str]]:
    """Each commit that HEAD moved to since its reflog had that size, with the reflog's message."""
    moves = []
    for line in _read(f"{git_folder}/logs/HEAD", reflog_position, _LONGEST_REFLOG_READ).splitlines():
        hashes, _, message = line.decode(errors="replace").partition("\t")
        if hashes.count(" ") > 1:
            moves.append((hashes.split(" ")[1], message))
    return moves


def commits_since(git_folder: str, reflog_position: int) -> list[tuple[str, str]]:
    """The hash and subject of each commit that was made here since HEAD's reflog had that size."""
    commits = []
    for commit, message in moves_since(git_folder, reflog_position):
        action, _, subject = message.partition(": ")
        if action.startswith(("commit", "cherry-pick", "revert")) and subject != "fast-forward":
            commits.append((commit, subject))
        elif subject.startswith("Merge made"):
            commits.append((commit, action))
    return commits


def _packed(common: str, ref: str) -> str:
    earlier, found, _ = _read(f"{common}/packed-refs").partition(os.fsencode(f" {ref}\n"))
    return os.fsdecode(earlier.rpartition(b"\n")[2]) if found else ""


def _first_line(path: str) -> str:
    return os.fsdecode(_read(path, size=4096).partition(b"\n")[0].strip())


def _read(path: str, start: int = 0, size: int = -1) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            file.seek(start)
            return file.read(size)
    except OSError:
        return b""
