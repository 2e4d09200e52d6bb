"""Get a JSON schema through Inspect, which drops the keywords that it does not know, `$ref` and `const` among them."""

from __future__ import annotations

from typing import Any

from inspect_ai import model as inspect
from inspect_ai.util import JSONSchema

from tieout.studies.study import Json

_NAME = "reply"
_COMPATIBLE = ("openai-api/", "ollama/")


def enforcing(schema: Json, model: inspect.Model) -> inspect.GenerateConfig:
    if str(model).startswith(_COMPATIBLE):
        # Whole, as tieout sends it elsewhere. A small model needs its limits on lengths.
        wanted = {"type": "json_schema", "json_schema": {"name": _NAME, "schema": dict(schema)}}
        return inspect.GenerateConfig(extra_body={"response_format": wanted})
    plain = JSONSchema(**_spelled_out(schema, schema.get("$defs", {})))
    return inspect.GenerateConfig(response_schema=inspect.ResponseSchema(name=_NAME, json_schema=plain))


def _spelled_out(schema: Json, definitions: Json) -> dict[str, Any]:
    """With each reference replaced by what it stands for. None of tieout's schemas refers to itself."""
    plain = {key: value for key, value in schema.items() if key not in ("$defs", "discriminator")}
    if reference := plain.pop("$ref", None):
        return _spelled_out({**definitions[reference.rpartition("/")[2]], **plain}, definitions)
    if "const" in plain:
        plain["enum"] = [plain.pop("const")]
    if choices := plain.pop("oneOf", None) or plain.get("anyOf"):
        plain["anyOf"] = [_spelled_out(choice, definitions) for choice in choices]
    if "properties" in plain:
        plain["properties"] = {name: _spelled_out(part, definitions) for name, part in plain["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(plain.get(key), dict):
            plain[key] = _spelled_out(plain[key], definitions)
    return plain
