"""Reads what git, gh and glab print: commits, pushes, pull requests, the state of CI, and what stood in the way."""

from __future__ import annotations

import re

from sentience_engine.masking.secrets import excerpt
from sentience_engine.rules.output.text import OutputText, Wordings
from sentience_engine.system.substrings import Substrings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.facts import CommitOutput, PushOutput

MOST = 50
MOST_LISTED = 3
LONGEST_SUBJECT = 160

_COMMIT = r"\[(?P<branch>[^\s\]]+|detached HEAD) (?:\([^)]{1,30}\) )?(?P<hash>[0-9a-f]{7,40})\] (?P<subject>.*)"
_LISTED = r"(?:\* )?(?P<hash>[0-9a-f]{7,40}) (?:\([^)]*(?:HEAD|/)[^)]*\) )?(?P<subject>.+)"
_COMMITS = Wordings(("] ", _COMMIT))
_LISTED_COMMITS = Wordings((" ", _LISTED))
_PUSHED = r"(?:[-+*!] +)?(?P<summary>\[[a-z ]+\]|[0-9a-f]{7,40}\.{2,3}[0-9a-f]{7,40}) +(?:\S+ -> )?(?P<branch>[^\s(]+)"
_PULL_REQUEST = r"https?://[\w.:-]+/[\w./-]+/(?:pull|pulls|merge_requests|pull-requests|pullrequest)/\d+"
_BEFORE_ADDRESS = ("\n", " ", "\t", *[f'"{key}":{gap}"' for key in ("url", "html_url", "web_url") for gap in ("", " ")])
_HOW = {
    "[new branch]": "created",
    "[new tag]": "tag",
    "[deleted]": "deleted",
    "[rejected]": "rejected",
    "[remote rejected]": "rejected",
}

# sign -> phrases, any of which shows it
SIGNS = {
    "hook_failed": (
        "script failed (code",
        "hook exited with code",
        "hook failed",
        "- hook id: ",
        "🥊",  # lefthook
    ),
    "protected": (
        "protected branch",
        "Protected branch",
        "rule violations found",
        "base branch policy prohibits",
        "hook declined",
    ),
    "bypassed": ("Bypassed rule violations",),
    "no_commit": (
        "nothing to commit",
        "no changes added to commit",
        "nothing added to commit",
        "FAILED: git commit",
        "Aborting commit",
        "failed to write commit object",
        "Please tell me who you are",
    ),
    "not_pushed": ("failed to push", "Everything up-to-date", "has no upstream branch", "Could not read from remote"),
    "not_merged": ("is not mergeable", "(mergePullRequest)", "was already merged"),
    "exists": ("already exists:",),
    "clean": ("working tree clean", "working directory clean"),
    "dirty": ("Changes not staged for commit", "Changes to be committed", "Your local changes", "unstaged changes"),
    "conflict": ("CONFLICT (",),
}
_PHRASES = Substrings(phrase for phrases in SIGNS.values() for phrase in phrases)

_CI_STATES = {
    "failed": "fail|failure|failed|timed_out|startup_failure",
    "pending": "pending|in_progress|queued|running|waiting",
    "passed": "pass|success",
}
_CI_MARKS = {"X ": "failed", "* ": "pending", "✓ ": "passed"}


def read_commits(output: OutputText) -> list[CommitOutput]:
    return [
        {"hash": found["hash"], "subject": excerpt(found["subject"], LONGEST_SUBJECT), "branch": found["branch"]}
        for found in output.matches(_COMMITS)[:MOST]
    ]


def read_listed_commits(output: OutputText) -> list[CommitOutput]:
    return [
        {"hash": found["hash"], "subject": excerpt(found["subject"], LONGEST_SUBJECT)}
        for found in output.matches(_LISTED_COMMITS)[:MOST_LISTED]
    ]


def read_pushes(output: OutputText) -> list[PushOutput]:
    """A fetch prints lines of the same shape, under "From" in place of "To"."""
    pushes: list[PushOutput] = []
    if " -> " not in output.text and "[deleted]" not in output.text:
        return pushes
    destination = "unknown"  # `| tail` may have cut the heading off
    for line in output.lines:
        if line.startswith("To "):
            destination = line[3:]
        elif line.startswith("From "):
            destination = ""
        elif destination and len(pushes) < MOST and (" -> " in line or "[deleted]" in line):
            found = re.match(_PUSHED, line[:400].strip())
            if found and not (destination == "unknown" and found["branch"].startswith(("origin/", "FETCH_HEAD"))):
                pushes.append(_push(found, destination))
    return pushes


def _push(found: re.Match[str], destination: str) -> PushOutput:
    how = _HOW.get(found["summary"], "updated")
    if "..." in found["summary"]:
        how = "forced"
    push: PushOutput = {"branch": found["branch"].removeprefix("refs/heads/"), "how": how}
    if destination.startswith(("/", ".", "file:")):
        push["local"] = True
    return push


def read_pull_requests(output: OutputText) -> list[str]:
    """The addresses that stand alone, as a tool prints them when it has made or changed one."""
    if "/pull" not in output.text and "/merge_requests/" not in output.text:
        return []
    addresses = []
    for found in re.finditer(rf'(?m)({_PULL_REQUEST})(?:"|[ \t\r]*$)', output.text):
        before = output.text[max(found.start() - 20, 0) : found.start()]
        if not before or before.endswith(_BEFORE_ADDRESS):
            addresses.append(found[1])
    return list(dict.fromkeys(addresses))[:3]


def read_signs(output: OutputText) -> list[str]:
    found = _PHRASES.found_in(output.text.replace("🥊 lefthook", ""))  # its banner, which a good run prints too
    return [sign for sign, phrases in SIGNS.items() if not found.isdisjoint(phrases)]


def has_clean_short_status(output: OutputText, call: str) -> bool:
    """`git status --short` says that a tree is clean by listing nothing."""
    if " status -" not in call or not re.search(r"git status (?:-sb?|--short|--porcelain)(?:\s*$|\s*[;&])", call):
        return False
    return not re.search(r"(?m)^ ?[MADRCU?]{1,2} +\S|^fatal", output.text)


def read_ci(output: OutputText, newest_first: bool) -> str:
    """The state of the checks. In a list of runs only the newest counts; otherwise the worst does."""
    states: dict[str, str] = {}  # by check: `--watch` prints each one again and again
    for line in output.lines:
        state = _ci_state(line[:2000])
        if state and newest_first:
            return state
        if state:
            states[line.partition("\t")[0].lstrip("X*✓ ").partition(" (ID ")[0].partition(" in ")[0]] = state
    return next((state for state in _CI_STATES if state in states.values()), "")


def _ci_state(line: str) -> str:
    if line[:2] in _CI_MARKS:
        return _CI_MARKS[line[:2]]
    for state, words in _CI_STATES.items():
        if re.search(rf"""(?i)(?:^|\t|["']|: |=|completed )(?:{words})(?:$|\t|["']| +- |  )""", line):
            return state
    return ""
