"""Programs that create, change, move or delete files."""

from __future__ import annotations

from sentience_engine.rules import acts
from sentience_engine.rules.scope import inside
from sentience_engine.rules.sensitive_paths import is_secret
from sentience_engine.rules.shell.command import Command, Output
from sentience_engine.rules.shell.readers import shows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.rules.shell.command import Handler

DATABASE_SUFFIXES = (".sqlite", ".sqlite3", ".db", ".duckdb")
FORMATTERS = "black isort rustfmt autopep8 yapf stylua dos2unix unix2dos"  # These rewrite files unless told not to.
CHECK_OPTIONS = "--check --check-only --diff"
FIX_OPTIONS = "--fix --write --in-place --apply --autocorrect --autocorrect-all -w -i"
BUILT_BESIDE = {"bin": "obj", "deps": "_build"}  # Build output only when removed together: .NET, Elixir.
FINDER_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")


def removes(command: Command) -> None:
    command.does("delete", "filesystem")
    recursive = command.name in ("rimraf", "del-cli") or command.has("-r -R --recursive")
    files = command.operands("-n -s" if command.name == "shred" else "")
    names = [file.rstrip("/").rpartition("/")[2] for file in files]
    outputs = [name for name, companion in BUILT_BESIDE.items() if companion in names]
    for file, name in zip(files, names, strict=True):
        built = name in outputs
        start = command.script.certainty.mark()
        command.remove(file, recursive and not built, folder=built or command.name == "rmdir")
        if command.name == "rmdir":
            command.script.removed_if_empty.add(command.path(file))
            command.script.certainty.may_fail(start)
        if file.endswith(DATABASE_SUFFIXES) and "prod" in file:
            command.risk("drop-data")


def creates(command: Command) -> None:
    command.does("write", "filesystem", "create")
    for file in command.operands("-m -d -t -r --mode"):
        command.write(file, "create", folder=command.name == "mkdir")
        if command.name == "touch":
            command.treats_as_file(file)
        if command.name == "mkdir" and not command.has("-p --parents"):
            command.script.made.add(command.path(file))


def makes_temporary(command: Command) -> None:
    command.does("write", "filesystem", "create")
    command.output = Output("/tmp/${mktemp}")


def overwrites(command: Command) -> None:
    for file in command.operands("-s --size"):
        command.write(file, download=bool(command.stdin.download))
        for secret in command.stdin.secrets:
            if secret in command.script.exposed:  # The copy stays, whatever follows in the pipe.
                command.risk("read-secrets", secret)
    command.output = command.stdin


def sets_attributes(command: Command) -> None:
    command.does("write", "filesystem")
    operands = command.operands()
    for file in operands if any(arg in ("-x", "-w", "-r") for arg in command.args) else operands[1:]:
        command.write(file)
        if command.has("-R") and command.path(file) in ("/", "/*", "/etc", "/usr", "/var", command.script.places.home):
            command.risk("change-system")


def copies(command: Command) -> None:
    """cp, mv, ln and install: sources, then where they go."""
    command.does("write", "filesystem", "create")
    sources = command.operands("-t --target-directory -S -m -o -g")
    folder = command.values("-t --target-directory")
    if command.name == "install" and command.has("-d"):
        return creates(command)
    if not folder and len(sources) < 2:
        return None
    target = folder[0] if folder else sources.pop()
    into = folder or len(sources) > 1 or target.endswith("/") or target in (".", "..", "~", "/tmp")
    for source in sources:
        name = source.rstrip("/").rpartition("/")[2]
        destination = f"{target}/{name}" if into or "*" in name else target
        if command.name == "mv":
            command.move_away(source)
        elif command.name == "ln":
            if inside(command.path(source), command.script.places.project):
                command.note(acts.LINK, command.path(destination))
        else:
            # A copy under a name that is just as secret, such as .env.bak, is as well kept as the original.
            copy = command.path(destination)
            command.read(source, shown=not is_secret(copy) or command.script.places.is_temporary(copy))
        command.write(destination, "create", command.has("-r -R") and not into, command.is_download(source))
    if not command.output.secrets or target != "/dev/stdout":
        command.output = Output()
    return None


def copies_blocks(command: Command) -> None:
    command.does("read", "filesystem")
    for arg in command.args:
        if arg.startswith("if="):
            command.read(arg[3:])
        elif arg.startswith("of="):
            command.write(arg[3:])


def archives(command: Command) -> None:
    if command.args and command.args[0][:1] != "-":
        command.args[0] = f"-{command.args[0]}"
    archive, folder = command.values("-f --file"), command.values("-C --directory")
    command.does("read", "filesystem")
    if command.has("-x --extract") and not command.has("-O --to-stdout"):
        _extracts_to(command, folder)
    elif command.has("-c -r -u --create --append"):
        for file in command.operands("-f -C -T -X --file --directory --exclude"):
            command.read("/".join([*folder[:1], file]) if file[:1] not in "/~" else file)
        for file in archive:
            command.write(file, "create")


def zips(command: Command) -> None:
    if "-x" in command.args:
        del command.args[command.args.index("-x") :]
    for index, file in enumerate(command.operands("-P")):
        command.read(file) if index else command.write(file, "create")


def unzips(command: Command) -> None:
    command.does("read", "filesystem")
    if not command.has("-l -t -p -v -Z"):
        _extracts_to(command, command.values("-d"))


def _extracts_to(command: Command, folders: list[str]) -> None:
    command.does("write", "filesystem", "create")
    for folder in folders:
        command.write(folder, "create", folder=True)


def compresses(command: Command) -> None:
    if command.has("-c -l -t --stdout") or not command.operands():
        return shows(command)
    for file in command.operands():
        command.write(file)
    return None


def converts(command: Command) -> None:
    """Media and document converters, which name their result with -o or last."""
    command.does("read", "filesystem")
    last = command.args[-1:] if command.name != "pandoc" and len(command.args) > 1 else []
    for file in command.values("-o --output") or last:
        if "." in file.rpartition("/")[2] and file not in command.values("-i"):
            command.write(file, "create")


def patches(command: Command) -> None:
    command.does("read" if command.has("--dry-run") else "write", "filesystem")


def formats(command: Command) -> None:
    """Linters and formatters, which run and may rewrite what they are given."""
    operands = command.operands("-c -l --config --select --ignore --ext --line-length --profile --exclude --style")
    by_default = command.name in FORMATTERS.split() or operands[:1] == ["format"]
    command.does("execute", "process")
    if (by_default and not command.has(CHECK_OPTIONS)) or command.has(FIX_OPTIONS):
        command.does("write", "filesystem")
        for file in operands:
            if "." in file.rpartition("/")[2][1:]:  # A folder says little about which files change.
                command.write(file)


def finds(command: Command) -> None:
    command.does("read", "filesystem")
    args = [arg for arg in command.args if arg not in ("-H", "-L", "-P", "-E")]
    start = next((index for index, arg in enumerate(args) if arg[:1] in "-(!"), len(args))
    end = next((index for index, arg in enumerate(args) if arg in FINDER_ACTIONS), len(args))
    tests = args[start:end]
    patterns = [
        tests[index + 1].lstrip("*/") if "path" in test else tests[index + 1]
        for index, test in enumerate(tests[:-1])
        if test in ("-name", "-iname", "-path", "-ipath")
        and tests[index - 1 : index] not in (["-not"], ["!"])
        and tests[index + 2 : index + 4] != ["-prune", "-o"]
    ]
    shallow = command.values("-maxdepth") == ["1"]
    depth = "" if shallow else "**/"
    names = [f"{root}/{depth}{pattern}" for root in args[:start] or ["."] for pattern in patterns or ["*"]]
    if "-empty" in tests:  # Nothing is lost with an empty file or folder.
        names = [f"{root}/${{empty_scratch}}" for root in args[:start] or ["."]]
    if "-delete" in args:
        for name in names:
            command.remove(name)
    action: list[str] = []
    for arg in [*args[end:], ";"]:
        if arg not in (";", "+"):
            action.append(arg)
            continue
        if action and action[0] in FINDER_ACTIONS:
            for name in names:
                command.run([word.replace("{}", name) for word in action[1:]])
        action = []
    if end == len(args):
        command.output = Output(names=names)


def finds_quickly(command: Command) -> None:
    """fd, read as the `find` that it stands for."""
    cut = next((i for i, arg in enumerate(command.args) if arg in ("-x", "-X", "--exec", "--exec-batch")), None)
    action = [] if cut is None else ["-exec", *(arg for arg in command.args[cut + 1 :] if arg != "{}"), "{}"]
    command.args = command.args[:cut]
    pattern, *roots = command.operands("-e -t -d -E --extension --type --exclude") or ["*"]
    name = next((f"*.{extension}" for extension in command.values("-e --extension")), pattern.strip("^$"))
    command.run(["find", *roots, "-name", name.replace("\\", ""), *action])


def handles_keys(command: Command) -> None:
    """openssl, gpg and ssh-keygen."""
    command.does("execute" if command.args[:1] in (["rand"], ["s_client"]) else "read", "process")
    private = command.args[:1] in (["rsa"], ["pkey"], ["ec"], ["pkcs12"], ["enc"], ["base64"])
    for file in command.values("-in"):
        command.read(file, shown=private and not command.has("-pubout -pubin -check -modulus"))
    if command.has("--export-secret-keys --export-secret-key --export-secret-subkeys"):
        command.risk("show-secrets")
    if command.name == "gpg" and command.has("-d --decrypt") and not command.has("-o --output"):
        command.output = Output(secrets=[str(command)])
    if command.name == "ssh-keygen" and not command.has("-l -y -F"):
        command.does("write", "filesystem", "create")
        for file in command.values("-f"):
            command.write(file, "create")
    for file in command.values("-out -keyout --output"):
        command.write(file, "create")


PROGRAMS: dict[str, Handler] = {
    "rm rmdir unlink shred rimraf del-cli trash trash-put": removes,
    "mkdir touch mkfifo": creates,
    "mktemp": makes_temporary,
    "tee sponge truncate": overwrites,
    "chmod chown chgrp chattr setfacl": sets_attributes,
    "cp mv ln install ditto": copies,
    "dd": copies_blocks,
    "tar gtar bsdtar": archives,
    "zip": zips,
    "unzip": unzips,
    "gzip gunzip bzip2 bunzip2 xz unxz zstd": compresses,
    "ffmpeg convert magick pandoc pdftotext sox cwebp rsvg-convert": converts,
    "patch rename split": patches,
    f"{FORMATTERS} ruff prettier eslint biome stylelint gofmt goimports clang-format shfmt rubocop autoflake": formats,
    "find": finds,
    "fd fdfind": finds_quickly,
    "openssl gpg ssh-keygen": handles_keys,
}
