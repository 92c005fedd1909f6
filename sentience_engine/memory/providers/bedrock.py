"""Amazon Bedrock, through boto3."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import boto3  # type: ignore[import-untyped]
from botocore.config import Config  # type: ignore[import-untyped]

from sentience_engine.memory.providers.base import ProviderError
from sentience_engine.memory.providers.language_model import ANSWER_TOKENS, LanguageModel
from sentience_engine.memory.settings import Settings

TOOL = "answer"
OUTPUT_TOKENS = 2 * ANSWER_TOKENS  # a model's reasoning counts too


class Client(LanguageModel):
    def __init__(self, settings: Settings, deadline: float | None = None) -> None:
        super().__init__(settings, deadline)
        self.name = f"bedrock:{settings.bedrock_model}" if settings.bedrock_model else "bedrock"
        self.vector_model = f"bedrock:{settings.bedrock_embedder}"

    @cached_property
    def runtime(self) -> Any:
        seconds = self.seconds_left()
        retries = {"mode": "standard", "total_max_attempts": 3 if self.deadline is None else 1}
        config = Config(connect_timeout=min(seconds, 10), read_timeout=seconds, retries=retries)
        session = boto3.Session(profile_name=self.settings.bedrock_profile, region_name=self.settings.bedrock_region)
        if not session.region_name:
            raise ProviderError("no AWS region is set: set llm.bedrock.region, AWS_REGION or your AWS profile's region")
        return session.client("bedrock-runtime", config=config)

    def complete(self, instruction: str, text: str, schema: dict[str, Any]) -> str:
        if not self.settings.bedrock_model:
            raise ProviderError("set llm.bedrock.completionModel to the id of a model that your account can use")
        reply = self._converse(
            _constraints(schema),
            modelId=self.settings.bedrock_model,
            system=[{"text": instruction}],
            messages=[{"role": "user", "content": [{"text": text}]}],
            inferenceConfig={"maxTokens": OUTPUT_TOKENS},  # and no temperature, which Claude refuses from Opus 4.7 on
        )
        if reply["stopReason"] not in ("end_turn", "tool_use"):
            raise ProviderError(f"the answer stopped early ({reply['stopReason']})")
        blocks = reply["output"]["message"]["content"]
        if calls := [block["toolUse"]["input"] for block in blocks if "toolUse" in block]:
            return json.dumps(calls[0])
        answer = "".join(block.get("text", "") for block in blocks)
        return answer[answer.find("{") : answer.rfind("}") + 1]  # without a constraint, it may come in a code fence

    def _converse(self, constraints: list[dict[str, Any]], **request: Any) -> Any:
        """Under the first constraint that the model takes. With none, the instruction still asks for JSON."""
        for constraint in constraints:
            with suppress(self.runtime.exceptions.ValidationException):
                return self.runtime.converse(**request, **constraint)
        return self.runtime.converse(**request)

    def vector(self, text: str) -> Sequence[float]:
        body = json.dumps({"inputText": text})  # the first Titan model refuses any other key
        reply = self.runtime.invoke_model(
            modelId=self.settings.bedrock_embedder, body=body, contentType="application/json"
        )
        values: list[float] = json.load(reply["body"])["embedding"]
        return values


def _constraints(schema: dict[str, Any]) -> list[dict[str, Any]]:
    """Structured output, or else a forced tool call. Models differ in which they have, and some have neither."""
    structure = {"jsonSchema": {"name": TOOL, "schema": json.dumps(schema)}}
    tools = [{"toolSpec": {"name": TOOL, "inputSchema": {"json": schema}}}]
    return [
        {"outputConfig": {"textFormat": {"type": "json_schema", "structure": structure}}},
        {"toolConfig": {"tools": tools, "toolChoice": {"tool": {"name": TOOL}}}},
    ]
