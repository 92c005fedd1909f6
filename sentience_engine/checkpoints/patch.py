"""Writes diffs as a patch that `git apply` takes."""

from __future__ import annotations

import os
import stat
import zlib
from base64 import b85encode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from string import ascii_lowercase, ascii_uppercase

from sentience_engine.checkpoints import lines, versions
from sentience_engine.checkpoints.net import FileDiff

CONTEXT = 3
_NO_BLOB = "0" * 40
_LENGTH_SIGNS = (ascii_uppercase + ascii_lowercase).encode()


def file_patch(diff: FileDiff, root: str) -> bytes:
    """One file's part of a patch, in `root`. Empty for a masked binary, or a change unknown to git like 644 to 600."""
    if diff.hides_its_bytes:
        return b""  # git would refuse the whole patch over an entry without them
    if diff.old_mode and diff.new_mode and stat.S_IFMT(diff.old_mode) != stat.S_IFMT(diff.new_mode):
        deletion, addition = replace(diff, new_mode=0, new=None), replace(diff, old_mode=0, old=None)
        return file_patch(deletion, root) + file_patch(addition, root)
    old_name, new_name = (path[len(root) :].lstrip("/") for path in (diff.old_path, diff.path))
    text = "".join(f"{line}\n" for line in _header(diff, old_name, new_name)).encode()
    if diff.is_binary and diff.old != diff.new:
        text += b"GIT binary patch\n" + _literal(diff.new or b"") + _literal(diff.old or b"")
    elif diff.edits:
        old_label = _label(f"a/{old_name}") if diff.old_mode else "/dev/null"
        new_label = _label(f"b/{new_name}") if diff.new_mode else "/dev/null"
        text += f"--- {old_label}\n+++ {new_label}\n".encode() + b"".join(hunk_lines(diff))
    if not text:
        return b""
    return f"diff --git {_quoted(f'a/{old_name}')} {_quoted(f'b/{new_name}')}\n".encode() + text


def hunk_lines(diff: FileDiff) -> Iterator[bytes]:
    """The lines of a unified diff, from its first @@ on."""
    old, new = lines.split(diff.old or b""), lines.split(diff.new or b"")
    for group in _groups(diff.edits, old):
        before = _known(old[max(group[0].start - CONTEXT, 0) : group[0].start][::-1])
        after = _known(old[group[-1].end : group[-1].end + CONTEXT])
        old_range = _range(group[0].start - before, group[-1].end + after)
        new_range = _range(group[0].new_start - before, group[-1].new_end + after)
        yield f"@@ -{old_range} +{new_range} @@\n".encode()
        position = group[0].start - before
        for edit in group:
            yield from _signed(b" ", old[position : edit.start])
            yield from _signed(b"-", old[edit.start : edit.end])
            yield from _signed(b"+", new[edit.new_start : edit.new_end])
            position = edit.end
        yield from _signed(b" ", old[position : position + after])


def _header(diff: FileDiff, old_name: str, new_name: str) -> Iterator[str]:
    old_mode, new_mode = _git_mode(diff.old_mode), _git_mode(diff.new_mode)
    if diff.change == "added":
        yield f"new file mode {new_mode}"
    elif diff.change == "deleted":
        yield f"deleted file mode {old_mode}"
    elif old_mode != new_mode:
        yield from (f"old mode {old_mode}", f"new mode {new_mode}")
    if diff.change == "renamed":
        yield from (f"rename from {_quoted(old_name)}", f"rename to {_quoted(new_name)}")
    if diff.old != diff.new and not diff.from_log:
        old_id, new_id = (_NO_BLOB if side is None else versions.blob_id(side) for side in (diff.old, diff.new))
        if not diff.is_binary:  # only a binary patch needs them whole
            old_id, new_id = old_id[:7], new_id[:7]
        yield f"index {old_id}..{new_id}" + (f" {new_mode}" if old_mode == new_mode else "")


def _git_mode(mode: int) -> str:
    if not mode:
        return ""
    if stat.S_ISLNK(mode):
        return "120000"
    return "100755" if mode & stat.S_IXUSR else "100644"


def _known(context: list[bytes]) -> int:
    """How many of these lines come before the first that a log never showed."""
    return next((n for n, line in enumerate(context) if line.startswith(lines.UNKNOWN)), len(context))


def _groups(edits: list[lines.Edit], old: list[bytes]) -> list[list[lines.Edit]]:
    """Edits whose context would touch share a hunk."""
    groups: list[list[lines.Edit]] = []
    for edit in edits:
        gap = old[groups[-1][-1].end : edit.start] if groups else []
        if groups and len(gap) <= 2 * CONTEXT and _known(gap) == len(gap):
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


def _range(start: int, end: int) -> str:
    if end == start:
        return f"{start},0"
    return f"{start + 1}" if end == start + 1 else f"{start + 1},{end - start}"


def _signed(sign: bytes, some: Sequence[bytes]) -> Iterator[bytes]:
    for line in some:
        if line.endswith(b"\n"):
            yield sign + line
        else:
            yield from (sign + line + b"\n", b"\\ No newline at end of file\n")


def _literal(content: bytes) -> bytes:
    packed, width = zlib.compress(content), len(_LENGTH_SIGNS)
    chunks = (packed[start : start + width] for start in range(0, len(packed), width))
    body = b"".join(b"%c%s\n" % (_LENGTH_SIGNS[len(chunk) - 1], b85encode(chunk, pad=True)) for chunk in chunks)
    return b"literal %d\n%s\n" % (len(content), body)


def _label(name: str) -> str:
    """A tab ends a name that has spaces."""
    return _quoted(name) + ("\t" if " " in name else "")


def _quoted(name: str) -> str:
    """A name as git writes it: in quotes, with escapes, unless every character is plain."""
    if name.isprintable() and '"' not in name and "\\" not in name:
        return name
    escaped = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in os.fsencode(name))
    return f'"{"".join(escaped)}"'
