"""Restoring gives back what the calls changed, and loses nothing else."""

import errno
import os
import subprocess
import sys

import pytest

from sentience_engine.checkpoints import layout, objects, restore, restore_plan, versions
from sentience_engine.errors import SentienceError
from tests.checkpoints import Agent, picture, sh

COVERED = (".git", "build")


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf src empty link private",
        "git reset -q --hard",
        "git clean -qfdx -e build",
        "git checkout -q src/a.py",
        "for f in run.sh logo.bin NOTES.txt .env; do echo gone > $f; done",
        "rm -r src; ln -s /nowhere src; rm run.sh; mkdir run.sh; echo 1 > run.sh/x",
        "mv src lib; mkdir -p new/empty",
        "git commit -q --amend -am other; git rm -rqf src; git commit -q --amend -m less;"
        "git reflog expire --expire=now --all; git gc -q --prune=now",
    ],
)
def test_everything_comes_back_and_the_restore_can_be_undone(agent, project, command):
    before = picture(project, COVERED)
    agent.run(command)
    after, git_before = picture(project, COVERED), picture(project / ".git")
    assert after != before
    assert agent.restore() == {}
    assert (picture(project, COVERED), picture(project / ".git")) == (before, git_before)
    assert agent.plan().actions == []
    assert agent.undo_restore() == {}
    assert picture(project, COVERED) == after


def test_files_come_back_when_the_whole_project_was_deleted(agent, project):
    before = picture(project, COVERED)
    agent.run("cd ..; rm -rf shop")
    assert agent.restore() == {".git": restore_plan.IN_GIT, "build": "an ignored folder"}
    assert picture(project) == before


def test_a_folder_without_git(project):
    sh(project, "mkdir d; echo 1 > d/f")
    agent, before = Agent(project), picture(project)
    agent.run("rm -r d; echo 1 > g; git init -q")
    assert (agent.restore(), picture(project)) == ({}, before)
    assert (project / ".git/HEAD").exists()


@pytest.mark.parametrize(
    "setup",
    [
        "git config core.autocrlf true",
        "git config filter.f.smudge 'tr a-z A-Z'; git config filter.f.clean 'tr A-Z a-z';"
        "echo 'run.sh filter=f' > .git/info/attributes",
    ],
    ids=["line endings", "a filter that keeps the size"],
)
def test_bytes_are_the_files_and_not_gits(agent, project, setup):
    sh(project, f"{setup}; rm run.sh; git checkout -q run.sh; sleep 0.05; git update-index --force-write-index")
    content = (project / "run.sh").read_bytes()
    assert content != b"run\n"
    agent.run("rm run.sh")
    assert (agent.restore(), (project / "run.sh").read_bytes()) == ({}, content)


def test_committed_files_are_not_copied_and_a_base_works_across_file_systems(agent, project, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", refuse)
    agent.run("rm -rf .git run.sh")
    assert not objects.holds(versions.blob_id(b"run\n"))
    assert list(agent.restore()) == [".git"]
    assert (project / "run.sh").read_text() == "run\n"


def test_named_paths_outside_the_project_and_in_ignored_folders(agent, project, home):
    sh(
        home,
        "mkdir -p notes/old shop/data; echo 1 > notes/old/a; echo 2 > shop/data/b; echo 3 > rc; ln -s ../rc shop/l",
    )
    before = picture(home, (".git", ".sentience"))
    agent.run("rm -r ../notes data", named=["../notes", "data"])
    agent.write("l", "through the link")
    agent.write("../new/folder/file", "1")
    assert (agent.restore(), picture(home, (".git", ".sentience"))) == ({}, before)


def test_later_work_is_merged_or_left_alone(agent, project):
    agent.run("sed -i 's/^2$/two/' src/a.py; echo agent > run.sh; mkdir new; echo 1 > new/a; echo 1 > b; rm NOTES.txt")
    sh(project, "sed -i 's/^9$/nine/' src/a.py; echo person > run.sh; echo 1 > new/theirs; echo 2 >> b")
    sh(project, "echo again > NOTES.txt")
    expected = picture(project)
    del expected["new/a"]
    expected["src/a.py"] = (expected["src/a.py"][0], expected["src/a.py"][1].replace(b"two", b"2"))
    assert agent.restore() == dict.fromkeys(["NOTES.txt", "b", "run.sh"], restore_plan.CHANGED_SINCE)
    assert picture(project) == expected


def test_restoring_step_by_step(agent, project):
    for word in ("first", "second", "third"):
        agent.write("run.sh", word)
    for since, text in ((3, "second"), (1, "run\n")):
        assert (agent.restore(since), (project / "run.sh").read_text()) == ({}, text)


def test_a_file_that_changes_after_the_preview_is_left(agent, project):
    agent.run("echo 1 > new; echo agent > run.sh; rm private")
    plan = agent.plan()
    sh(project, "for f in new run.sh private; do echo person > $f; done")
    expected = picture(project)
    assert set(restore.carry_out(plan).failed.values()) == {restore.CHANGED_MEANWHILE}
    assert picture(project) == expected


def test_no_link_is_followed(agent, project, home):
    agent.run("rm src/deep/b.py; echo 1 > src/deep/new")
    sh(project, "mv src/deep ../elsewhere; ln -s ../../elsewhere src/deep")
    assert agent.restore() == {"src/deep/b.py": restore_plan.IN_THE_WAY}
    assert os.listdir(home / "elsewhere") == ["new"]


def test_unknown_is_not_absent(agent, project):
    sh(project, "mkdir data; echo 1 > data/rows; sleep 0.05")
    agent.run("rm .gitignore")
    agent.run("git checkout -q .gitignore")
    agent.run("mv data moved")
    assert agent.restore() == {"data": "an ignored folder", "moved/rows": restore_plan.MOVED_IN}
    assert (project / "build/out.js").exists()


def test_a_moved_file_goes_back_when_only_its_new_name_is_given(agent, project):
    before = picture(project)
    agent.run("mv NOTES.txt first")
    agent.run("mv first second")
    assert (agent.restore(paths=["second"]), picture(project)) == ({}, before)


def test_a_moved_file_stays_if_its_old_name_is_taken(agent, project):
    agent.run("mv NOTES.txt moved")
    sh(project, "echo other > NOTES.txt")
    assert agent.restore() == {"NOTES.txt": restore_plan.CHANGED_SINCE, "moved": restore_plan.MAY_BE_ONLY_COPY}


@pytest.mark.parametrize("folder", [".git", ".hg"])
def test_a_folder_that_no_scan_reads_is_not_deleted_under_its_new_name(agent, project, folder):
    sh(project, "mkdir .hg; echo history > .hg/store; sleep 0.05")
    held = picture(project / folder)
    agent.run(f"mv {folder} backup")
    assert folder in agent.restore()
    assert {name for name, (_, data) in held.items() if data is not None} <= picture(project / "backup").keys()


def test_a_name_that_only_changed_case_is_not_deleted_where_the_disk_ignores_case(agent, project):
    agent.run("mv NOTES.txt notes.txt")
    sh(project, "ln notes.txt NOTES.txt")  # both names lead to one file, as they would there
    assert agent.restore() == {"notes.txt": restore_plan.SAME_FILE}


def test_a_file_too_large_to_keep_is_named(agent, project, monkeypatch):
    monkeypatch.setattr(objects, "LARGEST_FILE", 1000)
    sh(project, "seq 1000 > big; sleep 0.05")
    agent.run("mv big moved")
    assert agent.restore() == {"big": "too large to keep", "moved": restore_plan.MAY_BE_ONLY_COPY}


def test_damaged_content_is_never_written(agent, project):
    agent.run("echo agent > NOTES.txt")
    os.replace(objects.path_of(versions.blob_id(b"agent\n")), objects.path_of(versions.blob_id(b"my notes\n")))
    assert agent.restore() == {"NOTES.txt": "its content is no longer stored"}
    assert (project / "NOTES.txt").read_text() == "agent\n"


def test_copies_go_to_another_folder_and_overwrite_nothing(agent, project, home):
    agent.run("rm -r src NOTES.txt; echo 1 > new")
    sh(home, "mkdir old; echo theirs > old/NOTES.txt")
    now = picture(project)
    outcome = restore.write_copies(restore_plan.copies(agent.entries()), str(home / "old"))
    assert list(outcome.failed) == [f"{project}/NOTES.txt"]
    assert ((home / "old/src/deep/b.py").read_text(), (home / "old/NOTES.txt").read_text()) == ("b\n", "theirs\n")
    assert picture(project) == now


def test_a_running_call_is_seen(agent):
    agent.run("rm run.sh")
    call = agent.start()
    assert [each.call_id for each in restore.running_calls(agent.plan())] == [call]


# Runs a checkpoint or a restore, and is killed or finds the disk full at its Nth write to any file.
FAULTY = """
import errno, os, sys
from pathlib import Path
from tests.checkpoints import Agent

project, work, fault, left = Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4])

def audit(event, arguments):
    global left
    takes_room = event in ("os.mkdir", "os.link", "os.symlink") or (event == "open" and arguments[2] & os.O_CREAT)
    if takes_room or event in ("os.rename", "os.remove", "os.rmdir", "os.chmod"):
        left -= 1
        if left < 0 and fault == "kill":
            os.kill(os.getpid(), 9)
        if left < 0 and takes_room:
            raise OSError(errno.ENOSPC, "No space left on device")

agent = Agent(project, "faulty" if work == "checkpoint" else "one")
sys.addaudithook(audit)
agent.finish(agent.start()) if work == "checkpoint" else agent.restore()
sys.exit(left < 0)
"""


def faulty(project, work, fault, writes):
    """Whether the fault struck."""
    command = [sys.executable, "-c", FAULTY, project, work, fault, str(writes)]
    root = os.path.dirname(os.path.dirname(sys.modules["tests.checkpoints"].__file__))
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert not done.stderr or (work == "restore" and ("nothing was restored" in done.stderr or "space" in done.stderr))
    return done.returncode != 0


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_a_fault_during_a_restore_loses_no_file(agent, project, fault):
    before = picture(project)
    agent.run("mv NOTES.txt moved; echo agent > run.sh; rm -r src/deep private; echo 1 > src/deep")
    after, writes = picture(project), 0
    while faulty(project, "restore", fault, writes):
        now = {name: each for name, each in picture(project).items() if ".sentience-" not in name}
        files = {name: each for name, each in now.items() if each[1] is not None}
        assert all(each in (before.get(name), after.get(name)) for name, each in files.items())
        assert "NOTES.txt" in now or "moved" in now
        assert (agent.restore(), picture(project)) == ({}, before)
        sh(project, "mv NOTES.txt moved; echo agent > run.sh; rm -r src/deep private; echo 1 > src/deep")
        writes += 1
    assert writes > 10
    assert picture(project) == before


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_a_fault_during_a_checkpoint_spoils_no_later_one(agent, project, home, fault):
    before, writes = picture(project), 0
    while faulty(project, "checkpoint", fault, writes):
        assert picture(project) == before
        sh(home, f"rm -rf {layout.place(layout.CALLS)}")
        agent.run("rm -r src NOTES.txt")
        assert (agent.restore(), picture(project)) == ({}, before)
        sh(home, f"rm -rf {layout.place()}")
        writes += 4
    assert writes > 10


def test_nothing_is_restored_unless_it_can_be_undone(agent, project, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    agent.run("echo agent > run.sh")
    monkeypatch.setattr(objects, "put_durably", full)
    with pytest.raises(SentienceError, match=r"nothing was restored.*no space"):
        agent.restore()
    assert (project / "run.sh").read_text() == "agent\n"
