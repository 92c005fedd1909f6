import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sentience_engine.errors import SentienceError
from sentience_engine.memory.learning import editing, review
from sentience_engine.memory.learning.evolution import ANOTHER_FIX, SUPERSEDED, combine
from sentience_engine.memory.learning.importing import import_note
from sentience_engine.memory.notes import parse_note, write_note
from sentience_engine.memory.providers.embedded import Embedded
from sentience_engine.memory.records import Summary
from sentience_engine.memory.settings import load_settings
from tests.engine.memory.sessions import (
    CLEARED,
    ERROR,
    GIVING_UP,
    INJECTED,
    ISOLATED,
    SOLVED,
    STUCK,
    TASK,
    TOKEN,
    Session,
    confirm,
    drafts,
    everything_on_disk,
    experiences,
    learn,
    memory_store,
)

NOTE = """\
# Postgres

## Problem
Too many clients already

## Tried
- Raised `max_connections`
- Restarted it

## Solution
Use PgBouncer:

```sh
# Lessons
pgbouncer -d
```

## Lessons
1. Pool connections
"""
PARSED = Summary(
    problem="Too many clients already",
    failed_approaches=["Raised `max_connections`", "Restarted it"],
    solution="Use PgBouncer:\n\n```sh\n# Lessons\npgbouncer -d\n```",
    lessons=["Pool connections"],
)


def test_the_summary_is_taken_from_the_session():
    experience = learn()
    assert experience.problem == f"{TASK} · {ERROR}"
    assert experience.failed_approaches == [f"{CLEARED} · Edited user.test.js · Ran `npx jest`: failed"]
    assert experience.solution == f"{ISOLATED} · Edited user.test.js · Ran `npx jest`: passed · You said: {SOLVED}"
    assert (experience.lessons, experience.revision, len(experience.error_signatures)) == ([], 1, 1)
    assert drafts() == []


def test_giving_up_leaves_no_solution_and_the_last_attempt_failed():
    experience = learn(ending=GIVING_UP)
    assert experience.solution is None
    assert experience.failed_approaches[-1].startswith(ISOLATED)


def test_a_question_after_the_fix_is_not_taken_for_the_fix():
    session = Session()
    session.say(TASK)
    session.attempt(CLEARED)
    session.say(STUCK)
    session.attempt(ISOLATED, None)
    session.say("Which command runs the tests?")
    session.reply("Use npx jest.")
    session.say(SOLVED)
    session.hook("stop")
    assert confirm().experience.solution.startswith(ISOLATED)


def test_a_better_fix_after_a_long_struggle_gives_revision_two():
    first = learn()
    Session().struggle(failed=["I reinstalled the node modules.", ISOLATED], fix=INJECTED)
    done = confirm()
    second = done.experience
    assert (done.change, second.id, second.revision) == ("evolved", first.id, 2)
    assert second.solution.startswith(INJECTED)
    assert [each.split(" · ")[0] for each in second.failed_approaches] == [
        CLEARED,
        "I reinstalled the node modules.",
        ISOLATED + SUPERSEDED,
    ]
    with memory_store() as store:
        assert store.experiences.history(second) == [first, second]


def test_a_fix_evolves_an_unsolved_experience():
    learn(ending=GIVING_UP)
    Session().struggle(fix=INJECTED)
    assert confirm().change == "evolved"


def test_another_projects_experience_is_revised_only_on_the_users_word():
    first = learn()
    for project, answer, change in (("blog", False, "stored"), ("bank", True, "merged")):
        Session(project).struggle(fix=f"I rewrote the {project} fixtures as plain factories.")
        assert confirm(ask=lambda _, old, answer=answer: answer and old.id == first.id).change == change


def test_a_solution_is_never_replaced_by_none():
    first = learn()
    Session().struggle(failed=[CLEARED, ISOLATED], fix="I upgraded jest to the next version.", ending=GIVING_UP)
    done = confirm(evolve=first.id)
    assert (done.change, done.experience.solution) == ("merged", first.solution)
    assert done.experience.failed_approaches[-1].startswith("I upgraded jest")


def test_another_fix_that_is_not_shown_to_be_better_is_kept_as_a_lesson():
    first = learn()
    Session().struggle(fix=INJECTED)
    done = confirm()
    assert (done.change, done.experience.solution) == ("merged", first.solution)
    assert done.experience.lessons[0].startswith(ANOTHER_FIX + INJECTED)


def test_nothing_new_is_a_duplicate():
    first = learn()
    Session("other").struggle()
    assert (confirm().change, drafts()) == ("duplicate", [])
    assert [(each.text, each.revision) for each in experiences()] == [(first.text, 1)]


def test_another_error_with_the_same_fix_is_kept():
    old, new = (Summary(problem="Lint fails", solution="Run lint:fix", error_signatures=[each]) for each in "ab")
    assert combine(old, new, False) == ("merged", replace(old, error_signatures=["a", "b"]))


def test_a_superseded_fix_does_not_come_back_as_a_lesson():
    learn()
    learn(failed=[CLEARED, ISOLATED], fix=INJECTED)
    Session().struggle()
    assert drafts() == []


@pytest.mark.parametrize(("answer", "change"), [(None, "stored"), (False, "stored"), (True, "merged")])
def test_similarity_alone_never_merges(answer, change):
    learn(task=f"{TASK} with mocked modules", error="exit 1")
    Session().struggle(task=f"{TASK} with mocked modules", error="exit 1", fix=INJECTED)
    assert confirm(ask=None if answer is None else lambda *_: answer).change == change


def test_a_revision_made_meanwhile_is_not_overwritten():
    first, provider = learn(), Embedded(load_settings())
    Session().struggle(fix=INJECTED)
    plan = review.plan_as_revision(drafts()[0], first)
    with memory_store() as store:
        editing.edit(store, provider, first, Summary(problem="Edited elsewhere"), general=False)
        with pytest.raises(SentienceError, match="meantime"):
            review.confirm(store, provider, plan)
    assert len(drafts()) == 1


def test_deleting_leaves_nothing_behind():
    learn()
    Session().struggle(failed=[CLEARED, ISOLATED], fix=INJECTED)
    experience = confirm().experience
    with memory_store() as store:
        store.experiences.set_vector(experience.id, "model", b"vector bytes")
        store.experiences.delete(experience.id)
    stored = everything_on_disk()
    assert [text for text in (experience.id, "isolateModules", ERROR, "vector bytes") if text.encode() in stored] == []


def test_vectors_of_another_model_are_never_returned():
    experience = learn()
    with memory_store() as store:
        store.experiences.set_vector(experience.id, "old", b"1234")
        assert (store.experiences.vectors("old"), store.experiences.vectors("new")) == ({experience.id: b"1234"}, {})


phrases = st.lists(st.sampled_from(["clear", "cache", "pin", "jest", "mock"]), min_size=1, max_size=5).map(" ".join)
summaries = st.builds(
    Summary,
    problem=phrases,
    failed_approaches=st.lists(phrases, max_size=3),
    solution=st.none() | phrases,
    lessons=st.lists(phrases, max_size=2),
)


@given(summaries, summaries, st.booleans())
def test_combining_loses_no_word_and_settles(old, new, is_better):
    _, combined = combine(old, new, is_better)
    assert set(old.text.split()) | set(replace(new, problem="").text.split()) <= set(combined.text.split())
    assert combined.solution or not old.solution
    assert combine(combined, new, is_better)[0] == "duplicate"


@given(summaries)
def test_an_unedited_summary_reads_back_the_same(summary):
    assert parse_note(write_note(summary)) == summary


@pytest.mark.parametrize(
    "spelling",
    [
        NOTE,
        NOTE.replace("## Problem", "### ISSUE:").replace("## Tried", "## **Failed Approaches**"),
        NOTE.replace("## Problem\n", "Symptom\n-------\n").replace("## Solution", "## ✅ Fix"),
        NOTE.replace("## Problem\n", "## Problem: "),
        f"---\ntags: [db]\n---\n{NOTE}",
    ],
)
def test_headings_are_read_however_they_are_spelt(spelling):
    assert parse_note(spelling) == PARSED


@pytest.mark.parametrize("text", ["# Slow CI\n\nCache it.\n\nReally.", "Slow CI\n\nCache it.\n\nReally."])
def test_a_note_without_headings_is_a_problem_and_a_lesson(text):
    assert parse_note(text) == Summary(problem="Slow CI", lessons=["Cache it.\n\nReally."])


def test_other_sections_are_kept_and_subheadings_stay_in_theirs():
    note = parse_note("# Slow CI\n## Fix\n### Step one\nCache it\n## Links\nthe wiki")
    assert note == Summary(problem="Slow CI", solution="Step one\n\nCache it", lessons=["Links\n\nthe wiki"])


def test_importing_again_revises_only_what_changed(home):
    path, results = home / "note.md", []
    for text in (NOTE, "\ufeff" + NOTE.replace("\n", " \r\n"), f"{NOTE}2. Never commit {TOKEN}"):
        path.write_bytes(text.encode())
        with memory_store() as store:
            results.append(import_note(store, Embedded(load_settings()), path, str(home)).result)
    assert results == ["stored", "unchanged", "revised"]
    assert [(each.revision, len(each.lessons)) for each in experiences()] == [(2, 2)]
    assert TOKEN.encode() not in everything_on_disk()


@pytest.mark.parametrize(
    "error", ["Segmentation fault (core dumped)", "FileNotFoundError: [Errno 2] No such file or directory: '/a/b'"]
)
def test_a_stock_error_joins_two_struggles_only_if_they_share_a_subject(error):
    learn(task="Speed up the image resizer", error=error)
    Session().struggle(task="Port the audio driver", error=error, fix=INJECTED)
    assert confirm().change == "stored"
    Session().struggle(task="Get the audio driver to start", error=error, fix=CLEARED)
    assert confirm().experience.revision == 2
