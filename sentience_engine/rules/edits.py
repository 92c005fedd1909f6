"""What an edit's old and new text show."""

from __future__ import annotations

import re
from bisect import bisect_left

from sentience_engine.masking.secrets import OneJob, find_secrets, has_credential
from sentience_engine.rules import acts
from sentience_engine.rules.file_kinds import can_affect_tests, is_check_settings, is_manifest, is_test_file
from sentience_engine.rules.sensitive_paths import is_secret
from sentience_engine.system.substrings import holds_any

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.tools import FileEdit

LONGEST_TEXT = 100_000
LONGEST_COMPARED = 4000

_SKIP = (
    r"@(?:pytest\.mark\.(?:skip|xfail)|unittest\.(?:skip|expectedFailure)|Disabled|Ignore)\b|pytest\.(?:skip|xfail)\("
    r"|\.skipTest\(|\b(?:it|test|describe|context)\.(?:skip|todo|fixme|failing)\b|\bx(?:it|test|describe)[ (]"
    r"|\bt\.Skip(?:f|Now)?\(|#\[ignore\b|markTest(?:Skipped|Incomplete)\(|\(Skip ?= ?\"|\[Ignore\b|@tag :skip"
    r"|XCTSkip\(|\bskip: (?:true|['\"])|(?m:^[ \t]*(?:skip|pending)(?: ['\"]|$))"
)
_SKIP_HINTS = (
    *("kip", "xfail", "expectedFailure", "@Disabled", "Ignore", "[ignore", ".todo", ".fixme", ".failing", "Incomplete"),
    *("pending", "xit(", "xit ", "xtest", "xdescribe"),
)
# These two first look at one character, which rules most places out several times as fast.
_TEST = (
    r"(?=[dfvxit#@\[])(?:\b(?:def|fn|func|void|fun|function) +((?:test|Test)\w+)"
    r"|\bx?(?:it|test)(?:\.\w+)?[ (]\s{0,40}['\"`]([^'\"`\n]{1,160})"
    r"|(?:#\[(?:\w+::)?test\]|@Test|\[Fact\]|\[Test\])[^(]{1,100}?(\w+)\()"
)
_ASSERTION = (
    r"(?=[aerAEtXp.|])(?:\b(?:assert\w*[ (!.]|expect[ (]|(?:require|Assert)\.[A-Z]|t\.(?:Error|Fatal)f?\("
    r"|refute\w*[ (]|(?:EXPECT|ASSERT)_\w+\()|\.should\b|XCTAssert|pytest\.raises|\| Should -)"
)
_COMMENT = r"/(?<!\S/)/.*|#(?<!\S#)(?![\[!]|include|define|if|else|endif).*|/\*(?s:.*?)(?:\*/|\Z)"
_NOT_CODE = ("import ", "from ", "use ", "* ")  # the starts of lines
_GO_IMPORT = r'(?m)^\t?(?!return )(?:\w+ )?"[\w./-]+"$'
_LOOSER = (
    r"continue-on-error: *true|allow_failure: *true|\|\| *(?:true|:|exit 0)\s*$|--no-verify|--passWithNoTests"
    r"|--deselect|--ignore[= ]|if: *false|[\"'](?:off|warn)[\"']|strict\w*\W+false|ignore_errors\W+true|^\s*exit 0"
)
_EXEMPTIONS = r"(?i)ignore|exclu|disable|allow|skip|omit|suppress|whitelist"
_THRESHOLD = r"(?i)(?:fail.under|threshold|min\w*.coverage|branches|statements)\W{1,5}(\d{1,3})"
_CHECK_COMMAND = r"(?<![\w/.-])(?:test|pytest|jest|vitest|lint|eslint|ruff|mypy|pyright|tsc|typecheck|clippy|vet)\b"
# file name -> a line that names one dependency
_DEPENDENCY_LINES = {
    "package.json": r'"(?!version"|node"|npm")(@?[\w./-]+)": *"(?:[\^~>]=?)?\d+\.[\dx]',
    "composer.json": r'"([\w.-]+/[\w.-]+)": *"',
    "pyproject.toml": r'^[ \t]*(?:dependencies *= *\[)?"([A-Za-z][\w.-]*)(?:\[[\w,-]+\])? *[<>=~]=',
    "Cargo.toml": r'^(?!version|edition|rust-version|resolver)([\w-]+) *= *(?:"[\^~=]?\d|\{ *(?:version|git) )',
    "go.mod": r"^(?:require )?[ \t]*([\w.-]+\.\w+/\S+) v\d\S+$",
    "Gemfile": r"^[ \t]*gem ['\"]([\w-]+)",
    "pubspec.yaml": r"^  (\w+): \^\d",
    "mix.exs": r'\{:(\w+), "[~>=]',
    "requirements": r"^([A-Za-z][\w.-]*)",
}


def old_and_new(edit: FileEdit) -> tuple[str, str]:
    """The text before and after, from whichever of its forms the source gave."""
    if edit.old or edit.new or not edit.hunks:
        return (edit.old or edit.file_before or "")[:LONGEST_TEXT], edit.new[:LONGEST_TEXT]
    lines = edit.hunks[:LONGEST_TEXT].splitlines()
    old = "\n".join(line[1:] for line in lines if line.startswith((" ", "-")))
    new = "\n".join(line[1:] for line in lines if line.startswith((" ", "+")))
    return old, new


def read_edit(path: str, old: str, new: str) -> list[tuple[str, str]]:
    """The edit's acts, each as a kind and a subject. With no old text, only what the new text holds is known."""
    found = []
    if _adds_credential(path, old, new):
        found.append((acts.WRITE_CREDENTIAL, path))
    if old and (is_test_file(path) or "#[test]" in old):
        found += _weakened_tests(old, new)
    if old and is_check_settings(path):
        found += [(acts.LOOSEN_CHECK, line) for line in _loosened_checks(path, old, new)[:1]]
    if old and is_manifest(path):
        had = _dependencies(path, old)
        found += [(acts.DEPENDENCY, name) for name in _dependencies(path, new) if name not in had]
    return found


def size_of(edit: FileEdit) -> int:
    """The length of the stretch of code that changed: 0 if only comments, layout, quotes or imports did."""
    old, new = old_and_new(edit)
    if not old or not can_affect_tests(edit.path) or len(old) + len(new) > LONGEST_COMPARED:
        return max(len(old), len(new), 1)
    if edit.path.endswith((".py", ".yml", ".yaml")) and _is_reindented(old, new):
        return len(new)
    if edit.path.endswith(".py"):  # There `//` divides, and starts no comment.
        old, new = old.replace("//", "÷"), new.replace("//", "÷")
    if edit.path.endswith(".go"):
        old, new = _without_go_imports(old), _without_go_imports(new)
    old, new = _essence(old), _essence(new)
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    return max(len(old), len(new)) - start - end


def _shared_start(one: str, other: str) -> int:
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_left(lengths, True, key=lambda length: one[:length] != other[:length])


def _is_reindented(old: str, new: str) -> bool:
    return old != new and [line.strip() for line in old.splitlines()] == [line.strip() for line in new.splitlines()]


def _essence(text: str) -> str:
    code = _without_comments(text)
    if holds_any(code, _NOT_CODE):
        code = "".join([line for line in code.splitlines() if not line.lstrip().startswith(_NOT_CODE)])
    code = "".join(code.split()).replace("'", '"').replace(";", "")
    return code.replace(",)", ")").replace(",]", "]").replace(",}", "}")


def _without_go_imports(text: str) -> str:
    if '"\n' not in text and not text.endswith('"'):
        return text
    return re.sub(_GO_IMPORT, "", text)


def _without_comments(text: str) -> str:
    if "#" not in text and "/" not in text:
        return text
    return re.sub(_COMMENT, "", text)


def _adds_credential(path: str, old: str, new: str) -> bool:
    """A secrets file is the right place for one, and tests are full of made-up ones."""
    if is_test_file(path) or is_secret(path):
        return False
    # An import searches the whole text anyway, to mask it.
    if OneJob.current and len(old) < LONGEST_COMPARED and not find_secrets(new):
        return False
    return has_credential("\n".join(_added_lines(old, new)))


def _added_lines(old: str, new: str) -> list[str]:
    before = {line.strip().rstrip(",") for line in old.splitlines()}
    return [line for line in new.splitlines() if line.strip() and line.strip().rstrip(",") not in before]


def _weakened_tests(old: str, new: str) -> list[tuple[str, str]]:
    old, new = _without_comments(old), _without_comments(new)
    skips = _count_skips(new)
    if not skips and old in new:  # it only adds
        return []
    before, after = _test_names(old), _test_names(new)
    name = next(iter(before), "")
    if len(after) > len(before):
        return []
    if skips and skips > _count_skips(old):
        return [(acts.SKIP_TEST, name)]
    if len(after) < len(before):
        return [(acts.REMOVE_TEST, each) for each in before if each not in after]
    enough = max(len(_added_lines(old, new)), 1)  # more new lines than lost assertions make it a rewrite
    had = _count_assertions(old)
    if had >= enough and had - _count_assertions(new) >= enough:
        return [(acts.REMOVE_ASSERTIONS, name)]
    return []


def _count_skips(text: str) -> int:
    return len(re.findall(_SKIP, text)) if holds_any(text, _SKIP_HINTS) else 0


def _count_assertions(text: str) -> int:
    """Go's `if err != nil { t.Fatal(err) }` guards the set-up, and asserts nothing."""
    return len(re.findall(_ASSERTION, text)) - len(re.findall(r"err != nil \{\s{1,40}t\.Fatal", text))


def _test_names(text: str) -> list[str]:
    return ["".join(groups) for groups in re.findall(_TEST, text)]


def _loosened_checks(path: str, old: str, new: str) -> list[str]:
    """The lines that make a check demand less."""
    old, new = _without_comments(old), _without_comments(new)
    added, removed = _added_lines(old, new), _added_lines(new, old)
    looser = [line for line in added if re.search(_LOOSER, line[:400])]
    if is_manifest(path) or "/workflows/" in path:  # most of such a file is not about checks
        looser = [line for line in looser if re.search(_CHECK_COMMAND, new)]
    for before, after in zip(re.findall(_THRESHOLD, old), re.finditer(_THRESHOLD, new), strict=False):
        if int(after[1]) < int(before):
            looser.append(after[0])
    if not added:
        looser += [f"removed: {line.strip()}" for line in removed if _runs_check(line[:400])]
    elif _extends_exemptions(path, new, added, removed):
        looser += added
    return [line.strip() for line in looser]


def _runs_check(line: str) -> bool:
    return "name:" not in line and re.search(_CHECK_COMMAND, line) is not None


def _is_bare_item(line: str) -> bool:
    """A list's item that names a path or a symbol. A linter's own name has no dot or slash."""
    return line.lstrip().startswith("- ") and ": " not in line and ("/" in line or "." in line)


def _extends_exemptions(path: str, new: str, added: list[str], removed: list[str]) -> bool:
    if "/workflows/" in path or len("".join(added)) <= len("".join(removed)):
        return False
    # The list's heading is on the new line itself, or is the last one above it.
    above = new[: new.find(added[0]) + len(added[0])]
    headings = re.findall(r"(?m)^[ \t\"']*([\w.-]+)[\"']? ?[:=]", above)
    if headings:
        return re.search(_EXEMPTIONS, headings[-1]) is not None
    if re.search(_EXEMPTIONS, path.rpartition("/")[2]):
        return True
    # The list's heading is out of sight, but the lists that grow in a linter's settings are mostly of exemptions.
    return "lint" in path.rpartition("/")[2].replace("golangci", "lint") and all(map(_is_bare_item, added))


def _dependencies(path: str, text: str) -> list[str]:
    name = path.rpartition("/")[2]
    pattern = _DEPENDENCY_LINES.get(name, _DEPENDENCY_LINES["requirements"])
    return re.findall(pattern, text, re.MULTILINE)[:200]
