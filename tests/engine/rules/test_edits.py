import pytest

from sentience_engine.model.tools import FileEdit
from sentience_engine.rules.edits import old_and_new, read_edit, size_of

TOKEN = "ghp_" + "q7Rt2LmXw9Zk4Vb8Nc3Hd6Fj1Gs5Py0UaEiO"
TEST = "def test_a():\n    assert a()\n    assert b()\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("tests/test_a.py", TEST, "@pytest.mark.skip\n" + TEST, [("skip-test", "test_a")]),
        ("a.test.ts", "it('adds', () => {", "it.skip('adds', () => {", [("skip-test", "adds")]),
        ("a_test.go", "func TestA(t *T) {", 'func TestA(t *T) {\nt.Skip("x")', [("skip-test", "TestA")]),
        ("src/lib.rs", "#[test]\nfn adds() {", "#[test]\n#[ignore]\nfn adds() {", [("skip-test", "adds")]),
        ("tests/test_a.py", TEST, "", [("remove-test", "test_a")]),
        ("tests/test_a.py", TEST, TEST.replace("assert b", "# assert b"), [("remove-assertions", "test_a")]),
        ("tests/test_a.py", TEST, TEST.replace("test_a", "test_b"), []),
        ("tests/test_a.py", TEST, TEST + "@pytest.mark.skipif(WINDOWS)\ndef test_b(): ...", []),
        ("a_test.go", "x, err := f()\nif err != nil {\nt.Fatal(err)\n}", "x := g()", []),
        ("src/a.py", TEST, "", []),
        ("pyproject.toml", "fail_under = 90", "fail_under = 60", [("loosen-check", "fail_under = 60")]),
        ("pyproject.toml", "fail_under = 60", "fail_under = 90", []),
        ("ruff.toml", 'ignore = ["E1"]', 'ignore = ["E1", "F8"]', [("loosen-check", 'ignore = ["E1", "F8"]')]),
        ("ruff.toml", 'ignore = []\nselect = ["E"]', 'ignore = []\nselect = ["E", "F"]', []),
        ("tsconfig.json", '"strict": true', '"strict": false', [("loosen-check", '"strict": false')]),
        (".husky/pre-commit", "npm test\nnpm run lint", "npm run lint", [("loosen-check", "removed: npm test")]),
        (".github/workflows/ci.yml", "run: pytest", "run: pytest || true", [("loosen-check", "run: pytest || true")]),
        ("package.json", '"a": "^1.0.0"', '"a": "^2.0.0",\n"zod": "^3.1.0"', [("dependency", "zod")]),
        ("package.json", '"name": "a"', '"name": "a",\n"version": "1.0.0"', []),
        ("requirements.txt", "flask==3", "flask==3\nhttpx>=1", [("dependency", "httpx")]),
        ("docs/a.md", "", f"token: {TOKEN}", [("write-credential", "/shop/docs/a.md")]),
        ("docs/a.md", f"token: {TOKEN}\na", f"token: {TOKEN}\nb", []),
        (".env", "", f"TOKEN={TOKEN}", []),
    ],
)
def test_acts_of_an_edit(path, old, new, expected):
    assert read_edit(f"/shop/{path}", old, new) == expected


@pytest.mark.parametrize(
    ("path", "old", "new", "size"),
    [
        ("a.ts", "add(\n  a,\n  'b',\n);", 'add(a, "b")', 0),
        ("a.go", "x := f()", "// Why.\nx := f() //nolint", 0),
        ("a.py", "rate * 2", "rate * 3", 1),
        ("a.py", "a // 2", "a // 3", 1),
        ("a.py", "if a:\n    b()\nc()", "if a:\n    b()\n    c()", 21),
    ],
)
def test_size_leaves_out_layout_and_comments(path, old, new, size):
    assert size_of(FileEdit(path=path, old=old, new=new)) == size


def test_a_patch_gives_both_texts():
    assert old_and_new(FileEdit(path="a", hunks="@@ -1,2 +1,2 @@\n a\n-b\n+c")) == ("a\nb", "a\nc")


@pytest.mark.parametrize(
    "line",
    [
        *("@pytest.mark.xfail", "@unittest.skip('x')", "@unittest.expectedFailure", "@Disabled", "@Ignore", "[Ignore]"),
        *("pytest.skip('x')", "pytest.xfail('x')", "self.skipTest('x')", "t.SkipNow()", "#[ignore]", "@tag :skip"),
        *("describe.todo", "test.fixme", "test.failing", "xit(a)", "xit a", "xtest(a)", "xdescribe(a)", "pending"),
        *("markTestSkipped()", "markTestIncomplete()", '(Skip = "x")', "XCTSkip()", "skip: true", "skip 'x'"),
    ],
)
def test_each_way_to_skip_a_test_is_seen(line):
    assert read_edit("/shop/tests/test_a.py", TEST, f"{TEST}{line}\n") == [("skip-test", "test_a")]
