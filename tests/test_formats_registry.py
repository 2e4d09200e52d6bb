import hashlib
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from tieout.errors import TieoutError
from tieout.formats import known, read

TABLE = b"stop_id,stop_name,zone\n1,Market,A\n2,Quay,B\n"


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("data/STOPS.CSV", TABLE, "csv"),
        ("stops.txt", TABLE, "csv"),
        ("stops", TABLE.replace(b",", b"\t"), "csv"),
        ("letter.txt", b"Dear Ann, hello\nIt rained, again\nWe stayed in, reading\nYours, Bo\n", "text"),
        ("walk.xml", b'<?xml version="1.0"?>\n<!-- mine -->\n<gpx version="1.1"/>', "gpx"),
        ("books.xml", b"<collection><book/></collection>", "xml"),
        ("map.json", b'{"type": "FeatureCollection", "features": []}', "geojson"),
        ("log.json", b'{"a": 1}\n{"a": 2}\n', "jsonl"),
        ("list.json", b"[1, 2]", "json"),
        ("tsconfig.json", b"{}", "jsonc"),
        (".env", b"A=1\n", "env"),
        (".env.local", b"A=1\n", "env"),
        (".env.yaml", b"A: 1\n", "yaml"),
        ("main.zig", b"const answer = 42;\n", "code"),
        ("notes.unheard-of", b"Some words.\n", "text"),
    ],
)
def test_recognition(name: str, data: bytes, expected: str) -> None:
    document = read(name, data)
    assert (document.format, document.unreadable) == (expected, None)


def test_a_format_can_be_forced() -> None:
    assert read("stops.csv", TABLE, format="text").format == "text"
    assert read("stops.md", TABLE, format="csv").family == "table"
    with pytest.raises(TieoutError, match="no format called 'cvs'"):
        read("stops.csv", TABLE, format="cvs")


def test_a_file_that_will_not_parse_is_text_and_says_why() -> None:
    document = read("a.json", b'{"a": 1\n "b": 2}')
    assert (document.format, document.expected) == ("text", "json")
    assert document.unreadable and document.text[document.unreadable.offset :] == '"b": 2}'


@pytest.mark.parametrize(("name", "expected"), [("a.png", ""), ("a.dat", ""), ("a.csv", "csv"), ("a.docx", "docx")])
def test_binary_data_is_its_checksum(name: str, expected: str) -> None:
    data = bytes(range(256)) * 4
    document = read(name, data)
    assert (document.format, document.family, document.expected) == ("binary", "binary", expected)
    assert [leaf.text for leaf in document.root.children] == [hashlib.sha256(data).hexdigest()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_byte_order_marks(encoding: str) -> None:
    document = read("a.txt", "\ufeffnaïve 中文\n".encode(encoding))
    assert (document.text, document.encoding, document.bom) == ("naïve 中文\n", encoding, True)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-16-le", "city,size\n北京,21\n"),
        ("utf-16-be", "Привет, мир\nещё раз\n"),
        ("cp1252", "café\n"),
        ("cp1252", "Größe;Preis\nÄpfel;3 €\n“São João” à côté\n"),
        ("cp1251", "город,страна\nМосква,Россия\n"),
        ("gb18030", "城市,人口\n北京,2189\n上海,2487\n"),
        ("cp950", "城市,人口\n臺北,250\n高雄,273\n"),
        ("cp932", "都市,人口\n東京,1400\nさいたま,133\n"),
    ],
)
def test_encodings_without_a_mark(encoding: str, text: str) -> None:
    document = read("a.txt", text.encode(encoding))
    assert (document.text, document.encoding, document.bom) == (text, encoding, False)


def test_xml_declares_its_encoding() -> None:
    text = '<?xml version="1.0" encoding="ISO-8859-2"?><a>Łódź</a>'
    assert read("a.xml", text.encode("iso-8859-2")).text == text
    assert read("a.xml", text.encode()).text == text


def test_a_stray_byte_does_not_change_the_encoding() -> None:
    document = read("a.txt", "déjà vu, señor ".encode() + b"\xff\x00")
    assert (document.text, document.encoding) == ("déjà vu, señor \ufffd\0", "utf-8")


def test_line_ends() -> None:
    document = read("a.txt", b"a\r\nb\r\nc\nd\re")
    assert document.text == "a\nb\nc\nd\ne"
    assert document.line_ends == ((1, "\r\n"), (3, "\n"), (4, "\r"))


Install = Callable[[str], None]


@pytest.fixture
def install(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Install]:
    def install(expression: str) -> None:
        (tmp_path / "shout.py").write_text(
            "from tieout.formats import Format, Node\n"
            "def read(text): return Node('shout', 0, len(text), text=text.upper())\n"
            f"PLUGIN = {expression}\n"
        )
        info = tmp_path / "shout-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: shout\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text("[tieout.formats]\nloud = shout:PLUGIN\n")
        monkeypatch.syspath_prepend(tmp_path)
        known.cache_clear()

    yield install
    sys.modules.pop("shout", None)
    known.cache_clear()


def test_a_plugin_adds_a_format(install: Install) -> None:
    install("Format('shout', 'records', 'line', suffixes=('.shout',), read=read)")
    assert read("a.shout", b"hey").root.text == "HEY"


def test_a_plugin_replaces_a_built_in_format(install: Install) -> None:
    install("[Format('csv', 'table', 'row', suffixes=('.csv',), read=read)]")
    assert read("a.csv", b"a,b").root.text == "A,B"
    assert [entry.name for entry in known()].count("csv") == 1


@pytest.mark.parametrize(
    ("expression", "cause"),
    [("1 / 0", "ZeroDivisionError"), ("42", "must be a Format"), ("Format('x', 'tree', 'x')", "neither")],
)
def test_a_broken_plugin_is_named(install: Install, expression: str, cause: str) -> None:
    install(expression)
    with pytest.raises(TieoutError, match=rf"'loud' \(shout:PLUGIN\).*{cause}"):
        known()


def test_reading_a_table_imports_nothing_heavy() -> None:
    program = "import sys, tieout.formats as f; f.read('a.csv', b'a,b'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"yaml", "lxml", "pygments", "tomllib", "importlib.metadata"} & set(modules)
