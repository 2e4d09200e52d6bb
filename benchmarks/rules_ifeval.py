"""Measure the rule checks and the grammar on IFEval.

    uv run python benchmarks/rules_ifeval.py FOLDER --verdicts FILE

FOLDER holds input_data.jsonl and the GPT-4 responses. FILE holds a published implementation's verdicts, which
rules_ifeval_peer.py writes. The grammar was built on the prompts with even keys; the odd ones were held out.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tieout.errors import TieoutError
from tieout.rulebook import checks, grammar, languages, read_book
from tieout.rulebook.checks import SOME, Ban, Bounds, Check, Count, End, Language, Postscript, Rule, Start, Term, Use
from tieout.rulebook.text import Text
from tieout.rulebook.verify import Verifier

Row = dict[str, Any]

_COMMA = grammar.read_brief("Use no commas.")
_ANSWERS = tuple(Term(f"My answer is {word}", cased=True) for word in ("yes", "no", "maybe"))


def _bounds(relation: str, number: int) -> Bounds:
    return Bounds(number) if relation == "at least" else Bounds(0, number - 1)


def _exactly(number: int) -> Bounds:
    return Bounds(number, number)


def labelled(kind: str, given: Row) -> tuple[Check, ...]:
    """The checks that one instruction's label stands for."""
    names = {code: name for name, code in reversed(languages.CODES.items())}
    makers: dict[str, Any] = {
        "existence": lambda: [Use((Term(word),)) for word in given["keywords"]],
        "frequency": lambda: [Use((Term(given["keyword"].strip()),), _bounds(given["relation"], given["frequency"]))],
        "forbidden_words": lambda: [Ban(Term(word)) for word in given["forbidden_words"]],
        "letter_frequency": lambda: [
            Count("letter", _bounds(given["let_relation"], given["let_frequency"]), given["letter"].lower())
        ],
        "response_language": lambda: [Language(names[given["language"]])],
        "number_sentences": lambda: [Count("sentence", _bounds(given["relation"], given["num_sentences"]))],
        "number_paragraphs": lambda: [Count("part", _exactly(given["num_paragraphs"]), "***")],
        "number_words": lambda: [Count("word", _bounds(given["relation"], given["num_words"]))],
        "nth_paragraph_first_word": lambda: [
            Count("paragraph", _exactly(given["num_paragraphs"])),
            Start(given["first_word"], given["nth_paragraph"]),
        ],
        "number_placeholders": lambda: [Count("placeholder", Bounds(given["num_placeholders"]))],
        "postscript": lambda: [Postscript(given["postscript_marker"])],
        "number_bullet_lists": lambda: [Count("bullet", _exactly(given["num_bullets"]))],
        "constrained_response": lambda: [Use(_ANSWERS)],
        "number_highlighted_sections": lambda: [Count("highlight", Bounds(given["num_highlights"]))],
        "multiple_sections": lambda: [Count("section", Bounds(given["num_sections"]), given["section_spliter"])],
        "json_format": lambda: [checks.JSON],
        "title": lambda: [Count("title", SOME)],
        "two_responses": lambda: [Count("part", _exactly(2), "******")],
        "repeat_prompt": lambda: [Start(given["prompt_to_repeat"])],
        "end_checker": lambda: [End(given["end_phrase"])],
        "capital_word_frequency": lambda: [
            Count("all-capital word", _bounds(given["capital_relation"], given["capital_frequency"]))
        ],
        "english_capital": lambda: [checks.UPPER, Language("english")],
        "english_lowercase": lambda: [checks.LOWER, Language("english")],
        "no_comma": lambda: _COMMA,
        "quotation": lambda: [checks.QUOTED],
    }
    return tuple(makers[kind]())


def facts(found: Iterable[Check]) -> set[str]:
    """Checks in a form that compares: each bound apart, and without case or a closing stop.

    English is left out, since the labels demand it of every text in one case, whether the prompt does or not.
    """
    said: set[str] = set()
    for check in found:
        if isinstance(check, Use) and check.bounds == checks.NONE:
            check = Ban(check.terms[0])
        if isinstance(check, Count | Use):
            least, most = check.bounds.least, check.bounds.most
            halves = [Bounds(least)] * bool(least) + [Bounds(0, most)] * (most is not None)
            said |= {str(replace(check, bounds=half)) for half in halves}
        elif isinstance(check, Start | End):
            said.add(f"{replace(check, text='')} {' '.join(check.text.split())}")
        elif check != Language("english"):
            said.add(str(check))
    return {fact.lower().rstrip(".") for fact in said}


def _instructions(row: Row) -> Iterator[tuple[str, tuple[Check, ...]]]:
    for name, given in zip(row["instruction_id_list"], row["kwargs"], strict=True):
        yield name.split(":")[1], labelled(name.split(":")[1], given)


def _as_book(prompt: str) -> list[Check]:
    try:
        return [check for rule in read_book("prompt.txt", prompt.encode()) for check in rule.checks]
    except TieoutError:
        return []


def compiling(rows: list[Row], label: str, *, misses: bool) -> None:
    tally: Counter[str] = Counter()
    for row in rows:
        wanted = [(kind, facts(found)) for kind, found in _instructions(row)]
        for way, found in (("brief", grammar.read_brief(row["prompt"])), ("book", _as_book(row["prompt"]))):
            got = facts(found)
            extra = [check for check in found if facts([check]) - set().union(*(each for _, each in wanted))]
            tally[way] += sum(each <= got for _, each in wanted)
            tally[f"{way} extra"] += len(extra)
            tally[f"{way} checks"] += len(found)
            missed = [each - got for _, each in wanted if each - got]
            if misses and (extra or (missed and way == "brief")):
                print(f"{row['key']} {way} {row['prompt']!r}\n   missed {missed}\n   extra {list(map(str, extra))}")
        tally["all"] += len(wanted)
    for way in ("brief", "book"):
        right, total = tally[way], tally["all"]
        print(
            f"{label}, read as a {way}: {right} of {total} instructions compiled rightly ({right / total:.1%});", end=""
        )
        print(f" {tally[f'{way} extra']} of {tally[f'{way} checks']} checks match no label")


def agreement(rows: list[Row], responses: dict[str, str], verdicts: dict[str, list[bool]], label: str) -> None:
    total, differing = 0, Counter[str]()
    for row in (row for row in rows if row["prompt"] in responses):
        text = Text("response.md", responses[row["prompt"]].encode())
        for (kind, found), theirs in zip(_instructions(row), verdicts[str(row["key"])], strict=True):
            ours = not Verifier([Rule(kind, "IFEval", checks=found)]).violations(text)
            total += 1
            differing[f"{kind} ({'passed' if ours else 'failed'} here)"] += ours != theirs
    agreed = total - differing.total()
    print(f"{label}: {agreed} of {total} verdicts agree ({agreed / total:.1%}); the rest: {dict(+differing)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verdicts", type=Path)
    parser.add_argument("--half", choices=("even", "odd"), help="only the prompts with such keys")
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    rows, answers = (
        [json.loads(line) for line in next(arguments.folder.glob(name)).read_text("utf-8").splitlines()]
        for name in ("input_data.jsonl", "input_response_data_gpt4*.jsonl")
    )
    halves = {"even": [row for row in rows if row["key"] % 2 == 0], "odd": [row for row in rows if row["key"] % 2]}
    for label, chosen in (
        {arguments.half: halves[arguments.half]}.items() if arguments.half else (*halves.items(), ("all", rows))
    ):
        compiling(chosen, label, misses=arguments.misses)
        if arguments.verdicts:
            responses = {answer["prompt"]: answer["response"] for answer in answers}
            agreement(chosen, responses, json.loads(arguments.verdicts.read_text()), label)


if __name__ == "__main__":
    main()
