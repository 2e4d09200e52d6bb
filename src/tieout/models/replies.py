"""Read what was asked for out of a reply. Each reader raises ValueError with words that the model can act on."""

from __future__ import annotations

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from tieout.models.thoughts import without_thought

_MOST_STARTS = 50


class Shape(BaseModel):
    """The JSON that a reply must be. An unknown key is a mistake, since ignoring it would drop part of the answer."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


S = TypeVar("S", bound=Shape)


def schema_of(shape: type[Shape]) -> dict[str, Any]:
    return shape.model_json_schema()


def json_in(shape: type[S], text: str) -> S:
    """The JSON object in a reply, which may stand in a code fence or after a few words."""
    text = without_thought(text)
    decoder = json.JSONDecoder(strict=False)  # models put raw line ends in strings
    starts = [match.end() - 1 for match in re.finditer(r'(?m)(?:^|[`:] *|```json *)\{(?=\s*["}])', text)]
    if not starts:
        raise ValueError("it holds no JSON object")
    try:
        # Only the first is tried: inside an object that was cut off, a later one would parse.
        data, end = decoder.raw_decode(text, starts[0])
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"its JSON is not valid or not complete: {error}") from error
    if any(start >= end and text[start - 1] == "\n" for start in starts[:_MOST_STARTS]):
        raise ValueError("it holds more than one JSON object")
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3])
        raise ValueError(f"its JSON has the wrong shape ({'; '.join(faults)})") from error


def between(tag: str, text: str) -> str:
    """The text inside `<tag>` and `</tag>`. The closing tag is what shows that a command's reply is whole."""
    found = re.search(rf"<{tag}>\n?(.*?)\n?</{tag}>(?!.*</{tag}>)", without_thought(text), re.DOTALL)
    if not found or not found[1].strip():
        raise ValueError(f"it has no text between <{tag}> and </{tag}>")
    return found[1]
