"""What secrets look like. Each pattern is compiled only for a text that holds one of its hints, in any case.

To stay linear, a repeat that can fail is bounded, or follows a look-behind that lets it start once per word.
"""

from __future__ import annotations

# A shell word. A quote that never closes runs to the end of its line, since the text may have been cut.
VALUE = (
    r"""(?:\\"(?P<escaped>(?:(?!\\").)*+)|"(?P<double>(?:\\.|[^"\\\n])*+)|'(?P<single>[^'\n]*+)"""
    r"""|(?P<bare>(?:\\[^"nr]|[^\s"'`;|&,<>\\]|[&,](?![\s&"']|\w{1,40}[=:]|$))++))"""
)
# Short words joined as in a name, such as shop-tls-2024.
PHRASE = r"(?:[a-z]{1,15}\d?|\d{1,4})(?:[-_.](?:[a-z]{1,15}\d?|\d{1,4}))+"
# The rest of one command.
ARGUMENTS = r"""(?:"[^"]*+"|'[^']*+'|\\\r?\n|[^\n;|&])*+"""

# Tokens that are known by their own shape, wherever they stand: hints, and the token.
TOKENS = {
    "ghp_ gho_ ghu_ ghs_ ghr_": r"gh[pousr]_\w{16,}",
    "github_pat_": r"github_pat_\w{20,}",
    "glpat- gldt- glrt- glptt- glsa_ glc_": r"gl(?:pat-|dt-|rt-|ptt-|sa_|c_)[\w=-]{16,}(?:\.\w+\.\w+)?",
    "sk-": r"sk-(?:(?:ant|proj|svcacct|admin|or|lf|live|test)-[\w-]{12,}|(?=[a-z-]{0,60}[A-Z0-9])\w{16}[\w-]*)",
    "k_live_ k_test_ whsec_": r"(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9+/=]{10,}",
    "akia asia abia": r"(?:AKIA|ASIA|ABIA)[A-Z0-9]{16,}",
    "aiza ya29. gocspx-": r"(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}(?:\.[\w-]+)*",
    "xox xapp-": r"(?:xox[a-z]|xapp)-[\w-]{10,}",
    "eyj": r"eyJ[\w-]{8,}+(?:\.[\w-]+){1,4}",
    "npm_ hf_ gsk_ r8_": r"(?:npm|hf|gsk|r8)_[A-Za-z0-9]{24,}",
    "pypi-ag": r"pypi-Ag[\w-]{20,}",
    "sg.": r"SG\.[\w-]{16,64}\.[\w-]{16,}",
    "hvs. hvb. dp.pt. dp.st.": r"(?:hv[sb]|dp\.[ps]t(?:\.[a-z]{1,20})?)\.[A-Za-z0-9]{8}[\w-]{16,}",
    "_v1_ shpat_ shpss_ shpca_ dapi": r"(?:do[opr]_v1_|shp(?:at|ss|ca)_|dapi)[a-fA-F0-9]{32,}",
    "dckr_pat_ lin_api_ sntrys_ sntryu_": r"(?:dckr_pat|lin_api|sntry[su])_[\w+/=-]{20,}",
    "sbp_ sb_secret_ ntn_ figd_ nfp_ lsv2_": r"(?:sbp|sb_secret|ntn|figd|nfp|lsv2_[a-z]{2})_[A-Za-z0-9]{12}[\w-]{8,}",
    "xai- pplx- tvly- pmak- nrak- nvapi-": r"(?:xai|pplx|tvly|PMAK|NRAK|nvapi)-[A-Za-z0-9]{12}[\w-]{12,}",
    "tskey- sq0atp- sq0csp- age-secret-key-": r"(?:tskey|sq0atp|sq0csp|AGE-SECRET-KEY)-[\w-]{20,}",
    "atatt rubygems_ pscale_": r"(?:ATATT|rubygems_|pscale_[a-z]{2,5}_)[\w=-]{32,}",
    ":aa": r"(?:bot)?\d{8,10}:AA[\w-]{30,}",
}
# `\n` as two characters also starts a word, as in printf and JSON.
TOKEN_START = r"(?:(?<![\w-])|(?<=\\n)|(?<=\s-[a-z])|(?<=:-)|(?<=%3D))"

PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?!['\"`])"
    r"(?s:.*?)(?:-----END [A-Z0-9 ]{0,40}-----|\Z)"
)

# Secrets that are known by what stands before them: hints, and a pattern whose last group is the secret.
CONTEXTS = {
    "://": r"://[^\s:/@'\"]{0,200}+:(?!\d{1,5}[/?#])([^\s'\"]{1,1000}?)@(?![^\s/@'\"]{0,200}+@|\w{0,40}/\w{1,40}@)",
    "@github @gitlab @dev.azure sentry": r"://([\w-]{20,200})@",
    "hooks.slack.com /api/webhooks/": r"(?:hooks\.slack\.com/[a-z]{1,20}|/api/webhooks)/([\w/-]{20,})",
    "authorization": (
        r"(?i)authorization\\?['\"]?\]?[ \t]{0,9}[:=,][ \t]{0,9}\\?['\"]?"
        r"(?:(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm)[ \t]+(\w[\w.~+/=:|-]*)"
        r"|(?=[a-z]{0,40}\d)([\w.~+/=:-]{8,}))"
    ),
    "bearer": r"(?i)\bbearer[ \t]+(?=[a-z._-]{0,40}\d|\w{20})([\w.~+/=-]{8,})",
    "cookie": r"(?i)cookie(?:\\?['\"]?:[ \t]?\\?['\"]?|[ =]['\"]?)([\w.-]{1,80}=(?:; |[^\s'\"\\])+)",
    "sig= signature= code= jwt=": r"(?i)[?&](?:sig|[\w-]{0,9}signature|code|jwt)=([\w%.~+/=-]{12,})",
    "identified": rf"(?i)identified (?:with \w{{1,40}} )?by (?=['\"]){VALUE}",
    "password": rf"(?i)\b(?:with|encrypted|login|user \S{{1,80}}) password (?='){VALUE}",
    "<password>": r"(?i)<password>([^<\n]{1,200})</",
    "value:": rf"name: \w{{0,60}}(?:PASSWORD|SECRET|TOKEN|_KEY)\s{{1,40}}value: {VALUE}",
    "sshpass": rf"sshpass\s+-p\s*{VALUE}",
    "pass:": rf"-(?:pass(?:in|out)?|password) ['\"]?pass:{VALUE}",
    "chpasswd": r"echo ['\"]?\w{1,40}:([^\s'\"]{1,200})['\"]? ?\| ?(?:sudo )?chpasswd",
    "sudo -stdin with-token": (
        r"(?:echo|printf) (?:-n )?(?=[^|\n]{1,300}+\|[^|\n;&]{0,200}?(?:sudo -S|--password-stdin|--with-token))" + VALUE
    ),
}

# Short options that take a password only in some programs: hints, then the program and its option.
OPTIONS = {
    "mysql mariadb": (r"(?:mysql|mariadb)[a-z-]{0,9}", r"-p(?!rint|rune|ath\b|erm\b|\d+:\d)"),
    "curl": (r"curl", r"(?:-[a-zA-Z]{0,5}[uU] ?|--(?:proxy-)?user[ =])['\"]?[^\s:'\"]{0,200}:"),
    "login": (r"(?:docker|podman|buildah|skopeo|registry|oras|az|oc|cf) login", r"-p[ =]?"),
    "mongo twine": (r"(?:mongo(?:sh|dump|restore|export|import)?|twine)", r"-p ?"),
    "redis-cli": (r"redis-cli", r"-a "),
    "sqlcmd mosquitto_ ipmitool": (r"(?:sqlcmd|mosquitto_[ps]ub|ipmitool)", r"-P ?"),
    "zip": (r"(?:un)?zip", r"-P "),
    "7z": (r"7za?", r"-p"),
    "ldap": (r"ldap[a-z]{3,6}", r"-w "),
    "htpasswd": (r"htpasswd", r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:\S{1,200} ){1,2}"),
    "keytool jarsigner": (r"(?:keytool|jarsigner)", r"-[a-z]{0,4}(?:store|key)pass "),
    "secret": (r"gh secret set", r"(?:-b|--body)[ =]"),
}
