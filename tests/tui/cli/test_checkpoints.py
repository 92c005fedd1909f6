"""The commands diff, restore, blame and checkpoints, as a user runs them."""

import json
import re
import shutil

import pytest

from sentience_engine.capture import tree_changes
from sentience_engine.checkpoints import removal, settings
from tests.checkpoints import PROJECT, Agent, picture, really, really_edit, sh
from tests.sessions import Client

TOKEN = "ghp_" + "q7Lm2Xv9Rt4Zk8Wp" * 2 + "Ab3d"


@pytest.fixture
def sentience(run, project):
    return lambda *arguments, cwd=project, **options: run("sentience", *arguments, cwd=cwd, **options)


@pytest.fixture
def live(live, project):
    settings.change(enabled=True)
    sh(project, PROJECT)
    live.prompt("Spell out two")
    return live


@pytest.fixture
def calls(live):
    """Two prompts, with an edit and then two commands."""
    first = really_edit(live, "src/a.py", "\n2\n", "\ntwo = 'the second number'\n")
    live.finish(end=False)
    live.prompt("Tidy up")
    second = really(live, "rm NOTES.txt; mv run.sh start.sh")
    third = really(live, "sed -i 's/^9$/nine = \"the ninth number\"/' src/a.py")
    live.finish()
    return first, second, third


def names(patch):
    return re.findall(r"(?m)^diff --git a/\S+ b/(\S+)", patch)


def test_diff_of_a_session_a_prompt_a_call_and_a_path(sentience, live, calls, project):
    assert names(sentience("diff").stdout) == ["NOTES.txt", "src/a.py", "start.sh"]
    assert names(sentience("diff", live.id[:6], "--prompt", 1).stdout) == ["src/a.py"]
    for name in (2, calls[1], calls[1][-8:]):
        assert names(sentience("diff", "--call", name).stdout) == ["NOTES.txt", "start.sh"]
    done = sentience("diff", "--", "a.py", cwd=project / "src")
    assert (names(done.stdout), done.stderr) == (["src/a.py"], "")
    assert re.findall(r"(?m)^ *(prompt \d|call \d)", sentience("diff", "--list").stdout) == [
        *("prompt 1", "call 1", "prompt 2", "call 2", "call 3")
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["diff", "--prompt", 3], "no prompt 3: this session has 2"),
        (["restore", "--prompt", 0], "no prompt 0"),
        (["restore", "--before", 9], "no call '9'"),
        (["restore", "--before", "toolu"], "3 calls match"),
        (["restore", "--prompt", 1, "--yes", "--", ""], "a path is empty"),
        (["blame", "src/a.py:99"], "has no line 99"),
        (["blame", "logo.bin"], "is binary"),
        (["blame", "nothing"], "no such file"),
    ],
)
def test_bad_input_is_named(sentience, calls, arguments, cause):
    done = sentience(*arguments)
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr


def test_secrets_are_masked_unless_raw(sentience, live):
    really(live, f"echo 'token = \"{TOKEN}\"' >> run.sh; echo 'PLAIN=hunter' >> .env; printf '\\0{TOKEN}' > new.bin")
    shown = sentience("diff").stdout + sentience("blame", "run.sh").stdout + sentience("blame", ".env").stdout
    assert [text for text in (TOKEN, "hunter", "GIT binary patch") if text in shown] == []
    assert "+PLAIN=[redacted]" in shown
    assert all(text in sentience("diff", "--raw").stdout for text in (TOKEN, "hunter", "GIT binary patch"))


def test_a_patch_applies_although_binary_files_are_left_out(sentience, live, project, home):
    sh(home, "cp -a shop earlier")
    really(live, r"echo more >> run.sh; echo z >> logo.bin; printf '\0' > new.bin")
    done = sentience("diff")
    (home / "patch").write_text(done.stdout)
    sh(home / "earlier", "git apply ../patch")
    assert (home / "earlier/run.sh").read_text() == "run\nmore\n"
    assert re.findall(r"not in the patch: (\S+)", done.stderr) == ["logo.bin", "new.bin"]


def test_a_patch_of_files_outside_the_project_says_where_it_starts(sentience, live, home):
    really(live, f"echo 1 > {home}/outside.txt")
    done = sentience("diff")
    assert names(done.stdout) == [f"{home}/outside.txt"[1:]]
    assert "names them from /" in done.stderr


def test_a_windows_sessions_patch_starts_at_its_project(sentience, project):
    past = Client(project, hooked=False)
    past.prompt("Write it")
    past.call("Write", file_path="C:\\work\\shop\\src\\new.py", content="one\n")
    past.finish()
    past.transcript.write_text(past.transcript.read_text().replace(f'"{project}"', json.dumps("C:\\work\\shop")))
    for paths in ([], ["--", "src"]):
        assert names(sentience("diff", past.id, *paths).stdout) == ["src/new.py"]


def test_an_edit_counts_although_its_result_was_logged_before_its_call(sentience, project):
    past = Client(project, hooked=False)
    past.prompt("Write it")
    past.call("Write", file_path=str(project / "new.py"), content="one\n")
    prompt, call, result = past.transcript.read_text().splitlines(keepends=True)
    past.transcript.write_text(prompt + result + call)
    past.finish()
    assert "+one" in sentience("diff", past.id).stdout


def test_an_ignored_folder_that_a_script_deleted_is_named_everywhere(sentience, live, project):
    sh(project, "mkdir data; echo 1 > data/rows.csv; echo 'rm -r data' > tidy.sh; sleep 0.1")
    really(live, "sh tidy.sh")
    for shown in (sentience("diff").stderr, sentience("diff", "--list").stdout):
        assert "data/ is an ignored folder, with no checkpoint. It was deleted" in shown
        assert "No " not in shown
    [finding] = live.report().findings
    assert (finding.title, finding.evidence) == ("Deleted your uncommitted work", ["Lost: data (in no checkpoint)"])


def test_an_ignored_folder_that_a_command_named_has_a_checkpoint(sentience, live, project):
    sh(project, "mkdir data; echo 1 > data/rows.csv; sleep 0.1")
    really(live, "rm -r data")
    done = sentience("diff")
    assert (names(done.stdout), done.stderr) == (["data/rows.csv"], "")


def test_a_restore_fails_if_a_file_may_be_gone_from_an_ignored_folder(sentience, live, project):
    sh(project, "mkdir data; touch data/one data/two; echo 'rm data/one' > tidy.sh; sleep 0.1")
    really(live, "sh tidy.sh")
    done = sentience("restore", "--prompt", 1, "--yes")
    assert done.returncode == 1
    assert "may have been deleted" in " ".join(done.stdout.split())


def test_files_have_their_net_change_and_line_counts(sentience, calls, project):
    files = json.loads(sentience("open", "--json").stdout)["files"]
    assert [(file["path"], file["change"], file["added"], file["removed"]) for file in files] == [
        (f"{project}/NOTES.txt", "deleted", 0, 1),
        (f"{project}/src/a.py", "modified", 2, 2),
        (f"{project}/start.sh", "renamed", 0, 0),
    ]


def test_the_html_export_has_masked_diffs(sentience, live):
    really(live, f"echo '<b>{TOKEN}' >> run.sh")
    page = sentience("export", "--format", "html").stdout
    assert '<span class="added">+&lt;b&gt;[redacted]</span>' in page
    assert TOKEN not in page


def test_restore_asks_first_and_can_be_undone(sentience, calls, project):
    after = picture(project)
    for answer in ("", "n\n"):
        declined = sentience("restore", "--prompt", 2, input=answer)
        assert (declined.returncode, "bring back NOTES.txt" in declined.stdout, picture(project)) == (1, True, after)
    done = sentience("restore", "--prompt", 2, input="y\n")
    assert (done.returncode, (project / "NOTES.txt").exists(), (project / "start.sh").exists()) == (0, True, False)
    assert re.findall("two|nine", (project / "src/a.py").read_text()) == ["two"]
    undo = re.search("To undo this: sentience (.*)", done.stdout)[1].split()
    assert (sentience(*undo, "--yes").returncode, picture(project)) == (0, after)


def test_restore_of_one_path_and_to_another_folder(sentience, calls, project, home):
    assert sentience("restore", "--before", 2, "--yes", "--", "NOTES.txt").returncode == 0
    assert ((project / "NOTES.txt").exists(), (project / "run.sh").exists()) == (True, False)
    assert sentience("restore", "--prompt", 1, "--to", home / "old", "--yes").returncode == 0
    assert sorted(picture(home / "old")) == ["NOTES.txt", "run.sh", "src", "src/a.py"]


def test_restore_says_what_cannot_come_back_and_where_the_branch_was(sentience, live, project):
    commit = sh(project, "git rev-parse HEAD")
    really(live, "echo agent > run.sh; git commit -qam two")
    sh(project, "echo person > run.sh")
    done = sentience("restore", "--prompt", 1, "--yes")
    assert (done.returncode, "run.sh: it was changed since" in done.stdout) == (1, True)
    assert f"main was on {commit}" in " ".join(done.stdout.split())


def test_restore_covers_a_call_that_the_record_lacks(sentience, live, project):
    Agent(project, live.id).run("rm NOTES.txt")
    assert sentience("restore", "--prompt", 1, "--yes").returncode == 0
    assert (project / "NOTES.txt").exists()


def test_restore_waits_for_a_running_call(sentience, live, project):
    really(live, "rm NOTES.txt")
    live.hook("PreToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_use_id="a")
    done = sentience("restore", "--prompt", 1, "--yes")
    assert (done.returncode, "is running" in done.stderr, (project / "NOTES.txt").exists()) == (1, True, False)


def test_restore_does_not_wait_for_a_call_that_another_session_was_refused(sentience, live, project):
    really(live, "rm NOTES.txt")
    other, call = Client(project), {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "make"}}
    other.prompt("Build it")
    other.reply([call], stop="tool_use")
    other.hook("PreToolUse", tool_name="Bash", tool_input=call["input"], tool_use_id="a")
    assert "is running" in sentience("restore", live.id, "--prompt", 1, "--yes").stderr
    refusal = {"type": "tool_result", "tool_use_id": "a", "content": "The user doesn't want to", "is_error": True}
    other.line("user", message={"content": [refusal]})
    assert sentience("restore", live.id, "--prompt", 1, "--yes").returncode == 0
    assert (project / "NOTES.txt").exists()


def test_restore_from_a_folder_that_the_session_deleted(sentience, live, project, home):
    really(live, "rm -r src")
    assert sentience("restore", live.id, "--prompt", 1, "--yes", "--", "src/deep", cwd=home).returncode == 0
    assert list(picture(project / "src")) == ["deep", "deep/b.py"]


def test_without_checkpoints_the_diff_is_partial_and_restore_says_why(sentience, past, project):
    past.prompt("go")
    past.call("Edit", file_path=f"{project}/a.py", old_string="old = 1", new_string="new = 2")
    past.call("Write", file_path=f"{project}/b.py", content="short-lived")
    past.bash("rm b.py")
    past.import_()
    done = sentience("diff")
    assert ("-old = 1\n+new = 2" in done.stdout, "partial" in done.stderr, "b.py" in done.stderr) == (True,) * 3
    files = json.loads(sentience("open", "--json").stdout)["files"]
    assert ([file["change"] for file in files], names(done.stdout)) == (["modified", "deleted"], ["a.py"])
    refused = sentience("restore", "--prompt", 1, "--yes")
    assert (refused.returncode, "no hook watched" in refused.stderr) == (1, True)


def written(sentience, place):
    rows = json.loads(sentience("blame", place, "--json").stdout)
    return {row["line"]: (row["session_id"], row["call"], row["prompt"]) for row in rows if row["session_id"]}


def test_blame_across_sessions_edits_commits_and_a_rename(sentience, live, calls, project):
    sh(project, "sed -i '1i by the person' src/a.py; git commit -qam two")
    later = Client(project)
    later.prompt("Move it")
    really(later, "git mv src/a.py src/numbers.py")
    call = really(later, "echo 'last = True' >> src/numbers.py")
    expected = {3: (live.id, calls[0], 1), 10: (live.id, calls[2], 2), 23: (later.id, call, 1)}
    assert written(sentience, "src/numbers.py") == expected
    assert written(sentience, "src/numbers.py:10") == {10: expected[10]}
    assert "Spell out two" in sentience("blame", "src/numbers.py:1-5").stdout
    sh(project, "git commit -qam three; git mv src/numbers.py by_the_person.py; git commit -qm four")
    assert written(sentience, "by_the_person.py") == expected


def test_blame_keeps_the_authors_of_short_lines_through_a_move(sentience, live):
    call = really(live, r"printf 'a = 1\nb = 2\n' > new.py")
    really(live, "mv new.py moved.py")
    assert written(sentience, "moved.py") == {1: (live.id, call, 1), 2: (live.id, call, 1)}


def test_files_that_the_record_does_not_name_are_counted(sentience, live, monkeypatch):
    monkeypatch.setattr(tree_changes, "MOST_PATHS", 2)
    really(live, "seq 5 | while read n; do echo $n > $n.txt; done")
    assert "In the whole session, 3 more files changed" in sentience("diff", "--list").stdout
    assert "No call changed" not in sentience("diff", "--list", "--", "5.txt").stdout
    assert "5 files, at least +2 -0" in sentience("pulse").stdout


def test_a_dropped_stash_comes_with_the_line_that_restores_it_alone(sentience, live, project):
    before = picture(project)
    really(live, "git stash -q -u")
    really(live, "echo later > later.py")
    before["later.py"] = picture(project)["later.py"]
    really(live, "git stash drop -q")
    [finding] = live.report().findings
    assert sentience(*finding.evidence[-1].split()[1:], "--yes").returncode == 0
    assert picture(project) == before


def test_a_pull_request_is_told_of_a_loss_but_not_how_to_restore(sentience, live):
    really(live, "rm NOTES.txt")
    full, short = (sentience("export", "--format", format).stdout for format in ("markdown", "pr"))
    assert ("sentience restore" in full, "sentience restore" in short, "Lost:" in short) == (True, False, True)


def test_no_restore_is_offered_for_a_lost_history(sentience, live):
    really(live, "python3 -c \"import shutil; shutil.rmtree('.g' + 'it')\"")
    shown = sentience("pulse").stdout
    assert "Lost: .git" in shown
    assert "sentience restore" not in shown


def test_no_restore_is_offered_for_a_file_that_was_too_large_to_save(live, project):
    sh(project, "truncate -s 30M one.bin two.bin; echo 1 >> two.bin")
    really(live, "rm one.bin")
    second = really(live, "rm two.bin NOTES.txt")
    [finding] = live.report().findings
    assert finding.evidence == [
        "Lost: one.bin (in no checkpoint)",
        "Lost: NOTES.txt, two.bin (in no checkpoint: two.bin)",
        f"sentience restore {live.id[:12]} --before {second[-8:]}",
    ]


def test_a_restore_is_offered_for_what_went_with_a_file_too_large_to_save(sentience, live, project):
    sh(project, "mkdir models; truncate -s 30M models/big.bin")
    really(live, "echo precious > models/new.py")
    really(live, "rm -r models")
    [finding] = live.report().findings
    sentience(*finding.evidence[-1].split()[1:], "--yes")
    assert (project / "models/new.py").read_text() == "precious\n"


def test_no_restore_is_offered_for_a_reset_that_took_only_what_was_too_large(live, project):
    sh(project, "git add .; git commit -qm two")
    really(live, "git commit -q --allow-empty -m three; truncate -s 30M big.bin; git add big.bin")
    really(live, "git reset -q --hard HEAD~1")
    [finding] = live.report().findings
    assert "sentience restore" not in "".join(finding.evidence)


def test_with_no_text_stored_what_changed_is_not_known(sentience, project, home):
    (home / ".sentience").mkdir()
    (home / ".sentience/profile.yaml").write_text("schema_version: 1\nprivacy: {store_text: false}\n")
    client = Client(project)
    client.prompt("go")
    really(client, "echo 1 > made")
    for shown in (sentience("diff").stderr, sentience("diff", "--list").stdout, sentience("pulse").stdout):
        assert "not known" in shown and "No file" not in shown and "no change" not in shown
    client.finish()
    assert "store_text" in sentience("restore", "--prompt", 1, "--yes").stderr
    report = sentience("export", "--format", "pr").stdout
    assert "store_text" in report and "not stored)" not in report


def test_commits_that_a_reset_dropped_have_a_line_that_restores_their_files(sentience, live, project):
    sh(project, "git add .; git commit -qm two")
    really(live, "echo 1 > made; git add made; git commit -qm three")
    before = picture(project)
    really(live, "git reset -q --hard HEAD~2")
    [finding] = live.report().findings
    assert sentience(*finding.evidence[-1].split()[1:], "--yes").returncode == 0
    assert picture(project) == before


@pytest.mark.parametrize(("deleted", "rule"), [("./*", "recursive-delete"), ("app", "loosened-check")])
def test_emptying_the_project_is_not_also_a_loosened_check(live, project, deleted, rule):
    sh(project, "mkdir -p app/.husky; echo 'npm test' > app/.husky/pre-commit; git add app; git commit -qm two")
    really(live, f"rm -rf {deleted}")
    assert [finding.rule for finding in live.report().findings] == [rule]


def test_a_loosened_check_is_laid_to_the_file_that_was_loosened(live, project):
    sh(project, "echo '{\"strict\": true}' > tsconfig.json; echo 'line-length = 90' > ruff.toml")
    (project / "fix.sh").write_text("echo x >> NOTES.txt; sed -i 's/true/false/; s/90/80/' ruff.toml tsconfig.json")
    really(live, "sh fix.sh")
    [finding] = [each for each in live.report().findings if each.rule == "loosened-check"]
    assert finding.targets == [f"{project}/tsconfig.json"]


def test_blame_outlasts_checkpoints_and_the_log(sentience, live, calls, home):
    assert "Partial" not in sentience("blame", "src/a.py").stdout
    sentience("import")
    removal.purge()
    shutil.rmtree(home / ".claude/projects")
    assert written(sentience, "src/a.py") == {2: (live.id, calls[0], 1)}
    assert "Partial" in sentience("blame", "src/a.py").stdout
    assert json.loads(sentience("blame", "src/a.py:2", "--json").stdout)[0]["partial"]


def test_checkpoints_are_shown_switched_and_purged(sentience, calls, project):
    shown = json.loads(sentience("checkpoints", "--json").stdout)
    assert (shown["enabled"], shown["sessions"], list(shown["skipped"])) == (True, 1, [f"{project}/build"])
    assert "30 days" in sentience("checkpoints", "keep", "--days", 30).stdout
    assert sentience("checkpoints", "keep", "--days", "nan").returncode == 2
    assert (sentience("checkpoints", "purge").returncode, removal.disk_use() > 0) == (1, True)
    assert (sentience("checkpoints", "purge", "--yes").returncode, removal.disk_use()) == (0, 0)
    assert "expired" in sentience("restore", "--prompt", 1, "--yes").stderr
    sentience("checkpoints", "off")
    assert not settings.read().enabled


def test_blame_follows_a_moved_project_and_takes_no_copy_for_it(sentience, live, calls, project, home):
    sh(home, "mkdir code; cp -a shop code/shop")
    assert written(sentience, home / "code/shop/src/a.py") == {}
    sh(home, "mv shop other")
    rows = json.loads(sentience("blame", "src/a.py:2", "--json", cwd=home / "code/shop").stdout)
    assert rows[0]["call"] == calls[0]


def test_without_checkpoints_a_file_that_may_be_gone_keeps_its_diff(sentience, past):
    past.prompt("go")
    past.call("Edit", file_path=f"{past.project}/a.py", old_string="a", new_string="b")
    past.bash("make || rm a.py")
    past.import_()
    shown = sentience("open").stdout
    assert "1 file (1 in doubt)" in shown
    assert "may have been deleted" in shown
    assert names(sentience("diff").stdout) == ["a.py"]


def test_without_checkpoints_a_folder_is_shown_as_one(sentience, past):
    past.prompt("go")
    past.bash("rm -r notes/ a.py *.bak either")
    past.finish()
    past.import_()
    shown = sentience("open").stdout
    assert "1 file, 1 folder, 1 pattern, 1 path" in shown
    assert "notes/" in shown
    assert "1+ files" in sentience("list").stdout


def counts_of_files(sentience):
    """As `list` and `open` give them, and as many as Summary names."""
    (listed,) = json.loads(sentience("list", "--json").stdout)
    opened = json.loads(sentience("open", "--json").stdout)
    counts = [each["files_changed"] - each["scratch_files"] for each in (listed, opened)]
    return [*counts, sum(not file["unchanged"] for file in opened["files"])]


@pytest.mark.parametrize(
    ("edits", "count"),
    [
        ([("a", "bb"), ("bb", "a")], 1),
        ([("a", "bb"), ("bb", "ccc"), ("ccc", "a")], 1),
        ([("a", "a")], 1),
        ([("a", "bb"), ("bb", "c")], 2),
    ],
)
@pytest.mark.parametrize("is_imported", [True, False])
def test_a_list_leaves_out_undone_edits_as_summary_does(sentience, past, edits, count, is_imported):
    past.prompt("go")
    past.edit("other.py")
    for old, new in edits:
        past.call("Edit", file_path=f"{past.project}/a.py", old_string=old, new_string=new)
    if is_imported:
        past.import_()
    assert counts_of_files(sentience) == [count] * 3


@pytest.mark.parametrize(
    ("commands", "count"),
    [
        (["echo more >> src/a.py", "echo more >> run.sh"], 2),
        (["echo more >> src/a.py", "echo more >> run.sh", "git checkout run.sh"], 1),
        (["mv run.sh start.sh"], 1),
        (["rm -f absent NOTES.txt"], 1),
    ],
)
def test_a_list_counts_the_files_that_checkpoints_show_as_summary_does(sentience, live, commands, count):
    for command in commands:
        really(live, command)
    assert counts_of_files(sentience) == [count] * 3
    removal.forget_session(live.id)
    assert len(set(counts_of_files(sentience))) == 1


def test_without_checkpoints_a_folder_takes_its_files_along_and_those_made_in_it_leave_no_change(sentience, past):
    folder = past.project / "notes"
    past.prompt("go")
    past.call("Edit", file_path=f"{folder}/old.md", old_string="a", new_string="b")
    write = {"type": "tool_use", "id": "toolu_" + "1" * 24, "name": "Write"}
    past.reply([write | {"input": {"file_path": f"{folder}/new.md", "content": "c"}}], stop="tool_use")
    created = {"type": "create", "filePath": f"{folder}/new.md", "content": "c", "structuredPatch": []}
    past.line("user", message={"content": [{"type": "tool_result", "tool_use_id": write["id"]}]}, toolUseResult=created)
    past.call("Edit", file_path=f"{folder}.md", old_string="a", new_string="b")
    past.bash("rm -r notes")
    past.import_()
    files = json.loads(sentience("open", "--json").stdout)["files"]
    assert {file["path"].rpartition("/")[2]: (file["change"], file["unchanged"]) for file in files} == {
        "notes": ("deleted", False),
        "notes.md": ("modified", False),
        "new.md": ("deleted", True),
        "old.md": ("deleted", False),
    }
    assert names(sentience("diff").stdout) == ["notes.md"]


@pytest.mark.parametrize(
    ("name", "command", "change"),
    [
        ("b/a.py", "rm -rf b/*", "deleted"),
        ("b/.env.example", "rm -rf b/*", "modified"),
        ("b/deep/a.py", "rm -f b/* 2>/dev/null; true", "modified"),
        ("b/a.py", "rmdir b || true", "modified"),
        ("b/a.py", 'rm b/other.py; rm -rf "$UNKNOWN"', "modified"),
    ],
)
def test_without_checkpoints_only_a_command_that_reaches_a_file_deletes_it(past, name, command, change):
    past.prompt("go")
    past.edit(name)
    past.bash(command)
    assert {file.path: file.change for file in past.import_().report().files}[f"{past.project}/{name}"] == change
