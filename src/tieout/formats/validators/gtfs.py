"""The ids by which the tables of a transit feed refer to each other."""

import posixpath
from collections.abc import Iterator

from tieout.document import Document
from tieout.formats.validators.links import Link, Side

# Each id, with the tables that define it and the columns of others that use it.
_IDS = {
    "agency_id": ("agency", "routes.agency_id fare_attributes.agency_id"),
    "fare_id": ("fare_attributes", "fare_rules.fare_id"),
    "level_id": ("levels", "stops.level_id"),
    "route_id": ("routes", "trips.route_id fare_rules.route_id transfers.from_route_id transfers.to_route_id"),
    "service_id": ("calendar calendar_dates", "trips.service_id"),
    "shape_id": ("shapes", "trips.shape_id"),
    "stop_id": (
        "stops",
        "stop_times.stop_id stops.parent_station transfers.from_stop_id transfers.to_stop_id "
        "pathways.from_stop_id pathways.to_stop_id",
    ),
    "trip_id": ("trips", "stop_times.trip_id frequencies.trip_id transfers.from_trip_id transfers.to_trip_id"),
}


def links(side: Side) -> Iterator[Link]:
    touched = {document.name for document in side.touched}
    for folder in sorted({posixpath.dirname(name) for name in touched}):
        for kind, (owners, users) in _IDS.items():
            defining = [posixpath.join(folder, f"{table}.txt") for table in owners.split()]
            for table, column in (user.split(".") for user in users.split()):
                using = posixpath.join(folder, f"{table}.txt")
                if not touched.isdisjoint((using, *defining)) and (source := side.get(using)):
                    yield from _resolved(source, column, kind, [side.get(name) for name in defining])


def _resolved(source: Document, column: str, kind: str, owners: list[Document | None]) -> Iterator[Link]:
    homes = {name: owner.name for owner in owners if owner for name in _column(owner, kind)}
    for name, offset in _column(source, column).items():
        yield Link(source, offset, kind, name, name in homes, all(owners), homes.get(name, ""))


def _column(table: Document, column: str) -> dict[str, int]:
    """Each value, with where it first stands."""
    cells = (cell for row in reversed(table.root.children) for cell in row.children if cell.name == column)
    return {cell.text.strip(): cell.start for cell in cells if cell.text.strip()}
