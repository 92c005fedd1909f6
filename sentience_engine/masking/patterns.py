"""What secrets look like, as tables. The searches that apply them are loaded only when one of their hints is found."""

PASSWORD = "password"
API_KEY = "API key"
PRIVATE_KEY = "private key"

# A shell word. A quote that never closes runs to the end of its line, since the text may have been cut.
VALUE = (
    r"""(?:\\{1,3}"(?P<escaped>(?:(?!\\{1,3}").)*+)|"(?P<double>(?:\\.|[^"\\\n])*+)|'(?P<single>[^'\n]*+)"""
    r"""|(?P<bare>(?:\\[^"nr]|[^\s"'`;|&,<>\\，。、；）」]|[&,](?![\s&"']|\w{1,40}[=:]|$))++))"""
)

_BODY = r"[\w-]{16,}+"
_DOTTED = r"[\w-]{16,}+(?:\.[\w-]{6,}+)*+"
_BASE64 = r"[\w+/=-]{20,}+"
_HEX = r"[a-fA-F0-9]{32,}+(?![\w-])"
# The kind, its prefixes, and what follows a prefix.
SHAPES = (
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{16,}+"),
    ("GitLab token", "glpat- gldt- glrt- glptt- glcbt-", r"[\w-]{16,}+(?:\.\w+\.\w+)?"),
    ("Anthropic key", "sk-ant-", _BODY),
    ("OpenAI key", "sk-proj- sk-svcacct- sk-admin-", _BODY),
    ("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9+/=]{16,}+"),
    ("AWS key", "AKIA ASIA ABIA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("Google key", "AIza ya29. GOCSPX-", _DOTTED),
    ("Slack token", "xox", r"[a-z](?:\.xox[a-z])?-[\w-]{16,}+"),
    ("Slack token", "xapp-", _BODY),
    ("JSON web token", "eyJ", r"[\w-]{8,}+(?:\.[\w-]++){1,4}"),
    ("npm token", "npm_", r"[A-Za-z0-9]{24,}+"),
    ("PyPI token", "pypi-Ag", _BODY),
    ("Hugging Face token", "hf_", r"[A-Za-z0-9]{30,}+"),
    ("SendGrid key", "SG.", r"[\w-]{16,64}+\.[\w-]{16,}+"),
    ("Vault token", "hvs. hvb.", r"[\w-]{24,}+"),
    ("Docker token", "dckr_", r"[op]at_[\w-]{20,}+"),
    ("Telegram token", ":AA", r"[\w-]{30,}+"),
    ("token", "dop_v1_ doo_v1_ shpat_ shpss_ shpca_ dapi", _HEX),
    ("token", "sntrys_ sntryu_ glsa_ glc_ ATATT ATBB fm2_ ABSK", _BASE64),
    ("token", "dp.", r"(?:pt|st|sa|ct)\.(?:[a-z_]{1,20}\.)?[A-Za-z0-9]{30,}+"),
    ("token", "sbp_ ntn_ figd_ nfp_ tskey- sq0atp- sq0csp- rubygems_ pscale_ pul- bkua_ dckr_pat_", _BODY),
    ("API key", "gsk_ r8_ lin_api_ lsv2_ sb_secret_ xai- pplx- tvly- PMAK- NRAK- nvapi- pcsk_ phx_ xkeysib-", _BODY),
    (PRIVATE_KEY, "AGE-SECRET-KEY-", _BODY),
    (PRIVATE_KEY, "LS0tLS1CRUdJTi", r"\w{0,20}(?:UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW)[\w+/=]++"),
)
# Ordinary names begin like these too, so the rest has to look random.
COMMON_SHAPES = (
    ("API key", "sk- sk_", _BODY),
    ("API key", "re_", r"[A-Za-z0-9]{8}_[A-Za-z0-9]{20,}+"),
    ("API key", "key-", r"[a-z0-9]{32}(?![\w.-])"),
    ("token", "secret_ pat_", r"[A-Za-z0-9]{30,}+"),
)

_QUOTED = rf"(?=\\?['\"]){VALUE}"
_ECHOED = r"(?:echo|printf) (?:-n |['\"]?%s(?:\\n)?['\"]? )?"
_READS_SECRET = (
    r"sudo -k?S|-stdin\b|--with-token|secrets? (?:put|create|set|versions add)|env add \w{0,40}(?:KEY|TOKEN|SECRET)"
)
_ARGUMENTS = r"(?:[^,()\n]{1,100}+, ?){1,3}?"
_LOGIN = "login|log in|sign in|creds |credentials "
_PAIR = r"\(\s{0,20}['\"][^'\"\n]{1,80}['\"],\s{0,20}"
_ADDRESS_PASSWORD = (
    r"://[^\s:/'\"\[]{0,200}+:(?!\d{1,5}[/?#])([^\s'\"]{1,300}?)@(?!sha256:|[^\s/@'\"]{0,200}+@|\w{0,40}/\w{1,40}@)"
)

# The hints of which a text must hold one, the kind, and a pattern whose last group is the secret.
PLACES = (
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
LOOSE_PLACES = (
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

COOKIES = r"(?i)(?:cookie\\?['\"]?: ?|(?:--cookie| -b)[ =])\\?['\"]?[\w.-]{1,80}=(?:; ?|[^\s'\"\\])++"

_USER = r"['\"]?[^\s:'\"]{0,200}:"
# Options that take a password only in some programs: how the command starts, and the option.
OPTIONS = (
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
TAKE_A_KEY = "vault login |cargo login |doctl auth |snyk auth |nuget push |vercel -t |-dsonar.login"


def _hints(rows: tuple[tuple[str, ...], ...], *more: str) -> frozenset[str]:
    return frozenset("|".join([*(row[0] for row in rows), *more]).split("|"))


KEY_HINT = "private key"
COOKIE_HINTS = ("cookie:", 'cookie"', "cookie'", "--cookie", " -b ")
TOKEN_HINTS = frozenset(" ".join(row[1] for row in SHAPES + COMMON_SHAPES).lower().split()) | {KEY_HINT}
PLACE_HINTS = _hints(PLACES + LOOSE_PLACES, *COOKIE_HINTS)
OPTION_HINTS = _hints(OPTIONS, TAKE_A_KEY)
# Every name of a secret holds one of these.
NAME_HINTS = _hints(
    (), "pass|pw|secret|token|key|auth|creds|credential|_pat=|_pat:|psk|_salt|jwt|senha|kennwort|contrase"
)
SENTENCE_HINTS = _hints((), " as the | as my | is the | is my | as password| as token| for the password")
# These hints are common, and count only in a text that also holds the second string.
ALSO_NEEDS = {"://": "@", " -b ": "curl", "echo ": " >", **dict.fromkeys(_LOGIN.split("|"), " / ")}
