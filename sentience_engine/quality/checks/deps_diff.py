"""Dependencies that were added, removed or moved to another major version since a commit."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from sentience_engine.quality import git
from sentience_engine.quality.checks import lockfiles
from sentience_engine.quality.checks.interface import Check, Failed, Finding, Result, Scope, Shape, Skipped, decode
from sentience_engine.quality.json_files import read_text

MANIFEST = "package.json"
RULES = {"added": "new-dependency", "removed": "removed-dependency", "major": "major-version-bump"}
TRANSITIVE_RULES = {
    "added": "new-transitive-dependency",
    "removed": "removed-transitive-dependency",
    "major": "major-version-bump-transitive",
}

Versions = dict[str, str]


class Options(Shape):
    base_ref: str | None = None
    sections: tuple[str, ...] = ("dependencies", "devDependencies", "optionalDependencies")


def run(scope: Scope) -> Result:
    options = scope.options(Options)
    if not scope.present([MANIFEST]):
        raise Skipped(f"No {MANIFEST}")
    ref = options.base_ref or scope.base
    sha = git.commit(scope.folder, ref)
    if not sha and ref != "HEAD":
        raise Failed(f"git knows no commit '{ref}'")
    if sha and scope.changed is not None and not options.base_ref:
        # As for the rest of a diff: what the base gained after this branch left it is not our change.
        sha = git.parting(scope.folder, ref)
    if not sha or (old := git.show(scope.folder, sha, MANIFEST)) is None:
        raise Skipped(f"No {MANIFEST} in {ref} to compare with")
    new = read_text(scope.folder / MANIFEST)
    findings: list[Finding] = []
    direct: set[str] = set()
    for section in options.sections:
        before, after = _declared(old, section), _declared(new, section)
        direct.update(before, after)
        for change, name in _changes(before, after):
            finding = _finding(RULES[change], MANIFEST, section, name, before.get(name), after.get(name))
            lines = enumerate((old if change == "removed" else new).split("\n"), 1)
            number, finding.content = next(((n, line) for n, line in lines if f'"{name}"' in line), (None, ""))
            finding.line = None if change == "removed" else number
            findings.append(finding)
    for lockfile in scope.present(list(lockfiles.MANAGERS)):
        if (old := git.show(scope.folder, sha, lockfile)) is not None:
            with _reading(lockfile):
                before, after = (
                    lockfiles.versions(lockfile, text) for text in (old, read_text(scope.folder / lockfile))
                )
            findings += [
                _finding(TRANSITIVE_RULES[change], lockfile, "transitive", name, before.get(name), after.get(name))
                for change, name in _changes(before, after)
                if name not in direct
            ]
            return Result(findings, {"transitiveDiffAvailable": True})
    return Result(findings, {"transitiveDiffAvailable": False})


def _changes(before: Versions, after: Versions) -> Iterator[tuple[str, str]]:
    for name in sorted({*before, *after}):
        if name not in before or name not in after:
            yield "added" if name in after else "removed", name
        else:
            majors = [re.match(r"[\s^~<>=v]*(\d+)", version) for version in (before[name], after[name])]
            if len({int(major[1]) for major in majors if major}) == 2:
                yield "major", name


def _finding(rule: str, file: str, section: str, name: str, before: str | None, after: str | None) -> Finding:
    what = (
        f"was added at {after}"
        if before is None
        else "was removed"
        if after is None
        else f"went from {before} to {after}"
    )
    return Finding(
        rule,
        "warning" if rule == RULES["major"] else "info",
        f"{name} {what} ({section})",
        file,
        discriminator=f"{section}:{name}:{before or ''}:{after or ''}",
        key=f"{rule}:{name}",
        far_reaching=True,
        package=name,
        package_version=after or before,
    )


def _declared(text: str, section: str) -> Versions:
    with _reading(MANIFEST):
        return msgspec.convert(decode(text, dict[str, Any]).get(section) or {}, Versions)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except msgspec.DecodeError as error:
        raise Failed(f"{name} could not be read: {error}") from None


CHECK = Check("architecture", "fast", run)
