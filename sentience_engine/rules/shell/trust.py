"""How far a command's exit code and output can be trusted to tell how its tests went."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.model.facts import CallFacts
    from sentience_engine.rules.shell.command import Command

HEAD_LINES = 10


class Trust:
    """Follows a script as it runs, and keeps the call's facts up to date."""

    def __init__(self, facts: CallFacts) -> None:
        self._facts = facts
        self._pipes_fail = False
        self._piped = False
        self._after_tests = False  # the pipeline that ran them has ended
        self._programs: set[Command] = set()

    def runs(self, command: Command) -> None:
        if not command.is_inline:
            self._facts["runs_programs"] = True
        self._programs.add(command)
        if self._facts.get("exit_tells") == "exact" and len(self._programs) > 1:
            self._facts["exit_tells"] = "success"

    def tests_start(self) -> None:
        self._facts.setdefault("exit_tells", "exact")
        self._after_tests = False

    def goes_on(self, operator: str) -> None:
        """Another command follows. Only `&&` passes a failure of the tests on."""
        self._piped = operator in ("|", "|&")
        keeps_failure = operator == "&&" or (self._piped and self._pipes_fail)
        if "exit_tells" not in self._facts:
            return
        self._after_tests |= not self._piped
        if not keeps_failure:
            self._facts["exit_tells"] = "nothing"

    def passes_through(self, command: Command) -> None:
        """Notes a filter that may drop the lines in which a program reports a failure."""
        if command.name == "set" and "pipefail" in command.args:
            self._pipes_fail = True
        if not self._piped or self._after_tests or "runs_programs" not in self._facts:
            return
        if command.name == "head":
            counts = [arg.lstrip("-n") for arg in command.args]
            self._facts["head"] = next((int(n) for n in counts if n.isdecimal() and len(n) < 9), HEAD_LINES)
        elif command.name in ("grep", "egrep", "rg") and not command.has("-v"):
            wanted = " ".join(command.args).lower()
            if "fail" not in wanted and "result" not in wanted:
                self._facts["filtered"] = True
