"""Cut a shell line into its simple commands. A line that no shell would take is read as far as it goes."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

UNKNOWN = "$(…)"  # stands for what a command substitution will print

_TOKEN = r"""(?xs)
    (?P<space> [ \t\r]+ | \\\r?\n )
  | (?P<inner> \$\( | [<>]\( )
  | (?P<redirect> <<< | <<-? | &>>? | >>|>\||>&|<&|>|< )
  | (?P<end> &&|\|\||\|&?|[;&\n()] )
  | '(?P<single> [^']* )'?
  | `(?P<ticks> [^`]* )`?
  | (?P<double> " )
  | \\(?P<escaped> . )
  | (?P<plain> [^ \t\r\n;&|<>()'"`\\$]+ | . )
"""
_IN_QUOTES = r"""(?s)(?P<close>")|(?P<inner>\$\()|`(?P<ticks>[^`]*)`?|\\(?P<escaped>["$`\\])|(?P<plain>[^"$`\\]+|.)"""
_VARIABLE = r"\$\{?(\w+)(?::\?)?\}?"
_ASSIGNMENT = r"[A-Za-z_]\w*="
_KEYWORDS = frozenset({"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "{", "}", "!"})
_MAX_DEPTH = 20  # of substitutions inside substitutions
_LONGEST_VALUE = 4096  # of a variable, which a line could otherwise double again and again


class Command(NamedTuple):
    words: list[str]
    writes: list[str]  # the files that its output replaces
    appends: list[str]
    given: list[str]  # here-documents and here-strings
    source: Command | None  # the command that is piped into it
    folder: str  # where an earlier `cd` went


def parse(line: str, folder: str = "") -> list[Command]:
    """In the order in which they run, so a substitution comes before the command that holds it."""
    parser = _Parser(line, folder, {}, 0)
    parser.read()
    return parser.commands


def is_assignment(word: str) -> bool:
    return bool(re.match(_ASSIGNMENT, word))


def located(path: str, folder: str) -> str:
    return path if not folder or path.startswith(("/", "~", "$")) else posixpath.normpath(f"{folder}/{path}")


class _Parser:
    def __init__(self, line: str, folder: str, variables: dict[str, str], depth: int, at: int = 0) -> None:
        self.commands: list[Command] = []
        self._line, self._at, self._depth = line, at, depth
        self._folder, self._variables = folder, variables
        self._outer: list[str] = []  # the folder in which each open subshell began
        self._word: str | None = None
        self._redirect = ""
        self._documents: list[tuple[str, list[str]]] = []  # each delimiter, and where its text goes
        self._command = Command([], [], [], [], None, "")

    def read(self) -> int:
        """Up to the end, or to the bracket that closes this substitution. Returns where that is."""
        pattern = re.compile(_TOKEN)
        while token := pattern.match(self._line, self._at):
            self._at = token.end()
            if token[0] == ")" and self._depth and not self._outer:
                break
            self._take(token)
        self._end_command("")
        return self._at

    def _take(self, token: re.Match[str]) -> None:
        if token["space"]:
            self._end_word()
        elif token["end"]:
            self._end_command(token[0])
        elif token["redirect"]:
            self._word = None if (self._word or "").isdecimal() else self._word
            self._end_word()
            self._redirect = token[0]
        elif self._word is None and token[0].startswith("#"):
            self._at = self._line_end(token.start())
        else:
            self._word = (self._word or "") + (self._quoted() if token["double"] else self._text(token))

    def _text(self, token: re.Match[str]) -> str:
        kind = token.lastgroup or 0
        if kind not in ("inner", "ticks"):
            return token[kind]
        if self._depth == _MAX_DEPTH:
            return UNKNOWN
        line, at = (self._line, self._at) if kind == "inner" else (token[kind], 0)
        inner = _Parser(line, self._folder, self._variables, self._depth + 1, at)
        end = inner.read()
        self._at = end if kind == "inner" else self._at
        self.commands += inner.commands
        return "/tmp/new" if inner.commands and inner.commands[0].words[:1] == ["mktemp"] else UNKNOWN

    def _quoted(self) -> str:
        pieces, pattern = [], re.compile(_IN_QUOTES)
        while token := pattern.match(self._line, self._at):
            self._at = token.end()
            if token["close"]:
                break
            pieces.append(self._text(token))
        return "".join(pieces)

    def _end_word(self) -> None:
        word, redirect, command = self._word, self._redirect, self._command
        if word is None:
            return
        self._word, self._redirect = None, ""
        if "$" in word:
            word = re.sub(_VARIABLE, lambda name: self._variables.get(name[1], name[0]), word)
        if not redirect:
            if command.words or word not in _KEYWORDS:
                command.words.append(word)
        elif redirect == "<<<":
            command.given.append(word)
        elif redirect.startswith("<<"):
            self._documents.append((word, command.given))
        elif ">" in redirect and not (redirect == ">&" and (word.isdecimal() or word == "-")):
            (command.appends if ">>" in redirect else command.writes).append(word)

    def _end_command(self, operator: str) -> None:
        self._end_word()
        command = self._command._replace(folder=self._folder)
        is_empty = not (command.words or command.writes or command.appends)
        if not is_empty and not self._is_setting(command.words):
            self.commands.append(command)
        source = command if operator in ("|", "|&") else command.source if is_empty else None
        self._command, self._redirect = Command([], [], [], [], source, ""), ""
        if operator == "(":
            self._outer.append(self._folder)
        elif operator == ")" and self._outer:
            self._folder = self._outer.pop()
        elif operator == "\n":
            self._read_documents()

    def _is_setting(self, words: list[str]) -> bool:
        """Take note of a command that only changes what later words mean."""
        match words:
            case ["cd" | "pushd", *rest]:
                self._folder = "" if rest == ["-"] else located(rest[-1] if rest else "~", self._folder)
            case ["for", name, "in", *values]:
                listed = values[0] if len(values) == 1 else "{" + ",".join(values) + "}"
                self._variables[name] = listed[:_LONGEST_VALUE]
            case ["export" | "local", *settings] | [*settings] if settings and all(map(is_assignment, settings)):
                self._variables.update(setting[:_LONGEST_VALUE].partition("=")[::2] for setting in settings)
            case _:
                return False
        return True

    def _read_documents(self) -> None:
        for delimiter, given in self._documents:
            end = re.compile(rf"(?m)^[ \t]*{re.escape(delimiter)}\r?$|\Z").search(self._line, self._at)
            assert end
            given.append(self._line[self._at : end.start()])
            self._at = end.end()
        self._documents = []

    def _line_end(self, start: int) -> int:
        end = self._line.find("\n", start)
        return len(self._line) if end < 0 else end
