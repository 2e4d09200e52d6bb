"""CoNLL-U treebanks: a sentence to a block, a token to a line."""

import re
from collections.abc import Iterator

from tieout.document import Node, Problem
from tieout.formats.records.spans import Span, by_position, group, joined, paragraphs, whole, words
from tieout.formats.records.trees import every, record, root, value

_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_METADATA = re.compile(r"#\s*+([\w:.-]++(?: [\w:.-]++)?)\s*+=(.*)")
_TOKEN = re.compile(r"\d++(?:[-.]\d++)?\s")


def read(text: str) -> Node:
    nodes: list[Node] = []
    for block in paragraphs(whole(text)):
        children = [_line(line) for line in block]
        if any(child.kind == "token" for child in children):
            nodes.append(record("sentence", children, joined(block), key=value(children, "sent_id")))
        else:
            nodes += children
    return root(text, nodes)


def _line(line: Span) -> Node:
    if match := line.fullmatch(_METADATA):
        return group(match, 2).leaf(match[1])
    if line.match(_TOKEN):
        return record("token", by_position(line.split("\t") if "\t" in line.text else words(line), _COLUMNS))
    return line.comment() if line.text.startswith("#") else line.loose()


def validate(text: str, tree: Node) -> Iterator[Problem]:
    for sentence in every(tree, "sentence"):
        tokens = list(every(sentence, "token"))
        heads = {value(token.children, "id") for token in tokens} | {"0", "_"}
        for token in tokens:
            label = f'token "{value(token.children, "form")}" of sentence {sentence.key}'.strip()
            if len(token.children) != len(_COLUMNS):
                yield Problem(f"{label} has {len(token.children)} columns, not {len(_COLUMNS)}", token.start)
            elif (head := value(token.children, "head")) not in heads:
                yield Problem(f"{label} has head {head}, which is not in the sentence", token.start)
