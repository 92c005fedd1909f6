"""Secrets among a program's arguments, where an option such as -p means a password only to some programs."""

from __future__ import annotations

from sentience_engine.masking.scanning import VALUE, Hints, Secret, compiled
from sentience_engine.masking.values import API_KEY, PASSWORD, is_harmless, looks_like

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The rest of one command.
_ARGUMENTS = r"""(?:"[^"]*+"|'[^']*+'|\\\r?\n|[^\n;|&])*+"""
_USER = r"['\"]?[^\s:'\"]{0,200}:"
# Options that take a password only in some programs: how the command starts, and the option.
_OPTIONS = (
    (
        "mysql |mysqldump |mysqladmin |mysqlimport |mysqlsh |mariadb |mariadb-dump |mariadb-admin ",
        r"-p(?!rint|rune|ath\b|erm\b|\d+:\d)",
    ),
    ("curl ", rf"(?:-[a-zA-Z]{{0,5}}[uU] ?|--(?:proxy-)?user[ =]){_USER}"),
    ("http -a|https -a|xh -a|http --auth", rf"(?:-a|--auth) {_USER}"),
    ("docker login |podman login |skopeo login |registry login |oras login |az login |oc login |cf login ", "-p[ =]?"),
    ("mongo |mongosh |mongodump |mongorestore |mongoexport |mongoimport |twine |cypher-shell ", "-p ?"),
    ("sshpass -p", r"(?<=sshpass\s)-p ?"),
    ("redis-cli |valkey-cli ", "(?:-a|AUTH) "),
    ("sqlcmd |ipmitool |mosquitto_pub |mosquitto_sub |zip |unzip ", "-P ?"),
    ("7z |7za |unrar ", "-p"),
    ("ldapsearch |ldapadd |ldapmodify |ldapdelete |ldapwhoami |add-generic-password |add-internet-password ", "-w "),
    ("htpasswd ", r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:\S{1,200} ){1,2}"),
    ("keytool |jarsigner ", "-[a-z]{0,4}(?:store|key)pass "),
    ("ssh-keygen ", "-[NP] "),
    ("openssl ", r"(?:-[kK] |-pass(?:in|out|word)? ['\"]?pass:)"),
    ("smbclient |rpcclient ", r"-U ?['\"]?[^\s%]{1,80}%"),
    ("lftp ", r"-u ['\"]?[^\s,]{1,80},"),
    ("gh secret set ", "(?:-b|--body)[ =]"),
    ("keyvault secret set ", "--value "),
    ("ssm put-parameter ", r"--value (?:(?=[^\n]{0,500}SecureString)|(?<=SecureString --value ))"),
    ("secretsmanager ", r"--secret-string[ =](?!['\"]?\{)"),
    ("useradd |usermod |snowsql ", "-p "),
    ("xfreerdp ", "/p:"),
    ("net user ", r"(?<=user )\S{1,80} (?![/*])"),
    ("mc alias set ", r"https?://\S{1,200} \S{1,80} "),
    ("rabbitmqctl ", r"(?:add_user|change_password) \S{1,80} "),
    ("sudo -s ", r"-S [^<\n]{0,200}+<<< ?"),
)
# Programs that take a key as one of their arguments, and the only random one.
_TAKE_A_KEY = "vault login |cargo login |doctl auth |snyk auth |nuget push |vercel -t |-dsonar.login"
# A program's name followed by these is part of a sentence.
_PROSE = r"(?:[a-z]++,? ){3}"

_PROGRAMS = {start: (PASSWORD, rf"\s{option}") for starts, option in _OPTIONS for start in starts.split("|")}
_PROGRAMS.update(dict.fromkeys(_TAKE_A_KEY.split("|"), (API_KEY, r"[\s=]")))
HINTS = frozenset(_PROGRAMS)


def find(text: str, hints: Hints) -> Iterator[Secret]:
    for program in HINTS.intersection(hints):
        kind, option = _PROGRAMS[program]
        for command in _commands(text, program, hints[program]):
            for found in compiled(rf"{option}(?!-){VALUE}").finditer(text, *command):
                start, end = found.span(found.lastindex or 0)
                value = text[start:end]
                if not is_harmless(value, kind) and (kind == PASSWORD or looks_like(value, kind)):
                    yield start, end, kind


def _commands(text: str, program: str, starts: list[int]) -> Iterator[tuple[int, int]]:
    done = 0
    for start in starts:
        before = text[max(start - 2, 0) : start]
        is_inside_word = before[-1:].isalnum() and before.isascii() and before != "\\n"
        if start < done or is_inside_word or compiled(_PROSE).match(text, start + len(program)):
            continue
        if command := compiled(_ARGUMENTS).match(text, start):
            done = command.end()
            yield start, done
