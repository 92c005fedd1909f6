import os
import stat
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.archive import format, notes
from sentience_engine.archive.exclusions import mark_forgotten
from sentience_engine.archive.keeping import joined, keep
from sentience_engine.archive.store import ARCHIVE, load
from sentience_engine.archive.texts import texts_in, with_texts
from sentience_engine.errors import SentienceError
from sentience_engine.model.tools import FileEdit, OtherCall
from sentience_engine.system.kept_out import is_kept_out, may_be_kept_out
from sentience_engine.system.settings import update_section
from tests.engine.archive.said import LOCATED, PROJECT, call, edit, prompt, read, reply, shell

SECRET = "Vk3" + "x9QmZ27LpTr84Wd"


def kept(*items):
    keep("s", [LOCATED, *items])
    return load("s").messages


def test_a_conversation_comes_back_as_it_went_in(home):
    items = [prompt("p", "修正して"), *shell("c", "pytest -q", "1 passed"), reply("r", "Done.", ends_turn=True)]
    assert kept(*items) == items
    assert load("s").header.project == PROJECT
    assert stat.S_IMODE(os.stat(ARCHIVE.path("s")).st_mode) == 0o600
    assert stat.S_IMODE(os.stat(ARCHIVE.folder).st_mode) == 0o700


def test_a_long_output_keeps_its_head_and_tail_however_often_it_is_kept():
    output = kept(*shell("c", "make", "start " + "x" * 50_000 + " end"))[1].output
    assert output.startswith("start ")
    assert output.endswith(" end")
    assert "42,010 characters left out" in output
    assert kept(prompt("p", "the log was cut"))[1].output == output


def test_a_file_that_was_read_is_left_out_but_the_error_of_a_failed_read_is_not():
    messages = kept(*read("a", "a.py", "def a(): ..."), *read("b", "b.py", "No such file", outcome="failed"))
    assert [messages[1].output, messages[3].output] == [notes.FILE_CONTENTS, "No such file"]


def test_nothing_of_a_secrets_file_is_kept():
    messages = kept(*shell("a", "cat .env; false", "plain words", outcome="failed"), *edit("b", ".env", "old", "new"))
    assert messages[1].output == notes.SECRETS
    assert messages[2].tool.edits == (FileEdit(path=".env"),)
    assert messages[2].tool.arguments == {}


def test_a_secret_is_masked_before_the_place_that_gives_it_away():
    kept(reply("r", f"Try {SECRET} there."))
    messages = kept(*read("c", "config.py", f'password = "{SECRET}"'))
    assert messages[0].text == "Try [redacted] there."


def test_an_argument_is_masked_by_its_name():
    tool = OtherCall(name="mcp__db__login", arguments={"as": [{"password": SECRET}]}, server="db", action="login")
    assert SECRET not in repr(kept(*call("c", tool, f"Used {SECRET}")))
    assert tool.arguments["as"][0]["password"] == SECRET


def test_half_a_surrogate_pair_does_not_lose_the_conversation():
    assert kept(reply("r", "cut \ud83d"))[0].text == "cut ?"


@given(st.lists(st.booleans(), min_size=1, max_size=12))
def test_what_a_log_has_lost_keeps_its_place(still_there):
    items = [reply(str(number), f"reply {number}") for number in range(len(still_there))]
    stored = format.Conversation(format.Header(session_id="s"), items)
    fresh = [item for item, there in zip(items, still_there, strict=True) if there]
    assert joined(stored, fresh).items == items


def _keep_one(number):
    keep("s", [reply(str(number), "hello")])


def test_writers_at_the_same_time_lose_nothing():
    with ProcessPoolExecutor(4, get_context("fork")) as pool:
        list(pool.map(_keep_one, range(40)))
    assert len(load("s").items) == 40


def test_a_forgotten_session_and_a_project_that_is_kept_out_are_not_stored():
    mark_forgotten("gone")
    assert keep("gone", [prompt("p", "hello")]) is None
    update_section("projects", {"exclude": ["Shop"]})
    assert keep("s", [LOCATED, prompt("p", "hello")]) is None
    assert ARCHIVE.files() == []


@pytest.mark.parametrize(
    ("entry", "kept_out"),
    [("shop", True), ("dev/shop", True), ("/home/dev/", True), ("sho", False), ("/dev/shop", False), (" ", False)],
)
def test_a_project_is_named_by_its_path_or_by_whole_names(entry, kept_out):
    update_section("projects", {"exclude": [entry]})
    assert is_kept_out(f"{PROJECT}/web") is kept_out


def test_a_broken_list_of_projects_keeps_all_out():
    update_section("projects", {"exclude": "shop"})
    assert may_be_kept_out("/elsewhere")


def test_a_damaged_file_is_named_and_then_set_aside():
    kept(prompt("p", "hello"))
    path = Path(ARCHIVE.path("s"))
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(SentienceError, match="is damaged"):
        load("s")
    assert len(kept(prompt("p", "hello"))) == 1
    assert ARCHIVE.leftovers() == [f"{path}.damaged"]


def test_migrations_run_in_order_and_a_newer_file_is_never_replaced(monkeypatch):
    kept(prompt("p", "a"))
    with monkeypatch.context() as later:
        steps = [lambda row: row | {"text": row["text"] + "b"}, lambda row: row | {"text": row["text"] + "c"}]
        later.setattr(format, "MIGRATIONS", steps)
        assert kept()[0].text == "abc"
        assert kept()[0].text == "abc"
    with pytest.raises(SentienceError, match="newer format"):
        kept(prompt("q", "more"))


_ARGUMENTS = st.recursive(
    st.text(max_size=5) | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=12,
)


@given(_ARGUMENTS)
def test_every_text_that_can_be_changed_is_found(value):
    items = [prompt("p", "hello"), OtherCall(name="db.run", arguments={"given": value}, server="db", action="run")]
    changed = set()
    with_texts(items, lambda text: changed.add(text) or text)
    assert set(texts_in(items)) == changed
