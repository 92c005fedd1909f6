"""What the hooks and the MCP tool recall, and who is told."""

import json
import os
import subprocess

import pytest

from sentience_engine.errors import SentienceError
from sentience_engine.memory import diagnostics
from sentience_engine.memory.agent_search import search_notes
from sentience_engine.memory.learning.editing import set_general
from sentience_engine.memory.providers.embedded import Embedded
from sentience_engine.memory.settings import load_settings
from tests.conftest import SCRIPTS
from tests.engine.memory.sessions import (
    CALM,
    CLEARED,
    ERROR,
    GIVING_UP,
    ISOLATED,
    NO_SUBCOMMAND,
    STUCK,
    Session,
    configure,
    confirm,
    drafts,
    learn,
    memory_store,
    remember,
)

DOCKER = {"task": "Get the docker image to build", "error": "fatal error: Python.h: No such file or directory"}


@pytest.fixture
def lesson():
    configure(recall={"shareWithClaude": True})
    Session().mend()
    return confirm().experience


def test_the_agent_is_told_once_as_a_past_note(lesson):
    session = Session()
    told = session.fail("wrap bun run build")
    assert ("past note" in told, "not an order" in told, "Left out `wrap`" in told) == (True, True, True)
    assert len(told) < 400
    assert session.fail() == ""


@pytest.mark.parametrize("error", ["error: unrecognized subcommand 'bunx'", "ERROR task failed", ERROR, ""])
def test_another_error_recalls_nothing(lesson, error):
    assert Session().fail(error=error) == ""


@pytest.mark.parametrize(("command", "is_told"), [("wrap bun test 2>&1 | tail", True), ("cat build.log | tail", False)])
def test_an_error_behind_a_pipe_counts_unless_it_was_only_read(lesson, command, is_told):
    answer = Session().hook("post-tool-use", tool_input={"command": command}, tool_response={"stdout": NO_SUBCOMMAND})
    assert ("hookSpecificOutput" in answer) == is_told


async def test_the_mcp_tool_answers_for_the_callers_project(lesson, project):
    mcp = pytest.importorskip("mcp")
    script = mcp.StdioServerParameters(command=str(SCRIPTS / "sentience-mcp-server"), env=dict(os.environ), cwd=project)
    async with mcp.Client(script) as client:
        found = await client.call_tool("sentience_memory_search", {"query": NO_SUBCOMMAND})
        unrelated = await client.call_tool("sentience_memory_search", {"query": "the login page is blank"})
    [note] = json.loads(found.content[0].text)["notes"]
    assert (note["id"], "Left out `wrap`" in note["note"]) == (lesson.id, True)
    assert json.loads(unrelated.content[0].text) == {"notes": []}


def test_the_agent_may_search_by_a_name_alone(lesson, project):
    assert [note.id for note in search_notes("wrap", str(project))] == [lesson.id]
    assert search_notes("wrap terraform", str(project)) == []
    assert search_notes("", str(project)) == []


def test_a_draft_never_reaches_the_agent(project):
    configure(recall={"shareWithClaude": True})
    remember("Slow builds", str(project), solution="Cache them")
    Session().mend()
    assert len(drafts()) == 1
    assert (Session().fail(), search_notes(NO_SUBCOMMAND, str(project))) == ("", [])


def test_another_project_is_told_only_of_general_notes(lesson, home):
    def told():
        by_prompt = Session("blog").hook("user-prompt-submit", prompt=NO_SUBCOMMAND)
        assert lesson.id in by_prompt["systemMessage"]
        searched = search_notes(NO_SUBCOMMAND, str(home / "blog"))
        return bool(Session("blog").fail()), "hookSpecificOutput" in by_prompt, bool(searched)

    assert told() == (False, False, False)
    with memory_store() as store:
        set_general(store, Embedded(load_settings()), lesson, True)
    assert told() == (True, True, True)


def test_a_repositorys_folders_are_one_project_but_a_home_is_not(lesson, home):
    for folder in (home, home / "shop"):
        subprocess.run(["git", "init", "-q", folder], check=True)
    assert (bool(Session("shop/src").fail()), Session("blog").fail()) == (True, "")


def test_without_sharing_only_the_user_is_told(lesson, project):
    configure()
    assert list(Session().hook("post-tool-use-failure", error=NO_SUBCOMMAND)) == ["systemMessage"]
    with pytest.raises(SentienceError, match="share on"):
        search_notes(NO_SUBCOMMAND, str(project))


def test_not_relevant_holds_for_that_error(lesson):
    Session().fail()
    with memory_store() as store:
        store.recalls.dismiss(lesson.id)
    assert Session().fail() == ""


def test_a_calm_report_recalls_what_failed_and_what_worked_once_a_session():
    experience, session = learn(), Session("other")
    shown = session.say(f"Hello. I get this: {ERROR}")
    assert shown.startswith(f"Sentinel: possibly related ({experience.id})")
    assert f"\nDid not work: {CLEARED}" in shown
    assert f"\nWorked: {ISOLATED}" in shown
    assert session.say(ERROR) == ""


@pytest.mark.parametrize(
    ("prompt", "is_recalled"),
    [
        ("wrap fails: it has no bun subcommand", True),
        ("the build is failing", False),
        ("bun crashes when I start the server", False),
        ("Fix the failing tests. " + "Then run wrap and bun. " * 50, False),
        ("Here is the plan. " * 100 + f"\n{NO_SUBCOMMAND}", True),
    ],
)
def test_a_commands_lesson_needs_its_errors_words_and_a_long_prompt_must_quote_it(lesson, prompt, is_recalled):
    configure(recall={"minScore": 0.05})
    assert (lesson.id in Session().say(prompt)) == is_recalled


def test_a_bare_complaint_is_looked_up_by_the_task_and_the_latest_error():
    experience = learn()
    assert Session().say(STUCK) == ""
    assert Session().struggle(**DOCKER) == ""
    assert experience.id in Session().struggle(task="Carry on with the branch")


@pytest.mark.parametrize(("fields", "is_recalled"), [({}, False), ({"failed_approaches": ["Restarting"]}, True)])
def test_nothing_without_a_fix_or_a_dead_end_is_recalled(fields, is_recalled):
    remember(ERROR, error_signatures=[ERROR], **fields)
    assert bool(Session().say(ERROR)) == is_recalled


def test_a_recall_stays_short_and_plain(project):
    configure(recall={"shareWithClaude": True, "minScore": 0})
    long = "\x1b[2J\u202e" + "word " * 2000
    remember(long, str(project), failed_approaches=[long] * 9, solution=long, lessons=[long])
    answer = Session().hook("user-prompt-submit", prompt=ERROR)
    for text in (answer["systemMessage"], answer["hookSpecificOutput"]["additionalContext"]):
        assert len(text) < 1500
        assert "Worked: " in text
        assert text.replace("\n", "").isprintable()


def test_advice_is_capped_for_each_session():
    configure(recall={"maxAdvicesPerSession": 2, "minScore": 0})
    for number in range(3):
        remember(f"problem {number}", solution="A fix")
    session = Session()
    assert [bool(session.say(ERROR)) for _ in range(3)] == [True, True, False]


@pytest.mark.parametrize("always", [False, True])
def test_a_request_recalls_only_if_every_prompt_should(always):
    configure(recall={"onEveryPrompt": always})
    experience = remember("Make the jest tests of the user service pass", solution="Reset the mocks")
    assert (experience.id in Session().say("Make the jest tests of the user service pass")) == always


def test_the_reminder_comes_once_and_only_for_other_sessions_drafts():
    first, second = Session(), Session()
    first.mend()
    drafts()
    assert first.say(CALM) == ""
    assert "1 draft is waiting" in second.say(CALM)
    assert second.say(CALM) == ""


def test_an_ending_settles_only_its_own_sessions_advice():
    experience = learn()
    waiting, quitter, solver = Session(), Session(), Session()
    waiting.say(ERROR)
    quitter.struggle(ending=GIVING_UP)
    solver.struggle()
    with memory_store() as store:
        outcomes = {advice.session_id: advice.outcome for advice in store.recalls.find(experience_id=experience.id)}
    assert outcomes == {waiting.id: "unknown", quitter.id: "ineffective", solver.id: "effective"}


def test_a_model_that_cannot_load_is_reported_and_done_without(monkeypatch):
    experience = learn()
    monkeypatch.setattr("sentience_engine.memory.embedded.encoder.load", lambda _: json.loads("garbage"))
    assert experience.id in Session().say(ERROR)
    assert [fault.component for fault in diagnostics.faults()] == ["embedded"]
