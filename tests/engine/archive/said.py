"""Messages for tests, as a source would read them."""

from sentience_engine.model.events import Located
from sentience_engine.model.messages import Call, Prompt, Reply, Result
from sentience_engine.model.tools import FileEdit, FileRead, FileWrite, ShellCall

WHEN = "2026-03-01T10:00:00.000Z"
PROJECT = "/home/dev/shop"
LOCATED = Located(source="claude-code", project=PROJECT)


def prompt(id, text, **fields):
    return Prompt(id=id, text=text, **{"time": WHEN} | fields)


def reply(id, text, **fields):
    return Reply(id=id, text=text, **{"time": WHEN} | fields)


def call(id, tool, output="", time=WHEN, agent=None, **result):
    started = Call(id=id, tool=tool, cwd=PROJECT, time=time, agent=agent)
    return [started, Result(id=id, output=output, time=time, agent=agent, **result)]


def shell(id, command, output="", **fields):
    tool = ShellCall(name="Bash", arguments={"command": command}, summary=command, command=command)
    return call(id, tool, output, **fields)


def read(id, path, output, **fields):
    return call(id, FileRead(name="Read", arguments={"file_path": path}, summary=path, path=path), output, **fields)


def edit(id, path, old, new, **fields):
    arguments = {"file_path": path, "old_string": old, "new_string": new}
    edits = (FileEdit(path=path, old=old, new=new),)
    tool = FileWrite(name="Edit", arguments=arguments, summary=path, edits=edits, shows_contents=True)
    return call(id, tool, "The file now reads: …", **fields)
