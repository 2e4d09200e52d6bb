"""Fuzz the readers, and whole checks, with seeded damage to real files.

    uv run python benchmarks/fuzz.py tests/samples --seed 1 --seconds 60 --keep failures/

`--runs` looks for slowness instead: it repeats a few characters many times, and sees how the time to read them grows.
Each failure is printed once, with its input cut down where that is possible. The exit status is 1 if there was any.
"""

import argparse
import io
import random
import re
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import tieout
from tieout import formats, limits
from tieout.formats import Document, Node

SEED_BYTES = 2500  # a longer text is cut to about this, where it still parses, so that more cases fit in the time
HANG_SECONDS = 4
RUN_CHARACTERS = 8000
GROWTH = 4
SLOW_SECONDS = 0.01  # a run that is read faster than this is not tried at a greater length
SUPERLINEAR = 2.2  # times what growth in proportion would take
CHECK_EVERY = 6  # a whole check costs several reads
SHRINK_TRIES = 200

# Fixed words of XML dialects whose nodes do not go by their tags.
MARKUP = {"marcxml": {"datafield", "controlfield", "subfield", "tag", "code", "marc"}, "votable": {"tr", "td"}}
REQUESTS = ("", "", "Sort the entries by name", "Reword it and fix the typos", "Convert it, and multiply prices by 1.1")
ODDITIES = (
    *"\n\n\n  \t\"'`\\/<>()[]{}&#%;:=,.*-+|@$!?_~^0a",
    *("\r", "\0", "\x0b", "\x0c", "\x1b", "\x1c", "\x85", "\xa0", "\u2028", "\u3000", "\ufeff", "\u202e", "\u0301"),
    *("²", "٣", "１", "İ", "ß", "ſ", "K", "中", "😀", "\n\n", "\n ", "\\\n", '"""', "/*", "<!--", "<![CDATA[", "&#0;"),
    *("-1", "0", "1e999", "1e-999", "NaN", "inf", "9" * 30, "9" * 5000, "0000-00-00", "9999-12-31", "99:99:99"),
)
PIECE = re.compile(r"\w+|\s+|.", re.S)
WORD = re.compile(r"[^\W_]+")


class Seed(NamedTuple):
    name: str
    format: str
    data: bytes


class Failure(NamedTuple):
    cause: str  # the same for every input that shows one bug
    detail: str = ""


class Hang(BaseException):
    """Not an Exception, so that no reader takes it for its own."""


@contextmanager
def deadline() -> Iterator[None]:
    def expire(*_: object) -> None:
        raise Hang

    signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def seeds_in(folders: list[Path]) -> list[list[Seed]]:
    """By format, so that each gets the same share of the time."""
    found: dict[str, list[Seed]] = {}
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.is_file()):
        data = path.read_bytes()
        document = formats.read(path.name, data)
        if document.encoding:
            data = document.text.encode()
            start = data[: data.find(b"\n", SEED_BYTES) + 1]
            data = start if start and not formats.read(path.name, start, format=document.format).unreadable else data
        if document.family != "binary":
            found.setdefault(document.format, []).append(Seed(path.name, document.format, data))
    return list(found.values())


def mutated(text: str, chance: random.Random) -> str:
    for _ in range(chance.choice((1, 1, 2, 3, 6))):
        pieces = text.splitlines(keepends=True) if chance.random() < 0.3 else PIECE.findall(text)
        at, other = (chance.randrange(len(pieces) + 1) for _ in range(2))
        length = chance.choice((1, 1, 1, 2, 5))
        match chance.randrange(7):
            case 0:
                del pieces[at : at + length]
            case 1:
                pieces[at:at] = pieces[other : other + length]
            case 2:
                pieces[at : at + length] = pieces[other : other + length]
            case 3:
                pieces = pieces[:at] if chance.random() < 0.6 else pieces[at:]
            case 4:
                pieces[at : at + 1] = [chance.choice(ODDITIES)]
            case 5:
                pieces[at:at] = pieces[at : at + length] * chance.choice((1, 2, 70))
            case _:
                pieces.insert(at, chance.choice(ODDITIES))
        text = "".join(pieces)
    return text


def mutated_xml(text: str, chance: random.Random) -> str:
    """Mostly still well-formed, so that the damage gets past the parser."""
    pattern = chance.choice(
        (r'(?<==")[^"]*', r"(?<=>)[^<]+", r' [\w:]+="[^"]*"', r"<[^<>]+/>", r"<([\w:]+)[ >].*?</\1>")
    )
    spots = list(re.finditer(pattern, text))
    for spot in sorted(chance.sample(spots, min(len(spots), chance.choice((1, 3, 10)))), key=lambda s: -s.start()):
        odd = re.sub(r'[<&"\0-\x1f]', "", chance.choice(ODDITIES)) if pattern.startswith("(?") else ""
        text = text[: spot.start()] + chance.choice(("", odd, odd, chance.choice(spots)[0])) + text[spot.end() :]
    return text


def damaged(seed: Seed, chance: random.Random) -> bytes:
    if chance.random() < 0.05:
        at = chance.randrange(len(seed.data) + 1)
        return seed.data[:at] + chance.randbytes(chance.randrange(4)) + seed.data[at + chance.randrange(4) :]
    if not seed.data.startswith(b"PK\x03\x04"):
        return mutated(seed.data.decode(), chance).encode()
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(seed.data)) as source, zipfile.ZipFile(output, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            if name.endswith((".xml", ".rels")) and len(data) < 200_000 and chance.random() < 0.25:
                data = mutated_xml(data.decode(), chance).encode()
            target.writestr(name, data)
    return output.getvalue()


def broken_law(document: Document) -> Failure | None:
    """Spans nest, every letter and digit belongs to a node, and no tree is deeper than the limit."""
    if (document.root.start, document.root.end) != (0, len(document.text)):
        return Failure(f"{document.format}: the root does not span the text")
    pending = [(document.root, 0)]
    while pending:
        node, depth = pending.pop()
        edges = [node.start, *(edge for child in node.children for edge in (child.start, child.end)), node.end]
        if any(left > right for left, right in pairwise(edges)):
            return Failure(f"{document.format}: spans do not nest", node.kind)
        if node.children and node.text:
            return Failure(f"{document.format}: a record has text", node.kind)
        if depth > limits.MAX_DEPTH + 1:
            return Failure(f"{document.format}: too deep")
        if (node.children or not depth) and (strays := stray_words(document, node, edges)):
            return Failure(f"{document.format}: text belongs to no node", f"{strays[:3]} in a {node.kind}")
        pending += [(child, depth + 1) for child in node.children]
    return None


def stray_words(document: Document, node: Node, edges: list[int]) -> list[str]:
    gaps = " ".join(document.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    names = WORD.findall(" ".join(each.name for each in (node, *node.children)).casefold())
    return sorted(set(WORD.findall(gaps.casefold())) - set(names) - MARKUP.get(document.format, set()))


def attempt(work: Callable[[], Failure | None]) -> Failure | None:
    try:
        with deadline():
            return work()
    except tieout.TieoutError:
        return None
    except (Exception, Hang) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "/src/tieout/" in frame.filename]
        place = f"{frames[-1].filename.rpartition('/tieout/')[2]}:{frames[-1].lineno}" if frames else "the fuzzer"
        return Failure(f"{type(error).__name__} at {place}", str(error)[:100])


def try_read(seed: Seed, data: bytes) -> Failure | None:
    return attempt(lambda: broken_law(formats.read(seed.name, data, format=seed.format)))


def try_check(name: str, asked: str, before: bytes, after: bytes) -> Failure | None:
    def work() -> None:
        with tempfile.TemporaryDirectory() as folder:
            paths = Path(folder, "before", name), Path(folder, "after", name)
            for path, data in zip(paths, (before, after), strict=True):
                path.parent.mkdir()
                path.write_bytes(data)
            tieout.check(*paths, asked=asked, details=True).to_dict()

    return attempt(work)


def shrunk(data: bytes, failure: Failure, run: Callable[[bytes], Failure | None]) -> bytes:
    """A shorter input that fails in the same way."""
    if data.startswith(b"PK\x03\x04") or failure.cause.startswith("Hang"):
        return data
    size, tries = len(data) // 2, SHRINK_TRIES
    while size and tries:
        at = 0
        while at < len(data) and tries:
            shorter, tries = data[:at] + data[at + size :], tries - 1
            again = run(shorter)
            data, at = (shorter, at) if again and again.cause == failure.cause else (data, at + size)
        size //= 2
    return data


class Campaign:
    def __init__(self, chance: random.Random, keep: Path | None) -> None:
        self.chance, self.keep = chance, keep
        self.counts: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()

    def mutate(self, seed: Seed) -> None:
        data = damaged(seed, self.chance)
        self.counts["reads"] += 1
        if failure := try_read(seed, data):
            if self.is_new(failure):
                self.show(failure, seed.name, after=shrunk(data, failure, partial(try_read, seed)))
        elif self.chance.randrange(CHECK_EVERY) == 0:
            self.check(seed, data)

    def check(self, seed: Seed, data: bytes) -> None:
        self.counts["whole checks"] += 1
        asked = self.chance.choice(REQUESTS)
        before, after = self.chance.choice(((seed.data, data), (data, seed.data), (damaged(seed, self.chance), data)))
        run = partial(try_check, seed.name, asked)
        if (failure := run(before, after)) and self.is_new(failure):
            after = shrunk(after, failure, partial(run, before))
            before = shrunk(before, failure, lambda shorter: run(shorter, after))
            self.show(
                failure._replace(detail=f"{failure.detail}; asked {asked!r}"), seed.name, before=before, after=after
            )

    def repeat(self, seed: Seed) -> None:
        if seed.data.startswith(b"PK\x03\x04"):
            return
        self.counts["runs"] += 1
        pieces = PIECE.findall(seed.data.decode())
        at = self.chance.randrange(len(pieces))
        own = "".join(pieces[at : at + self.chance.choice((1, 1, 2, 3, 5, 9))])
        unit = self.chance.choice((own, own, own + "\n", self.chance.choice(ODDITIES)[:9]))
        head, tail = "".join(pieces[:at]), self.chance.choice(("", "".join(pieces[at:])))
        short, long = (
            (head + unit * (size // len(unit)) + tail).encode() for size in (RUN_CHARACTERS, RUN_CHARACTERS * GROWTH)
        )
        if (base := seconds_to_read(seed, short)) < SLOW_SECONDS:
            return
        # Asked twice, because a first read may pay for an import, and any read for a busy machine.
        if all(seconds_to_read(seed, long) > SUPERLINEAR * GROWTH * base for _ in range(2)):
            failure = Failure(f"{seed.format}: slow on a run of {unit!r}", f"after {head[-30:]!r}")
            if self.is_new(failure):
                self.show(failure, seed.name, after=long)

    def is_new(self, failure: Failure) -> bool:
        self.failures[failure.cause] += 1
        return self.failures[failure.cause] == 1

    def show(self, failure: Failure, name: str, **inputs: bytes) -> None:
        print(f"{len(self.failures)}. {failure.cause}: {failure.detail!a} ({name})", flush=True)
        for side, data in inputs.items():
            if len(data) < 300:
                print(f"   {side}: {data!r}")
            if self.keep:
                path = self.keep / str(len(self.failures)) / side / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)


def seconds_to_read(seed: Seed, data: bytes) -> float:
    def work() -> None:
        formats.read(seed.name, data, format=seed.format)

    start = time.process_time()
    attempt(work)
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="the files to start from")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time")
    parser.add_argument("--cases", type=int, default=sys.maxsize, help="stop sooner, after this many")
    parser.add_argument("--runs", action="store_true", help="look for slowness on long runs")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write each failing input here")
    arguments = parser.parse_args()
    groups = seeds_in(arguments.folders)
    if not groups:
        parser.error("there is no file that tieout reads in these folders")
    campaign = Campaign(random.Random(arguments.seed), arguments.keep)
    stop = time.process_time() + arguments.seconds
    for _ in range(arguments.cases):
        if time.process_time() > stop:
            break
        (campaign.repeat if arguments.runs else campaign.mutate)(campaign.chance.choice(campaign.chance.choice(groups)))
    tried = ", ".join(f"{count:,} {what}" for what, count in campaign.counts.items())
    print(f"{tried}, in {len(groups)} formats; failing inputs: {campaign.failures.total()}")
    return 1 if campaign.failures else 0


if __name__ == "__main__":
    sys.exit(main())
