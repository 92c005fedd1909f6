"""Programs that mostly only look, and the shell's own small commands."""

from __future__ import annotations

import re

from sentience_engine.rules.shell.command import NOTHING, Command, Output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.rules.shell.command import Handler

# Options that take a value, so that the value is not mistaken for a file.
VALUED = {
    "head": "-n -c",
    "tail": "-n -c",
    "cut": "-d -f -c -b",
    "sort": "-o -k -t -S -T --output",
    "column": "-s -c",
    "base64": "-w -o",
    "diff": "-x -U -I --exclude",
    "paste": "-d",
    "xxd": "-l -s -c -g",
    "iconv": "-f -t -o",
}
SEARCH_VALUED = """-e -f -A -B -C -m -g -t -T -d --regexp --file --glob --iglob --type --include --exclude --exclude-dir
    --max-count --context --max-depth"""
SEARCH_QUIET = "-q -l -L -c --quiet --count --files --files-with-matches --files-without-match"
SECRET_PATTERNS = ("token", "secret", "passw", "key", "credential", "aws")


def looks(command: Command) -> None:
    command.does("read", "process")


def nothing(command: Command) -> None:
    """Changes only the shell's own state."""


def lists(command: Command) -> None:
    command.does("read", "filesystem")
    names = command.operands() or ["."]
    command.output = Output(names=[n if "*" in n or command.has("-d") else f"{n}/*" for n in names])


def measures(command: Command) -> None:
    command.does("read", "filesystem")
    if not command.operands():
        command.conceals()
    for file in command.operands("-a -c -f" if command.name in ("shasum", "stat") else ""):
        command.read(file, shown=False)


def shows(command: Command, files: list[str] | None = None) -> None:
    """Prints files, or else its input, perhaps transformed."""
    command.does("read", "filesystem")
    valued = VALUED.get(command.name, "")
    if command.name in ("base64", "base32", "xxd") and command.has("-d -D --decode -r"):
        command.script.has_decoded = True
    files = command.operands(valued) if files is None else files
    if command.name == "cut" and command.values("-d") == ["="] and command.values("-f") == ["1"]:
        return _shows_no_values(command, files)
    for file in files:
        command.read(file)
        if command.name in ("cat", "head", "tail"):
            command.treats_as_file(file)
    if not files or "-" in files:
        given = command.stdin
        text = given.text if command.name == "cat" else ""
        command.output = command.output.then(
            Output(text, given.names, given.secrets, given.download, given.environment)
        )
    for file in command.values("-o --output") if "-o" in valued.split() else ():
        command.write(file, download=bool(command.output.download))
    return None


def _shows_no_values(command: Command, files: list[str]) -> None:
    """Prints a count, or the names of settings, which is the careful way to look at a secrets file."""
    command.does("read", "filesystem")
    for file in files:
        command.read(file, shown=False)
    if not files:
        command.conceals()


def searches(command: Command) -> None:
    patterns, files = command.values("-e --regexp -f --file"), command.operands(SEARCH_VALUED)
    if not patterns and not command.has("--files"):
        patterns, files = files[:1], files[1:]
    if command.has(SEARCH_QUIET) or (command.has("-o") and patterns and all(map(_is_name_pattern, patterns))):
        _shows_no_values(command, files)
        command.output = Output(names=[f"{file}/**/${{match}}" for file in files or ["."]])
        return
    shows(command, files)
    for secret in command.secrets_among([glob for glob in command.values("--include -g --glob") if glob[:1] != "!"]):
        command.risk("read-secrets", secret)
    wanted = " ".join(patterns).lower()
    if command.stdin.environment and not command.has("-v"):
        asks = any(word in wanted for word in SECRET_PATTERNS)
        command.output = Output(secrets=[f"env | {command}"]) if asks else NOTHING


def _is_name_pattern(pattern: str) -> bool:
    return bool(re.fullmatch(r"\^\w*(?:\[(?:[A-Za-z0-9_-]+|\^#?=#?)\](?:\*|\\?\+)?)*=?", pattern))


def _drops_values(name: str, program: str) -> bool:
    if name in ("jq", "yq"):
        last = program.rpartition("|")[2].strip()
        return last in ("keys", "keys[]", "keys_unsorted", "length") or last.endswith(".metadata.name")
    if name.endswith("sed"):
        return program.startswith(("=.*", "=.+"), 2) and "&" not in program and program[:1] == "s"
    return "".join(program.split()).endswith("{print$1}")


def edits_stream(command: Command) -> None:
    """sed, awk, jq and yq: a program, then files, which are changed only on request."""
    name = command.name
    if name in ("jq", "yq"):
        for index in reversed([i for i, arg in enumerate(command.args) if arg in ("--arg", "--argjson")]):
            del command.args[index : index + 3]
    script_options = "-e -f --expression --file" if name.endswith("sed") else "-f"
    files = [word for word in command.operands(f"{script_options} -v -F --indent") if word not in ("", "inplace")]
    if name == "yq" and files[:1] in (["e"], ["eval"]):
        del files[0]
    if name.endswith("sed") and files[:1] in ([".bak"], [".orig"]):
        del files[0]
    programs = command.values(script_options)
    if not programs and not (name == "yq" and len(files) == 1):
        programs, files = files[:1], files[1:]
    if command.has("-i --in-place --inplace") or any(arg.startswith(("-i", "-Ei")) for arg in command.args):
        command.does("write", "filesystem")
        for file in files:
            command.write(file)
    elif any(_drops_values(name, each) for each in programs) and ("awk" not in name or command.values("-F") == ["="]):
        _shows_no_values(command, files)
    else:
        shows(command, files)
    if "awk" in name:
        for program in programs:
            if ">" in program and re.search(r"\bprintf?\b[^;{}]{0,200}>", program):  # `print > "file"`
                command.does("write", "filesystem")


def prints(command: Command) -> None:
    args = command.args[1:] if command.args[:1] in (["-n"], ["-e"]) else command.args
    if command.name == "printf" and len(args) > 1 and args[0] in ("%s", "%s\\n"):
        args = args[1:]
    text = " ".join(args).replace("\\n", "\n")
    command.output = Output(text).then(command.script.carried(text))


def environment(command: Command) -> None:
    command.does("read", "process")
    names = command.operands()
    command.output = command.script.carried("".join(f"${{{n}}}" for n in names)) if names else Output(environment=True)


def changes_folder(command: Command) -> None:
    folder = "-" if command.name == "popd" else (command.operands() or ["~"])[0]
    command.script.change_folder(command.script.variables.get("OLDPWD", "-") if folder == "-" else folder)


def working_folder(command: Command) -> None:
    command.output = NOTHING if command.script.lost else Output(command.script.cwd)


def reads_line(command: Command) -> None:
    for name in command.operands("-p -d -t -n -u"):
        command.script.variables[name] = next(iter(command.stdin.names), "${line}")


PROGRAMS: dict[str, Handler] = {
    """ps pgrep pstree pidof top htop lsof netstat ss df du free uptime uname whoami id groups who w last date cal which
    whereis type whatis man apropos nproc arch sw_vers lscpu lsblk lsusb lspci lsmod lsb_release locale getconf getent
    vmstat iostat vm_stat dmesg journalctl nvidia-smi system_profiler history jobs tty hostname ifconfig
    basename dirname tldr help fuser smartctl lshw dmidecode sensors iotop lslocks namei sar mpstat c++filt mediainfo
    realpath readlink seq expr bc sleep tree eza exa cloc tokei scc ldd otool nm objdump readelf pkg-config apt-cache
    dpkg-query locate mdfind pbpaste uuidgen identify ffprobe pdfinfo zipinfo findmnt blkid getfacl lsattr""": looks,
    ": true false test [ unset shift exit return break continue wait alias unalias hash umask ulimit shopt clear "
    "disown let yes getopts dirs export local declare then do done fi else": nothing,
    "ls dir": lists,
    "wc stat file cmp md5 md5sum shasum sha1sum sha256sum sha512sum cksum": measures,
    """cat tac head tail less more bat batcat nl od xxd hexdump strings base64 base32 cut sort uniq rev paste column
    fold fmt diff sdiff comm join expand zcat zless bzcat xzcat iconv shuf xmllint json.tool xmlstarlet
    csvlook csvcut""": shows,
    "tr envsubst": lambda command: shows(command, []),
    "grep egrep fgrep zgrep rg ag ack ugrep": searches,
    "sed gsed awk gawk mawk jq yq": edits_stream,
    "echo printf": prints,
    "printenv": environment,
    "set": lambda command: nothing(command) if command.args else environment(command),
    "cd pushd popd": changes_folder,
    "mount": lambda command: command.does("write" if command.operands("-t") else "read", "process"),
    "pwd": working_folder,
    "read": reads_line,
}
