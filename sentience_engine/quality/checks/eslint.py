"""ESLint, with the project's config."""

from __future__ import annotations

from sentience_engine.quality.checks.interface import Arguments, Check, Finding, Result, Scope, Shape, Tool, decode_amid

ERROR = 2
REPORT_START = r'\[(\{"filePath"|\]$)'


class Options(Arguments):
    targets: tuple[str, ...] = (".",)


class Message(Shape):
    severity: int
    message: str
    rule_id: str | None = None
    fatal: bool = False
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None

    def rule(self) -> str | None:
        """Without a rule, a message on a line is about a directive. One on no line is a remark: "File ignored"."""
        if self.fatal:
            return "parse-error"
        return self.rule_id or ("directive" if self.line or self.severity == ERROR else None)


class File(Shape):
    file_path: str
    messages: list[Message]


def run(scope: Scope) -> Result:
    options = scope.options(Options)
    targets = scope.targets(options.targets, _suffixes(scope))
    # ESLint warns of each changed file that is not for it, and such a warning counts towards the limit.
    quiet = ["--no-warn-ignored"] if scope.changed and scope.argument("--max-warnings") and _is_flat(scope) else []
    output = scope.run("--format", "json", *quiet, *options.extra_args, *targets)
    return Result(
        [
            Finding(
                rule,
                "error" if each.fatal or each.severity == ERROR else "warning",
                each.message,
                file.file_path,
                each.line,
                each.column,
                each.end_line,
                each.end_column,
                discriminator=each.message,
                far_reaching=each.fatal,
            )
            for file in decode_amid(output.stdout, REPORT_START, list[File])
            for each in file.messages
            if (rule := each.rule())
        ]
    )


def fix(scope: Scope) -> None:
    options = scope.options(Options)
    scope.run("--fix", *options.extra_args, *scope.targets(options.targets, _suffixes(scope)))


def _is_flat(scope: Scope) -> bool:
    return ".eslintrc" not in (scope.config_file() or "")


def _suffixes(scope: Scope) -> tuple[str, ...]:
    """A flat config says which files are ESLint's. Under an older one, it parses any file that it is given."""
    if _is_flat(scope):
        return ("",)
    return tuple((scope.argument("--ext") or ".js,.jsx,.mjs,.cjs,.ts,.tsx,.vue").split(","))


CHECK = Check(
    "lint",
    "standard",
    run,
    Tool("eslint", "npm", loads_project=True),
    config_files=[
        *(f"eslint.config.{ending}" for ending in ("js", "mjs", "cjs", "ts", "mts", "cts")),
        *(f".eslintrc{ending}" for ending in (".js", ".cjs", ".yaml", ".yml", ".json", "")),
    ],
    needs_config=True,
    inherits_config=True,
    fix=fix,
)
