"""tsc: type errors in TypeScript."""

from __future__ import annotations

import re

from sentience_engine.quality.checks.interface import Arguments, Check, Result, Scope, Skipped, Tool
from sentience_engine.quality.checks.outputs import LinePattern, read_lines
from sentience_engine.quality.json_files import read_text

CONFIG = "tsconfig.json"
BUILD = ("-b", "--build")
_ERROR = r"(?P<file>\S.*?{file})\((?P<line>\d+),(?P<column>\d+)\): error (?P<rule>TS{code}): (?P<message>.+(?:\n .+)*)"
PATTERNS = [
    # After an error of syntax or in its config, tsc checks no types.
    LinePattern(_ERROR.format(file="", code=r"1(?:00[2-5]|1(?:09|1[0-2]|2[6-9]|3\d|6[01])|43[45])"), stops=True),
    LinePattern(_ERROR.format(file=r"\.json", code=r"\d+"), stops=True),
    LinePattern(_ERROR.format(file="", code=r"\d+")),
]


def run(scope: Scope) -> Result:
    given = scope.options(Arguments).extra_args
    if not (given or scope.present([CONFIG])):
        raise Skipped(f"No {CONFIG}")
    builds = any(word in BUILD for word in given) or (not given and _only_refers(scope))
    # A build goes by the times of files, and would pass over one that was put back from an older copy.
    mode = ["--build", "--force"] if builds else ["--noEmit"]
    output = scope.run(*mode, "--pretty", "false", *(word for word in given if word not in BUILD), found=(1, 2))
    result = read_lines(scope, output.stdout, PATTERNS)
    if re.search(r"^error TS", output.stdout, re.MULTILINE):
        result.unfinished = output.failure("could not load the project")
    return result


def _only_refers(scope: Scope) -> bool:
    """Whether the config has no files of its own. Without --build, tsc would then check nothing, and pass."""
    text = read_text(scope.folder / CONFIG)
    return '"references"' in text and bool(re.search(r'"(?:files|include)"\s*:\s*\[\s*\]', text))


CHECK = Check("lint", "standard", run, Tool("tsc", "npm", "typescript", loads_project=True), other_settings=[CONFIG])
