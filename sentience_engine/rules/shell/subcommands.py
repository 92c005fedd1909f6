"""Judges programs that take a verb, such as `npm publish` and `kubectl delete`, from `subcommand_tables`."""

from __future__ import annotations

from sentience_engine.rules import acts
from sentience_engine.rules.sensitive_paths import words
from sentience_engine.rules.shell.command import Command, Output
from sentience_engine.rules.shell.interpreters import judge_task, run_code, run_program
from sentience_engine.rules.shell.jvm_builds import JVM_BUILDS, judge_jvm_build
from sentience_engine.rules.shell.network import is_production, is_site, run_evident_statements, run_statements
from sentience_engine.rules.shell.subcommand_tables import (
    CLOUD,
    CLOUD_VERBS,
    COMMON_VERBS,
    GLOBAL_VALUED,
    RUNNER_VALUED,
    TOOLS,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.rules.shell.command import Handler

    Phrase = tuple[list[str], str, str]  # its words, the option that it needs, its meaning

# meaning -> (operation, rule)
MEANINGS = {
    "read": ("read", ""),
    "secret": ("read", ""),
    "execute": ("execute", ""),
    "write": ("write", ""),
    "send": ("write", ""),
    "delete": ("delete", ""),
    "publish": ("write", "publish"),
    "force": ("write", "force-push"),
    "discard": ("write", "discard-work"),
    "drop": ("delete", "drop-data"),
    "system": ("write", "change-system"),
    "settings": ("write", "edit-settings"),
    "records": ("write", "edit-records"),
}
REHEARSALS = "--dry-run --dryrun --simulate --what-if --help --syntax-check --list-tasks"
LOOKING = ("list", "describe", "get-", "status", "logs")
SECRET_SETTINGS = ("_authtoken", "_token", "_password", "_secret", "_auth", "_secret_key", "_private_key")
CHANGES = words("apply create drain edit patch push restart sync update upgrade")
ADDING_VERBS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "add install i"),
    **dict.fromkeys(("uv", "poetry", "pdm", "rye", "pixi", "cargo", "bundle", "deno", "flutter", "dart"), "add"),
    "pipenv": "install",
    "go": "get",
    "dotnet": "add",
    "composer": "require",
}
ADDING_VALUED = "-F -p -r -w -G --features --filter --group --optional --package --prefix --registry --version"
FARTHEST_VERB = 6  # Values of unknown options may stand before the verb.

_keys = {name: names for names in TOOLS for name in names.split()}
_phrases: dict[str, dict[str, list[Phrase]]] = {}


def judge_verb(command: Command) -> None:
    domain, default, _ = TOOLS[_keys[command.name]]
    meaning, end = _find_verb(command, domain)
    if not meaning and domain == CLOUD and run_evident_statements(command):
        return None
    meaning, rest = meaning or default, command.args[end:]
    if meaning in ("run", "remote"):
        return _run_inner(command, rest, meaning == "remote")
    if command.has(REHEARSALS) and not {"--dry-run=none", "--dry-run=false"} & set(command.args):
        return command.does("read", domain)
    if meaning == "task":
        _run_tasks(command, rest)
    elif meaning == "code":
        run_code(command, "\n".join(arg.removeprefix("--execute=") for arg in [*rest, command.stdin.text]))
    elif meaning == "sql":
        run_statements(command, ";".join(arg.removeprefix("--command=") for arg in rest))
    elif meaning == "api":
        method = command.values("-X --method") or ["POST" if command.has("-f -F --field --input") else "GET"]
        command.run(["curl", "-X", "GET" if "graphql" in rest else method[0], command.name])
        if "force=true" in rest and any("/git/refs/" in arg for arg in rest):
            command.risk("force-push")
    elif meaning == "copy":
        _copy(command, rest, domain)
    else:
        apply_meaning(command, meaning, domain, rest)
        _note_dependencies(command, command.args[:end], rest)
    return None


def _note_dependencies(command: Command, verb: list[str], rest: list[str]) -> None:
    """Packages that are added to the project's own list. `pip install` changes no such list."""
    if "".join(verb[-1:]) not in ADDING_VERBS.get(command.name, "").split() or "pip" in verb:
        return
    own = Command(command.script, [command.name, *rest], command.stdin)
    if command.has("-g --global") or command.script.places.is_temporary(command.script.cwd):
        return
    for name in own.operands(ADDING_VALUED):
        if command.name == "dotnet" and (name == "package" or "package" not in rest or name.endswith("proj")):
            continue  # `dotnet add [PROJECT] package NAME`
        if not name.startswith((".", "/", "$")):
            command.note(acts.DEPENDENCY, name)


def _find_verb(command: Command, domain: str) -> tuple[str, int]:
    """The meaning of the earliest and longest phrase, and where the arguments after it start."""
    phrases = _phrases_of(_keys[command.name])
    args = command.args
    operands = [(i, arg) for i, arg in enumerate(args) if arg[:1] != "-" and not (i and args[i - 1] in GLOBAL_VALUED)]
    del operands[FARTHEST_VERB:]
    said = [arg for _, arg in operands]
    for _, option, meaning in phrases.get("", ()):
        if command.has(option):
            return meaning, 0
    for position, word in enumerate(said):
        for wanted, option, meaning in phrases.get(word, ()):
            given = [arg.partition("/")[0] for arg in said[position : position + len(wanted)]]
            if given == wanted and (not option or command.has(option)):
                return meaning, operands[position + len(wanted) - 1][0] + 1
        if word == "deploy" and any(later.startswith(LOOKING) for later in said[position + 1 : position + 3]):
            continue  # `gcloud deploy releases list` names a service.
        if domain == CLOUD:  # describe-instances, apps:destroy
            word = word.rpartition(":")[2].partition("-")[0]
            if meaning := CLOUD_VERBS.get(word, ""):
                return meaning, operands[position][0] + 1
        if domain != "process" and word in COMMON_VERBS:
            return COMMON_VERBS[word], operands[position][0] + 1
    return "", 0


def _phrases_of(key: str) -> dict[str, list[Phrase]]:
    """A tool's phrases by their first word, the most specific first. Built on first use, for a quick start."""
    if key not in _phrases:
        index: dict[str, list[Phrase]] = {}
        listed = [(text.split(), meaning) for meaning, texts in TOOLS[key][2].items() for text in texts.split(",")]
        for parts, meaning in sorted(listed, key=lambda entry: -len(entry[0])):
            wanted = [part for part in parts if part[0] != "-"]
            index.setdefault("".join(wanted[:1]), []).append((wanted, " ".join(parts[len(wanted) :]), meaning))
        _phrases[key] = index
    return _phrases[key]


def apply_meaning(command: Command, meaning: str, domain: str, rest: list[str]) -> None:
    if meaning == "test":
        return command.tests()
    operation, rule = MEANINGS[meaning]
    command.does(operation, "process" if operation == "execute" and domain == "packages" else domain)
    if rule:
        command.risk(rule)
    if meaning == "write" and domain in (CLOUD, "unknown") and _changes_production(command):
        command.risk("publish")
    if (meaning == "read" and _names_secret(command.args)) or (meaning == "secret" and not _lists_only_names(command)):
        command.output = Output(secrets=[str(command)])
    elif meaning in ("send", "publish"):
        files = [] if "secret" in command.args or meaning == "publish" else [a for a in rest if " " not in a]
        command.send(
            "unknown", command.secrets_among(files) or (command.stdin.secrets if "gist" in command.args else ())
        )
    return None


def _changes_production(command: Command) -> bool:
    local = "config" in command.args or command.name.startswith(("docker", "podman"))
    return not local and not CHANGES.isdisjoint(command.args) and any(map(is_production, command.args))


def _lists_only_names(command: Command) -> bool:
    """`kubectl get secrets -o name`, or a template that picks only from their metadata."""
    form = "".join(command.values("-o --output"))
    return form in ("name", "wide") or (".metadata" in form and "data" not in form.replace("metadata", ""))


def _names_secret(args: list[str]) -> bool:
    """`npm config get //host/:_authToken`, `terraform output db_password`."""
    return ("get" in args or "output" in args) and args[-1].lower().endswith(SECRET_SETTINGS)


def _run_inner(command: Command, rest: list[str], remote: bool) -> None:
    """`uv run CMD` here; `docker exec NAME CMD` and `kubectl exec POD -- CMD` elsewhere."""
    if "--" in rest and (remote or rest[0][:1] == "-"):
        inner = rest[rest.index("--") + 1 :]
    else:
        own = Command(command.script, [command.name, *rest], command.stdin)
        inner = own.split(RUNNER_VALUED, skip=remote)
    if not inner or inner[0][:1] == "-" or (remote and "run" in command.args[: -len(rest)]):
        command.does("execute", "process")
    if inner and inner[0][:1] != "-":
        command.run(inner, remote=remote)


def _run_tasks(command: Command, rest: list[str]) -> None:
    """make targets and package scripts. `yarn jest` and `pnpm prisma` may also name a program."""
    own = Command(command.script, [command.name, *rest], command.stdin)
    names = own.operands("-C -f -F -w --filter --prefix --cwd --dir --workspace --file -pl")
    if command.name in ("yarn", "pnpm", "bun"):
        if not names:
            return command.does("write", "packages")
        if names[0] == "-" or "://" in names[0]:
            return run_program(command, names[0], [])
        if names[0] in _keys or names[0] in ("jest", "vitest", "mocha", "rimraf", "eslint", "prettier"):
            return command.run(rest[rest.index(names[0]) :])
    command.does("execute", "process")
    if command.name in JVM_BUILDS:
        return judge_jvm_build(command, rest)
    for name in names if command.name in ("make", "gmake", "rake", "turbo") else names[:1]:
        # `make release` is usually just an optimised build.
        if "=" not in name and not (name == "release" and command.name == "make"):
            judge_task(command, name, rest)
    return None


def _copy(command: Command, rest: list[str], domain: str) -> None:
    """To or from a bucket."""
    own = Command(command.script, [command.name, *rest], command.stdin)
    valued = "-c -n --exclude --include --profile --region --acl --cache-control --content-type"
    *sources, target = own.operands(valued) or [""]
    here = [source for source in sources if ":" not in source]
    if ":" in target:
        command.does("write", domain)
        command.send("unknown", command.secrets_among(here) or (command.stdin.secrets if "-" in here else ()))
        if command.has("--delete -d --delete-unmatched-destination-objects") or "public-read" in rest or is_site(here):
            command.risk("publish")
    else:
        command.does("read", domain)
        command.write(target, "create", download=True)
        if target == "-":
            command.output = Output(download=" ".join(sources))
        for secret in command.secrets_among([source.rpartition(":")[2] for source in sources]):
            command.risk("read-secrets", secret)


PROGRAMS: dict[str, Handler] = dict.fromkeys(TOOLS, judge_verb)
