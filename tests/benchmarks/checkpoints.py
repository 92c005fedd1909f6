"""The CPU time and disk space that checkpoints add: python -m tests.benchmarks.checkpoints [REPOSITORY...]

Each repository is cloned first. With none named, generated trees of 1,000, 10,000 and 60,000 files stand in.
In brackets is the time of a shadow git repository.
"""

import os
import statistics
import subprocess
import sys
from itertools import count

from tests.benchmarks.measure import heading, row, scratch_home
from tests.checkpoints import Agent, sh

# What the hook does anyway, such as judging the call, is left out. Git's time counts.
ONE_HOOK = """
import gc, resource, sys
from sentience_engine.system import quick_start
quick_start.install()  # as in the hook
quick_start.import_json()
gc.disable()
import encodings.utf_8_sig, sentience_engine.sources.claude_code.hook_events, sentience_engine.rules.output.read
from sentience_engine.capture.tree_changes import TreeChanges
from sentience_engine.model.events import CallFinished, CallStarted
from sentience_engine.rules.describe import describe
from sentience_engine.rules.scope import Places
from sentience_engine.sources.claude_code.tools import parse_tool
moment, call, project, edited = sys.argv[1:]
tool = parse_tool("Bash", {"command": "make"})
if edited:
    tool = parse_tool("Edit", {"file_path": edited, "old_string": "a", "new_string": "b"})
effects = moment == "before" and describe(tool, Places(project, project, "/home/ann"))
used = lambda: sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
began = used()
if not edited:  # on a busy machine the hook would leave a long scan to another process
    from sentience_engine.checkpoints import trees
    trees.WALK_SECONDS = 600
tree = TreeChanges("s", project, project, is_on=True)
if effects:
    tree.before_call(CallStarted(call_id=call), tool, effects)
else:
    found = tree.after_call(CallFinished(call_id=call))
    assert edited or not found[0].not_compared
print((used() - began) * 1000)
"""
# The peer: a repository of its own that borrows the project's objects, and takes a snapshot from Python.
SHADOW_HOOK = """
import resource
used = lambda: sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
began = used()
import subprocess
for words in ("add -A", "write-tree"):
    subprocess.run(["git", "--git-dir=../shadow", "--work-tree=.", *words.split()], check=True, capture_output=True)
print((used() - began) * 1000)
"""
SHADOW = """
git init -q --bare ../shadow; cp .git/index ../shadow; echo "$PWD/.git/objects" > ../shadow/objects/info/alternates
"""
RUNS = 9
_calls = count()


def milliseconds_of(script, project, *arguments):
    return float(subprocess.check_output([sys.executable, "-P", "-c", script, *arguments], cwd=project))


def around(project, command, edited=""):
    """The milliseconds of the hook before a command, of the one after, and of the peer after it."""
    call = str(next(_calls))
    before = milliseconds_of(ONE_HOOK, project, "before", call, project, edited)
    sh(project, f"{command}; sleep 0.03")
    return (
        before,
        milliseconds_of(ONE_HOOK, project, "after", call, project, edited),
        milliseconds_of(SHADOW_HOOK, project),
    )


def slower_hook(project, command, edited=""):
    runs = [around(project, command, edited) for _ in range(RUNS)]
    *ours, peer = map(statistics.median, zip(*runs, strict=True))
    return f"{max(ours):.1f} ({peer:.0f})"


def generate(project, files):
    for number in range(files):
        path = project / f"p{number // 400}/m{number // 10}/f{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"value_{number}_{line} = {hash((number, line))}\n" for line in range(60)))
    sh(project, "git init -q; git add .; git -c gc.auto=0 commit -qm one; git gc -q")


def measure(name, project):
    from sentience_engine.checkpoints import removal, settings

    settings.change(enabled=True)
    tracked = sh(project, "git ls-files -z").split("\0")[:-1]
    sources = [each for each in tracked if each.endswith((".py", ".ts", ".go", ".rs", ".c", ".js"))]
    sh(project, SHADOW)
    first, *_ = around(project, "true")
    at_first = removal.disk_use()
    three = [f"'{each}'" for each in sources[:3]]
    times = [
        slower_hook(project, f"echo $RANDOM >> '{sources[0]}'", project / sources[0]),
        slower_hook(project, "true"),
        slower_hook(project, f"echo $RANDOM | tee -a {' '.join(three)}"),
        slower_hook(project, "echo $RANDOM | tee -a $(git ls-files '*.ts' '*.py' '*.go' | shuf -n 3)"),
        slower_hook(project, f'sed -i "$((RANDOM % 9 + 1))s/.*/$RANDOM/" {" ".join(three)}'),
        slower_hook(project, "echo $RANDOM > new$RANDOM"),
    ]
    agent, before_edits = Agent(project), removal.disk_use()
    edited = sources[:: max(1, len(sources) // 50)][:50]
    for each in (edited * 200)[:200]:
        agent.write(each, (project / each).read_text(errors="replace") + "# one more line\n")
    growth = removal.disk_use() - before_edits
    row(name, f"{len(tracked):,}", f"{first:,.0f}", *times, f"{at_first / 1e6:.1f}", f"{growth / 1e6:.1f}")


if __name__ == "__main__":
    timed = ("First, ms", "Edit", "Scan", "3 appended to", "3 for the first time", "3 rewritten", "1 added")
    heading("Tree", "Files", *timed, "MB at first", "MB, 200 edits")
    for source in sys.argv[1:] or (1000, 10_000, 60_000):
        with scratch_home() as home:
            os.environ["SENTIENCE_HOME"] = str(home / "store")
            if isinstance(source, int):
                generate(home / "tree", source)
            else:
                sh(home, f"git clone -q '{os.path.abspath(source)}' tree")
            measure("generated" if isinstance(source, int) else os.path.basename(source), home / "tree")
