import compileall
import subprocess
import sys
from pathlib import Path

import pytest

import sentience_engine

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


JSON_USES = r"""
import json, re
from re import IGNORECASE, _parser
print(isinstance(re.compile("a", IGNORECASE), re.Pattern), re.error, _parser.__name__)
print(json.loads(' \t\r\n{"a": [1.5, "é"]}\r\n\t '), json.dumps({"b": "é\n"}, indent=1), type(re.compile("")).__name__)
print(json.decoder.py_scanstring(r'"a\tb" ', 1), json.encoder.py_encode_basestring_ascii("é\n"))
for text in ("{} x", "", " \n", "\f{}", "{}\xa0"):
    try:
        json.loads(text)
    except ValueError as error:
        print(error)
"""
QUICKLY = "from sentience_engine.system import quick_start; quick_start.import_json()"


@pytest.mark.parametrize("before", ["", "import re; "])  # as the scripts of an older pip do
def test_json_and_re_work_as_usual_when_postponed(before):
    starts = ("", before + QUICKLY)
    usual, quick = (subprocess.check_output([sys.executable, "-c", start + JSON_USES]) for start in starts)
    assert b"Extra data" in usual
    assert quick == usual


def test_a_library_that_asks_whether_re_exists_finds_it():
    script = f"{QUICKLY}; from importlib.util import find_spec; print(find_spec('re').name)"
    package_folder = Path(sentience_engine.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-S", "-c", script], cwd=package_folder, text=True) == "re\n"


def test_re_is_loaded_only_once_it_is_used():
    loaded = "print('re._parser' in sys.modules)"
    script = f"{QUICKLY}; import json, re, sys; json.dumps(json.loads(' [1] ')); {loaded}; re.match('', ''); {loaded}"
    package_folder = Path(sentience_engine.__file__).parents[1]
    output = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=package_folder, text=True)
    assert output.split() == ["False", "True"]


EVERY_PRICE = """
from sentience_engine.pricing.list_prices import list_prices
from genai_prices.data import providers
for provider in providers:
    if provider.id in ("anthropic", "openai", "google", "aws"):
        print([list_prices(model.id, speed, provider.id) for model in provider.models for speed in ("", "fast")])
"""
WITHOUT_PYDANTIC = """
import sys
from sentience_engine.system import quick_start
quick_start.install()
quick_start.import_genai_prices()
assert "pydantic" not in sys.modules
from pydantic import TypeAdapter
assert TypeAdapter(int).validate_python("1") == 1
"""


def test_prices_are_the_same_without_pydantic():
    starts = ("", WITHOUT_PYDANTIC)
    usual, quick = (subprocess.check_output([sys.executable, "-c", start + EVERY_PRICE]) for start in starts)
    assert b"Tier(" in usual
    assert quick == usual
