"""What a model may ask to have done. `prompts.py` describes these to it."""

from collections.abc import Collection
from typing import Any, Literal

from pydantic import ConfigDict, Field, model_validator

from tieout.models.replies import Shape, schema_of


class Replace(Shape):
    # A small model that is held to the schema never writes a key that it may leave out.
    model_config = ConfigDict(json_schema_extra=lambda schema: schema.update(required=["op", "find", "text", "all"]))

    op: Literal["replace"]
    find: str
    text: str
    all: bool = False
    lines: str = ""
    file: str = ""


class Set(Shape):
    op: Literal["set"]
    record: str
    field: str
    text: str
    file: str = ""


class Insert(Shape):
    op: Literal["insert"]
    after: str
    text: str
    file: str = ""


class Delete(Shape):
    op: Literal["delete"]
    lines: str
    file: str = ""


class Create(Shape):
    op: Literal["create"]
    file: str
    text: str


class Script(Shape):
    op: Literal["script"]
    code: str


class Rewrite(Shape):
    op: Literal["rewrite"]
    lines: str
    file: str = ""


class Look(Shape):
    op: Literal["look"]
    lines: str = ""
    find: str = ""
    file: str = ""


class Decline(Shape):
    op: Literal["decline"]
    reason: str


Action = Replace | Set | Insert | Delete | Create | Script | Rewrite | Look | Decline


class Actions(Shape):
    actions: list[Action] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _one_alone(cls, data: object) -> object:
        """Where no schema is enforced, small models send a single action with no list around it."""
        return {"actions": [data]} if isinstance(data, dict) and "op" in data else data


def schema_without(useless: Collection[type[Shape]]) -> dict[str, Any]:
    """The schema of `Actions`, less those that could only be refused. A model that is held to it cannot pick one."""
    schema, names = schema_of(Actions), {action.__name__ for action in useless}
    schema["$defs"] = {name: shape for name, shape in schema["$defs"].items() if name not in names}
    items = schema["properties"]["actions"]["items"]
    items["anyOf"] = [option for option in items["anyOf"] if option["$ref"].rpartition("/")[2] not in names]
    return schema
