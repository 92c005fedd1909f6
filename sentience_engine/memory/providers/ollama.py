"""Ollama, through its official client."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import ollama

from sentience_engine.memory.providers.base import ProviderError
from sentience_engine.memory.providers.language_model import ANSWER_TOKENS, LanguageModel
from sentience_engine.memory.settings import Settings

# Room for INPUT_BYTES at two bytes a token, the instruction and the answer. Fixed: a change reloads the model.
CONTEXT_TOKENS = 16_384


class Client(LanguageModel):
    def __init__(self, settings: Settings, deadline: float | None = None) -> None:
        super().__init__(settings, deadline)
        self.name = f"ollama:{settings.ollama_model}"
        self.vector_model = f"ollama:{settings.ollama_embedder}"

    @cached_property
    def _client(self) -> ollama.Client:
        url = self.settings.ollama_url
        host = urlsplit(url).hostname or ""
        is_local = host in ("localhost", "::1", "0.0.0.0") or host.startswith("127.")
        # A proxy from the environment must not see what is meant for this machine.
        return ollama.Client(url, timeout=self.seconds_left(), trust_env=not is_local, follow_redirects=False)

    def complete(self, instruction: str, text: str, schema: dict[str, Any]) -> str:
        reply = self._client.chat(
            self.settings.ollama_model,
            [{"role": "system", "content": instruction}, {"role": "user", "content": text}],
            think=False,
            format=schema,
            options={"temperature": 0, "num_predict": ANSWER_TOKENS, "num_ctx": CONTEXT_TOKENS},
        )
        if reply.done_reason == "length":
            raise ProviderError("the answer was cut off")
        return reply.message.content or ""

    def vector(self, text: str) -> Sequence[float]:
        return self._client.embed(self.settings.ollama_embedder, text).embeddings[0]
