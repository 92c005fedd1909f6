import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.memory.signatures import error_signatures

TRACEBACK = """Traceback (most recent call last):
  File "/srv/shop/load.py", line 88, in main
    raise KeyError(name)
KeyError: 'customer_id'
"""


@pytest.mark.parametrize(
    ("output", "signature"),
    [
        (TRACEBACK, "KeyError: 'customer_id'"),
        ("\ufeff" + TRACEBACK.replace("\n", "\r\n"), "KeyError: 'customer_id'"),
        ("E   KeyError: 'id'\nFAILED tests/test_a.py::test_b - KeyError: 'id'", "KeyError: 'id'"),
        ("got this again: TypeError: x is not a function", "TypeError: x is not a function"),
        ("\x1b[31merror\x1b[0m: linker `cc` not found", "error: linker `cc` not found"),
        ("src/a.ts(4,7): error TS2304: Cannot find name 'foo'.", "error TS2304: Cannot find name 'foo'"),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED"),
        ("/bin/sh: 1: aws: not found", "aws: not found"),
        ("bash: line 1: poetry: command not found", "poetry: command not found"),
        ("Error [ERR_REQUIRE_ESM]: require() of /a/b.js failed", "Error [ERR_REQUIRE_ESM]: require() of failed"),
        ("Segmentation fault (core dumped)", "Segmentation fault (core dumped)"),
        ("./main.go:12:2: undefined: Foo", "undefined: Foo"),
        ("AssertionError\nException: no rows", "Exception: no rows"),
    ],
)
def test_the_line_that_names_the_fault(output, signature):
    assert error_signatures(output) == [signature]


@pytest.mark.parametrize(
    ("template", "here", "there"),
    [
        ("FileNotFoundError: No such file or directory: '{}'", "/home/a/x.csv", r"C:\data\y.csv"),
        ("{}: error: expected ';'", "src/a.c:3:1", "b.c:90:12"),
        ("panic: bad pointer {}", "0xc000123", "0x7ffe00"),
        ("{} ERROR pool is exhausted", "2024-01-02T03:04:05Z", "2025-11-12 13:14:15,123"),
        ("SyntaxError: bad token at line {}", "3", "71"),
        ("TimeoutError: gave up after {}", "30s", "1500 ms"),
        ("/usr/bin/ld: {}: undefined reference to `run'", "a.o", "main.c:(.text+0x1a)"),
    ],
)
def test_the_same_fault_elsewhere_has_the_same_signature(template, here, there):
    assert error_signatures(template.format(here)) == error_signatures(template.format(there)) != []


@pytest.mark.parametrize(
    "text",
    [
        "add error handling, and raise a ValueError for bad input",
        "12 passed, 0 errors",
        "except KeyError: pass",
        "Error: Process completed with exit code 1.",
        "npm ERR! A complete log of this run can be found in: /tmp/a.log",
        "warning: cannot find module map",
    ],
)
def test_mentions_and_summaries_are_not_signatures(text):
    assert error_signatures(text) == []


def test_the_end_of_a_long_output_is_read():
    assert error_signatures("compiling\n" * 100_000 + TRACEBACK) == ["KeyError: 'customer_id'"]


@given(st.lists(st.sampled_from(["Error: ", "/a/b.py:3", " ", "\n", "0x1f", "x" * 300, ":", "bad"]) | st.text()))
def test_signatures_are_few_short_and_distinct(parts):
    found = error_signatures("".join(parts))
    assert len(set(found)) == len(found) <= 5
    assert all(0 < len(each) <= 200 and "\n" not in each for each in found)
