"""Secrets that are known by their place: in an address, a header, a statement, a call or a pipe."""

from __future__ import annotations

from sentience_engine.masking.scanning import VALUE, Hints, Secret, compiled
from sentience_engine.masking.values import PASSWORD, is_harmless, looks_like

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterator

_NEAR = 600  # how far from its hint a pattern may begin, or need to look
_QUOTED = rf"(?=\\?['\"]){VALUE}"
_ECHOED = r"(?:echo|printf) (?:-n |['\"]?%s(?:\\n)?['\"]? )?"
_READS_SECRET = (
    r"sudo -k?S|-stdin\b|--with-token|secrets? (?:put|create|set|versions add)|env add \w{0,40}(?:KEY|TOKEN|SECRET)"
)
_ARGUMENTS = r"(?:[^,()\n]{1,100}+, ?){1,3}?"
_LOGIN = "login|log in|sign in|creds|credentials"
_PAIR = r"\(\s{0,20}['\"][^'\"\n]{1,80}['\"],\s{0,20}"
_ADDRESS_PASSWORD = (
    r"://[^\s:/'\"\[]{0,200}+:(?!\d{1,5}[/?#])([^\s'\"]{1,300}?)@(?!sha256:|[^\s/@'\"]{0,200}+@|\w{0,40}/\w{1,40}@)"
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
        "authorization:|authorization=|authorization\"|authorization'|authorization\\|authorization =",
        "authorization header",
        r"(?:uthorization|UTHORIZATION)\\?['\"]?\]?[ \t]{0,9}[:=,][ \t]{0,9}\\?['\"]?"
        r"(?:(?i:basic|token|bot|api-?key|key|negotiate|ntlm|ssws)[ \t]+|(?=[a-zA-Z]{0,40}\d)(?=[\w.-]{20}))"
        r"([\w.~+/=:|-]{8,}+)(?!\()",
    ),
    ("bearer ", "bearer token", r"(?:earer|EARER)[ \t]+(?=[A-Za-z._+/-]{0,40}\d|[A-Za-z+/]{20})([\w.~+/=|-]{8,})"),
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
    ("set password", PASSWORD, rf"(?i)set password for \S{{1,100}} = (?:password\()?{_QUOTED}"),
    (" passwd ", PASSWORD, r'(?:"|\\n)([^\s"\\]{1,200}+)(?=(?:\\n[^\s"]{0,200}+)?" \| passwd)'),
)

# Other things stand in these places too, so the value must look the part.
_LOOSE_PLACES = (
    (
        "infura.io|alchemy.com|alchemyapi.io|quiknode",
        "secret",
        r"(?:\.io/v[23]|alchemy\.com/v2|quiknode\.pro)/([\w-]{20,})",
    ),
    ("sig=|signature=|appid=", "secret", r"(?i)[?&](?:sig|[\w-]{0,9}signature|appid)=([\w%.~+/=-]{16,})"),
    ("?code=|&code=", "secret", r"[?&]code=([\w%.~+/=-]{16,})"),
    ("phpsessid=|jsessionid=|connect.sid=", "secret", r"(?:PHPSESSID|JSESSIONID|connect\.sid)=([\w%.+/-]{16,})"),
    ("://", "secret", r"://(?<!ssh://)([\w-]{20,200}+)(?::x-oauth-basic|:)?@"),
    (_LOGIN, PASSWORD, rf"(?i)(?:{_LOGIN})[^\n/]{{1,60}}?[\w`] / `?([^\s`]{{6,200}})(?<![.,])"),
    (
        "getconnection(|mysqli_connect(|.auth(|create_superuser(|create_user(|wifi.begin(",
        PASSWORD,
        rf"(?:getConnection|mysqli_connect|\.auth|create_(?:super)?user|WiFi\.begin)\("
        rf"{_ARGUMENTS}(?![^,)]{{0,80}}@\w{{1,40}}\.)(?=[^,)]{{0,80}}\d){_QUOTED}",
    ),
    ("bcrypt.hash", PASSWORD, rf"bcrypt\.hash\w{{0,4}}\(b?{_QUOTED}"),
    ("jwt.sign(|jwt.verify(|jwt.encode(|jwt.decode(", "secret", rf"jwt\.[a-z]{{4,6}}\({_ARGUMENTS}{_QUOTED}"),
    ("echo ", "secret", rf"{_ECHOED}(?=\S{{1,300}}+ >>? ?\S{{0,100}}(?:token|secret|passw|[._-]key\b)){VALUE}"),
)

_COOKIES = r"(?i)(?:cookie\\?['\"]?: ?|(?:--cookie| -b)[ =])\\?['\"]?[\w.-]{1,80}=(?:; ?|[^\s'\"\\])++"
# These hints are common, and a second substring saves compiling their patterns.
_ALSO_NEEDS = {"://": "@", "curl ": " -b ", "echo ": " >", **dict.fromkeys(_LOGIN.split("|"), " / ")}
_COOKIE_HINTS = ("cookie:", 'cookie"', "cookie'", "--cookie", "curl ")

_BY_HINT: dict[str, list[tuple[str, str, bool]]] = {}
for _place in _PLACES + _LOOSE_PLACES:
    for _hint in _place[0].split("|"):
        _BY_HINT.setdefault(_hint, []).append((*_place[1:], _place in _LOOSE_PLACES))
HINTS = frozenset([*_BY_HINT, *_COOKIE_HINTS])


def find(text: str, hints: Hints) -> Iterator[Secret]:
    for hint in HINTS.intersection(hints):
        if hint in _ALSO_NEEDS and _ALSO_NEEDS[hint] not in text:
            continue
        for kind, pattern, is_loose in _BY_HINT.get(hint, ()):
            for found in _matches_near(text, hints[hint], pattern):
                start, end = found.span(found.lastindex or 0)
                if not is_harmless(text[start:end], kind) and (not is_loose or looks_like(text[start:end], kind)):
                    yield start, end, kind
        if hint in _COOKIE_HINTS:
            yield from _cookies(text, hints[hint])


def _cookies(text: str, starts: list[int]) -> Iterator[Secret]:
    for cookies in _matches_near(text, starts, _COOKIES):
        for found in compiled(r"=([^;\s]{6,}+)").finditer(text, *cookies.span()):
            could_be_secret = looks_like(found[1], "cookie") or looks_like(found[1], PASSWORD)
            if could_be_secret and not is_harmless(found[1], "cookie"):
                yield *found.span(1), "cookie"


def _matches_near(text: str, starts: list[int], pattern: str) -> Iterator[re.Match[str]]:
    """The matches that begin near one of these places, each in full."""
    done = 0
    for low, high in _stretches(starts):
        for found in compiled(pattern).finditer(text, max(low, done), high):
            whole = found if found.end() < high else compiled(pattern).match(text, found.start())
            if whole:
                done = whole.end()
                yield whole


def _stretches(starts: list[int]) -> list[tuple[int, int]]:
    stretches: list[tuple[int, int]] = []
    for start in starts:
        low = start - _NEAR
        if stretches and low <= stretches[-1][1]:
            low = stretches.pop()[0]
        stretches.append((low, start + _NEAR))
    return stretches
