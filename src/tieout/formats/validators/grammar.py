"""A script: parse standard input with a tree-sitter grammar, and print the first error's offset and what it lacks.

It has a process to itself because recovering from errors can take quadratic time and memory, in code that Python
cannot interrupt.
"""

import sys
from contextlib import suppress
from importlib import import_module

from tree_sitter import Language, Parser

_MOST_MEMORY = 2**30


def main(package: str, function: str) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # a lower limit is in force, or the system has no such limits
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    language = Language(getattr(import_module(package), function)())
    node = Parser(language).parse(sys.stdin.buffer.read()).root_node
    if node.has_error:
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        sys.stdout.write(f"{node.start_byte} {node.type if node.is_missing else ''}")


if __name__ == "__main__":
    main(*sys.argv[1:])
