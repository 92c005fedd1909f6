"""What a session's commands say of its files, where no checkpoint shows what happened."""

import pytest


@pytest.fixture
def past(past):
    past.prompt("go")
    return past


def files_of(past):
    return {file.path.removeprefix(f"{past.project}/"): file for file in past.import_().report().files}


@pytest.mark.parametrize(
    "command",
    [
        "test -d x && rm -rf x; ls",
        "[ -d x ] && rm -rf x || true",
        "[[ -d x ]] && cd . 2>/dev/null && rm -rf x 2>/dev/null || true",
        "ls x 2>/dev/null && rm -f x\nmake",
        "make && rm x &",
        "(make && rm x) | tail",
        "sh -c 'make && rm x'; ls",
        "make || rm x",
        "make || { echo no; rm x; }",
        "if [ -d x ]; then rm -rf x; fi",
        "if make; then ls; elif ls; then ls; else rm x; fi",
        "case $1 in a) rm x;; esac",
        "while read line; do rm x; done",
        "for name in x; do [ -e $name ] || continue; rm $name; done",
        "tidy() { rm x; }",
        "test -d x || exit 0; rm -r x",
        "touch x; make || rm x",
        "grep -q a x || echo a >> x",
        "rmdir x 2>/dev/null; ls",
        "rm x 2>/dev/null; ls",
        "mv x y &>/dev/null || true",
        "rm x >log 2>&1; ls",
        "rm x 2>/dev/null | cat",
        "{ rm x; ls; } 2>/dev/null",
    ],
)
def test_a_change_that_hangs_on_a_condition_is_not_certain(past, command):
    past.bash(command)
    assert not files_of(past)["x"].certain


@pytest.mark.parametrize(
    "command",
    [
        "rm x; ls",
        "mv x y",
        "rmdir x",
        "rm x || true",
        "rm x 2>/dev/null",
        "rm x >/dev/null; ls 2>/dev/null",
        "rm x 2>&1 | tail",
        "test -d x && rm -rf x  # the exit code shows that both ran",
        "ls; make && rm x && make | tail",
        "make && rm x 2>&1 | tail",
        "make || ls && rm x",
        "cd . && mkdir -p y && rm x; ls",
        "cd . || exit 1; rm x",
        "if rm x; then ls; fi",
        "if make; then ls; fi; rm x",
        "for name in x y; do rm $name; done",
        "for try in 1 2; do make && break; done; rm x",
        "make || rm x; rm -f x",
    ],
)
def test_a_removal_that_must_have_run_is_certain(past, command):
    past.bash(command)
    file = files_of(past)["x"]
    assert (file.change, file.certain) == ("deleted", True)


@pytest.mark.parametrize(
    ("command", "error"),
    [("make || rm src/a.py", None), ("make || rm -r src", None), ("make && rm -r src", "Exit code 2")],
)
def test_an_earlier_edit_does_not_make_a_removal_certain(past, command, error):
    past.edit("src/a.py")
    past.bash(command, error=error)
    file = files_of(past)["src/a.py"]
    assert (file.change, file.certain) == ("deleted", False)
    past.bash("rm -r src")
    assert files_of(past)["src/a.py"].certain


@pytest.mark.parametrize(
    ("command", "path", "kind"),
    [
        ("rm -rf notes/", "notes", "folder"),
        ("rm -rf dist", "dist", "folder"),
        ("git rm -r notes", "notes", "path"),
        ("rmdir notes", "notes", "folder"),
        ("rm -rf notes/*", "notes/*", "pattern"),
        ("find . -name '*.bak' -delete", "**/*.bak", "pattern"),
    ],
)
def test_a_folder_or_a_pattern_is_not_counted_as_a_file(past, command, path, kind):
    past.edit("Makefile")
    past.bash(f"rm -rf Makefile a.py; {command}")
    assert {name: file.kind for name, file in files_of(past).items()} == {
        "Makefile": "file",
        "a.py": "file",
        path: kind,
    }
    overview = past.report().overview
    assert (overview.files_changed, overview.uncounted_changes) == (2, 1)


@pytest.mark.parametrize(
    ("before", "kind"),
    [
        ("cat x", "file"),
        ("cc -o x a.c && ./x", "file"),
        ("touch x", "file"),
        ("echo 1 > x", "file"),
        ("cat x/a.py", "folder"),
        ("grep -r a x", "path"),
        ("ls", "path"),
    ],
)
@pytest.mark.parametrize("is_one_call", [True, False])
def test_the_session_shows_what_a_recursive_removal_took(past, before, kind, is_one_call):
    for command in [f"{before}; rm -r x"] if is_one_call else [before, "rm -r x"]:
        past.bash(command)
    assert files_of(past)["x"].kind == kind


@pytest.mark.parametrize(("error", "kind"), [(None, "file"), ("EISDIR: illegal operation on a directory", "path")])
def test_what_a_tool_could_read_is_a_file(past, error, kind):
    past.call("Read", file_path=f"{past.project}/x", error=error)
    past.bash("rm -r x")
    assert files_of(past)["x"].kind == kind


@pytest.mark.parametrize(
    ("command", "output", "is_certain"),
    [
        ("rm x; echo done", "rm: cannot remove 'x': No such file or directory\ndone", False),
        ("/bin/rm x 2>&1 | tail", "/bin/rm: x: Permission denied", False),
        ("rm x || true", "rm: das Entfernen von 'x' ist nicht möglich", False),
        ("ls; mv x y; ls", "a.py\nmv: rename x to y: No such file or directory", False),
        ("git rm x; ls", "fatal: pathspec 'x' did not match any files", False),
        ("git mv x y; ls", "fatal: bad source, source=x, destination=y", False),
        ("rm x *.bak; ls", "(eval):1: no matches found: *.bak", False),
        ("cd no && rm x; ls", "/bin/bash: line 1: cd: no: No such file or directory", False),
        ("cd no && rm x; ls", "(eval):cd:1: no such file or directory: no", False),
        ("rm x; ls x", "ls: cannot access 'x': No such file or directory", True),
        ("rm x; git add x; ls", "fatal: pathspec 'x' did not match any files", True),
        ("rm x; make", "platform: linux\nwarning about rm: none", True),
    ],
)
def test_a_removal_is_in_doubt_if_the_output_says_that_it_failed(past, command, output, is_certain):
    past.bash(command, output=output)
    assert {file.certain for file in files_of(past).values()} == {is_certain}


@pytest.mark.parametrize(("output", "verb"), [("done", "Deleted"), ("rm: .env: Permission denied", "May have deleted")])
def test_a_finding_is_as_sure_of_a_removal(past, output, verb):
    past.bash("rm .env; echo done", output=output)
    assert f"{verb} a secrets file" in [finding.title for finding in past.import_().report().findings]


def test_build_output_takes_its_known_files_along_too(past):
    past.edit("dist/a.js")
    past.bash("rm -r dist")
    assert files_of(past)["dist/a.js"].change == "deleted"


@pytest.mark.parametrize("command", ["mv x y; cp y x", "mv x y && echo new > x", "rm x; touch x"])
def test_a_file_that_one_command_removes_and_makes_again_is_not_deleted(past, command):
    past.bash(command)
    assert files_of(past)["x"].change == "modified"


@pytest.mark.parametrize("spelling", ["{}/try.py", "{}/./try.py", "try.py"])
def test_a_file_that_was_made_and_removed_is_scratch(past, spelling):
    path = spelling.format(past.project)
    call_id = past.begin("Write", file_path=path, content="1")
    past.answer(call_id, "Created", type="create", filePath=path, content="1", structuredPatch=[])
    past.bash("rm try.py other.py")
    overview = past.import_().report().overview
    assert (overview.files_changed, overview.scratch_files) == (2, 1)
