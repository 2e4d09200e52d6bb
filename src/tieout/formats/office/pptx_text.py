"""The paragraphs of a shape, with the formatting that they inherit from the layout and the master."""

from collections.abc import Iterator, Sequence

from tieout.formats.office.colours import drawing_colour, theme_colours
from tieout.formats.office.package import Element, Package, attribute, is_on
from tieout.formats.office.paragraphs import Look, Paragraph

_FAMILIES = {"title": "title", "ctrTitle": "title", "subTitle": "body", "obj": "body"}
_BULLETS = {"buNone": "", "buChar": "bullet", "buBlip": "bullet", "buAutoNum": "numbered"}
_VOLATILE = {"slidenum": "{PAGE}", "datetime": "{DATE}"}


def placeholder(shape: Element) -> str:
    """The kind of placeholder that a shape is ("title", "body", "sldNum"), if any."""
    found = shape.find("*/nvPr/ph")
    kind = "" if found is None else found.get("type", "obj")
    return _FAMILIES.get(kind, kind)


class SlideText:
    def __init__(self, package: Package, part: str, slides: Sequence[str]) -> None:
        self._package, self._part, self._slides = package, part, slides
        self._layout = package.related_xml(part, "slideLayout")
        owner = next(iter(package.related(part, "slideLayout")), part)
        master = next(iter(package.related(owner, "slideMaster")), part)
        self._master = package.related_xml(owner, "slideMaster")
        self._theme = theme_colours(package.related_xml(master, "theme"))
        for mapping in self._master.iterfind("clrMap"):
            self._theme |= {str(alias): self._theme.get(str(slot), "") for alias, slot in mapping.items()}

    def paragraphs(self, shape: Element, is_bold: bool = False) -> Iterator[Paragraph]:
        """Those of a shape or a table's cell that are not empty. A table's style may make them bold."""
        lists = self._list_styles(shape)
        for element in shape.iterfind("txBody/p"):
            level = int(attribute(element, "pPr", "lvl", "0")) + 1
            inherited = [found for each in lists for found in each.iterfind(f"lvl{level}pPr")]
            defaults = [found for each in inherited for found in each.iterfind("defRPr")]
            paragraph = Paragraph()
            for run in element.iterchildren("r", "br", "fld"):
                text = "\n" if run.tag == "br" else _VOLATILE.get(run.get("type", "")[:8]) or run.findtext("t") or ""
                look = {} if run.tag == "fld" else self._look(run.findall("rPr"), defaults, shape, is_bold)
                paragraph.runs.append((text, look))
            settings = (setting.tag for each in (*element.iterfind("pPr"), *inherited) for setting in each)
            if bullet := next((_BULLETS[tag] for tag in settings if tag in _BULLETS), ""):
                paragraph.style = f"{bullet} list level {level}"
            if not paragraph.is_empty:
                yield paragraph

    def link(self, click: Element) -> str:
        target = self._package.target(self._part, click.get("r_id"))
        if target in self._slides:
            # By its title, since its number changes when slides move.
            shapes = self._package.xml(target).iter("sp")
            titles = (text.text or "" for each in shapes if placeholder(each) == "title" for text in each.iter("t"))
            return f"slide “{''.join(titles).strip()}”"
        return target or click.get("action", "")

    def _list_styles(self, shape: Element) -> list[Element]:
        """Where the shape's text takes its formatting from, nearest first."""
        owners = [shape]
        kind = placeholder(shape)
        if kind:
            index = attribute(shape, "*/nvPr/ph", "idx")
            alike = [each for each in self._layout.iter("sp") if placeholder(each) == kind]
            owners += ([each for each in alike if attribute(each, "*/nvPr/ph", "idx") == index] or alike)[:1]
            owners += [each for each in self._master.iter("sp") if placeholder(each) == kind][:1]
        lists = [found for owner in owners for found in owner.iterfind("txBody/lstStyle")]
        return lists + (self._master.findall(f"txStyles/{kind}Style") if kind in ("title", "body") else [])

    def _look(self, own: list[Element], defaults: list[Element], shape: Element, is_bold: bool) -> Look:
        layers = own + defaults
        settings = {str(name): str(value) for layer in reversed(layers) for name, value in layer.items()}
        settings.setdefault("b", str(int(is_bold)))
        look = {name: "" for flag, name in (("b", "bold"), ("i", "italic")) if is_on(settings.get(flag))}
        if settings.get("u", "none") != "none":
            look["underline"] = ""
        if settings.get("strike", "noStrike") != "noStrike":
            look["strike"] = ""
        if baseline := float(settings.get("baseline", "0").rstrip("%")):
            look["superscript" if baseline > 0 else "subscript"] = ""
        fills = [found for layer in layers for found in layer.iterfind("solidFill/*")]
        for fill in (fills + shape.findall("style/fontRef/*"))[:1]:
            # Plain text is black or white as the background demands.
            if (colour := drawing_colour(fill, self._theme)) not in ("", "black", "white"):
                look["colour"] = colour
        for layer in own:
            for found in layer.iterfind("highlight/*"):
                look["highlight"] = drawing_colour(found, self._theme)
            for link in filter(None, map(self.link, layer.iterfind("hlinkClick"))):
                look["link"] = link
        return look
