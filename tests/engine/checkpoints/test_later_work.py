"""A restore never takes away what is the person's, even where it looks like a call's."""

import time

import pytest

from sentience_engine.checkpoints import restore_plan, scope
from sentience_engine.system.statx import birth_time
from tests.checkpoints import picture, sh


@pytest.fixture
def thesis(home):
    """A file of the person's, where no scan looks."""
    sh(home, "mkdir -p far/part; echo 'the only copy' > far/part/thesis; tar cf far.tar far")
    if birth_time(str(home / "far")) is None:
        pytest.skip("this file system does not say when a file was made")
    time.sleep(0.1)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("mv ../far/part/thesis .", "thesis"),
        ("mv ../far/part .", "part/thesis"),
        ("mv ../far/part/thesis NOTES.txt", "NOTES.txt"),
    ],
)
def test_a_file_that_a_script_moved_in_stays_until_it_is_named(agent, project, thesis, command, name):
    agent.run(command)
    moved_in = (project / name).read_text()
    assert agent.restore() == {name: restore_plan.MOVED_IN}
    assert (project / name).read_text() == moved_in
    assert agent.restore(paths=[name]) == {}
    assert picture(project).get(name, (0, b""))[1] != moved_in.encode()


@pytest.mark.parametrize(
    "command",
    [
        "cp -a ../far .",
        "cp -p ../far/part/thesis NOTES.txt",
        "tar xf ../far.tar",
        "ln ../far/part/thesis .",
        "mv NOTES.txt old; mv .env NOTES.txt; chmod 700 run.sh; mv src lib",
    ],
)
def test_a_file_that_only_has_an_old_date_is_undone(agent, project, thesis, command):
    before = picture(project)
    agent.run(command)
    assert (agent.restore(), picture(project)) == ({}, before)


def test_work_that_the_agent_only_looked_at_stays_when_the_person_takes_it_up(agent, project):
    sh(project, "git stash -qu")
    agent.run("git stash pop -q")
    agent.run("git stash -qu")
    sh(project, "git stash pop -q")
    mine = picture(project)
    assert (agent.restore(), picture(project)) == ({}, mine)


def test_a_file_that_came_and_went_is_removed_after_a_restore_brought_it_back(agent, project):
    before = picture(project)
    agent.run("echo 1 > draft")
    agent.run("rm draft")
    assert (agent.restore(since=2), (project / "draft").exists()) == ({}, True)
    assert (agent.restore(), picture(project)) == ({}, before)


def test_naming_a_folder_does_not_give_up_the_persons_files_in_it(agent, project):
    call = agent.start()
    sh(project, "echo mine > src/new.py")
    agent.finish(call, reported_late=True)
    assert list(agent.restore(paths=["src"])) == ["src/new.py"]
    assert (project / "src/new.py").exists()


@pytest.mark.parametrize(
    ("setup", "command"),
    [
        ("chmod -R a-w src", "chmod -R u+w src; rm -r src"),
        ("chmod a-w src/a.py", "rm -f src/a.py; echo 1 > src/a.py; chmod 400 src/a.py"),
        ("true", "echo 1 > src/deep/b.py; echo 2 > src/new; chmod -R a-w src"),
        ("true", "mkdir -p mod/v1; echo 1 > mod/v1/f; chmod -R a-w mod"),
        ("chmod a-w src", "echo 1 > src/a.py"),
    ],
)
def test_read_only_files_and_folders(agent, project, setup, command):
    sh(project, setup)
    before = picture(project)
    agent.run(command)
    after = picture(project)
    assert (agent.restore(), picture(project)) == ({}, before)
    assert (agent.undo_restore(), picture(project)) == ({}, after)


def test_a_repository_with_sha256_ids(agent, project):
    sh(project, "rm -rf .git; git init -q --object-format=sha256; git add src; git commit -qm one; echo 1 >> src/a.py")
    before = picture(project)
    agent.run("git reset -q --hard; git rm -qr src/deep; git commit -qm two")
    assert (agent.restore(), picture(project)) == ({}, before)


@pytest.mark.parametrize(
    "command",
    ["echo notes >> .gitignore; echo theirs > notes/draft", "rm -r notes; mkdir notes; touch notes/pyvenv.cfg"],
)
def test_a_file_comes_back_from_a_folder_that_the_same_call_hid(agent, project, command):
    sh(project, "mkdir notes; echo mine > notes/draft")
    agent.run(command)
    assert (agent.restore(), (project / "notes/draft").read_text()) == ({}, "mine\n")


def test_what_calls_wrote_in_ignored_folders_is_named(agent, project, thesis):
    sh(project, "mkdir -p data/deep; echo rows > data/rows; echo old > data/untouched; sleep 0.1")
    agent.run("echo 1 > data/deep/new; echo 2 > build/out.js")
    sh(project, "sleep 0.1; echo mine > data/later; sleep 0.1")
    plan = agent.plan()
    assert [each.paths for each in plan.unsaved] == [[f"{project}/build/out.js"], [f"{project}/data/deep/new"]]
    assert [each.lost for each in plan.unsaved] == [[], [f"{project}/data/deep/new"]]
    agent.run("echo gone > data/rows")
    plan = agent.plan(since=2)
    assert ([each.lost for each in plan.unsaved], plan.is_whole) == ([[f"{project}/data/rows"]], False)


@pytest.mark.parametrize(
    "command",
    [
        "rm data/rows; echo 1 > data/new",
        "echo 1 > data/new; mv data/new data/rows",
        "rm -r data; mkdir data; echo 1 > data/new",
    ],
)
def test_a_loss_that_a_new_file_hides_in_an_ignored_folder_leaves_the_restore_unfinished(agent, project, command):
    sh(project, "mkdir data; echo rows > data/rows; sleep 0.1")
    agent.run(command)
    assert not agent.plan().is_whole


LOCKING = "open('data/deep/lock', 'w').close(); os.remove('data/deep/lock')"


@pytest.mark.parametrize(
    ("programs", "is_whole"),
    [
        ([LOCKING], True),
        ([LOCKING, LOCKING], True),
        ([f"{LOCKING}; os.remove('data/deep/rows')"], False),
        (["os.remove('data/deep/rows')", LOCKING], False),
        ([f"{LOCKING}; open('data/deep/rows', 'w')"], False),
        (["os.remove('data/deep/rows'); open('data/deep/rows', 'w')"], False),
        (["os.remove('data/deep/rows'); os.mkdir('data/deep/rows')"], False),
    ],
)
def test_a_lock_that_comes_and_goes_in_an_ignored_folder_is_no_loss(agent, project, programs, is_whole):
    sh(project, "mkdir -p data/deep; echo rows > data/deep/rows; sleep 0.1")
    for program in programs:
        agent.run(f'python3 -c "import os; {program}"')
    assert agent.plan().is_whole == is_whole


def test_a_repositorys_history_in_an_ignored_folder_can_be_lost(agent, project):
    sh(project, "mkdir -p data/deep/.hg; echo commits > data/deep/.hg/store; sleep 0.1")
    agent.run("""python3 -c "import shutil; shutil.rmtree('data/deep/.hg')" """)
    assert not agent.plan().is_whole


def test_a_file_that_was_put_in_an_ignored_folder_between_two_calls_can_be_lost(agent, project):
    sh(project, "mkdir -p data/deep; sleep 0.1")
    agent.run(f'python3 -c "import os; {LOCKING}"')
    sh(project, "sleep 0.1; echo mine > data/deep/rows; sleep 0.1")
    agent.run("""python3 -c "import os; os.remove('data/deep/rows')" """)
    assert not agent.plan().is_whole


def test_a_lock_cannot_be_told_from_a_loss_in_a_crowded_ignored_folder(agent, project):
    sh(project, f"mkdir -p data/deep; (cd data; touch $(seq {scope.MOST_IN_A_LISTING})); sleep 0.1")
    agent.run(f'python3 -c "import os; {LOCKING}"')
    assert not agent.plan().is_whole


def test_an_ignored_folder_that_the_calls_made_had_nothing_to_lose(agent, project):
    agent.run("sleep 0.05; mkdir data")
    agent.run("echo 1 > data/new")
    plan = agent.plan()
    assert (plan.unsaved[-1].paths, plan.is_whole) == ([f"{project}/data/new"], True)
