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
        ("git rm -r notes", "notes", "folder"),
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
