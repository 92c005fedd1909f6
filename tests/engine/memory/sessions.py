"""Sessions for the memory's tests: a transcript that grows as Claude Code's does, and the hooks fired around it."""

import json
import os
import uuid
from contextlib import contextmanager
from pathlib import Path

from sentience_engine.memory.hooks.listener import listen
from sentience_engine.memory.learning import review
from sentience_engine.memory.learning.evolution import revision
from sentience_engine.memory.providers.choice import provider_for
from sentience_engine.memory.records import Summary
from sentience_engine.memory.service import open_memory
from sentience_engine.memory.settings import load_settings, settings_file
from sentience_engine.system.files import write_atomically
from sentience_engine.system.times import now
from sentience_hooks.memory import EVENTS

ERROR = "TypeError: getUser.mockResolvedValue is not a function"
TASK = "Make the jest tests of the user service pass"
STUCK = "ugh, still failing with the same error again"
STILL_STUCK = "no, it is still broken, the same error again!"
SOLVED = "that fixed it, it works now, thanks"
GIVING_UP = "I give up, forget it"
CALM = "Add a docstring to the cart module"
CLEARED = "I cleared the jest cache with --clearCache."
ISOLATED = "I wrapped the import in jest.isolateModules()."
INJECTED = "I passed the repository in through the constructor, so nothing needs mocking."
WRAPPED = "wrap bun run test"
NO_SUBCOMMAND = "error: unrecognized subcommand 'bun'"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


class Session:
    def __init__(self, project="shop"):
        self.id = str(uuid.uuid4())
        self.project = Path.home() / project
        self.transcript = Path.home() / ".claude" / "projects" / project / f"{self.id}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)

    def payload(self, **fields):
        return {"session_id": self.id, "cwd": str(self.project), "transcript_path": str(self.transcript), **fields}

    def hook(self, name, **fields):
        return listen(EVENTS[name], self.payload(**fields), load_settings())

    def write(self, kind, content):
        message = {"content": content}
        if kind == "assistant":
            usage = {"input_tokens": 10_000, "output_tokens": 0}  # three cents
            message |= {"id": f"msg_{uuid.uuid4().hex}", "model": "claude-sonnet-4-20250514", "usage": usage}
        line = {"type": kind, "uuid": str(uuid.uuid4()), "sessionId": self.id, "timestamp": now()}
        with self.transcript.open("a") as file:
            file.write(json.dumps(line | {"cwd": str(self.project), "message": message}) + "\n")

    def say(self, prompt):
        """Returns what the user is shown."""
        answer = self.hook("user-prompt-submit", prompt=prompt)
        self.write("user", prompt)
        return answer.get("systemMessage", "")

    def call(self, tool, output="", failed=False, **arguments):
        call_id = uuid.uuid4().hex
        self.write("assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}])
        self.write("user", [{"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}])
        return call_id

    def fail(self, command=WRAPPED, error=NO_SUBCOMMAND):
        """Returns what the agent is told."""
        output = f"Exit code 1\n{error}"
        call_id = self.call("Bash", output, failed=True, command=command)
        answer = self.hook("post-tool-use-failure", tool_use_id=call_id, tool_input={"command": command}, error=output)
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def mend(self, fix="bun run test", command=WRAPPED, error=NO_SUBCOMMAND):
        """A command fails, and passes in another form. Returns what the agent was told."""
        self.say("Run the tests")
        told = self.fail(command, error)
        self.call("Bash", "4 passed", command=fix)
        self.reply("They pass.")
        return told

    def reply(self, text):
        self.hook("stop", last_assistant_message=text)  # the file lags behind the hook
        self.write("assistant", [{"type": "text", "text": text}])

    def attempt(self, text, error=ERROR):
        self.call("Edit", file_path=str(self.project / "user.test.js"), old_string="old", new_string="new")
        output = f"Exit code 1\nFAIL {self.project}/user.test.js\n{error}" if error else "4 passed"
        self.call("Bash", output, failed=bool(error), command="npx jest")
        self.reply(text)

    def struggle(self, failed=(CLEARED,), fix=ISOLATED, task=TASK, error=ERROR, ending=SOLVED):
        """A whole struggle. Returns what the user was shown."""
        shown = [self.say(task)]
        for attempt, complaint in zip(failed, (STUCK, STILL_STUCK), strict=False):
            self.attempt(attempt, error)
            shown.append(self.say(complaint))
        self.attempt(fix, None if ending == SOLVED else error)
        shown.append(self.say(ending))
        self.reply("Understood.")
        return "\n".join(filter(None, shown))


def configure(**document):
    write_atomically(settings_file(), json.dumps(document).encode())


@contextmanager
def memory_store():
    with open_memory(load_settings(), create=True) as store:
        yield store


def drafts():
    with memory_store() as store:
        return [store.drafts.find(draft.id) for draft in store.drafts.all()]


def experiences():
    with memory_store() as store:
        return store.experiences.all()


def confirm(evolve=None, ask=None):
    """Confirms the newest draft."""
    provider = provider_for(load_settings())
    with memory_store() as store:
        draft = review.summarised(provider, store.drafts.find(store.drafts.all()[-1].id))
        if evolve:
            return review.confirm(store, provider, review.plan_as_revision(draft, store.experiences.find(evolve)))
        return review.confirm(store, provider, review.plan(store, provider, draft, ask))


def learn(**options):
    Session().struggle(**options)
    return confirm().experience


def remember(problem, project=None, **fields):
    provider = provider_for(load_settings())
    experience = revision(
        Summary(problem=problem, **fields), None, "imported", summarised_by="embedded", project=project
    )
    with memory_store() as store, store.transaction():
        store.experiences.save(experience, provider.vector_model, provider.embed(experience.text))
    return experience


def everything_on_disk():
    folder = Path(os.path.dirname(settings_file()))
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
