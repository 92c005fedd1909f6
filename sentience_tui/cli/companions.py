"""The stores outside the core that `forget` and `redact` must reach."""

from sentience_engine.checkpoints import removal as checkpoints
from sentience_engine.history.erasing import Companion

COMPANIONS = [
    Companion(checkpoints.forget_session, checkpoints.redact_text),
]
