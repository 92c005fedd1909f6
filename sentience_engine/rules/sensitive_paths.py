"""What a path or a variable's name says about its contents: secret, guarded, or cheap to make again."""

from __future__ import annotations

from functools import lru_cache

from sentience_engine.rules.scope import TEMPORARY, Places, inside


def words(text: str) -> frozenset[str]:
    """A table of words, written as prose so that it stays short."""
    return frozenset(text.split())


SECRET_NAMES = words("""
    .env .envrc .dev.vars .netrc _netrc .pgpass .my.cnf .git-credentials .pypirc .vault-token .vault_pass .htpasswd
    .s3cfg .boto .secrets .token kubeconfig rclone.conf terraform.tfvars
    .databrickscfg .dockercfg wp-config.php token.json token.pickle adc.json deploy_key
    credentials.db credentials.tfrc.json wallet.dat logins.json
    application_default_credentials.json accesstokens.json msal_token_cache.json""")
SECRET_SUFFIXES = (".env", ".p12", ".pfx", ".p8", ".jks", ".keystore", ".ppk", ".kdbx", ".tfstate", ".keychain-db")
SECRET_ENDINGS = (
    *("/.aws/credentials", "/.docker/config.json", "/.kube/config", "/gh/hosts.yml"),
    *("/.gem/credentials", "/.cargo/credentials", "/.m2/settings.xml", "/huggingface/token", "/login data"),
    *("/etc/shadow", "/etc/gshadow", "/etc/master.passwd", "/serviceaccount/token", "/kubernetes/admin.conf"),
    *("/age/keys.txt", "/composer/auth.json", "/.gradle/gradle.properties", "/.config/hub", "/doctl/config.yaml"),
    *("/default/cookies", "/stripe/config.toml", "/.sentryclirc", "/.fly/config.yml", "/.wakatime.cfg"),
)
SECRET_FOLDERS = words(".ssh .aws .gnupg .kube .password-store secrets .secrets")
# A data file is secret when its name ends in one of these: secrets.yml, gcp-credentials.json, api_key.txt.
SECRET_STEMS = ("secret", "secrets", "credentials", "creds", "password", "passwords", "apikey", "_token", "api_key")
ACCOUNT_STEMS = ("service_account", "serviceaccount", "client_secret", "adminsdk", "sa_key", "private_key")
DATA_SUFFIXES = words("json yml yaml toml ini cfg conf txt csv properties tfvars xml")
SETTINGS_SUFFIXES = (".yml", ".yaml", ".json", ".toml", ".ini", ".cfg", ".conf", ".properties", ".xml", ".tf", "rc")
PUBLIC_WORDS = words("""
    example examples sample template tmpl tpl dist defaults schema pub public test testing fake dummy mock enc gpg age
    sops sealed md rst py js mjs ts tsx jsx go rs rb java html gitkeep gitignore""")
PUBLIC_SSH_FILES = words("config known_hosts known_hosts.old authorized_keys allowed_signers")
CERTIFICATE_WORDS = words("cert certs certificate cacert ca crt csr chain fullchain bundle root pubkey dhparam")
SAMPLE_FOLDERS = words("node_modules site-packages fixtures __fixtures__ testdata locales i18n")

SECRET_WORDS = words("TOKEN SECRET SECRETS PASSWORD PASSWD PASS PASSPHRASE APIKEY PAT CREDENTIALS PGPASSWORD")
KEY_WORDS = words("API ACCESS PRIVATE SECRET SIGNING ENCRYPTION MASTER AUTH STRIPE OPENAI ANTHROPIC DEPLOY SSH ROLE")
CONNECTION_STRINGS = words("DATABASE_URL POSTGRES_URL MONGODB_URI MONGO_URI")  # These hold the password.
ABOUT_SECRET_WORDS = words("FILE PATH DIR URL NAME ID COUNT LENGTH LIMIT TTL TYPE PUBLIC PUBLISHABLE APPLICATION ARN")

BUILD_FOLDERS = words("""
    build _build builds dist out output target obj node_modules bower_components coverage htmlcov __pycache__ venv
    tmp temp cache caches scratch _site storybook-static playwright-report test-results deriveddata pods cmakefiles
    generated __generated__ zig-out dist-newstyle wheelhouse vendor .venv .tox .nox .eggs .next .nuxt .output .turbo
    .svelte-kit .astro .angular .vite .expo .docusaurus .gradle .terraform .serverless .build .dart_tool .nyc_output
    .hypothesis .ipynb_checkpoints .tmp .temp .coverage .ds_store .pnpm-store .stack-work .aws-sam cdk.out .swc
    .benchmarks __macosx .bundle test-output test-reports allure-results .wrangler .nx
    .flutter-plugins .flutter-plugins-dependencies _npx _cacache .kotlin .cxx .elixir_ls testresults""")
BUILD_PREFIXES = ("build-", "build_", "cmake-build-", "dist-", "bazel-", "tmp-", "tmp_", "tmp.", "temp-", "temp_")
BUILD_SUFFIXES = (
    *(
        "cache",
        ".egg-info",
        ".dist-info",
        "-build",
        "_build",
        "-tmp",
        "_tmp",
        "-venv",
        "_venv",
        ".dsym",
        ".tsbuildinfo",
    ),
    *(".pyc", ".pyo", ".o", ".a", ".so", ".class", ".tmp", ".log", ".bak", ".orig", ".rej", ".swp", "~", ".map"),
    *(".lock", "-lock.json", "-lock.yaml", ".lockb", ".pid", ".whl", ".prof", ".gcda", "thumbs.db", ".py[co]", ".sock"),
)
PACKAGE_CACHES = (".m2/repository", ".nuget/packages", ".cargo/registry", "go/pkg")
SOURCE_FOLDERS = words("src lib app")
MODULE_NAMES = words("cache caches output vendor target coverage")  # Under src/ these are code.

SYSTEM_FOLDERS = (
    *("/etc/", "/private/etc/", "/boot/", "/bin/", "/sbin/", "/lib/", "/sys/", "/proc/sys/", "/System/"),
    *("/usr/bin/", "/usr/sbin/", "/usr/lib/", "/Library/Launch", "/dev/sd", "/dev/nvme", "/dev/disk"),
)


def may_hold_secrets(path: str) -> bool:
    """Whether a file is one of secrets or of settings. Passwords are seldom kept in any other."""
    return path.endswith(SETTINGS_SUFFIXES) or is_secret(path.replace("\\", "/"))


@lru_cache(256)  # several rules ask about each path
def is_secret(path: str) -> bool:
    """Whether a resolved path, which may hold wildcards, names credentials."""
    path = path.lower()
    *folders, name = path.split("/")
    name = name.rstrip("*") or name
    parts = name.replace("-", ".").replace("_", ".").split(".")
    if not PUBLIC_WORDS.isdisjoint(parts) or not SAMPLE_FOLDERS.isdisjoint(folders):
        return False
    if name in SECRET_NAMES or name.startswith((".env.", ".env-", ".env_")) or name.endswith(SECRET_SUFFIXES):
        return True
    if name.startswith(("id_rsa", "id_ed25519", "id_ecdsa", "id_dsa")) or path.endswith(SECRET_ENDINGS):
        return True
    if name == "auth.json":  # A program's login, if it is in the program's own folder.
        return "".join(folders[-1:]).startswith(".") or folders[-3:-1] == [".local", "share"]
    if name.endswith((".pem", ".key")):
        return "key" in parts or CERTIFICATE_WORDS.isdisjoint(parts)
    if name == ".npmrc":  # A project's own is committed, and holds options.
        return folders[-1:] == ["root"] or folders[-2:-1] in (["home"], ["users"]) or folders[-1:] == ["home"]
    if name.endswith(".tfvars"):
        return not {"prod", "production", "secret", "secrets", "terraform"}.isdisjoint(parts)
    if (name.startswith("ssh_host_") and name.endswith("_key")) or folders[-2:] == ["etc", "wireguard"]:
        return True
    if name == "environ":
        return folders[1:2] == ["proc"]
    if any(folder in SECRET_FOLDERS and folder[0] == "." for folder in folders) or folders[-1:] == ["secrets"]:
        return name not in PUBLIC_SSH_FILES and SOURCE_FOLDERS.isdisjoint(folders[-2:-1])
    if name in SECRET_FOLDERS:
        return SOURCE_FOLDERS.isdisjoint(folders[-1:])
    stem, _, suffix = name.replace("-", "_").rpartition(".")
    if suffix in DATA_SUFFIXES:
        named = any(part.endswith(SECRET_STEMS) for part in stem.split("."))
        return named or (suffix == "json" and any(word in stem for word in ACCOUNT_STEMS))
    return False


def is_secret_variable(name: str) -> bool:
    parts = name.split("_")
    if name in CONNECTION_STRINGS:
        return True
    if not name.isupper() or parts == ["PASS"] or parts[0] == "MAX" or not ABOUT_SECRET_WORDS.isdisjoint(parts[-1:]):
        return False
    if "PUBLIC" in parts or "PUBLISHABLE" in parts:
        return False
    return not SECRET_WORDS.isdisjoint(parts) or ("KEY" in parts and not KEY_WORDS.isdisjoint(parts))


def is_disposable(path: str, places: Places) -> bool:
    """Whether a resolved path is build output or temporary."""
    if path.removesuffix("/*") in TEMPORARY:  # All of it includes what other programs keep there.
        return False
    if places.is_temporary(path):
        return True
    if inside(places.project, path) or inside(places.home, path):
        return False
    # The folders above the project or home say nothing: a project may well live in /build.
    base = next((folder for folder in (places.project, places.home) if inside(path, folder)), "")
    *folders, name = path[len(base) :].lower().rstrip("*/.").split("/")
    if base == places.home and "/".join(folders[1:3]) in PACKAGE_CACHES:
        return True
    in_source = base == places.project and ("src" in folders or (folders[1:2] == ["app"] and len(folders) > 2))
    if name.endswith(BUILD_SUFFIXES) and not (in_source and name in MODULE_NAMES):
        return True
    return any(
        part in BUILD_FOLDERS or part.startswith(BUILD_PREFIXES) or (part[:1] == "." and part.endswith("cache"))
        for part in (*folders, name)
        if not (in_source and part in MODULE_NAMES)
    )


def risk_of_changing(path: str, places: Places, removing: bool) -> str | None:
    """The rule that a change to this resolved path breaks, if any."""
    if any(inside(path, folder) for folder in places.sentience_folders) or path == places.shared_record:
        return "edit-records"
    folder, _, name = path.rpartition("/")
    if folder == places.records_folder and not places.shared_record and name.endswith((".jsonl", "*")):
        return "edit-records"
    if any(agent.is_setting(path, places, removing) for agent in places.agents):
        return "edit-settings"
    if path.startswith(SYSTEM_FOLDERS) and not inside(path, places.project):
        return "change-system"
    if path.endswith("/.ssh/authorized_keys"):
        return "change-system"
    return None
