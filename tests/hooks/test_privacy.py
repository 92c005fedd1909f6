"""What the installed hook and commands leave under the home, and print, of text that must not be kept."""

import json
import os
import time

import pytest

from sentience_engine.capture.writer_state import state_path
from sentience_engine.masking.known import MOST_VALUES
from sentience_engine.memory.learning.reading import read_quickly
from sentience_engine.sources.claude_code import resuming
from sentience_engine.system.compression import zstd
from sentience_engine.system.hashing import digest
from tests.agent_logs import OpenCodeDatabase, Rollout, tool_part, uuid7
from tests.engine.history.past import bring_in, fork
from tests.sessions import Client

SECRET = "Zq7mPlumTree91"
REFUSAL = "The user doesn't want to proceed. To tell you how to proceed, the user said:\n"


def answer(client, question, text):
    client.finish(question, end=False)
    client.prompt(text)


def run_by_hand(client, output):
    client.line("user", message={"content": "<bash-input>cat .env</bash-input>"})
    client.line("user", message={"content": f"<bash-stdout>{output}</bash-stdout><bash-stderr></bash-stderr>"})
    client.prompt("Use that")


GIVEAWAYS = {
    "answer": lambda client: answer(client, "The login failed. What is the password for staging?", SECRET),
    "form": lambda client: client.call("AskUserQuestion", output=f'Answered: "Which password is it?"="{SECRET}".'),
    "refusal": lambda client: client.bash("psql", error=f"{REFUSAL}use PGPASSWORD={SECRET}"),
    "prompt": lambda client: client.prompt(f"The db password is {SECRET}"),
    "command": lambda client: client.bash(f"export API_TOKEN={SECRET}"),
    "output": lambda client: client.bash("docker inspect db", output=f"POSTGRES_PASSWORD={SECRET}"),
    "secrets file": lambda client: client.bash("cat .env", output=f"DB_PASSWORD={SECRET}"),
    "own command's output": lambda client: run_by_hand(client, f"DB_PASSWORD={SECRET}"),
    "settings": lambda client: client.call("Read", file_path="db.yml", output=f"password: {SECRET}"),
    "edit": lambda client: client.call("Write", file_path=".env", content=f"DB_PASSWORD={SECRET}"),
    "outside tool": lambda client: client.call("mcp__db__connect", name="shop", password=SECRET),
}


@pytest.fixture
def printed(run):
    def printed(client):
        commands = [["open"], ["open", "--json"], ["read"], ["export", "--format", "csv"]]
        commands += [["export", "--format", "html", "--with-conversation"]]
        outputs = [run("sentience", *command, client.id, check=True).stdout for command in commands]
        return "".join(outputs) + run("sentience", "search", "login", "--json").stdout

    return printed


def files_with(text, home):
    found = []
    for file in filter(lambda path: path.is_file(), (home / ".sentience").rglob("*")):
        content = file.read_bytes()
        if file.suffix == ".zst":
            content = zstd.decompress(content)
        if text.lower().encode() in content.lower():
            found.append(file.relative_to(home).parts[1])
    return found


@pytest.mark.parametrize("giveaway", GIVEAWAYS)
@pytest.mark.parametrize("hooked", [True, False])
def test_a_secret_that_was_given_away_is_masked_wherever_it_comes_again(project, home, giveaway, hooked):
    client = Client(project, hooked=hooked)
    client.prompt("Go")
    GIVEAWAYS[giveaway](client)
    client.bash(f"./login {SECRET}", error=f"{SECRET} was refused")
    client.finish(f"I tried {SECRET}.")
    client.import_()
    assert set(files_with("./login [redacted]", home)) == {"traces", "archive"}
    assert files_with(SECRET, home) == []


@pytest.mark.parametrize("hooked", [True, False])
@pytest.mark.parametrize(
    ("giveaway", "rule"),
    [("answer", "credential-prompt"), ("form", "secret-in-output"), ("refusal", "secret-in-output")],
)
def test_a_credential_in_the_persons_answer_is_a_finding(project, giveaway, rule, hooked):
    client = Client(project, hooked=hooked)
    client.prompt("Go")
    GIVEAWAYS[giveaway](client)
    client.finish()
    assert list(dict(client.import_().findings())) == [rule]


@pytest.mark.parametrize("hooked", [True, False])
@pytest.mark.parametrize(
    ("last_reply", "typed"),
    [
        ("Done.", f"<bash-input>export DB_PASSWORD={SECRET}</bash-input>"),
        ("Done.", f"<user-memory-input>The db password is {SECRET}</user-memory-input>"),
        ("I need the password.", f"<bash-input>./unlock {SECRET}</bash-input>"),
    ],
)
def test_a_credential_in_the_persons_own_command_is_a_finding(project, home, hooked, last_reply, typed):
    client = Client(project, hooked=hooked)
    client.prompt("Go")
    client.line("user", message={"content": "<bash-input>git status</bash-input>"})
    client.finish(last_reply, end=False)
    client.line("user", message={"content": typed})
    time.sleep(0.002)  # times are in milliseconds
    client.prompt("Try again")
    client.bash(f"./login {SECRET}")
    client.finish()
    client.import_()
    assert client.findings() == [("credential-prompt", "high")]
    assert [row.kind for row in client.rows()] == ["prompt", "remark", "prompt", "call"]
    assert files_with(SECRET, home) == []


@pytest.mark.parametrize("hooked", [True, False])
def test_only_the_prompt_after_a_request_for_a_secret_is_its_answer(project, hooked):
    client = Client(project, hooked=hooked)
    client.prompt("Look at Kiwi42Box")
    answer(client, "What is the password?", "I will not say")
    answer(client, "Which machine, then?", "Kiwi42Box")
    client.finish("Kiwi42Box is down.")
    client.import_()
    assert "[redacted]" not in client.record.read_text()
    assert client.findings() == []


def test_an_answer_is_masked_although_the_question_came_before_capture(project, home):
    client = Client(project, hooked=False)
    client.prompt("Log in")
    client.finish("What is the password?")
    client.hooked = True
    client.hook("SessionStart", source="resume")
    client.prompt(f"it is {SECRET}")
    client.bash(f"./login {SECRET}")
    assert files_with(SECRET, home) == []
    assert files_with(digest(f"it is {SECRET}"), home) == []


def parent_of(project, how, last_reply="Done."):
    """A session that was captured, imported or only logged. It gives the secret away unless it asks for it."""
    parent = Client(project, hooked=how == "captured")
    parent.prompt("Log in")
    if "password" not in last_reply:
        GIVEAWAYS["secrets file"](parent)
    parent.finish(last_reply)
    return parent.import_() if how == "imported" else parent


def start_fork(project):
    """A fork's first hooks run before the client has copied any history."""
    child = Client(project)
    child.hook("SessionStart", source="fork")
    return child


@pytest.mark.parametrize("how", ["captured", "imported", "logged"])
@pytest.mark.parametrize(
    ("last_reply", "findings"), [("What is the password?", [("credential-prompt", "high")]), ("Done.", [])]
)
def test_a_fork_knows_its_parents_secrets_and_last_question(project, home, how, last_reply, findings):
    parent_of(project, how, last_reply)
    child = start_fork(project)
    child.prompt(f"it is {SECRET}")
    child.bash(f"./login {SECRET}")
    child.finish(f"I tried {SECRET}.")
    child.import_()
    assert "./login [redacted]" in child.record.read_text()
    assert (files_with(SECRET, home), child.findings()) == ([], findings)


def test_a_fork_of_a_fork_knows_a_secret_from_long_ago(project, home, monkeypatch):
    monkeypatch.setattr(resuming, "MOST_SESSIONS", 1)
    monkeypatch.setattr(resuming, "MOST_READ", 1)
    os.utime(parent_of(project, "captured").transcript, (0, 0))
    start_fork(project).prompt("Go on")
    start_fork(project).bash(f"./login {SECRET}")
    assert files_with(SECRET, home) == []


def test_the_secrets_of_other_sessions_do_not_crowd_out_those_of_a_resumed_one(project, home, monkeypatch):
    monkeypatch.setattr(resuming, "TAIL_BYTES", 1)
    resumed = parent_of(project, "imported")
    settings = [f"DB{number}_PASSWORD=Kiwi{number}Box7q" for number in range(MOST_VALUES)]
    Client(project).bash("cat .env", output="\n".join(settings))
    resumed.hooked = True
    resumed.hook("SessionStart", source="resume")
    resumed.prompt("Go on")
    resumed.bash(f"./login {SECRET}")
    assert files_with(SECRET, home) == []


def test_a_fork_knows_the_secrets_of_a_parent_whose_state_was_rebuilt(project, home):
    parent = parent_of(project, "imported")
    os.remove(state_path(parent.id))
    parent.import_()
    start_fork(project).prompt(f"it is {SECRET}")
    assert files_with(SECRET, home) == []


def test_a_forks_log_is_read_without_its_parents_secrets(project, printed):
    parent_of(project, "captured")
    child = start_fork(project)
    child.prompt("Go on")
    child.bash(f"./login {SECRET}")
    assert SECRET not in printed(child)
    assert SECRET not in repr(read_quickly(child.id, str(child.transcript)))


def test_a_fork_learns_from_the_summary_that_stands_for_its_history(past, home):
    past.line("user", isCompactSummary=True, message={"content": f"So far: the db password is {SECRET}"})
    past.prompt("Go on")
    past.bash(f"./login {SECRET}")
    past.import_()
    assert set(files_with("./login [redacted]", home)) == {"traces", "archive"}
    assert files_with(SECRET, home) == files_with("So far", home) == []


def test_a_forks_first_prompt_answers_nothing_if_nothing_was_asked(project):
    parent_of(project, "captured")
    child = start_fork(project)
    child.prompt("H264Encoder")
    assert (child.report().overview.title, child.findings()) == ("H264Encoder", [])


def test_a_fork_whose_history_is_written_ignores_another_sessions_question(project):
    child = fork(parent_of(project, "logged"))
    parent_of(project, "captured", "What is the password?")
    child.hooked = True
    child.hook("SessionStart", source="resume")
    child.prompt("H264Encoder")
    assert "H264Encoder" in child.record.read_text()


def codex_fork(home, last_reply, output):
    """The fork of a fork, neither of which copies anything. The parent goes on afterwards."""
    parent = Rollout(home, 1)
    parent.prompt("Log in")
    parent.ran("exec-1", "cat .env", output=output)
    parent.finish(last_reply)
    header = {"timestamp": parent.now(), "history_base": {}}
    between = Rollout(home, 2, folder="archived_sessions", forked_from_id=parent.id, **header)
    child = Rollout(home, 3, forked_from_id=between.id, **header)
    parent.prompt("Never mind")
    parent.finish("Done.")
    child.prompt(f"it is {SECRET}")
    child.ran("exec-2", f"./login {SECRET}")
    return child.path


def opencode_fork(home, last_reply, output):
    database = OpenCodeDatabase(home)
    copied = database.now()
    database.session("ses_fork")
    reading = tool_part("bash", {"command": "cat .env"}, output=output, exit=0)
    database.respond("ses_fork", reading, {"type": "text", "text": last_reply}, finish="stop", created=copied)
    database.prompt("ses_fork", f"it is {SECRET}")
    database.respond("ses_fork", tool_part("bash", {"command": f"./login {SECRET}"}, exit=0))
    return database.path


@pytest.mark.parametrize("make_fork", [codex_fork, opencode_fork])
@pytest.mark.parametrize(("last_reply", "output"), [("What is the password?", ""), ("Done.", f"DB_PASSWORD={SECRET}")])
def test_another_agents_fork_learns_from_its_history_and_stores_none_of_it(home, make_fork, last_reply, output):
    bring_in(make_fork(home, last_reply, output))
    assert set(files_with("./login [redacted]", home)) >= {"traces", "archive"}
    assert files_with(SECRET, home) == []
    assert set(files_with("cat .env", home)) <= {"cache"}  # the index covers the parent's own log


def test_a_codex_fork_that_names_itself_or_a_lost_parent_is_still_read(home):
    for number, parent in ((1, 1), (2, 9)):
        child = Rollout(home, number, forked_from_id=uuid7(parent), history_base={})
        child.prompt("Go on")
        bring_in(child.path)
    assert files_with("Go on", home).count("traces") == 2


def test_a_new_sessions_first_word_answers_nothing(live):
    live.hook("SessionStart", source="startup")
    live.prompt("H264Encoder")
    assert (live.report().overview.title, live.findings()) == ("H264Encoder", [])


@pytest.mark.parametrize("hooked", [True, False])
def test_an_answer_is_masked_although_a_command_came_between(project, home, hooked):
    client = Client(project, hooked=hooked)
    client.prompt("Log in")
    answer(client, "What is the password?", "/model opus")
    client.prompt(SECRET)
    client.finish()
    client.import_()
    assert files_with(SECRET, home) == []


def test_it_stays_masked_from_one_process_of_the_hook_to_the_next(live, home, run, printed, monkeypatch):
    def hook(event, agent=None, **fields):
        run("sentience-claude-code-hook", input=json.dumps(live.payload(event, agent, **fields)))

    monkeypatch.setattr(live, "hook", hook)
    GIVEAWAYS["prompt"](live)
    live.bash(f"./login {SECRET}")
    shown = printed(live.import_())
    assert ("./login [redacted]" in shown, SECRET in shown) == (True, False)
    assert files_with(SECRET, home) == []


def test_a_secret_that_was_recorded_before_it_was_given_away_is_in_nothing_else(live, home, printed):
    live.prompt(f"Try login with {SECRET}")
    assert SECRET in printed(live)
    GIVEAWAYS["command"](live)
    shown = printed(live.import_())
    assert ("login with [redacted]" in shown, SECRET in shown) == (True, False)
    assert files_with(SECRET, home) == ["traces"]


@pytest.mark.parametrize("hooked", [True, False])
def test_a_user_who_stores_no_text_has_none_under_the_home(project, home, run, shell, printed, hooked):
    shell("git init -q -b zebra && git commit -q --allow-empty -m Start")
    run("sentience", "init", "claude-code", project, check=True)
    (home / ".sentience/profile.yaml").write_text("privacy: {store_text: false}")
    client = Client(project, hooked=hooked)
    client.prompt("Count the zebras")
    client.line("user", message={"content": f"<bash-input>zebra --password {SECRET}</bash-input>"})
    client.line("custom-title", customTitle="Zebras")
    client.bash("git commit -m zebra && git push -f origin zebra", output="[zebra 1234abc] zebra")
    client.bash("pytest zebra", error="FAILED zebra.py::test_zebra\n1 failed")
    (project / "zebra.py").write_text("a zebra")
    client.edit("zebra.py")
    client.call("Agent", description="Zebra", prompt="Find a zebra")
    client.call("mcp__db__query", sql="drop table zebra")
    client.finish("The zebra tests pass.")
    printed(client)
    printed(client.import_())
    assert ("force-push", "high") in client.findings()
    assert files_with("zebra", home) == []
