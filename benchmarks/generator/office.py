"""Office files as specimens: the largest XML part is patched as text, and the other parts are copied."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath

from generator.specimen import Record, Specimen, Value
from tieout.document import Document, Role

_MAIN_PARTS = {
    ".docx": r"word/document\.xml",
    ".xlsx": r"xl/worksheets/[^/]+\.xml",
    ".pptx": r"ppt/slides/[^/]+\.xml",
}
# A paragraph that holds one of these is tied to other content, and cannot be removed or copied by itself.
_ENTANGLED = re.compile(r"<w:(?:ins|del|move\w+|sectPr|drawing|pict|fldChar|comment\w+|\w+noteReference)\b|<a:fld\b")
_NUMERIC_CELL = re.compile(r'<c r="([A-Z]+)\d+"(?: s="\d+")?(?: t="n")?><v>([^<]+)</v>')


def from_package(name: str, data: bytes, document: Document) -> Specimen | None:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix not in _MAIN_PARTS:
        return None
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = {part: package.read(part) for part in package.namelist()}
    candidates = [part for part in parts if re.fullmatch(_MAIN_PARTS[suffix], part)]
    if not candidates:
        return None
    main = max(candidates, key=lambda part: len(re.findall(rb"</(?:v|[wa]:t)>", parts[part])))
    text = parts[main].decode()

    def pack(edited: str) -> bytes:
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as package:
            for part, content in (parts | {main: edited.encode()}).items():
                package.writestr(zipfile.ZipInfo(part), content)  # a bare ZipInfo has a fixed date, so runs repeat
        return output.getvalue()

    is_workbook = suffix == ".xlsx"
    records = tuple(_rows(text) if is_workbook else _paragraphs(text, "w" if suffix == ".docx" else "a"))
    return Specimen(
        *(name, data, document, text, pack),
        values=tuple(value for record in records for value in record.values),
        records=tuple(record for record in records if _stands_alone(record, text)),
        noun="row" if is_workbook else "paragraph",
        copyable=not is_workbook,  # a row states its own number
    )


def _rows(text: str) -> Iterator[Record]:
    for row in re.finditer(r"<row\b[^>]*(?<!/)>.*?</row>", text, re.DOTALL):
        if "</v>" in row[0] or "</is>" in row[0]:
            cells = _NUMERIC_CELL.finditer(text, *row.span())
            yield Record(*row.span(), tuple(Value(*cell.span(2), cell[1], Role.DATA, True) for cell in cells))


def _paragraphs(text: str, prefix: str) -> Iterator[Record]:
    opening = rf"<{prefix}:p(?: [^>]*)?(?<!/)>"
    run_text = re.compile(rf"<{prefix}:t(?: [^>]*)?(?<!/)>([^<]+)<")
    for paragraph in re.finditer(rf"{opening}(?:(?!{opening}).)*?</{prefix}:p>", text, re.DOTALL):
        runs = [run for run in run_text.finditer(text, *paragraph.span()) if run[1].strip()]
        if runs and not _ENTANGLED.search(paragraph[0]):
            values = tuple(Value(*run.span(1), "", Role.PROSE, "&" not in run[1]) for run in runs)
            yield Record(*paragraph.span(), values)


def _stands_alone(record: Record, text: str) -> bool:
    """A cell or text box must keep its last paragraph, and other rows depend on one that defines a shared formula."""
    is_last = text.startswith(("</w:tc>", "</w:txbxContent>", "</p:txBody>", "</a:txBody>"), record.end)
    return not is_last and not re.search(r'<f [^>]*ref="', text[record.start : record.end])
