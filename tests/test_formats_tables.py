import pytest

from tieout.formats import Role, read

ROWS = [{"item": "Nails", "price": "1.50"}, {"item": "Glue", "price": "4.25"}]


def rows(text: str, name: str = "a.csv") -> list[dict[str, str]]:
    root = read(name, text.encode()).root
    return [{cell.name: cell.text for cell in row.children} for row in root.children if row.kind == "row"]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "layout",
    [
        "item,price\nNails,1.50\nGlue,4.25",
        '"item","price"\r\n"Nails","1.50"\r\n"Glue","4.25"\r\n',
        "sep=,\nitem,price\nNails,1.50\nGlue,4.25\n",
        "item, price\nNails, 1.50\nGlue, 4.25\n",
        "\nitem,price\n\nNails,1.50\n,\nGlue,4.25\n\n",
        "Spring prices\n\nitem,price\nNails,1.50\nGlue,4.25\n",
        "Spring prices,\n,\nitem,price\nNails,1.50\nGlue,4.25\n",
    ],
)
def test_layouts_read_alike(layout: str, separator: str) -> None:
    assert rows(layout.replace(",", separator)) == ROWS


def test_shape_and_spans() -> None:
    text = 'Stock\nitem,note,count\n"Nails, 2"" long","a\nb",\n'
    title, header, row = read("a.csv", text.encode()).root.children
    assert (title.role, title.text) == (Role.PROSE, "Stock")
    assert [(c.role, c.name, c.text) for c in header.children] == [
        (Role.HEADER, "", name) for name in ("item", "note", "count")
    ]
    assert not row.ordered
    assert [cell.text for cell in row.children] == ['Nails, 2" long', "a\nb", ""]
    assert [text[cell.start : cell.end] for cell in row.children] == ['"Nails, 2"" long"', '"a\nb"', ""]


def test_decimal_commas_are_not_separators() -> None:
    assert rows("1,5;2,5\n3,5;4,5\n")[0] == {"column 1": "1,5", "column 2": "2,5"}


def test_a_first_row_like_the_others_is_data() -> None:
    assert rows("Nails,1.50\nGlue,4.25\n")[0] == {"column 1": "Nails", "column 2": "1.50"}


def test_years_can_be_column_names() -> None:
    assert rows("town,2019,2020\nAyr,12,15\nOban,1987,9\nWick,7,2003\n")[0] == {
        "town": "Ayr",
        "2019": "12",
        "2020": "15",
    }


def test_every_cell_of_a_ragged_table_has_its_own_name() -> None:
    assert rows("x,,x\n1,2,3,4\n5\n6,7,8\n")[:2] == [
        {"x": "1", "column 2": "2", "x (2)": "3", "column 4": "4"},
        {"x": "5"},
    ]


def test_a_single_column() -> None:
    assert rows("name\nAnn\nBo\n") == [{"name": "Ann"}, {"name": "Bo"}]


def test_quotes_inside_a_cell_are_text() -> None:
    assert rows('a,b\n5" nail,"Best" glue\n') == [{"a": '5" nail', "b": '"Best" glue'}]
    assert rows('a\tb\n"open\tx\n', "a.tsv") == [{"a": '"open', "b": "x"}]


def test_an_unclosed_quote_is_unreadable() -> None:
    document = read("a.csv", b'a,b\n1,"two\n3,"four"\n')
    assert document.unreadable and (document.expected, document.unreadable.offset) == ("csv", 6)
