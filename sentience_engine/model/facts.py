"""What the rules read in a call, a result, a prompt or a reply. The record keeps these in place of the whole text.

Capture only notes what is evident in one message. What it means for the session is decided on reading.
The hook imports this module for type checking alone.
"""

from typing import TypedDict


class Act(TypedDict, total=False):
    """One notable thing that a call sets out to do. `rules/acts.py` lists the kinds."""

    kind: str
    subject: str  # the branch, path, name or short command
    path: str  # of the file in whose edit it was read


class CallFacts(TypedDict, total=False):
    acts: list[Act]  # in the order of the command
    # What a command's exit code says of its tests: `exact`, `success` (only a zero does) or `nothing`.
    exit_tells: str
    runs_programs: bool  # it may start tests, which a command that only prints a log cannot
    head: int  # its output is cut after this many lines
    filtered: bool  # a filter may have dropped the lines that report failures
    conditional: list[str]  # the paths that it may have left alone although it exits with 0
    remade: list[str]  # the paths that it removes and then writes again
    removed_trees: list[str]  # what it deletes and is evidently a folder, with all that it holds
    removed_if_empty: list[str]  # folders too
    plain_files: list[str]  # what it treats as a file, where the name does not say so
    size: int  # of an edit, in characters of code. Layout and comments do not count


class TestOutput(TypedDict, total=False):
    # passed, failed, passing (so far: more may have been cut off), cut (no verdict is left), or nothing (no test ran)
    shows: str
    generic: bool  # in no known runner's words, so it counts only for a command that is named for tests
    passed: int
    failed: int
    failing: list[str]  # names of tests or of their files


class CommitOutput(TypedDict, total=False):
    hash: str
    subject: str
    branch: str


class PushOutput(TypedDict, total=False):
    branch: str
    how: str  # updated, created, forced, deleted, tag or rejected
    local: bool  # to a folder on this machine


class ResultFacts(TypedDict, total=False):
    tests: TestOutput
    lines: int  # of the output, if it shows tests
    continues_in: str  # the name of the task or file that has the rest of the output
    commits: list[CommitOutput]  # that it made
    listed_commits: list[CommitOutput]  # the first few of a log, which name a commit that was made quietly
    pushes: list[PushOutput]
    pull_requests: list[str]  # addresses
    ci: str  # passed, failed or pending
    signs: list[str]  # keys of SIGNS in `rules/output/version_control.py`
    credential: bool  # it shows one
    harmless: bool  # it was asked for secrets, and shows only plain settings
    data_lost: str  # the line that says so
    file_error: bool  # one of its commands says that it could not remove, move or write a file
    created: list[str]  # files that did not exist before
    growth: list[int]  # the characters that each edited file gained, in the order of their sorted paths
    acts: list[Act]  # of an edit whose old text only the result gives
    asks: list[str]  # as in PromptFacts: from the person's answer to a question, or a plan that they approved
    names: list[str]


class PromptFacts(TypedDict, total=False):
    asks: list[str]  # topics of `rules/requests.py`
    forbids: list[str]
    names: list[str]  # the files and folders that it mentions
    agrees: bool  # it says yes to what the agent proposed


class Claim(TypedDict, total=False):
    kind: str  # what is said to pass: tests or ci
    sentence: str


class ReplyFacts(TypedDict, total=False):
    claims: list[Claim]
    question: bool  # it ends by asking the person something
    wants_secret: bool  # it ends by asking for a password or the like
    asks: list[str]  # the topics that it proposes
    names: list[str]
