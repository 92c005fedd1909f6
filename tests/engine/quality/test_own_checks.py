"""Checks that the config defines, and the checks of syntax."""

import json

import pytest

from tests.engine.quality.workbench import NODE_MODULES, config, needs


@pytest.fixture
def defined(bench):
    """Runs a check whose command is this script."""

    def run(script, *flags, arguments=(), **options):
        bench.tool("own", script, "scripts")
        entry = {"command": ["scripts/own", *arguments], **options}
        bench.write({"sentiness.config.json": json.dumps(json.loads(config({})) | {"checks": {"own": entry}})})
        return bench("check", *flags)

    return run


def printing(text, code=1):
    return f"cat <<'END'\n{text}\nEND\nexit {code}"


def summarised(ran):
    return [(f["ruleId"], f["severity"], f["message"], *at) for f, at in zip(ran.findings, ran.places, strict=True)]


def test_lines_in_their_common_forms(defined):
    text = "Checking...\r\n./a b.py:3:1: E302 two blank lines\r\nb.c:7: warning: unused\nc.md:1:2 Too long\n3 problems"
    assert summarised(defined(printing(text), output="lines")) == [
        ("E302", "error", "two blank lines", "a b.py", 3),
        ("finding", "error", "Too long", "c.md", 1),
        ("finding", "warning", "unused", "b.c", 7),
    ]


def test_lines_by_a_pattern_of_the_projects_own(defined):
    pattern = r"(?P<message>.+) in (?P<file>\S+) line (?P<line>\d+)"
    ran = defined(printing("Typo in a.md line 4"), output="lines", pattern=pattern, severity="warning")
    assert (ran.code, summarised(ran)) == (0, [("finding", "warning", "Typo", "a.md", 4)])


def test_sarif_from_a_file(bench, defined):
    def result(uri, **more):
        place = {"artifactLocation": {"uri": uri, "uriBaseId": "SRC"}, "region": {"startLine": 2}}
        return {"ruleId": "R1", "message": {"text": "Wrong"}, "locations": [{"physicalLocation": place}], **more}

    run = {
        "tool": {"driver": {"rules": [{"id": "R1", "defaultConfiguration": {"level": "error"}}]}},
        "originalUriBaseIds": {"SRC": {"uri": f"{bench.folder.as_uri()}/src/"}},
        "results": [
            result("a%20b.c"),
            result((bench.folder / "b.c").as_uri(), level="note"),
            result("c.c", suppressions=[{"kind": "inSource"}]),
            result("d.c", kind="pass"),
        ],
    }
    bench.write({"made.sarif": "\ufeff" + json.dumps({"runs": [run]})})
    ran = defined('cp made.sarif "$1"', arguments=["{report}"], output="sarif")
    assert summarised(ran) == [("R1", "error", "Wrong", "src/a b.c", 2), ("R1", "info", "Wrong", "b.c", 2)]
    assert defined("exit 0", arguments=["{report}"], output="sarif").code == 3


def test_junit(defined):
    cases = '<testcase name="a"/><testcase name="s"><skipped/></testcase>'
    cases += '<testcase classname="Cart" name="b" file="t.rb" line="4"><failure message="got 0"/></testcase>'
    ran = defined(f"echo '<testsuite>{cases}</testsuite>' > out.xml; exit 1", output="junit", reportPath="out.xml")
    assert summarised(ran) == [("test-failed", "error", "Cart::b: got 0", "t.rb", 4)]
    assert ran.json["checks"][0]["metrics"] == {"passRate": 50}
    assert defined(printing("<testsuite/>", 0), output="junit").json["summary"]["status"] == "skipped"


def test_a_failing_exit_code_blocks_and_cannot_be_baselined(bench, defined):
    assert defined("exit 0").json["summary"]["status"] == "ok"
    ran = defined('echo "$WHAT failed"; exit 2', env={"WHAT": "test_cart"})
    assert (ran.code, "test_cart failed" in ran.findings[0]["message"]) == (1, True)
    assert bench("baseline", "init").code == 3


@pytest.mark.parametrize("output", ["lines", "sarif", "junit"])
def test_a_failure_that_the_output_does_not_explain_is_no_answer(defined, output):
    ran = defined("echo 'No such flag' >&2; exit 2", output=output)
    assert (ran.code, "No such flag" in ran.json["checks"][0]["errorMessage"]) == (3, True)


def test_a_tool_with_suffixes_gets_the_changed_files_and_can_fix_them(bench, defined):
    bench.write({"old.sh": ""})
    bench.commit()
    bench.write({"new.sh": "", "new.txt": ""})
    defined('echo "$@" >> .git/asked', "--diff", "--fix", suffixes=[".sh"], fixArgs=["--write"])
    assert (bench.folder / ".git/asked").read_text() == "--write new.sh\nnew.sh\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"command": "lint && test"}, "without a shell"),
        ({"command": []}, "empty"),
        ({"command": "absent-program"}, "absent-program is not installed"),
        ({"output": "xml"}, "output"),
        ({"pattern": "("}, "not a regular expression"),
        ({"pattern": "(?P<file>.+)"}, "needs the groups"),
    ],
)
def test_a_bad_definition_says_what_is_wrong(defined, options, cause):
    ran = defined("", **options)
    assert (ran.code, cause in ran.json["checks"][0]["errorMessage"]) == (3, True)


def test_python_syntax_needs_no_tool(bench):
    bench.configure({"python-syntax": {}})
    bench.write({"good.py": "\ufeffx = '\\d'\r\n", "broken.py": "\ndef (:\n", "tests/fixtures/odd.py": "def (:\n"})
    assert bench("check", "--tier", "fast").places == [("broken.py", 2)]


@pytest.mark.parametrize("parser", ["node", "typescript", "@babel/parser"])
def test_node_syntax_parses_with_what_the_project_has(bench, parser):
    needs("node")
    bench.configure({"node-syntax": {}})
    bench.write({"a.js": "#!/bin/node\nmodule.exports = 1;\n", "b.js": 'import "x";\n', "c.js": 'import "x";\nf(;\n'})
    bench.write({"d.tsx": "const a: number = <b />;\n", "e.ts": "let a: = 1;\n"})
    if parser != "node":
        if not (NODE_MODULES / parser).exists():
            pytest.skip("needs the tools of .ci/quality")
        link = bench.folder / "node_modules" / parser
        link.parent.mkdir(parents=True)
        link.symlink_to(NODE_MODULES / parser)
    assert bench("check", "--tier", "fast").places == [("c.js", 2), *([] if parser == "node" else [("e.ts", 1)])]
