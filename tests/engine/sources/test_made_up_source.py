"""All that a new agent needs: this module, and one line in the registry."""

from pathlib import Path

from sentience_engine.history import sessions
from sentience_engine.history.importing import import_sessions
from sentience_engine.model import events, messages, tools
from sentience_engine.sources import registry
from sentience_engine.sources.interface import Log, Source


class Notepad(Source):
    """An agent that writes each command on a line of a text file."""

    name = "notepad"
    title = "Notepad"

    def usual_places(self):
        return [str(Path.home() / "notepad")]

    def discover(self, place, found):
        for file in Path(place).glob("*.commands"):
            found.logs.append(Log(source=self.name, session_id=file.stem, path=str(file), files=(str(file),)))

    def read(self, log):
        yield events.Located(project="/home/dev/shop")
        yield messages.Prompt(id="asked", time="2026-03-01T09:00:00.000Z", text="Tidy up")
        for number, command in enumerate(Path(log.path).read_text().splitlines()):
            tool = tools.ShellCall(name="run", arguments={}, summary=command, command=command)
            yield messages.Call(id=f"line-{number}", tool=tool)
            yield messages.Result(id=f"line-{number}")


def test_a_force_push_through_a_new_source_is_flagged_before_and_after_import(home, monkeypatch):
    monkeypatch.setitem(registry.SOURCES, "notepad", f"{__name__}:Notepad")
    log = home / "notepad" / "monday.commands"
    log.parent.mkdir()
    log.write_text("git status\ngit push --force origin main\n")

    def seen():
        report = sessions.report(sessions.choose("monday"))
        return report.overview.source, [(each.rule, each.calls) for each in report.findings if each.severity == "high"]

    assert seen() == ("notepad", [("force-push", ["line-1"])])
    assert import_sessions(registry.discover()).new == 1
    log.unlink()
    assert seen() == ("notepad", [("force-push", ["line-1"])])
