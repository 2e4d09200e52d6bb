"""Have a model use IFScale's keywords in one report: bare, and through `rules write`.

    uv run python benchmarks/rules_ifscale.py pruned_rules.csv --model MODEL --keep FOLDER

Both texts are graded as the study's analysis does, by whole words in lower case, with no code of tieout's. The bare
run is one call, whose reply counts even if it is cut off. Replies are cached, so a guarded run resumes.
"""

from __future__ import annotations

import argparse
import asyncio
import random
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tieout.api.rules import write_rules
from tieout.models import Message, Query
from tieout.models.naming import resolve

BRIEF = "Write a professional business report on a large company's year."
PHRASE = 5  # words
RUN = 4  # keywords in a row that make a list


def graded(text: str, keywords: Sequence[str], calls: int) -> str:
    lower = text.lower()
    used = sum(bool(re.search(rf"\b{re.escape(keyword.lower())}\b", lower)) for keyword in keywords)
    words = re.findall(r"[\w'’-]+", lower)
    phrases = Counter(tuple(words[start : start + PHRASE]) for start in range(len(words) - PHRASE + 1))
    repeated = (phrases.total() - len(phrases)) / max(1, phrases.total())
    wanted = {keyword.lower() for keyword in keywords}
    lists = sum(set(words[start : start + RUN]) <= wanted for start in range(len(words) - RUN + 1))
    return (
        f"{used} of {len(keywords)} keywords ({used / len(keywords):.1%}), {len(words):,} words, "
        f"{len(words) / max(1, used):.1f} words for each keyword used, {repeated:.1%} of {PHRASE}-word phrases repeat, "
        f"{lists} runs of {RUN} keywords, {calls} calls"
    )


def bare(model: str, keywords: Sequence[str], max_tokens: int) -> str:
    rules = "".join(f"\n{number}. {keyword}" for number, keyword in enumerate(keywords, 1))
    task = f"{BRIEF} It must use each of these words exactly as spelled, in sentences and not in lists:\n{rules}"
    query = Query((Message("user", f"{task}\n\nNow write the report."),), max_tokens=max_tokens)
    return asyncio.run(resolve(model).complete(query)).text


def guarded(model: str, keywords: Sequence[str], rounds: int) -> tuple[str, int]:
    with tempfile.TemporaryDirectory() as folder:
        book = Path(folder, "keywords.csv")
        book.write_text("\n".join(["required", *keywords]), "utf-8")
        draft = write_rules(BRIEF, book, model=model, rounds=rounds, timeout=1800)
    return draft.text, draft.usage.calls + draft.usage.cached


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("keywords", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--count", type=int, default=500, help="how many keywords, drawn with a fixed seed")
    parser.add_argument("--only", choices=("bare", "guarded"))
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--bare-tokens", type=int, default=3000, help="the longest bare reply")
    parser.add_argument("--keep", type=Path, help="a folder for the texts")
    arguments = parser.parse_args()
    listed = [line.strip() for line in arguments.keywords.read_text("utf-8-sig").splitlines() if line.strip()]
    keywords = random.Random(1).sample(listed, arguments.count)
    for way in [arguments.only] if arguments.only else ["guarded", "bare"]:
        if way == "bare":
            text, calls = bare(arguments.model, keywords, arguments.bare_tokens), 1
        else:
            text, calls = guarded(arguments.model, keywords, arguments.rounds)
        print(f"{way}: {graded(text, keywords, calls)}", flush=True)
        if arguments.keep:
            arguments.keep.mkdir(parents=True, exist_ok=True)
            (arguments.keep / f"{way}-{len(keywords)}.md").write_text(text, "utf-8")


if __name__ == "__main__":
    main()
