"""What the pydantic models share. Pydantic is slow to load, so `check` imports them only when a file has changed."""

from __future__ import annotations

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from sentience_engine.quality.json_files import QualityError, read_text


class Document(BaseModel):
    # Deferred, so that a command pays only for the models that it uses.
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, defer_build=True)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class OpenDocument(Document):
    """Keeps the fields that it does not know, and writes them back."""

    model_config = ConfigDict(extra="allow")


D = TypeVar("D", bound=BaseModel)


def parse(model: type[D], text: str, source: object) -> D:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        problems = [
            ": ".join(filter(None, [".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, ")]))
            for each in error.errors()[:5]
        ]
        raise QualityError(f"{source}: {'; '.join(problems)}") from None


def read(model: type[D], path: Path) -> D:
    return parse(model, read_text(path), path)
