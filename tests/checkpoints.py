"""Drives checkpoints as capture does, with real shell commands in a real tree."""

import os
import stat
import subprocess
from itertools import count
from pathlib import Path
from unittest import mock

from sentience_engine.checkpoints import journal, net, patch, restore, restore_plan, watch

GIT_IDENTITY = {
    f"GIT_{role}_{field}": "a@example.com" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")
}
# A repository that has uncommitted, untracked and ignored work.
PROJECT = r"""
git init -q -b main
mkdir -p src/deep empty build
seq 20 > src/a.py; echo b > src/deep/b.py; printf 'x\0y' > logo.bin; ln -s src/a.py link
echo run > run.sh; chmod 755 run.sh; echo mine > private; chmod 600 private; chmod 750 src/deep
printf '.env\nbuild/\ndata/\n*.pyc\n' > .gitignore
git add .; git commit -qm one
echo 'an idea that is not committed' >> src/a.py
echo 'my notes' > NOTES.txt; echo 'KEY=1' > .env; echo out > build/out.js
"""


def sh(folder, command):
    """Runs a command outside any call, as the person would."""
    done = subprocess.run(["bash", "-ec", command], cwd=folder, env=os.environ | GIT_IDENTITY, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


def picture(folder, skip=(".git",)):
    """The mode and bytes of everything in a folder."""
    seen = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in skip]
        for path in (Path(parent, name) for name in folders + files if name not in skip):
            mode = path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else None if stat.S_ISDIR(mode) else path.read_bytes()
            seen[str(path.relative_to(folder))] = (mode, content)
    return seen


def really(client, command):
    """A shell call of a tests.sessions.Client that is in fact run. Returns its id."""
    return _around(client, lambda: sh(client.project, command), "Bash", command=command)


def really_edit(client, name, old, new):
    path = client.project / name

    def edit():
        path.write_text(path.read_text().replace(old, new))

    return _around(client, edit, "Edit", file_path=str(path), old_string=old, new_string=new)


def _around(client, act, tool, **tool_input):
    hook = client.hook

    def acting(event, *arguments, **fields):
        hook(event, *arguments, **fields)
        if event == "PreToolUse":
            act()

    with mock.patch.object(client, "hook", acting):
        return client.call(tool, **tool_input)


class Agent:
    def __init__(self, project, session_id="one"):
        self.project, self.session_id, self._numbers = project, session_id, count(1)

    def start(self, named=(), scan=True, cwd=None, **command):
        call_id = f"call-{next(self._numbers)}"
        paths = [str(self.project / name) for name in named]
        project, cwd = str(self.project), str(cwd or self.project)
        watch.before_call(self.session_id, call_id, project, cwd, paths, scan, watch.Command(**command))
        return call_id

    def finish(self, call_id, **options):
        return watch.after_call(self.session_id, call_id, **options)

    def run(self, command, named=(), cwd=None):
        call_id = self.start(named, cwd=cwd)
        sh(cwd or self.project, command)
        return self.finish(call_id)

    def write(self, name, text):
        call_id = self.start([name], scan=False)
        (self.project / name).parent.mkdir(parents=True, exist_ok=True)
        (self.project / name).write_text(text)
        return self.finish(call_id)

    def listed(self, changes):
        return {os.path.relpath(change.path, self.project): change.kind for change in changes.files}

    def entries(self, since=1):
        calls = [entry for entry in journal.of_session(self.session_id) if entry.call_id.startswith("call-")]
        return [entry for entry in calls if int(entry.call_id.removeprefix("call-")) >= since]

    def diffs(self, since=1):
        return net.file_diffs(self.entries(since))

    def patch(self, since=1):
        return b"".join(patch.file_patch(diff, str(self.project)) for diff in self.diffs(since))

    def plan(self, since=1, paths=()):
        return restore_plan.in_place(self.entries(since), [str(self.project / name) for name in paths])

    def restore(self, since=1, paths=()):
        """Returns why each file that did not come back was left."""
        plan = self.plan(since, paths)
        self.outcome = restore.carry_out(plan)
        left = plan.left | plan.doubted | self.outcome.failed
        return {os.path.relpath(path, self.project): why for path, why in left.items()}

    def undo_restore(self):
        entries = [entry for entry in journal.of_session(self.session_id) if entry.is_restore][-1:]
        plan = restore_plan.in_place(entries)
        return plan.left | restore.carry_out(plan).failed
