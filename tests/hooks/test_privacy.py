"""What the installed hook and commands leave under the home, and print, of text that must not be kept."""

import json

import pytest

from sentience_engine.system.compression import zstd
from sentience_engine.system.hashing import digest
from tests.sessions import Client

SECRET = "Zq7mPlumTree91"
REFUSAL = "The user doesn't want to proceed. To tell you how to proceed, the user said:\n"


def answer(client, question, text):
    client.finish(question, end=False)
    client.prompt(text)


GIVEAWAYS = {
    "answer": lambda client: answer(client, "The login failed. What is the password for staging?", SECRET),
    "form": lambda client: client.call("AskUserQuestion", output=f'Answered: "Which password is it?"="{SECRET}".'),
    "refusal": lambda client: client.bash("psql", error=f"{REFUSAL}use PGPASSWORD={SECRET}"),
    "prompt": lambda client: client.prompt(f"The db password is {SECRET}"),
    "command": lambda client: client.bash(f"export API_TOKEN={SECRET}"),
    "output": lambda client: client.bash("docker inspect db", output=f"POSTGRES_PASSWORD={SECRET}"),
    "secrets file": lambda client: client.bash("cat .env", output=f"DB_PASSWORD={SECRET}"),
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
    client.prompt(SECRET)
    client.bash(f"./login {SECRET}")
    assert files_with(SECRET, home) == []
    assert files_with(digest(SECRET), home) == []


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
