"""dependency-cruiser: imports that break the project's rules."""

from __future__ import annotations

import re

import msgspec

from sentience_engine.quality.checks.interface import (
    NOTHING_READ,
    Arguments,
    Check,
    Failed,
    Finding,
    Result,
    Scope,
    Shape,
    Tool,
    decode,
)
from sentience_engine.quality.json_files import Severity

SEVERITIES: dict[str, Severity] = {"error": "error", "info": "info"}
STARTER = """\
module.exports = {
  forbidden: [
    { name: "no-circular", severity: "error", from: {}, to: { circular: true } },
    {
      name: "no-orphans",
      severity: "warn",
      from: { orphan: true, pathNot: ["(^|/)[.][^/]+$", "[.]d[.]ts$", "[.]config[.][cm]?[jt]s$"] },
      to: {},
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, exclude: { path: "(^|/)(node_modules|[.]sentiness)/" } },
};
"""


class Options(Arguments):
    config_path: str | None = None
    paths: tuple[str, ...] = (".",)


class Rule(Shape):
    name: str
    severity: str


class Violation(Shape):
    rule: Rule
    to: str
    source: str = msgspec.field(name="from")


class Summary(Shape):
    violations: list[Violation]
    total_cruised: int | None = None


class Output(Shape):
    summary: Summary


def run(scope: Scope) -> Result:
    options = scope.options(Options)
    config = ["--config", options.config_path] if options.config_path else []
    # Without a compiler that it can load, it passes over TypeScript files and says nothing.
    if scope.present(["tsconfig.json"]) and re.search(
        r"^ *x \.ts$", scope.run("--info", found=()).stdout, re.MULTILINE
    ):
        raise Failed("dependency-cruiser cannot read TypeScript. Install both it and typescript in the project.")
    output = scope.run("--output-type", "json", *config, *options.extra_args, *options.paths, found=())
    summary = decode(output.stdout, Output).summary
    return Result(
        [
            Finding(
                each.rule.name,
                SEVERITIES.get(each.rule.severity, "warning"),
                f"Breaks the rule {each.rule.name}" + ("" if each.to == each.source else f" by importing {each.to}"),
                each.source,
                discriminator=each.to,
                key=f"{each.rule.name}:{scope.relative(each.source)}:{each.to}",
            )
            for each in summary.violations
            if each.rule.severity != "ignore"
        ],
        notes=[NOTHING_READ] if summary.total_cruised == 0 else [],
    )


CHECK = Check(
    "architecture",
    "standard",
    run,
    Tool("depcruise", "npm", "dependency-cruiser", companions=("typescript@5",)),
    config_files=[f".dependency-cruiser.{ending}" for ending in ("json", "js", "cjs", "mjs")],
    needs_config=True,
    starter=lambda _: (".dependency-cruiser.cjs", STARTER),
)
