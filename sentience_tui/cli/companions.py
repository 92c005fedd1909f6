"""The stores outside the core that `forget` and `redact` must reach."""

from sentience_engine.checkpoints import removal as checkpoints
from sentience_engine.history.erasing import Companion
from sentience_engine.memory import erasing as memory
from sentience_engine.sessions import marks

COMPANIONS = [
    Companion(checkpoints.forget_session, checkpoints.redact_text),
    Companion(memory.forget_session, memory.redact_text),
    Companion(marks.forget_session, marks.redact_text),
]
