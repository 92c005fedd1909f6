"""What a name, such as DB_PASSWORD or sortKey, says about its value."""

from __future__ import annotations

from functools import lru_cache

from sentience_engine.masking.patterns import (
    API_KEY,
    PASSWORD,
)
from sentience_engine.masking.scanning import compiled

# A name of this kind may hold a secret or something plain, so only a random value counts.
UNSURE = "key"

_PASSWORDS = (
    "password passwd passphrase passcode passwort passe kennwort senha contraseña contrasena pgpass sshpass storepass "
    "keypass dbpass rootpw bindpw"
)
_SHORT_PASSWORDS = ("pass", "pwd", "pw", "psk")
_SECRET_KEYS = "api access secret private signing encryption master license account auth client app subscription admin"
_PLAIN_KEYS = (
    "public pub publishable primary foreign sort partition cache idempotency hash object s3 storage routing row "
    "unique dedup dedupe lock host site session issue project gpg kms"
)
_PLAIN_TOKENS = "max next page eos bos pad unk sep mask cancellation continuation unexpected per sync design"
_STAGES = "prod production staging dev live old new"
# Names that begin so are those of messages and actions.
_EVENTS = ("err", "error", "forgot", "reset", "change", "invalid", "missing", "show")
_DESCRIPTIONS = (
    "file path dir url uri id ids name hash sha digest type count limit ttl env arn header field ref fingerprint "
    "address endpoint prefix version length"
)


@lru_cache(16384)
def kind_of(name: str) -> str | None:
    """The kind of secret that goes by this name, if any."""
    words = [word.lower() for word in compiled(r"[A-Z]+(?![a-z])|[A-Z]?[a-zñ]+").findall(name)]
    if len(words) > 1 and words[-1] in _STAGES.split():
        words.pop()
    before, last = ["", "", *words][-2:]
    if name in ("PWD", "OLDPWD", "NOPASSWD") or last in _DESCRIPTIONS.split() or before in ("no", "existing", "has"):
        return None
    if words and words[0] in _EVENTS:
        return UNSURE
    if last.endswith(tuple(_PASSWORDS.split())) or last in _SHORT_PASSWORDS:
        return PASSWORD
    if last.endswith(("apikey", "secretkey", "accesskey", "privatekey", "authkey")):
        return API_KEY
    if last == "key":
        if before in _PLAIN_KEYS.split():
            return None
        return API_KEY if before in _SECRET_KEYS.split() else UNSURE
    if last.endswith("token") or last == "jwt":
        return None if before in _PLAIN_TOKENS.split() else "token"
    if last.endswith("secret"):
        return "secret"
    if last in ("auth", "pat", "creds", "credential", "credentials", "keys", "secrets", "salt"):
        return UNSURE
    if "public" not in words and not {"password", "secret", "token", "key"}.isdisjoint(words[-2:]):
        return UNSURE  # SECRET_KEY_BASE, API_KEY_PROD
    return None
