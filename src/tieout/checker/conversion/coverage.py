"""What a conversion left behind: rows, whole fields, single values, and the order of things."""

from collections import Counter
from collections.abc import Sequence

from tieout.checker import lexicon
from tieout.checker.account import Claim, Flag, flag_lost, flag_value, listing, names_of
from tieout.checker.conditions import learn
from tieout.checker.conversion.rows import Cell, Row, words_of
from tieout.checker.conversion.trace import Tracer
from tieout.checker.diff import runs
from tieout.checker.items import Item, Part
from tieout.checker.rules.filtering import filter_claim
from tieout.checker.rules.leaks import is_placeholder
from tieout.checker.sequence import few, grouped, rising
from tieout.checker.terms import terms
from tieout.checker.tokens import atom, clip, has_cjk, quantity, tokens
from tieout.document import Role
from tieout.nouns import counted


def check(tracer: Tracer, kept: set[Part]) -> None:
    """Parts in `kept` are still there, so only an irregular gap in the copy is a fault."""
    if tracer.summarised:
        return
    present = {word for row in tracer.targets for cell in row.cells for word in cell.words}
    _credit_inner(tracer)
    dropped: list[Cell] = []
    for (part, _), rows in grouped(tracer.sources, lambda row: (row.item.part, row.kind)).items():
        used = [row for row in rows if row.links or any(cell.carried for cell in row.own)]
        unused = [row for row in rows if row not in set(used)] if len(used) < len(rows) else []
        if used:
            dropped += [cell for cell in _values(used, tracer, part in kept) if part not in kept]
        if 3 * len(used) < len(rows) and (len(used) < 2 or (part in kept and rows[0].item.children)):
            dropped += [c for row in unused for c in row.own if part not in kept and not present.issuperset(c.words)]
        elif unused:
            _rows(unused, used, tracer, part in kept, present)
    dropped = [cell for cell in dropped if cell.leaf.role is not Role.DERIVED and not present.issuperset(cell.words)]
    if dropped:
        names = list(dict.fromkeys(cell.slot for cell in dropped))
        request = tracer.request
        named = sum(
            request.names(slot) for slot in dict.fromkeys(cell.slot for row in tracer.targets[:50] for cell in row.own)
        )
        varied = [
            name
            for name, cells in grouped(dropped, lambda cell: cell.slot).items()
            if len({cell.text for cell in cells}) > 2
        ]
        tied = request.permits("remove", "restrict") or named >= 2 or any(map(request.names, names)) or not varied
        tracer.account.claims.append(
            Claim(
                "dropped",
                f"not carried over: {names_of(names)}",
                [(cell.leaf, None) for cell in dropped],
                tied=tied,
                lossy=bool(varied),
                incidental=not varied,
            )
        )
    _figures(tracer, kept)
    _words(tracer)
    _sentences(tracer, kept, present)
    _partial_values(tracer)
    _order(tracer)


def _credit_inner(tracer: Tracer) -> None:
    """A value is carried if the rows made from its own row, or from one above it, hold it."""
    made: dict[Item, set[str]] = {}
    for row in tracer.sources:
        if row.links:
            made[row.item] = {word for target in row.links for cell in target.cells for word in cell.words}
    for row in tracer.sources:
        holders = [made[item] for item in (row.item, *row.item.ancestors()) if item in made]
        peers = row.links or not any(other.kind == row.kind and other.links for other in tracer.sources[:400])
        for cell in row.own if holders and peers else ():
            if cell.words and not cell.carried and holders[0].issuperset(cell.words):
                cell.carried += 1


def _values(rows: Sequence[Row], tracer: Tracer, kept: bool) -> list[Cell]:
    """Flag the odd value that was not carried over, and return the fields that were not as a whole."""
    dropped = []
    entries = ((row, cell) for row in rows for cell in row.own if cell.words and cell.leaf.role is not Role.DERIVED)

    def column(cell: Cell) -> str:
        """A field that a record repeats is one field, where each repeat became a row."""
        first = cell.slot.rpartition(" (")[0]
        repeated = first in tracer.feeding and cell.slot not in tracer.feeding and cell.leaf.record.kind != "row"
        return first if repeated else cell.slot

    for slot, group in grouped(entries, lambda entry: column(entry[1])).items():
        missing = [(row, cell) for row, cell in group if not cell.carried and cell not in tracer.flagged]
        missing = [(row, cell) for row, cell in missing if cell.leaf.field or len(cell.words) > 1]
        missing = [(row, cell) for row, cell in missing if not any(link in tracer.flagged for link in row.links)]
        carried = len(group) - len(missing)
        # A word for "empty" may become an empty value, so long as it does wherever it stands.
        blanks = set(lexicon.listed("", "nothing")) - {cell.text.casefold() for _, cell in group if cell.carried}
        missing = [(row, cell) for row, cell in missing if cell.text.casefold() not in blanks]
        if (
            carried >= 2
            and slot in tracer.feeding | {group[0][1].leaf.kind * (not group[0][1].leaf.field)}
            and few(len(missing), carried + 1)
        ):
            for row, cell in missing:
                if kept and not any(not other.words for link in row.links for other in link.own):
                    continue  # an equal value in another column may have been taken for this one
                message = f"{row.item.label(40)}  {cell.slot} {clip(cell.text, 90)} was not carried over"
                tracer.claim.flags.append(
                    flag_value("lost", message, cell.leaf, row.links[0].item if row.links else None)
                )
        else:
            dropped += [cell for _, cell in missing]
    return dropped


def _figures(tracer: Tracer, kept: set[Part]) -> None:
    """Where lines of text were recast and nearly every figure came through, the few that did not were lost."""
    cells = [cell for row in tracer.sources if row.item.part not in kept for cell in row.own if not cell.leaf.field]
    old = Counter(word for cell in cells for word in cell.words if quantity(word))
    new = Counter(word for row in tracer.targets for cell in row.own for word in cell.words)
    missing = old - new
    if not tracer.claim.flags and 0 < missing.total() <= min(2, old.total() / 10):
        for word in missing:
            cell = next(cell for cell in cells if word in cell.words)
            token = next((token for token in tokens(cell.text) if atom(token) == word), word)
            flag = flag_value("lost", f"the figure {token} was not carried over", cell.leaf, None)
            flag.before = cell.leaf.locate(max(0, cell.leaf.text.find(token)))
            tracer.claim.flags.append(flag)


def _words(tracer: Tracer) -> None:
    """Where lines come through word for word, but for the format's own words, one that does not lost something."""
    uses: dict[str, list[bool]] = {}
    lines = []
    for row in (row for row in tracer.sources if row.links and not tracer.claim.flags):
        made = {word for link in row.links for cell in link.cells for word in cell.words}
        for cell in (
            cell for cell in row.own if not cell.leaf.field and cell.leaf.role is not Role.COMMENT and len(row.own) == 1
        ):
            lines.append((row, cell, [word for word in cell.words if word not in made]))
            for word in cell.words:
                uses.setdefault(word, []).append(word in made)
    short = [
        (row, cell, words)
        for row, cell, missing in lines
        if (words := [w for w in missing if (any(uses[w]) and uses[w].count(False) == 1) or len(uses[w]) == 1])
    ]
    if len(short) == 1 and len(lines) > 7:
        row, cell, words = short[0]
        message = f"“{('' if has_cjk(cell.text) else ' ').join(words)}” in {clip(cell.text, 100)} was not carried over"
        tracer.claim.flags.append(flag_value("lost", message, cell.leaf, row.links[0].item))


def _sentences(tracer: Tracer, kept: set[Part], present: set[str]) -> None:
    """A paragraph that came through word for word, but for one of its sentences."""
    rows = (row for row in tracer.sources if row.item.part not in kept)
    paragraphs = [cell for row in rows for cell in row.own if cell.leaf.role is Role.PROSE and len(cell.words) > 8]
    if not paragraphs or tracer.claim.flags or tracer.request.permits("summarise", "shorten"):
        return
    from tieout.checker.prose.sentences import split  # late: most conversions are of tables

    found = []
    for cell in paragraphs:
        pieces = [(text, words) for _, text in split(cell.text) if len(words := words_of(text)) > 3]
        shares = [sum(word in present for word in words) / len(words) for _, words in pieces]
        found += [(cell, text) for (text, _), share in zip(pieces, shares, strict=True) if share < 0.5 and 1 in shares]
    for cell, text in found if len(found) <= 2 else ():
        tracer.claim.flags.append(
            flag_value("lost", f"sentence “{clip(text, 140)}” was not carried over", cell.leaf, None)
        )


def _partial_values(tracer: Tracer) -> None:
    """Where a field's values were taken apart and come through whole, one that does not lost a piece."""
    entries = []
    for row in (row for row in tracer.sources if row.links and not tracer.claim.flags):
        made = {word for link in row.links for cell in link.cells for word in cell.words}
        entries += [(row, cell, made) for cell in row.own if cell.leaf.field and cell.carried and len(cell.words) > 1]
    for group in grouped(entries, lambda entry: entry[1].slot).values():
        carried = {word for _, cell, made in group for word in cell.words if word in made}
        joints = Counter(word for _, cell, _ in group for word in set(cell.words) - carried)
        short = [
            (row, cell, words)
            for row, cell, made in group
            if (words := [word for word in cell.words if word not in made and joints[word] < 2 and terms(word)])
        ]
        if len(short) == 1 and len(group) > 3:
            row, cell, words = short[0]
            piece = " ".join(token for token in tokens(cell.text) if atom(token) in words)
            message = f"{row.item.label(40)}  “{piece}” in {cell.slot} was not carried over"
            tracer.claim.flags.append(flag_value("lost", message, cell.leaf, row.links[0].item))


def _rows(unused: Sequence[Row], used: Sequence[Row], tracer: Tracer, kept: bool, present: set[str]) -> None:
    request = tracer.request
    slots = {cell.slot for row in used for cell in row.own if cell.carried}
    typical = sorted(sum(cell.carried > 0 for cell in row.own) for row in used)[len(used) // 4]
    unused = [
        row for row in unused if sum(bool(cell.words) and cell.slot in slots for cell in row.own) >= max(1, typical / 2)
    ]
    unused = [
        row
        for row in unused
        if row.item.children or row.kind == "cell" or not all(present.issuperset(cell.words) for cell in row.own)
    ]
    unused = [
        row
        for row in unused
        if not tracer.holds_rows(row) or not any(tracer.holds_rows(other) and not other.links for other in used)
    ]
    if kept and not any(row.item.children for row in used):
        # What is drawn from running text is a selection. Only a mark that the chosen share shows one to be missing.
        lines = [row.item for row in unused]
        condition = learn([row.item for row in used], lines, request)
        missed = condition.wrongly_left if condition and condition.asked else []
        if len(slots) == 1 and request.names(min(slots)) and used[0].kind not in slots and few(len(lines), len(used)):
            missed = lines  # the mark is a label, and the other lines that have it were taken
        tracer.claim.flags += [flag_lost([item], note=" was not carried over") for item in missed]
        return
    if kept:
        # An export of one stretch of a table leaves out what is above and below it.
        first, last = used[0].item.first, used[-1].item.first
        inside = [row for row in unused if first < row.item.first < last]
        if not few(len(unused), len(used)) and few(len(inside), len(used)):
            unused = inside
    if not unused:
        return
    items, others = [row.item for row in unused], [row.item for row in used]
    claim = filter_claim(items, others, request) if len(items) > 1 else None
    if claim and (claim.flags or not claim.doubt or not few(len(items), len(others))):
        # Rows that became a column of the others lost nothing.
        folded = all(present.issuperset(cell.words) for row in unused for cell in row.own)
        claim.tied = claim.tied or kept or folded
        claim.lossy = not (kept or folded)
        tracer.account.claims.append(claim)
    elif kept and not few(len(runs(items)), len(used)):
        doubt = "whether the export holds the right records"
        tracer.account.claims.append(
            Claim(
                "filtered",
                f"{counted(len(items), items[0].kind)} left out",
                [(item, None) for item in items],
                tied=True,
                doubt=doubt,
            )
        )
    else:
        tracer.claim.flags += [_flag_run(run, used, tracer) for run in runs(items)]


def _flag_run(run: Sequence[Item], used: Sequence[Row], tracer: Tracer) -> Flag:
    flag = flag_lost(run, note=" was not carried over")
    above = [row for row in used if row.links and row.item.first < run[0].first]
    if above:
        neighbour = above[-1].links[-1].item
        flag.after = neighbour.leaves[-1].locate()
        following = neighbour.part.leaves[neighbour.first + neighbour.size :][:2]
        if mark := next((leaf for leaf in following if is_placeholder(leaf.text, leaf.role)), None):
            flag.kind, flag.after = "elided", mark.locate()
        elif not following and len(run) > 1:
            flag.kind = "truncated"
    return flag


def _order(tracer: Tracer) -> None:
    """Where the rows kept their order, one that did not is out of place."""
    if tracer.claim.flags or tracer.request.permits("reorder"):
        return
    linked = (row for row in tracer.targets if row.links and row.kind != "cell" and len(row.links[0].links) == 1)
    for rows in grouped(linked, lambda row: (row.item.parent, row.links[0].item.parent)).values():
        in_order = set(rising([row.links[0].item.first for row in rows]))
        strays = [row for at, row in enumerate(rows) if at not in in_order]
        twins = grouped(rows, lambda row: tuple(cell.words for cell in row.own))
        if len(strays) == 1 and len(rows) > 8 and len(twins[tuple(cell.words for cell in strays[0].own)]) == 1:
            row = strays[0]
            flag = flag_value(
                "reordered", f"{listing([row.item])} is out of the source's order", row.links[0].item, row.item
            )
            flag.level = "unexplained"
            tracer.claim.flags.append(flag)
