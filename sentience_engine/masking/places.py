"""Secrets that are known by their place: in an address, a header, a statement or a program's option."""

from __future__ import annotations

from sentience_engine.masking.scanning import VALUE, Hints, Secret, compiled
from sentience_engine.masking.values import PASSWORD, is_harmless, looks_like_password, looks_random

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterator

_RANDOM = "secret"  # a kind that counts only when its value looks random
_QUOTED = rf"(?=\\?['\"]){VALUE}"
_ECHOED = r"(?:echo|printf) (?:-n |['\"]?%s(?:\\n)?['\"]? )?"
_READS_SECRET = (
    r"sudo -k?S|-stdin\b|--with-token|secrets? (?:put|create|set|versions add)|env add \w{0,40}(?:KEY|TOKEN|SECRET)"
)
_PAIR = r"\(\s{0,20}['\"][^'\"\n]{1,80}['\"],\s{0,20}"
_ADDRESS_PASSWORD = (
    r"://[^\s:/'\"\[]{0,200}+:(?!\d{1,5}[/?#])([^\s'\"]{1,1000}?)@(?![^\s/@'\"]{0,200}+@|\w{0,40}/\w{1,40}@)"
)

# The hints of which a text must hold one, the kind, and a pattern whose last group is the secret.
_PLACES = (
    ("@tcp(|@unix(", PASSWORD, r":([^\s:'\"]{1,200})@(?:tcp|unix)\("),
    ("jdbc:oracle", PASSWORD, r"jdbc:oracle:\w{1,9}:\w{1,80}/([^\s@'\"]{1,200})@"),
    ("sqlplus |expdp |impdp ", PASSWORD, r"(?:sqlplus|expdp|impdp) (?:-\w )?\w{1,80}/([^\s@'\"]{1,200})"),
    ("pgpass|:5432:", PASSWORD, r":(?:[56]\d{3}|\*):[a-z*][\w*-]{0,63}:[a-z*][\w.*-]{0,63}:([^\s'\"]{1,200})"),
    ("hooks.slack|hooks.zapier", "webhook address", r"hooks\.(?:slack|zapier)\.com/[a-z]{1,20}/([\w/-]{20,})"),
    (".com/api/webhooks/", "webhook address", r"/api/webhooks/\d{1,30}/([\w-]{20,})"),
    ("/incomingwebhook/", "webhook address", r"/IncomingWebhook/([\w/-]{20,})"),
    (
        "infura.io|alchemy.com|alchemyapi.io|quiknode",
        _RANDOM,
        r"(?:\.io/v[23]|alchemy\.com/v2|quiknode\.pro)/([\w-]{20,})",
    ),
    ("sig=|signature=|appid=|jwt=", _RANDOM, r"(?i)[?&](?:sig|[\w-]{0,9}signature|appid|jwt)=([\w%.~+/=-]{16,})"),
    ("?code=|&code=", _RANDOM, r"[?&]code=([\w%.~+/=-]{16,})"),
    ("phpsessid=|jsessionid=|connect.sid=", _RANDOM, r"(?:PHPSESSID|JSESSIONID|connect\.sid)=([\w%.+/-]{16,})"),
    (
        "authorization:|authorization=|authorization\"|authorization'|authorization\\|authorization =",
        "authorization header",
        r"(?:uthorization|UTHORIZATION)\\?['\"]?\]?[ \t]{0,9}[:=,][ \t]{0,9}\\?['\"]?"
        r"(?:(?i:basic|token|bot|api-?key|key|negotiate|ntlm|ssws)[ \t]+|(?=[a-zA-Z]{0,40}\d)(?=[\w.-]{20}))"
        r"([\w.~+/=:|-]{8,}+)(?!\()",
    ),
    ("bearer ", "bearer token", r"(?:earer|EARER)[ \t]+(?=[A-Za-z._-]{0,40}\d|[A-Za-z]{20})([\w.~+/=|-]{8,})"),
    ("basic auth", PASSWORD, r":([^\s:'\"`]{6,200})`? (?:for|as|with|via) (?:the |HTTP )?[Bb]asic"),
    ("identified by|identified with", PASSWORD, rf"(?i)identified (?:with \w{{1,40}} )?by {_QUOTED}"),
    (" password '", PASSWORD, rf"(?i)\b(?:with|encrypted|login|(?:user|role) \S{{1,80}}) password {_QUOTED}"),
    ("securestring", PASSWORD, rf"SecureString (?:-String )?{_QUOTED}"),
    ("netrc|machine ", PASSWORD, r"login \S{1,100}\s{1,20}password (\S{1,200})"),
    ("requirepass|masterauth", PASSWORD, rf"(?:requirepass|masterauth) {VALUE}"),
    ("chpasswd", PASSWORD, r"echo ['\"]?\w{1,40}:([^\s'\"]{1,200})['\"]? ?\| ?(?:sudo )?chpasswd"),
    (
        "sudo -s|sudo -ks|-stdin|--with-token|secret put|secret create|secrets create|secret set|versions add|env add",
        PASSWORD,
        rf"{_ECHOED}(?=[^|\n]{{1,300}}+\|[^|\n;&]{{0,200}}?(?:{_READS_SECRET})){VALUE}",
    ),
    ("-stdin <<<|-token <<<", PASSWORD, rf"<<< ?(?:(?<=-stdin <<< )|(?<=with-token <<< )){VALUE}"),
    (".login(", PASSWORD, rf"\.login{_PAIR}{_QUOTED}"),
    ("auth=(|auth = (", PASSWORD, rf"auth ?= ?{_PAIR}{_QUOTED}"),
    ("basicauth(|networkcredential(", PASSWORD, rf"(?:Auth|Credential){_PAIR}{_QUOTED}"),
    ("://", PASSWORD, _ADDRESS_PASSWORD),
    ("://", _RANDOM, r"://(?<!ssh://)([\w-]{20,200}+)(?::x-oauth-basic|:)?@"),
    ("rabbitmqctl", PASSWORD, rf"rabbitmqctl (?:add_user|change_password) \S{{1,80}} {VALUE}"),
)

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
    ("http -a|https -a|xh -a", rf"-a {_USER}"),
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
    ("vault login ", r"(?<=login )(?![a-z]+\b)"),
)
_COOKIES = r"(?i)(?:cookie\\?['\"]?: ?|(?:--cookie| -b)[ =])\\?['\"]?[\w.-]{1,80}=(?:; ?|[^\s'\"\\])++"
_COOKIE_HINTS = ("cookie:", 'cookie"', "cookie'", "--cookie", "curl ")

_PLACES_BY_HINT: dict[str, list[tuple[str, str]]] = {}
for _hints, _kind, _pattern in _PLACES:
    for _hint in _hints.split("|"):
        _PLACES_BY_HINT.setdefault(_hint, []).append((_kind, _pattern))
_PROGRAMS = {start: option for starts, option in _OPTIONS for start in starts.split("|")}
HINTS = frozenset([*_PLACES_BY_HINT, *_PROGRAMS, *_COOKIE_HINTS])


def find(text: str, hints: Hints) -> Iterator[Secret]:
    if HINTS.isdisjoint(hints):
        return
    for found, kind in _matches(text, hints):
        start, end = found.span(found.lastindex or 0)
        value = text[start:end]
        if not is_harmless(value, kind) and (kind != _RANDOM or looks_random(value)):
            yield start, end, kind


def _matches(text: str, hints: Hints) -> Iterator[tuple[re.Match[str], str]]:
    for hint, starts in hints.items():
        if hint == "://" and "@" not in text:
            continue
        for kind, pattern in _PLACES_BY_HINT.get(hint, ()):
            yield from ((found, kind) for found in compiled(pattern).finditer(text))
        if hint in _PROGRAMS:
            yield from ((found, PASSWORD) for found in _option_values(text, starts, _PROGRAMS[hint]))
        if hint in _COOKIE_HINTS and (hint != "curl " or " -b " in text):
            yield from ((found, "cookie") for found in _cookie_values(text))


def _option_values(text: str, commands: list[int], option: str) -> Iterator[re.Match[str]]:
    done = 0
    for start in commands:
        before = text[max(start - 2, 0) : start]
        if start < done or (before[-1:].isalnum() and before.isascii() and before != "\\n"):
            continue
        command = compiled(_ARGUMENTS).match(text, start)
        done = command.end() if command else start
        yield from compiled(rf"\s{option}(?!-){VALUE}").finditer(text, start, done)


def _cookie_values(text: str) -> Iterator[re.Match[str]]:
    for cookies in compiled(_COOKIES).finditer(text):
        for found in compiled(r"=([^;\s]{6,}+)").finditer(text, *cookies.span()):
            if looks_random(found[1]) or looks_like_password(found[1]):
                yield found
