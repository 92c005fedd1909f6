"""After any changes, the patch leads from the earlier tree to the later one, and a restore leads back."""

import os
import random
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor

import pytest

from sentience_engine.checkpoints import lines
from tests.checkpoints import Agent, picture, sh

NAMES = ["a", "b.py", "c d", 'q"uote', "é", "tab\there", "dir", "dir/a", "dir/sub/e", ".env", "a/inner"]
LINES = [
    b"one\n",
    b"two\r\n",
    b"\n",
    b"--- x\n",
    b"\xff\xfe\n",
    b"cr\ronly\n",
    b"  \n",
    *(b"%d\n" % n for n in range(20)),
]


def content(rng):
    if rng.random() < 0.15:
        return b"\0" + rng.randbytes(rng.randrange(200))
    return b"".join(rng.choices(LINES, k=rng.choice([0, 1, 30]))) + rng.choice([b"", b"", b"no end"])


def clear(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def place(project, rng):
    """A path whose parents are real folders."""
    path = project / rng.choice(NAMES)
    for parent in reversed(path.parents):
        if parent.is_symlink() or not parent.is_dir():
            clear(parent)
            parent.mkdir()
    return path


def mutate(project, rng):
    path, action = place(project, rng), rng.choice(["write", "write", "edit", "edit", "delete", "link", "mode", "move"])
    is_file = path.is_file() and not path.is_symlink()
    if action == "edit" and is_file:
        text = lines.split(path.read_bytes())
        for _ in range(3):
            start = rng.randint(0, len(text))
            text[start : start + rng.randrange(3)] = rng.choices(LINES, k=rng.randrange(3))
        path.write_bytes(b"".join(text))
    elif action == "mode" and is_file:
        path.chmod(rng.choice([0o600, 0o644, 0o755]))
    elif action == "move" and os.path.lexists(path):
        path.rename(project / "moving")
        target = place(project, rng)
        clear(target)
        (project / "moving").rename(target)
    else:
        clear(path)
        if action == "link":
            path.symlink_to(rng.choice(["nowhere", "../else where", "."]))
        elif action != "delete":
            path.write_bytes(content(rng))


def as_git_sees_it(folder):
    return {name: (mode & 0o170100, data) for name, (mode, data) in picture(folder).items() if data is not None}


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 30))))
def test_the_patch_leads_forward_and_the_restore_back(project, home, seed):
    rng, agent = random.Random(seed), Agent(project)
    for _ in range(12):
        mutate(project, rng)
    if seed % 3:
        sh(project, "git init -q; printf '.env\\n!.env/' > .gitignore; git add .; git commit -qm one")
    mutate(project, rng)
    pictures = []
    for number in range(4):
        pictures.append(picture(project))
        shutil.copytree(project, home / f"copy{number}", symlinks=True, ignore=shutil.ignore_patterns(".git"))
        call = agent.start()
        for _ in range(rng.randint(1, 4)):
            mutate(project, rng)
        agent.finish(call)
    since = rng.randrange(4)
    copy, patch = home / f"copy{since}", agent.patch(since + 1)
    sh(copy, "find . -mindepth 1 -type d -empty -delete")  # no patch can remove these
    applied = subprocess.run(["git", "apply", "--allow-empty"], cwd=copy, input=patch, capture_output=True)
    assert applied.returncode == 0, applied.stderr
    assert as_git_sees_it(copy) == as_git_sees_it(project)
    for step in (since, 0):
        if agent.entries(step + 1):
            assert agent.restore(step + 1) == {}
        assert picture(project) == pictures[step]


def work_in(project, session_id):
    agent = Agent(project, session_id)
    for number in range(8):
        agent.write(f"{session_id}-edited", str(number))
        changes = agent.run(f"echo {number} > {session_id}-{number}", named=[f"{session_id}-{number}"])
        assert not changes.gap


def test_two_sessions_in_one_tree_do_not_corrupt_each_other(agent, project):
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(work_in, [project] * 2, ["one", "two"]))
    expected = {name: each for name, each in picture(project).items() if not name.startswith("one-")}
    assert all(name.startswith("two-") for name in agent.restore())
    assert picture(project) == expected
