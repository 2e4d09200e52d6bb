"""Time 5,000 term rules against 500 on the same text, reading of the book included.

    uv run python benchmarks/rules_scale.py

The terms and the text are made-up words from a fixed seed. One word in 500 is a banned term, and both books find the
same ones. Times are CPU seconds of the whole command, the least of three runs. Let Python cache its
bytecode, or a slow start will flatter the ratio.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

SMALL, LARGE = 500, 5000
TEXT_WORDS = (2_000, 20_000, 200_000)

BOOKS: dict[str, Callable[[Sequence[tuple[str, str]]], str]] = {
    "glossary.csv": lambda pairs: "avoid,use\n" + "".join(f"{old},{new}\n" for old, new in pairs),
    "vale.yml": lambda pairs: "extends: substitution\nswap:\n" + "".join(f"  {old}: {new}\n" for old, new in pairs),
    "words.md": lambda pairs: "".join(f'- Use "{new}" instead of "{old}".\n' for old, new in pairs),
}


def _words(chance: random.Random, count: int, length: int) -> list[str]:
    return ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=length)) for _ in range(count)]


def _text(chance: random.Random, count: int, banned: Sequence[str]) -> str:
    common = _words(chance, 5000, 6)
    words = [chance.choice(common if index % 500 else banned) for index in range(count)]
    return "\n\n".join(" ".join(words[start : start + 50]) + "." for start in range(0, count, 50))


def _seconds(text: Path, book: Path) -> float:
    start = sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, "-m", "tieout", "rules", "check", text, "--rules", book], capture_output=True
    )
    assert done.returncode == 1, done.stderr
    return sum(os.times()[2:4]) - start


def main() -> None:
    chance = random.Random(1)
    pairs = list(zip(_words(chance, LARGE, 8), _words(chance, LARGE, 9), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "text.md")
        for count in TEXT_WORDS:
            text.write_text(_text(chance, count, [old for old, _ in pairs[:SMALL]]))
            for name, written in BOOKS.items():
                book, times = Path(folder, name), []
                for size in (SMALL, LARGE):
                    book.write_text(written(pairs[:size]))
                    times.append(min(_seconds(text, book) for _ in range(3)))
                print(
                    f"{count:>7,} words, {name:<12} {times[0]:.2f} s and {times[1]:.2f} s: {times[1] / times[0]:.1f}×"
                )


if __name__ == "__main__":
    main()
