import csv
import io
import json
import stat
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sentience_tui.views.markdown_text import code, prose
from sentience_tui.views.text import one_line
from tests.sessions import Client

FOLDING_AND_QUOTING = ("details", "summary", "pre", "blockquote")
TOKEN = "ghp_" + "k7Qw2Zr9Lm4Xv8Tb1Nc6Yd3Hs5Jf0Ga2Pe7U"
MARKUP = "<script>alert(1)</script> ![x](http://a.test/x.png) [a](b) `` ` **b** www.a.test @team\n# big \x1b[31m"


@pytest.fixture
def client(project):
    client = Client(project)
    client.prompt("Fix the cart")
    client.edit("cart.py")
    client.push = client.bash("git push --force origin main", error="Exit code 1")
    client.bash("ls", agent="a1")
    client.finish()
    return client


@pytest.fixture
def export(run):
    def export(*arguments):
        done = run("sentience", "export", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return export


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_report_has_task_findings_files_cost_and_events(client, export, format):
    text = export(client.id[:6], "--format", format)
    for expected in ("Fix the cart", "Force push (it failed)", "git push --force origin main", "cart.py", "$0.06"):
        assert expected in text


def test_recorded_text_stays_text_in_a_page(project, export):
    client = Client(project)
    client.prompt(MARKUP)
    client.bash(f"git push --force # {MARKUP}")
    client.edit('"><img src=x>.py')
    client.finish()
    page = Page(export("--format", "html"))
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))
    assert "<script>alert(1)</script>" in page.text and '"><img src=x>.py' in page.text and "\x1b" not in page.text
    rendered = Page(MarkdownIt("commonmark").render(export()))
    assert rendered.tags <= {
        "h1",
        "h2",
        "p",
        "ul",
        "li",
        "code",
        "strong",
        "hr",
        "blockquote",
        "details",
        "summary",
        "pre",
    }
    assert "![x](http://a.test/x.png)" in rendered.text


@given(st.text("ab1 `*_[]()<>!#|\\&;:@$~.-+/“”\n", max_size=30))
def test_markdown_gives_back_any_text(text):
    for written, words in ((prose(text), text.split()), (code(text), one_line(text).split())):
        page = Page(MarkdownIt("commonmark").enable("strikethrough").render(f"x {written}"))
        assert page.tags <= {"p", "code"}
        assert page.text.split() == ["x", *words]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("“See a/b.py. run() is new - try --fast.”", "“See `a/b.py`. `run()` is new - try `--fast`.”"),
        ("- ran git add . and go test ./...", "`-` ran git add `.` and go test `./...`"),
        ("✅ done (e.g., @team)", "✅ done (e.g., `@team`)"),
    ],
)
def test_code_in_prose_leaves_the_sentence_its_punctuation(text, written):
    assert prose(text) == written


def test_tables_agree_with_the_report(client, export):
    calls = [json.loads(line) for line in export("--format", "jsonl").splitlines()]
    turns = list(csv.DictReader(io.StringIO(export("--format", "csv", "--table", "turns"))))
    totals = client.report().overview.totals
    assert len(calls) == totals.tool_calls == 3
    assert sum(int(turn["total_tokens"]) for turn in turns) == totals.tokens.total == 4 * 4330
    assert sum(float(turn["cost_usd"]) for turn in turns) == pytest.approx(totals.cost_usd)
    push = next(call for call in calls if call["call_id"] == client.push)
    assert (push["outcome"], push["severity"], push["duration_ms"]) == ("failed", "high", 12)
    assert {call["turn_id"] for call in calls} < {turn["turn_id"] for turn in turns}


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_duckdb_joins_calls_to_turns(client, project, export, home, format):
    duckdb = pytest.importorskip("duckdb")
    other = Client(project)
    other.prompt("More")
    other.bash('echo "a,b"\necho c', tokens=(1, 2, 3, 4))
    other.finish()
    calls, turns = home / f"calls.{format}", home / f"turns.{format}"
    export("--all", "--output", calls)
    export("--all", "--output", turns, "--table", "turns")
    query = f"""select c.session_id::text, count(*), sum(total_tokens), min(year(c.time)) > 2000
                from '{calls}' c join '{turns}' using (session_id, turn_id) group by 1 order by 2"""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        assert database.sql(query).fetchall() == [(other.id, 1, 10, True), (client.id, 3, 3 * 4330, True)]
        assert ('echo "a,b"\necho c',) in database.sql(f"select target from '{calls}'").fetchall()
    assert stat.S_IMODE(calls.stat().st_mode) == 0o600


def test_a_spreadsheet_runs_no_formula(project, export):
    client = Client(project)
    commands = ["=1+1", "+A1", "-2", "@SUM(A1)", "＝1"]
    for command in commands:
        client.bash(command, error=f"\t{command}")
    rows = list(csv.DictReader(io.StringIO(export("--format", "csv"))))
    assert [row["target"] for row in rows] == [f"'{command}" for command in commands]
    assert all(row["error"].startswith("'") for row in rows)
    assert json.loads(export("--format", "jsonl").splitlines()[0])["target"] == "=1+1"


@pytest.mark.parametrize("format", ["markdown", "html", "csv", "jsonl"])
def test_no_export_can_drive_a_terminal(project, export, home, format):
    controls = "\x1b]0;title\x07 \x9b2J \u202e \x7f \rover"
    client = Client(project)
    client.prompt(f"Fix {controls}")
    client.bash(f"git push --force # {controls}", error=controls)
    client.edit(f"a{controls}.py")
    client.finish()
    export("--format", format, "--output", "out")
    text = (home / "out").read_bytes().decode()
    assert "title" in text and not set(text) & set("\x1b\x07\x9b\u202e\x7f\r")
    if format == "jsonl":
        assert json.loads(text.splitlines()[0])["target"].endswith(controls)


@pytest.mark.parametrize("format", ["markdown", "html", "csv", "jsonl"])
def test_what_another_program_stored_is_masked(home, export, format):
    events = [
        ("INTENT_DECLARED", {"stated_objective": f"{'deploy ' * 26}{TOKEN}"}, []),  # a title ends inside the token
        ("SCOPE_ASSERTED", {"tool_id": f"get {TOKEN}", "target_system": TOKEN, "operation_type": "WRITE"}, ["POL-001"]),
    ]
    lines = ({"event_type": t, "session_id": "old", "payload": p, "policy_violations": v} for t, p, v in events)
    (home / "old.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    text = export(home / "old.jsonl", "--format", format)
    assert "[redacted]" in text and TOKEN[:10] not in text


def test_an_unreadable_record_is_named_and_the_rest_exported(client, run):
    (client.record.parent / "broken.jsonl").write_text("not json\n")
    with client.record.open("a") as record:
        record.write("torn\n")
    done = run("sentience", "export", "--all", "--format", "jsonl")
    assert (done.returncode, len(done.stdout.splitlines())) == (1, 3)
    assert "broken.jsonl" in done.stderr and "1 damaged line" in done.stderr


def test_an_infinite_number_in_a_record_is_passed_over(client, export, home):
    numbered = client.record.read_text().replace('"event_sequence_number":3,', '"event_sequence_number":Infinity,')
    assert "Infinity" in numbered
    (home / "odd.jsonl").write_text(numbered)
    assert export("odd.jsonl", "--format", "csv") == export(client.id, "--format", "csv")


def test_no_record_and_no_earlier_export_is_lost(client, run, home):
    before = client.record.read_bytes()
    assert run("sentience", "export", "--output", client.record).returncode == 1
    assert client.record.read_bytes() == before
    (home / "empty.jsonl").touch()
    (home / "report.md").write_text("earlier")
    assert run("sentience", "export", "empty.jsonl", "--output", "report.md").returncode == 1
    assert (home / "report.md").read_text() == "earlier"


@pytest.mark.parametrize(
    "arguments", ["--format otlp", "abc --all", "--table turns", "--endpoint http://127.0.0.1", "-o calls.json"]
)
def test_options_that_do_not_go_together(run, arguments):
    assert run("sentience", "export", *arguments.split()).returncode == 2


def test_a_finding_says_how_many_targets_it_leaves_out(project, run, export):
    client = Client(project)
    client.prompt("Set up")
    client.bash("touch " + " ".join(f"~/{name}" for name in "abcdefg"))
    client.finish()
    (finding,) = json.loads(run("sentience", "open", client.id, "--json").stdout)["findings"]
    assert (len(finding["targets"]), finding["target_count"]) == (5, 7)
    assert "and 4 more" in run("sentience", "pulse", client.id).stdout
    for form in ("markdown", "html"):
        assert "Not shown: 2 others." in export(client.id, "--format", form)


def test_the_short_report_has_no_prompts_or_cost_unless_asked(project, export):
    client = Client(project)
    client.prompt(f"Fix the cart with {TOKEN}")
    client.edit("cart.py")
    client.bash("pytest | tail -1", output="1 failed, 2 passed in 0.1s")
    client.bash("git push --force origin main")
    client.finish("It is pushed.")
    text = export("--format", "pr")
    for expected in (
        "It is pushed.",
        "**Tests:** failed (1 failed, 2 passed)",
        "`cart.py`",
        "Force push",
        "Credential",
    ):
        assert expected in text
    assert "Fix the cart" not in text and "$" not in text and "token" not in text
    assert "Fix the cart" in export("--format", "pr", "--with-prompts")
    assert "$0.06" in export("--format", "pr", "--with-cost")


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_full_report_is_tidy(project, export, format):
    client = Client(project)
    client.prompt("Fix the cart.\nThen rest.")
    for _ in range(5):
        client.edit("cart.py")
    client.bash("touch /tmp/scratch-notes.txt")
    client.bash("git push --force origin main \\\n" + " --verbose" * 20)
    client.finish()
    text = export("--format", format)
    assert "⏎" not in text and "scratch-notes" not in text and "<details" in text
    assert text.partition("Key events")[2].count("cart.py") == 1


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_several_sessions_get_an_index(client, project, export, format):
    other = Client(project)
    other.prompt("Write the docs")
    other.finish()
    index = export("--all", "--format", format).partition("2 sessions")[2].partition("Changed")[0]
    assert "Fix the cart" in index and "Write the docs" in index


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_the_conversation_is_added_on_request(project, export, format):
    client = Client(project)
    client.prompt("Look around")
    client.reply(f"First thoughts: <script>{TOKEN}</script>")
    client.finish()
    assert "First thoughts" not in export("--format", format)
    text = export("--format", format, "--with-conversation")
    assert "First thoughts" in text and TOKEN not in text
    assert "script" not in Page(text if format == "html" else MarkdownIt("commonmark").render(text)).tags


def test_the_table_of_sessions_has_the_outcome(client, export):
    client.bash("pytest | tail -1", output="1 failed in 0.1s")
    (row,) = csv.DictReader(io.StringIO(export("--format", "csv", "--table", "sessions")))
    assert (row["title"], row["tests"], row["severity"], row["pushes"]) == ("Fix the cart", "failed", "high", "0")
    assert json.loads(export("--format", "jsonl").splitlines()[-1])["tests"] == "failed"


def test_a_row_has_its_risky_act_however_long_the_command(project, export):
    client = Client(project)
    client.prompt("Write the notes")
    client.bash("cat > notes.md <<'END'\n" + "word " * 1000 + "\nEND\ngit push --force origin rel")
    (row,) = csv.DictReader(io.StringIO(export("--format", "csv")))
    assert row["acts"] == "git push --force origin rel"


def test_all_takes_in_a_session_that_has_only_a_log(client, export, project):
    never_imported = Client(project, hooked=False)
    never_imported.prompt("Look around")
    never_imported.finish()
    rows = map(json.loads, export("--all", "--format", "jsonl", "--table", "sessions").splitlines())
    assert {row["session_id"] for row in rows} == {client.id, never_imported.id}
