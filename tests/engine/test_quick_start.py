import compileall
import subprocess
import sys

import pytest

SCRIPT = """
from sentience_engine.system import quick_start
quick_start.install()
from sentience_made_up.inner import module
print(module.VALUE, type(module.__loader__).__name__, module.__file__)
"""


@pytest.fixture
def module(tmp_path):
    inner = tmp_path / "sentience_made_up" / "inner"
    inner.mkdir(parents=True)
    for folder in (inner, inner.parent):
        (folder / "__init__.py").touch()
    (inner / "module.py").write_text("VALUE = 1\n")
    return inner / "module.py"


def imported(folder):
    return subprocess.check_output([sys.executable, "-B", "-c", SCRIPT], cwd=folder, text=True).split()


def test_current_bytecode_is_loaded_directly(module, tmp_path):
    compileall.compile_dir(tmp_path, quiet=1)
    assert imported(tmp_path) == ["1", "_Loader", str(module)]


def test_missing_or_outdated_bytecode_is_left_to_python(module, tmp_path):
    assert imported(tmp_path)[:2] == ["1", "SourceFileLoader"]
    compileall.compile_dir(tmp_path, quiet=1)
    module.write_text("VALUE = 22\n")
    assert imported(tmp_path)[:2] == ["22", "SourceFileLoader"]
