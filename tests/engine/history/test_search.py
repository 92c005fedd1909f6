import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sentience_engine.history.filters import Filters, period
from sentience_engine.history.search import search
from sentience_engine.history.session_list import list_sessions
from sentience_engine.system.settings import update_section
from tests.engine.history.past import bring_in, past
from tests.sessions import Client

PROMPT = "Fix the Größe rounding bug (50% off)"
PUSH = 'git push --force && echo "[done]"'


@pytest.fixture(autouse=True)
def history(project, home):
    writer = past(project, "writer", PROMPT)
    writer.edit("src/cart_totals.py")
    writer.edit("src/tax.py", error="String to replace not found")
    writer.bash(PUSH, error="Exit code 1\nremote rejected the push")
    reader = past(home / "workshop", "reader", "A bug in rounding", clock=writer.clock.replace(month=4))
    reader.call("Read", file_path=str(project / "src/cart_totals.py"))
    reader.bash("export GITHUB_TOKEN=ghp_" + "a1B2" * 9)
    bring_in()


def texts(query, **filters):
    return [hit.text.rpartition("/shop/")[2] for hit in search(query, Filters(**filters)).hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("rounding bug", [PROMPT, "A bug in rounding"]),
        ('"rounding bug"', [PROMPT]),
        ("GRÖSSE", [PROMPT]),
        ("%", [PROMPT]),
        ("t_tot", ["src/cart_totals.py"] * 2),
        ("--force", [PUSH]),
        ('"[done]', [PUSH]),
        ("push", [PUSH]),
        ("remote rejected", [PUSH]),
        ("c_rt", []),
        ("rounding OR push", []),
        ("a1B2a1B2", []),
    ],
)
def test_a_query_is_plain_text(query, expected):
    assert texts(query) == expected


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("\"'%_*?:;()[]{}\\-\0\udc80 \nOR", max_size=12))
def test_no_text_is_a_syntax_error(noise):
    assert search(f"absent {noise}", Filters(file=noise, tool=noise)).hits == []


def test_changes_to_a_file_are_apart_from_reads(project, monkeypatch):
    def access(path):
        return [(hit.session_id, hit.access) for hit in search("", Filters(file=path)).hits]

    monkeypatch.chdir(project)
    for path in ("cart_totals.py", "src/cart_totals.py", "./src/cart_totals.py", "~/shop/src/cart_totals.py"):
        assert access(path) == [("writer", "changed"), ("reader", "read")]
    assert access("src/") == [("writer", "changed"), ("writer", "maybe changed"), ("reader", "read")]
    assert access("totals.py") == access("/src/cart_totals.py") == []


def test_filters_narrow_hits_and_sessions(project):
    assert texts("rounding", project="shop") == texts("rounding", project=str(project)) == [PROMPT]
    assert texts("rounding", project="WORK") == texts("rounding", since=period("2026-04")[0]) == ["A bug in rounding"]
    assert texts("rounding", until=period("2026-03-01")[1]) == [PROMPT]
    assert texts("rejected", tool="bash") == [PUSH]
    assert texts("rejected", tool="Edit") == []
    for filters in (Filters(tool="Edit"), Filters(file="tax.py"), Filters(until=period("2026-03")[1])):
        assert [each.session_id for each in list_sessions(filters).sessions] == ["writer"]


def test_a_limit_says_that_there_is_more():
    assert [(len(each.hits), each.more) for each in (search("rounding", limit=n) for n in (1, 2))] == [
        (1, True),
        (2, False),
    ]


def test_a_limit_gives_the_newest_of_sessions_that_ran_side_by_side(project):
    update_section("archive", {"enabled": False})
    clients = [Client(project, f"side{number}", hooked=False) for number in range(3)]
    for step in range(9):
        client = clients[step * step % 5 % 3]
        client.clock = client.clock.replace(day=step + 2)
        client.bash(f"make zebra{step}")
    bring_in()
    for limit in range(1, 10):
        assert [hit.text for hit in search("zebra", limit=limit).hits] == [f"make zebra{8 - n}" for n in range(limit)]


@pytest.mark.parametrize(("path", "root"), [("/w/x.go", "/"), ("E:/w/x.go", "E:/")])
def test_a_root_folder_holds_every_file_below_it(project, path, root):
    past(project).call("Read", file_path=path)
    assert path in [hit.text for hit in search("", Filters(file=root)).hits]


def test_a_call_that_matches_by_its_path_shows_that_path(project):
    past(project, "seeker", "Look").call("Grep", pattern="readdir", path=str(project / "migrations"))
    bring_in()
    [hit] = search("migrations", kinds=["call"]).hits
    assert hit.text == "readdir"
    assert hit.snippet.endswith("/migrations")
