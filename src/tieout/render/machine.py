"""JSON for programs."""

import codecs

from tieout.render.screen import is_hidden


def to_json(data: object, encoding: str = "utf-8") -> str:
    """JSON that is valid UTF-8 when written in `encoding`, and harmless when a terminal shows it."""
    import json  # late: the terminal report does without it

    text = json.dumps(data, indent=2, ensure_ascii=codecs.lookup(encoding).name != "utf-8")
    escapes = {ord(char): json.dumps(char)[1:-1] for char in set(text) if char != "\n" and is_hidden(char)}
    return (text.translate(escapes) if escapes else text) + "\n"
