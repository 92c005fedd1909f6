"""The provider that the settings name. A client library is imported only when it is chosen."""

from __future__ import annotations

from importlib import import_module

from sentience_engine.errors import missing_extra
from sentience_engine.memory.providers.base import Provider
from sentience_engine.memory.providers.embedded import Embedded
from sentience_engine.memory.settings import Settings

_EXTRAS = {"ollama": "memory", "bedrock": "bedrock"}


def provider_for(settings: Settings, deadline: float | None = None) -> Provider:
    """`deadline`, on the monotonic clock, bounds all of the provider's calls together."""
    if settings.provider == Embedded.name:
        return Embedded(settings)
    try:
        module = import_module(f"sentience_engine.memory.providers.{settings.provider}")
    except ImportError as error:
        raise missing_extra(_EXTRAS[settings.provider], f"The {settings.provider} provider") from error
    provider: Provider = module.Client(settings, deadline)
    return provider


def privacy_notice(settings: Settings) -> str | None:
    """What leaves this process, with these settings."""
    region = settings.bedrock_region or "the region of your AWS profile"
    where = {"bedrock": f"AWS ({region})", "ollama": f"Ollama at {settings.ollama_url}"}
    if settings.provider not in where:
        return None
    return (
        f"Each prompt that reports a fault, with its latest error, is sent to {where[settings.provider]}, secrets"
        " masked. So are searches, imported notes, experiences, and the drafts that you confirm or have it summarise."
    )
