"""The outcome, as views draw it and as --json prints it. Each `call` is the id of the call that did it."""

from msgspec import Struct, field

from sentience_engine.model.events import NOT_STORED


class Commit(Struct):
    hash: str | None  # None if git did not print it
    subject: str
    call: str
    replaced: bool = False  # a later commit amended it


class Push(Struct):
    branch: str | None
    call: str
    forced: bool = False


class PullRequest(Struct):
    url: str | None
    action: str  # opened, merged, set to merge, closed, reopened, marked ready or edited
    call: str
    number: int | None = None


class OutsideAct(Struct):
    text: str  # a short phrase in the past tense
    call: str


class Dependency(Struct):
    name: str
    call: str


class Tests(Struct):
    """The last run."""

    verdict: str = "none"  # or passed, failed, unknown
    call: str | None = None
    edited_since: bool = False
    command: str = ""
    summary: str = ""  # such as "2 failed, 58 passed"
    failing: list[str] = []
    runs: list[str] = []  # the verdicts of the last few, in order
    count: int = 0


class Outcome(Struct):
    state: str = "finished"  # or working, needs_you, stopped
    cause: str | None = None  # why it stopped, or what it waits for
    last_reply: str | None = None
    branch: str | None = None
    commits: list[Commit] = []
    pushes: list[Push] = []
    pull_requests: list[PullRequest] = []
    acts: list[OutsideAct] = []
    dependencies: list[Dependency] = []
    tests: Tests = field(default_factory=Tests)
    ci: str | None = None  # passed, failed or pending, as last seen since the last push

    @property
    def stored_reply(self) -> str:
        """The last reply, or nothing if there was none or the user stores no text."""
        return (self.last_reply or "").replace(NOT_STORED, "")
