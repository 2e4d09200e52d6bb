"""How documents are cut into paragraphs, sections, lists and tables."""

import json
from textwrap import fill

import pytest

from tieout.document import Node, Role
from tieout.formats import read

STORY = (
    "The ferry left at seven with nobody aboard but the cook, who had slept through every warning. By noon "
    "Marta had counted the boats twice and written to the harbour master about it."
)


def tree(name: str, text: str) -> Node:
    return read(name, text.encode()).root


def texts(node: Node, role: Role = Role.PROSE) -> list[str]:
    return [leaf.text for leaf in node.walk() if not leaf.children and leaf.role is role]


def find(node: Node, kind: str) -> list[Node]:
    return [part for part in node.walk() if part.kind == kind]


@pytest.mark.parametrize("name", ["a.md", "a.rst", "a.tex", "a.html", "a.fountain", "a.txt"])
@pytest.mark.parametrize("width", [60, 72, 100, 500])
def test_wrapping_does_not_change_a_paragraph(name: str, width: int) -> None:
    (paragraph,) = tree(name, fill(STORY, width) + "\n").children
    assert (paragraph.kind, paragraph.text, paragraph.role) == ("paragraph", STORY, Role.PROSE)


def test_chinese_lines_join_without_a_space() -> None:
    assert texts(tree("a.md", "双方应当\n协商解决 by\nMonday")) == ["双方应当协商解决 by Monday"]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "# One\n\n## Two\n\nText\n\nThree\n=====\n"),
        ("a.rst", "One\n===\n\nTwo\n---\n\nText\n\nThree\n=====\n"),
        ("a.tex", "\\section{One}\n\\subsection{Two}\nText\n\\section*{Three}\n"),
    ],
)
def test_headings_open_nested_sections(name: str, source: str) -> None:
    one, three = tree(name, source).children
    two = one.children[-1]
    assert (one.key, two.key, three.key, two.children[-1].text) == ("One", "Two", "Three", "Text")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "- plain\n  wrapped\n- parent\n  - child\n"),
        ("a.rst", "- plain\n  wrapped\n- parent\n\n  - child\n"),
        (
            "a.tex",
            "\\begin{itemize}\n\\item plain\nwrapped\n\\item parent\n"
            "\\begin{itemize}\\item child\\end{itemize}\n\\end{itemize}\n",
        ),
    ],
)
def test_an_item_with_sub_items_is_a_record(name: str, source: str) -> None:
    (outer,) = tree(name, source).children
    plain, parent = (child for child in outer.children if child.kind == "item")
    assert plain.text.endswith(" plain wrapped")
    assert [child.kind for child in parent.children] == ["item", "list"]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "| Tea | Price | |\n|---|--:|---|\n| Keemun | | new |\n"),
        ("a.html", "<table><thead><tr><th>Tea<th>Price<th><tbody><tr><td class=a>Keemun<td></td><td>new</table>"),
        ("a.tex", "\\begin{tabular}{lrl}\nTea & Price & \\\\ \\hline\nKeemun & & new \\\\\n\\end{tabular}"),
        ("a.rst", "+------+-----+---+\n|Tea   |Price|   |\n+======+=====+===+\n|Keemun|     |new|\n+------+-----+---+"),
    ],
)
def test_tables_read_alike_in_every_markup(name: str, source: str) -> None:
    (table,) = find(tree(name, source), "table")
    (row,) = find(table, "row")
    assert texts(table, Role.HEADER) == ["Tea", "Price", ""]
    assert [(cell.name, cell.text) for cell in find(row, "cell")] == [
        ("Tea", "Keemun"),
        ("Price", ""),
        ("column 3", "new"),
    ]
    assert not row.ordered


def test_markdown_front_matter_code_and_comments_are_not_prose() -> None:
    root = tree("a.md", "---\ntitle: Tea\n---\n<!-- a\nnote -->\n```sh\n# no heading\n```\n> Quoted\n> words\n")
    assert texts(root, Role.DATA) == ["title: Tea"]
    assert texts(root, Role.COMMENT) == ["<!-- a note -->"]
    assert texts(root, Role.CODE) == ["# no heading"]
    assert texts(root) == ["> Quoted words"]


def test_a_wrapped_year_does_not_open_a_list() -> None:
    assert texts(tree("a.md", "It was signed in\n2019. Nobody objected.")) == [
        "It was signed in 2019. Nobody objected."
    ]


def test_latex_tells_comments_and_display_math_from_prose() -> None:
    root = tree("a.tex", "Up 5\\% at \\url{a.org/%20} % check\n\\[ x = 1 \\]\n")
    assert texts(root) == ["Up 5\\% at \\url{a.org/%20}"]
    assert (texts(root, Role.COMMENT), texts(root, Role.CODE)) == (["% check"], ["x = 1"])


def test_html_keeps_inline_tags_and_tolerates_open_paragraphs() -> None:
    document = read("a.html", b'<div id="x"><p>Fish &amp; <b>chips</b><p>Peas</div><script>a<b && c>d</script>')
    assert texts(document.root) == ["Fish & <b>chips</b>", "Peas"]
    assert texts(document.root, Role.CODE) == ["a<b && c>d"]
    assert [(node.name, node.text) for node in find(document.root, "attribute")] == [("@id", "x")]
    assert not document.problems


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.html", "<div><section>Text</div>", "<section> is never closed"),
        ("a.html", "<p>Text</em></p>", "</em> closes nothing"),
        ("a.md", "```\ncode\n", "a fenced block is never closed"),
        ("a.md", "|a|b|\n|-|-|\n|1|\n", "a table row has more or fewer cells than its header"),
        ("a.tex", "\\begin{quote}\nText\n", "\\begin{quote} is never closed"),
        ("a.tex", "\\emph{Text\n\\begin{verbatim}}\\end{verbatim}", "'{' is never closed"),
    ],
)
def test_validation(name: str, source: str, expected: str) -> None:
    assert [problem.message for problem in read(name, source.encode()).problems] == [expected]


def test_a_speech_holds_its_speaker() -> None:
    (scene,) = tree("a.fountain", "INT. HALL - DAY\n\nMARTA\n(quietly)\nGo\nhome.\n").children
    assert [node.text for node in scene.children[1].children] == ["MARTA", "(quietly)", "Go home."]


@pytest.mark.parametrize("source", [["# Sum\n", "\n", 'print("\\n")'], '# Sum\n\nprint("\\n")'])
def test_notebook_source_is_read_by_line_however_it_is_stored(source: str | list[str]) -> None:
    cell = {"cell_type": "code", "execution_count": 4, "outputs": [{"text": ["7\n"]}], "source": source}
    (node,) = find(tree("a.ipynb", json.dumps({"cells": [cell]})), "cell")
    assert (texts(node, Role.COMMENT), texts(node, Role.CODE)) == (["# Sum"], ['print("\\n")'])
    assert (texts(node, Role.DERIVED), texts(node, Role.DATA)) == (["4"], ["code", "7\n"])


def test_a_broken_notebook_is_unreadable() -> None:
    assert read("a.ipynb", b'{"cells": [').expected == "notebook"


@pytest.mark.parametrize(
    ("source", "role"),
    [
        ("Good morning.\nWe released our results before the market opened today.\nPlease go ahead.", Role.PROSE),
        ("各位早上好。\n我们今天发布了第四季度的业绩。", Role.PROSE),
        ("Duties: to keep the harbour lights in good working order\nBenefits: a cottage by the sea", Role.PROSE),
        ("a1 0x1f 2024-01-02T03:04:05 id=77 rc=0 t=0.25 /srv/a/b/c/d/e\nb2 0x20 2024-01-02T03:04:06 id=78", Role.DATA),
    ],
)
def test_line_oriented_text_gives_a_value_per_line(source: str, role: Role) -> None:
    (block,) = read("a.txt", source.encode(), format="text").root.children
    assert (block.kind, texts(block, role)) == ("block", source.split("\n"))


def test_no_one_word_edit_changes_how_a_paragraph_is_cut() -> None:
    wrapped = fill(STORY, 72)
    for word in set(STORY.split()):
        assert len(texts(tree("a.txt", wrapped.replace(word, "Owen.", 1)))) == 1


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", "<div>a" * 3000),
        ("a.tex", "\\begin{quote}a" * 3000),
        ("a.md", "".join("  " * depth + "- a\n" for depth in range(600))),
    ],
    ids=["html", "latex", "markdown"],
)
def test_deep_nesting_is_still_read(name: str, source: str) -> None:
    assert read(name, source.encode()).unreadable is None
