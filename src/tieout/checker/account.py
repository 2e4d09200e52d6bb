"""The running account of one comparison: the patterns claimed, the faults flagged, and what stays unproven."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tieout.checker.diff import Edit, gap_of
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.tokens import clip
from tieout.document import Role
from tieout.nouns import counted
from tieout.report import Level, Location, Unverified

Instance = tuple[Item | None, Item | None]


@dataclass(eq=False)
class Flag:
    """A finding in the making."""

    kind: str
    level: Level
    message: str
    olds: Sequence[Item] = ()
    news: Sequence[Item] = ()
    before: Location | None = None
    after: Location | None = None
    expected: str | None = None
    was: str = ""  # what should have been there, and what is: two flags that cross make a swap
    now: str = ""


@dataclass(eq=False)
class Claim:
    """A pattern in the making, with the exceptions that it exposes."""

    kind: str
    summary: str
    instances: Sequence[Instance]
    flags: list[Flag] = field(default_factory=list)
    tied: bool = False  # the request speaks of it
    lossy: bool = False  # the original cannot be had back from its result
    doubt: str = ""  # what could not be verified about it
    total: int | None = None
    incidental: bool = False  # it needs no request: it comes with other changes, or changes no meaning
    unseen: int = 0  # further instances, which were verified in bulk and have no items


class Account:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.open_work = False  # the edit is of a kind that no pattern predicts, such as a refactoring
        self.claims: list[Claim] = []
        self.elsewhere: Sequence[Claim] = ()  # the same edit's patterns in other files, such as a conversion
        self.files: Sequence[str] = ()  # those that the edit made, or did away with
        self.flags: list[Flag] = []
        self.side_effects: list[Flag] = []  # said only where no fault in the file accounts for them
        self.unverified: list[Unverified] = []

    def absorb(self, other: "Account") -> None:
        self.open_work = self.open_work or other.open_work
        self.claims += other.claims
        self.flags += other.flags
        self.side_effects += other.side_effects
        self.unverified += other.unverified

    def trouble(self) -> int:
        """How many places are at fault."""
        flags = [*self.flags, *(flag for claim in self.claims for flag in claim.flags)]
        return len({flag.news[0].record if flag.news else flag for flag in flags})


def pairs_of(edits: Iterable[Edit]) -> list[Instance]:
    return [(edit.old, edit.new) for edit in edits]


def subject(leaf: Item) -> str:
    """How a message introduces a value: its record, then its field."""
    record, name = leaf.record, leaf.field
    if record is leaf or not name:
        return f"{name} " if name else ""
    if not record.listed and record.kind != "row":
        return (
            ".".join(dict.fromkeys([*reversed([holder.name for holder in leaf.ancestors() if holder.name][:3]), name]))
            + " "
        )
    if record.size <= 3:
        record = next((holder for holder in record.ancestors() if holder.listed and holder.size < 40), record)
    return f"{record.label(32, without=leaf)}  {name} "


def flag_edit(edit: Edit, kind: str = "changed", level: Level = "damage", expected: str | None = None) -> Flag:
    message = f"{'name ' if edit.in_name else subject(edit.old)}{edit.describe()}"
    if expected is not None:
        # A short value is shown whole, with its sign and unit.
        short = edit.now and not edit.in_name and len(edit.new.text) < 20 and edit.new.text.count(edit.now) == 1
        message += f", expected {edit.new.text.replace(edit.now, expected) if short else expected}"
    old, new = edit.offsets
    places = edit.old.locate(old), edit.new.locate(new)
    return Flag(kind, level, message, [edit.old], [edit.new], *places, expected, expected or edit.was, edit.now)


def flag_value(kind: str, message: str, old: Item | None, new: Item | None, expected: str | None = None) -> Flag:
    olds, news = [old] if old else [], [new] if new else []
    places = old.locate() if old else None, new.locate() if new else None
    return Flag(kind, "damage", message, olds, news, *places, expected, expected or "", new.text if new else "")


def listing(items: Sequence[Item]) -> str:
    """A run of records in a few words."""
    items = [item for item in items if item.content] or items
    first = items[0]
    if len(items) == 1:
        if first.children or not first.field:
            return f"{first.noun} {first.label(90 if first.children and first.kind != 'paragraph' else 140)}"
        return f"{subject(first)}{clip(first.source if first.role is Role.FORMULA else first.text, 100)}"
    noun = first.noun if all(item.noun == first.noun for item in items) else "record"
    shown = "; ".join(item.label(50) for item in items[:3])
    return f"{counted(len(items), noun)}: {shown}" + ("; …" if len(items) > 3 else "")


def span_of(items: Sequence[Item]) -> Location:
    """The place of a run of items, or of the first where they are scattered."""
    first, last = items[0], items[-1]
    together = first.part is last.part and last.first + last.size - first.first <= sum(i.size for i in items) * 2
    return first.locate(last=last if together else None)


def flag_lost(items: Sequence[Item], kind: str = "lost", level: Level = "damage", note: str = "") -> Flag:
    gap = gap_of(items[0])
    after = gap.locate(max(0, len(gap.text) - 1)) if gap else None
    return Flag(kind, level, listing(items) + note, items, (), span_of(items), after)


def flag_added(items: Sequence[Item], kind: str = "invented", level: Level = "unexplained", note: str = "") -> Flag:
    return Flag(kind, level, listing(items) + note, (), items, None, span_of(items))


def fields_of(leaves: Iterable[Item], default: str = "values") -> str:
    names = list(dict.fromkeys(leaf.field for leaf in leaves if leaf.field))
    return names_of(names) or default


def names_of(names: Sequence[str], most: int = 4) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(clip(name, 40) for name in names[:most]) + more
