"""The values of calendars and DNS zones, parsed one by one by the field's own library.

Neither library is given the whole file, so neither can follow a directive in it to another one.
"""

from collections.abc import Callable, Iterator

from tieout.document import Document, Problem
from tieout.formats.records.trees import every, value


def calendar(document: Document) -> Iterator[Problem]:
    from icalendar import prop

    moments = "DTSTART DTEND DUE DTSTAMP CREATED LAST-MODIFIED COMPLETED RECURRENCE-ID DURATION TRIGGER"
    parsers: dict[str, Callable[[str], object]] = {
        **dict.fromkeys(moments.split(), prop.vDDDTypes.from_ical),
        **dict.fromkeys(("EXDATE", "RDATE"), prop.vDDDLists.from_ical),
        **dict.fromkeys(("TZOFFSETFROM", "TZOFFSETTO"), prop.vUTCOffset.from_ical),
        **dict.fromkeys(("SEQUENCE", "PRIORITY"), prop.vInt.from_ical),
        "RRULE": lambda text: prop.vRecur.from_ical(text)["FREQ"],
        "GEO": prop.vGeo.from_ical,
    }
    for node in document.root.walk():
        if parse := parsers.get(node.name.upper()):
            try:
                parse(node.text.strip())
            except (ValueError, LookupError, OverflowError):
                yield Problem(f"{node.text[:60]} is not a valid {node.name}", node.start)


def zone(document: Document) -> Iterator[Problem]:
    from dns import exception, name, rdata

    for record in every(document.root, "record"):
        kind = next(node for node in record.children if node.name == "type")
        family = value(record.children, "class") or "IN"
        try:
            rdata.from_text(family, kind.text, document.text[kind.end : record.end], name.root)
        except (exception.DNSException, ValueError) as error:
            label = f"the {kind.text} record of {value(record.children, 'name')}"
            yield Problem(f"{label} is not valid: {str(error).rstrip('.')}", record.start)
