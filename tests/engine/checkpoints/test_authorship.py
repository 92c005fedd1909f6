"""What the person saves while a command runs stays, and what the command destroyed comes back."""

import time
from unittest import mock

import pytest

from sentience_engine.checkpoints import journal, restore_plan
from sentience_engine.rules.effects import CallEffects
from sentience_engine.rules.scope import Places
from sentience_engine.rules.shell.aims import aims_of, scripts_of
from sentience_engine.rules.shell.reach import ANYTHING, CHECKS, NAMED, reach_of
from sentience_engine.rules.shell.script import understand
from tests.checkpoints import picture, sh

SAVED = restore_plan.DOUBTS[journal.CONCURRENT]
SAVE = "sed -i 's/^9$/nine/' src/a.py"


def during(agent, changes, reach=ANYTHING, named=(), second=30, of=60, **aims):
    """A long call, in which the files change at one second."""
    now = time.time
    with mock.patch.object(time, "time", lambda: now() - second):
        call = agent.start(named, reach=reach, **aims)
    sh(agent.project, changes)
    with mock.patch.object(time, "time", lambda: now() - second + of):
        return agent.finish(call)


@pytest.mark.parametrize("reach", [ANYTHING, CHECKS, NAMED])
def test_a_save_in_the_middle_of_a_long_command_stays(agent, project, reach):
    changes = during(agent, f"{SAVE}; echo idea > src/new.py", reach)
    mine = picture(project)
    assert changes.uncertain
    assert (agent.restore(), picture(project)) == ({"src/a.py": SAVED, "src/new.py": SAVED}, mine)
    plan = restore_plan.in_place(agent.entries(), uncertain_too=True)
    assert (len(plan.actions), plan.is_whole) == (2, True)


@pytest.mark.parametrize("reach", [ANYTHING, CHECKS])
@pytest.mark.parametrize(
    "command",
    [
        "rm -rf src NOTES.txt",
        "git reset -q --hard",
        "git checkout -q src/a.py",
        "git clean -qfdx -e build",
        "echo generated > src/a.py; : > NOTES.txt",
        "mv src lib; chmod 700 run.sh",
    ],
)
def test_what_a_long_command_destroyed_comes_back(agent, project, command, reach):
    before = picture(project)
    during(agent, command, reach)
    assert (agent.restore(), picture(project)) == ({}, before)


@pytest.mark.parametrize(
    ("command", "second"),
    [(SAVE, 0), (SAVE, 60), (f"{SAVE}; touch 1 2 3 4", 30), ("echo generated > NOTES.txt", 30)],
)
def test_what_looks_like_a_programs_work_is_undone_but_marked(agent, project, monkeypatch, command, second):
    moment = time.time()  # a slow machine must not move the change within the call
    monkeypatch.setattr(journal.Change, "happened_at", lambda _: moment)
    monkeypatch.setattr(time, "time", lambda: moment)
    before = picture(project)
    during(agent, command, second=second)
    assert {action.unproven for action in agent.plan().actions} == {True}
    assert (agent.restore(), picture(project)) == ({}, before)


@pytest.mark.parametrize(("name", "command"), [("src/new.py", "rm src/new.py"), ("run.sh", "git checkout -q run.sh")])
def test_a_save_during_one_command_is_work_that_the_next_can_lose(agent, project, name, command):
    during(agent, f"echo 'an idea' >> {name}", NAMED, second=0, of=0)
    assert agent.run(command).lost == [str(project / name)]


def test_tests_are_not_taken_to_edit_even_as_they_end(agent):
    during(agent, SAVE, CHECKS, second=60)
    assert agent.restore() == {"src/a.py": SAVED}


def test_a_short_command_does_not_own_what_it_cannot_reach(agent, project):
    changes = during(agent, "echo 1 > log; echo mine > NOTES.txt", NAMED, ["log"], second=0, of=0)
    assert (changes.lost, agent.restore()) == ([], {"NOTES.txt": SAVED})
    assert ((project / "NOTES.txt").read_text(), (project / "log").exists()) == ("mine\n", False)


def test_the_agents_edit_is_undone_around_a_save_in_the_same_file(agent, project):
    before = (project / "src/a.py").read_text()
    agent.write("src/a.py", before.replace("\n2\n", "\ntwo\n"))
    during(agent, SAVE, CHECKS)
    assert agent.restore() == {"src/a.py": SAVED}
    assert (project / "src/a.py").read_text() == before.replace("\n9\n", "\nnine\n")


@pytest.mark.parametrize("history", [".config/Code/User/History", ".vscode-server/data/User/History"])
def test_an_editors_copy_proves_a_save_even_of_a_whole_file(agent, home, history):
    copies = home / history / "-3f2a"
    copies.mkdir(parents=True)
    during(agent, f"echo all new | tee NOTES.txt > {copies}/Ab1c.txt; echo generated > run.sh", second=60)
    assert agent.restore() == {"NOTES.txt": SAVED}


def test_a_file_that_is_open_in_vim_is_not_a_programs_by_its_time_alone(agent):
    during(agent, f"{SAVE}; echo state > src/.a.py.swp", second=60)
    assert agent.restore() == {"src/a.py": SAVED, "src/.a.py.swp": SAVED}


def test_a_change_that_a_parallel_call_can_have_made_is_undone(agent, project):
    before = picture(project)
    bounded, script = agent.start(["log"], reach=NAMED), agent.start()
    sh(project, SAVE)
    agent.finish(bounded)
    agent.finish(script)
    assert (agent.restore(), picture(project)) == ({}, before)


def test_a_flood_of_changes_is_a_programs_even_during_tests(agent, project):
    sh(project, "for n in $(seq 150); do seq 9 > src/$n; done")
    before = picture(project)
    during(agent, "truncate -s +1 src/[0-9]*", CHECKS)
    assert (agent.restore(), picture(project)) == ({}, before)


def halfway_through(agent, command, changes):
    """A long call with this command line, which is read but not run."""
    effects, project = CallEffects(), str(agent.project)
    understand(effects, command, Places(project, project, str(agent.project.parent)))
    aims = {"aims": aims_of(effects, command), "scripts": scripts_of(effects)}
    return during(agent, changes, reach_of(effects, command), effects.changes, **aims)


SCRIPTS = r"""
echo 'sleep 9; cd "$(dirname "$0")"; sed -i s/9/nine/ src/a.py; sleep 9' > bump
echo 'for f in Path("src").glob("*.py"): f.write_text(edited(f))' > rename.py
echo 'cat src/a.py > build/out.js; sleep 9' > bundle
echo 'open(f"{folder}/scores.json", "w")' > train.py
"""
EDIT_IN_CODE = "python3 - <<E\nopen(os.path.join(top, 'src/{}'), 'w')\nE\n"


@pytest.mark.parametrize(
    "command",
    [
        "pytest; sed -i s/9/nine/ src/a.py; pytest",
        "pytest; grep -rl 9 src | xargs sed -i s/9/nine/; pytest",
        "pytest; find . -name '*.py' -exec sed -i s/9/nine/ {} +; pytest",
        f"pytest; {EDIT_IN_CODE.format('a.py')}pytest",
        "echo 1 > first; sleep 9; echo 2 >> src/a.py; sleep 9",
        "echo testing; pytest > src/a.py; make",
        "ruff check --fix src && pytest",
        "npm run lint:fix",
        "go generate ./...",
        "pytest; git stash pop; pytest",
        "sh bump",
        "./bump",
        "uv run python3.12 rename.py",
    ],
)
def test_what_a_command_is_meant_to_edit_is_undone_whenever_it_wrote_it(agent, project, command):
    sh(project, SCRIPTS)
    before = picture(project)
    halfway_through(agent, command, SAVE)
    assert (agent.restore(), picture(project)) == ({}, before)


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/2/two/ src/a.py && pytest",
        "cat >> src/a.py <<E\n21\nE\npytest | tail",
        """python3 -c 'Path("src/a.py").write_text(new)' && pytest""",
        f"pytest; {EDIT_IN_CODE.format('b.py')}pytest src/a.py",
        "pytest; sed -i s/9/nine/ a.py; pytest",
        "mkdir -p src && make",
        "npm run fmt && npm run lint && npm test",
        "pytest -k generate",
        "git stash; pytest; git stash pop",
        "sh bundle",
        "python3 train.py",
        "sh missing",
        "/bin/true; make",
    ],
)
def test_a_save_stays_that_a_command_is_not_meant_to_make_by_then(agent, project, command):
    sh(project, SCRIPTS)
    halfway_through(agent, command, f"{SAVE}; echo idea > src/idea.txt")
    assert agent.restore() == {"src/a.py": SAVED, "src/idea.txt": SAVED}


@pytest.mark.parametrize(
    "changes",
    [
        r"""printf 'import b\nimport a\nf(\n    "x",\n    y < 1,\n)\n' > code.py""",
        r"""printf "import a\nimport b\nf('x',y<1)\n" > code.py""",
        "echo 2 | tee -a package.json package-lock.json",
        "echo 2 | tee -a debug.log a.test.js.snap test.db",
        "echo '// Code generated by stringer. DO NOT EDIT.' > src/kind.go",
    ],
)
def test_what_tools_write_during_tests_is_undone(agent, project, changes):
    sh(project, r"""printf "import b\nimport a\nf('x',y<1)\n" > code.py; seq 9 | tee package.json a.test.js.snap""")
    before = picture(project)
    during(agent, changes, CHECKS)
    assert picture(project) != before
    assert (agent.restore(), picture(project)) == ({}, before)


def test_a_changed_operator_or_a_manifest_alone_is_no_tools_work(agent, project):
    sh(project, "echo 'y < 1' > code.py; seq 9 > package.json")
    during(agent, "echo 'y <= 1' > code.py; echo 2 >> package.json")
    assert agent.restore() == {"code.py": SAVED, "package.json": SAVED}


@pytest.mark.parametrize(("name", "is_whole"), [("test.log", True), ("rows.csv", False)])
def test_a_log_in_an_ignored_folder_is_named_but_no_loss(agent, project, name, is_whole):
    sh(project, f"mkdir data; echo 1 > data/{name}; sleep 0.1")
    agent.run(f"echo 2 >> data/{name}")
    plan = agent.plan()
    assert (plan.unsaved[-1].paths, plan.is_whole) == ([f"{project}/data/{name}"], is_whole)
