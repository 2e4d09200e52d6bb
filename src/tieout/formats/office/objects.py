"""Pictures, charts, diagrams and macros, each described in a way that a re-save leaves alone."""

from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from math import isfinite

from tieout.formats.office.layout import Piece, style
from tieout.formats.office.package import Element, Package, attribute, text_of

_KEPT_AS_THEY_ARE = (b"\x89PNG", b"\xff\xd8")  # other kinds of picture are converted on saving
_SIGNATURE_BYTES = 4
_SERIES_DATA = ("tx", "cat", "xVal", "val", "yVal", "bubbleSize")


def describe(
    package: Package, part: str, element: Element, reference: Callable[[str], str] | None = None
) -> Iterator[tuple[str, str]]:
    """The name and text of the object that `element` itself refers to, if any.

    A chart is told by its values, or by its ranges if `reference` is given to spell them.
    """
    if element.tag in ("blip", "imagedata"):
        if target := package.target(part, element.get("r_embed") or element.get("r_link") or element.get("r_id")):
            yield "image", _picture(package, target)
    elif element.tag == "chart":
        target = package.target(part, element.get("r_id"))
        yield "chart", _chart(package.xml(target), reference) if target in package else "missing"
    elif element.tag == "relIds" and (target := package.target(part, element.get("r_dm"))) in package:
        yield "diagram", "; ".join(filter(None, (text_of(each, "t") for each in package.xml(target).iter("p"))))


def macros(package: Package, main: str) -> list[Piece]:
    return [style("macros", package.digest(part), "macros") for part in package.related(main, "vbaProject")]


def canonical_number(text: str) -> str:
    """A number to 12 significant digits, or to as many of 15 as keep four decimals. Other text is left alone.

    Programs store 15, 16 or 17 digits and each rounds in its own way, so the last few do not outlast a re-save.
    """
    if len(text) < 13 and text.isascii() and text.isdigit() and text[0] != "0":
        return text
    try:
        number = float(text) + 0.0
    except ValueError:
        return text
    if len(text) > 12 and isfinite(number):
        stored = Decimal(f"{number:.15g}")
        number = float(Context(max(12, stored.adjusted() + 5), ROUND_HALF_UP).plus(stored))
    return f"{number:.15g}"


def _picture(package: Package, target: str) -> str:
    if target not in package:
        return f"linked to {target}"
    is_kept = package.read(target, _SIGNATURE_BYTES).startswith(_KEPT_AS_THEY_ARE)
    return f"picture {package.digest(target)}" if is_kept else "picture"


def _chart(space: Element, reference: Callable[[str], str] | None) -> str:
    plots = [plot for plot in space.iterfind("chart/plotArea/*") if plot.tag.endswith("Chart")]
    kinds = " and ".join(sorted({plot.tag.removesuffix("Chart").removesuffix("3D") for plot in plots}))
    title = "".join(text_of(found, "t") for found in space.iterfind("chart/title"))
    if not reference and [title] == [text_of(name, "v") for name in space.iterfind(".//ser/tx")]:
        title = ""  # a lone series lends the chart its name, and some programs write that out
    series = [
        " ".join(filter(None, (_data(data, reference) for tag in _SERIES_DATA for data in each.iterfind(tag))))
        for plot in plots
        for each in sorted(plot.iterfind("ser"), key=lambda each: int(attribute(each, "order", default="0")))
    ]
    return f"{kinds} chart".strip() + (f" “{title}”" if title else "") + (": " + "; ".join(series) if series else "")


def _data(data: Element, reference: Callable[[str], str] | None) -> str:
    if reference:
        return reference(text_of(data, "f"))
    return "(" + ", ".join(canonical_number(value.text or "") for value in data.iter("v")) + ")"
