from pathlib import Path
from typing import Any

import pytest

from tieout.formats import Node, Role, read

SAMPLES = Path(__file__).parent / "samples"


def tree(name: str, text: str) -> Node:
    document = read(name, text.encode())
    assert document.unreadable is None
    return document.root


def outline(node: Node, *, comments: bool = True) -> Any:
    hidden = {Role.SYNTAX} if comments else {Role.SYNTAX, Role.COMMENT}
    if not node.children:
        return node.text
    return [(child.name, outline(child, comments=comments)) for child in node.children if child.role not in hidden]


def first(root: Node, kind: str) -> Node:
    return next(node for node in root.walk() if node.kind == kind)


SAME = {
    "a.json": r"""{"port": 8080, "pin": "8080", "on": true, "none": [], "caf\u00e9": {"tls": {"ratio": 1.50}},
        "users": [{"id": "u1", "tags": ["a", "b"]}, {"id": "u2", "extra": {}}]}""",
    "a.yaml": "port: 8080\npin: '8080'\non: True\nnone: []\ncafé:\n  tls: {ratio: 1.50}\n"
    "users:\n- id: u1 # first\n  tags:\n    - a\n    - b\n- id: u2\n  extra: {}\n",
    "a.toml": 'port = 8080\npin = "8080"\non = true\nnone = [\n# nothing\n]\n["café".tls]\nratio = 1.50\n'
    '[[users]]\nid = "u1"\ntags = ["a", \'b\']\n[[users]]\nid = "u2"\n[users.extra]\n',
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_data_gives_the_same_tree(name: str) -> None:
    root = tree(name, SAME[name])
    assert outline(root, comments=False) == [
        ("port", "8080"),
        ("pin", "8080"),
        ("on", "true"),
        ("none", "[]"),
        ("café", [("tls", [("ratio", "1.50")])]),
        ("users", [("", [("id", "u1"), ("tags", [("", "a"), ("", "b")])]), ("", [("id", "u2"), ("extra", "{}")])]),
    ]
    assert [child.kind for child in root.children[:3]] == ["number", "string", "boolean"]
    users = root.children[-1]
    assert (root.ordered, users.ordered, [user.key for user in users.children]) == (False, True, ["u1", "u2"])


@pytest.mark.parametrize(
    ("name", "text", "source"),
    [
        ("a.json", '{"é": "中", "b": 2}', '"b": 2'),
        ("a.yaml", "é: 中😀\nb: |\n  two\n\n", "b: |\n  two"),
        ("a.toml", '"é" = "中"\nb = 2\n', "b = 2"),
    ],
)
def test_a_member_spans_its_key_and_value(name: str, text: str, source: str) -> None:
    member = tree(name, text).children[-1]
    assert text[member.start : member.end] == source


def test_yaml_keeps_anchors_aliases_and_tags() -> None:
    assert outline(tree("a.yaml", "base: &b\n  n: &n 1\nuse:\n  <<: *b\n  ref: !Ref thing\n  empty:\n")) == [
        ("base", [("", "&b"), ("n", "&n 1")]),
        ("use", [("<<", "*b"), ("ref", "!Ref thing"), ("empty", "null")]),
    ]


def test_yaml_comments_stay_where_they_stand() -> None:
    text = "# top\na: # why\n  b: 'x # y' # beside\n  # inside\n# above\nc: | # header\n  # text\n"
    assert outline(tree("a.yaml", text)) == [
        ("", "# top"),
        ("a", [("", "# why"), ("b", "x # y"), ("", "# beside"), ("", "# inside")]),
        ("", "# above"),
        ("", "# header"),
        ("c", "# text\n"),
    ]


def test_streams_read_like_lists() -> None:
    expected = [("", [("a", "1")]), ("", [("a", "2")])]
    assert outline(tree("a.yaml", "---\na: 1\n---\na: 2\n---\n")) == expected
    assert outline(tree("a.jsonl", '{"a": 1}\n{"a": 2}\n')) == expected


def test_toml_dotted_keys_and_comments() -> None:
    assert outline(tree("a.toml", '[a]\nx.y = 1 # beside\nx.z = """\nq\\n"""\n# inside\n\n# above\n[b]\n')) == [
        ("a", [("x", [("y", "1"), ("", "# beside"), ("z", "q\n")]), ("", "# inside")]),
        ("", "# above"),
        ("b", "{}"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.ini",
            "; top\n[db]\nhost: a\nneeds =\n  x>=1\n  y\nskip-lock\n",
            [("", "; top"), ("db", [("host", "a"), ("needs", "x>=1\ny"), ("", "skip-lock")])],
        ),
        ("a.ini", "[db]\nurl: http://a/?b=c\nx:y = 1\n", [("db", [("url", "http://a/?b=c"), ("x:y", "1")])]),
        ("a.properties", "! top\na\\ b = caf\\u00e9 \\\n   noir\n", [("", "! top"), ("a b", "café noir")]),
        (".env", 'export A="x # y" # why\nB=a#b\nC=\n', [("A", "x # y"), ("", "# why"), ("B", "a#b"), ("C", "")]),
    ],
)
def test_settings(name: str, text: str, expected: Any) -> None:
    assert outline(tree(name, text)) == expected


def test_xml() -> None:
    text = '<?xml version="1.0"?><x:a id="7"><b>1 &lt; <![CDATA[&amp;]]></b><c u=">">t<!-- n --></c><d/></x:a>'
    root = tree("a.xml", text)
    assert outline(root) == [
        ("x:a", [("@id", "7"), ("b", "1 < &amp;"), ("c", [("@u", ">"), ("", "t"), ("", "<!-- n -->")]), ("d", "")])
    ]
    assert (root.children[0].role, root.children[1].key) == (Role.SYNTAX, "7")


def test_xml_entities_are_left_as_written(tmp_path: Path) -> None:
    other = tmp_path / "other.txt"
    other.write_text("elsewhere")
    text = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}"><!ENTITY i "]>">]><a>&e;&i;</a>'
    assert outline(tree("a.xml", text)) == [("a", "&e;&i;")]


def test_votable_rows_read_like_a_table() -> None:
    row = first(tree("a.xml", (SAMPLES / "votable/variables.vot").read_text()), "row")
    assert outline(row) == [("Star", "V412 Per"), ("RA", "52.20431"), ("Dec", "40.11872"), ("Period", "84.50")]


def test_marc_fields_go_by_tag_and_code() -> None:
    record = first(tree("a.xml", (SAMPLES / "marcxml/local-history.xml").read_text()), "record")
    assert record.key == "lh40213"
    assert ("245", [("@ind1", "1"), ("@ind2", "0"), ("a", "A history of Alder Wharf")]) in outline(record)


@pytest.mark.parametrize(
    ("name", "text", "rest"),
    [
        ("a.json", '{"a": "open}', '"open}'),
        ("a.json", "[1] and more", "and more"),
        ("a.yaml", "é: 1\nb: c: d", ": d"),
        ("a.toml", "a = 1\nb = oops", "oops"),
        ("a.xml", "<é><b></é>", "<b></é>"),
        ("a.ini", "a=1\n[open", "[open"),
    ],
)
def test_malformed_input_is_located(name: str, text: str, rest: str) -> None:
    problem = read(name, text.encode()).unreadable
    assert problem and text[problem.offset :] == rest


@pytest.mark.parametrize(
    ("name", "text", "messages"),
    [
        ("a.json", '{"a": 1, "a": 2}', ["the key 'a' appears twice"]),
        ("a.json", '["//", ",]", 1,]', ["strict JSON does not allow trailing commas"]),
        ("a.jsonc", "[1,] // fine", []),
        ("a.yaml", "a: &x 1\nb: *x\nc: *y\n", ["the alias *y has no anchor before it"]),
    ],
)
def test_validators(name: str, text: str, messages: list[str]) -> None:
    assert [problem.message for problem in read(name, text.encode()).problems] == messages
