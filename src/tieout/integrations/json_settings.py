"""Change one key of an agent's settings file, and keep every other byte. Gemini CLI allows comments there."""

from __future__ import annotations

import json
import os
import re
from typing import Any, NamedTuple

from tieout.errors import TieoutError

_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_KEY = re.compile(r'\s*,?\s*("(?:\\.|[^"\\])*")\s*:\s*')


class _Member(NamedTuple):
    key: str
    start: int
    value: int  # where that starts
    end: int


class JsonSettings:
    def __init__(self, path: str) -> None:
        self._path, self.text = path, ""
        try:
            if os.path.lexists(path):
                with open(path, encoding="utf-8", newline="") as file:
                    self.text = file.read()
            self.text = self.text if self.text.strip() else "{}\n"
            valid = isinstance(self.values, dict)
        except ValueError as error:
            raise TieoutError(f"{path} is not valid JSON, and was left alone: {error}") from error
        if not valid:
            raise TieoutError(f"{path} must hold an object, and was left alone")

    @property
    def values(self) -> Any:
        return json.loads(self._bare)

    @property
    def has_comments(self) -> bool:
        return self._bare != self.text.replace("\ufeff", " ")

    @property
    def _bare(self) -> str:
        """The text with spaces for its comments and byte-order mark, so that offsets hold."""
        text = " " + self.text[1:] if self.text.startswith("\ufeff") else self.text
        return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"\S", " ", found[0]) if found[1] else found[0], text)

    def put(self, key: str, value: object) -> None:
        """None takes the key out."""
        members = self._members()
        at = max((at for at, member in enumerate(members) if member.key == key), default=None)
        if at is None:
            if value is not None:
                self._append(key, value, members)
            return
        member = members[at]
        if self._bare[member.start : member.end] != self.text[member.start : member.end]:
            raise TieoutError(f"{self._path}: the comments inside '{key}' would be lost; move them above it")
        if value is not None:
            self._splice(member.value, member.end, self._written(value))
            return
        self._splice(len(self.text[: member.start].rstrip()), member.end, "")
        if len(members) > 1:
            comma = self._bare.index(",", members[at - 1].end if at else 0)
            self._splice(comma, comma + 1, "")

    def _append(self, key: str, value: object, members: list[_Member]) -> None:
        close = self._bare.rindex("}")
        end = len(self.text[:close].rstrip())  # after any comment that follows the last member
        ending = "" if "\n" in self.text[end:close] or members else self._newline
        self._splice(end, end, f"{self._newline}{self._indent}{json.dumps(key)}: {self._written(value)}{ending}")
        if members:
            self._splice(members[-1].end, members[-1].end, ",")

    def _members(self) -> list[_Member]:
        bare, members = self._bare, []
        end = bare.index("{") + 1
        while found := _KEY.match(bare, end):
            _, end = json.JSONDecoder().raw_decode(bare, found.end())
            members.append(_Member(json.loads(found[1]), found.start(1), found.end(), end))
        return members

    @property
    def _indent(self) -> str:
        return found[1] if (found := re.search(r'\n([ \t]+)"', self.text)) else "  "

    @property
    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def _written(self, value: object) -> str:
        return json.dumps(value, indent=self._indent, ensure_ascii=False).replace("\n", self._newline + self._indent)

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]
