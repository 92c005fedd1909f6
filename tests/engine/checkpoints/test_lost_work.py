"""A call lost work only if it destroyed something that git lacks and the session did not make."""

import os

import pytest

from sentience_engine.checkpoints import git, lost_work
from tests.checkpoints import sh


def lost(agent, changes):
    assert changes.kept
    return [os.path.relpath(path, agent.project) for path in changes.lost]


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("git reset -q --hard", ["src/a.py"]),
        ("git checkout -q src/a.py", ["src/a.py"]),
        ("git clean -qfdx", [".env", "NOTES.txt"]),
        ("rm -rf src", ["src/a.py"]),
        ("echo generated > NOTES.txt; echo generated > src/a.py; echo generated > run.sh", ["NOTES.txt", "src/a.py"]),
        ("echo KEY= > .env", [".env"]),
        ("rm -rf .git", [".git"]),
        ("git stash -qu; git stash drop -q", ["NOTES.txt", "src/a.py"]),
        ("rm -rf run.sh logo.bin link build src/deep", []),
        ("git stash -qu", []),
        ("mv NOTES.txt docs.txt", []),
        ("cat NOTES.txt >> run.sh; rm NOTES.txt", []),
        ("sed -i 's/idea/thought/' src/a.py; sed -i 's/^/  /' NOTES.txt", []),
        ("git switch -qc side; git add .; git commit -qm two; git switch -q main", []),
    ],
)
def test_a_command(agent, command, paths):
    assert lost(agent, agent.run(command)) == paths


@pytest.mark.parametrize(
    ("earlier", "command", "paths"),
    [
        ("echo scratch > mine; printf '\\0' > mine.bin", "rm mine mine.bin", []),
        ("echo scratch > mine", "mv mine moved; echo 1 > x", []),
        ("echo 'an attempt' >> run.sh", "git checkout -q run.sh", []),
        ("echo 'an attempt' >> src/a.py", "git checkout -q src/a.py", ["src/a.py"]),
        ("mv NOTES.txt moved", "rm moved", ["moved"]),
        ("cp NOTES.txt copy", "rm NOTES.txt", []),
        ("git add .; git commit -qm two", "rm NOTES.txt", []),
    ],
)
def test_a_command_after_another(agent, earlier, command, paths):
    agent.run(earlier)
    assert lost(agent, agent.run(command)) == paths


def test_git_is_not_asked_about_a_committed_file_that_only_the_session_changed(agent, monkeypatch):
    agent.run("echo 'an attempt' >> run.sh")
    monkeypatch.setattr(git, "run", lambda *arguments, **_: pytest.fail(f"git was asked: {arguments}"))
    assert lost(agent, agent.run("echo other > run.sh")) == []


def test_a_loss_that_git_cannot_be_asked_about_is_a_gap_and_can_still_be_undone(agent, project, monkeypatch):
    call_id = agent.start()
    sh(project, "rm NOTES.txt")
    with monkeypatch.context() as without_git:
        without_git.setenv("PATH", str(project))
        changes = agent.finish(call_id)
    assert changes.kept
    assert "git" in changes.gap
    agent.restore()
    assert (project / "NOTES.txt").exists()


def test_staged_work_is_lost_by_a_hard_reset(agent, project):
    sh(project, "git add .")
    assert lost(agent, agent.run("git reset -q --hard")) == ["NOTES.txt", "src/a.py"]


def test_what_the_person_added_to_the_sessions_file_is_theirs(agent, project):
    agent.write("draft.md", "by the agent\n")
    sh(project, "echo 'by the person' >> draft.md")
    assert lost(agent, agent.run("rm draft.md")) == ["draft.md"]


def test_an_edit_loses_nothing_but_writing_over_a_file_does(agent, project):
    assert lost(agent, agent.write("src/a.py", "".join(f"{n}\n" for n in range(1, 21)))) == []
    assert lost(agent, agent.write("NOTES.txt", "something else\n")) == ["NOTES.txt"]


def test_converted_line_endings_are_no_work(agent, project):
    sh(project, "git config core.autocrlf true; rm run.sh; git checkout -q run.sh")
    assert lost(agent, agent.run("rm run.sh")) == []


def test_removing_a_worktree_loses_only_what_was_not_committed(agent, project):
    sh(project, "git worktree add -q ../w; echo 'a draft' > ../w/draft")
    assert lost(agent, agent.run("git worktree remove --force ../w", named=["../w"])) == ["../w/draft"]


@pytest.mark.parametrize("new", [r"\0a\rb\nc", r"c\n\0a b"])
def test_a_binary_file_is_overwritten_even_if_its_lines_look_the_same(agent, project, new):
    (project / "save.dat").write_bytes(b"\0a b\nc")
    assert agent.run(f"printf '{new}' > save.dat").lost == [str(project / "save.dat")]


@pytest.mark.parametrize(
    ("command", "paths"),
    [("git checkout -q .", ["src/a.py"]), ("rm -rf src NOTES.txt", ["NOTES.txt", "src/a.py"]), ("git stash -q", [])],
)
def test_files_beyond_those_that_are_compared_count_too(agent, monkeypatch, command, paths):
    monkeypatch.setattr(lost_work, "MOST_COMPARED", 0)
    assert lost(agent, agent.run(command)) == paths
