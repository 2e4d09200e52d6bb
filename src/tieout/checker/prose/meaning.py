"""Small words that turn a sentence around: negations, obligations and opposites."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tieout.checker import lexicon
from tieout.checker.sequence import hunks
from tieout.checker.terms import numbers_in, terms
from tieout.checker.tokens import clip, has_cjk, is_word, simplified, tokens

_MODALS = ("must", "may", "should")


def _words(text: str) -> list[str]:
    text = re.sub(r"(?i)\bcan['’]t|\bcannot", "can not", simplified(text))
    text = re.sub(r"(?i)n['’]t\b", " not", re.sub(r"(?i)\bwon['’]t", "will not", text))
    return [token.casefold() for token in tokens(text) if is_word(token) or token in "，；。"]


def _joined(words: list[str]) -> str:
    return ("" if has_cjk("".join(words)) else " ").join(words)


def _negations(words: list[str]) -> list[int]:
    marks = lexicon.listed("meaning", "negation")
    return [
        at for at, word in enumerate(words) if word in marks or ("".join(words[at : at + 2]) in marks and has_cjk(word))
    ]


def is_charged(was: str, now: str) -> bool:
    """Whether a change of a few words alters a negation, an obligation or a comparison."""
    old, new = _words(was), _words(now)
    if len(old) + len(new) > 8:
        return False
    modals = lexicon.phrases("meaning", *_MODALS)
    return (
        len(_negations(old)) != len(_negations(new)) or modals.find(was) != modals.find(now) or bool(_opposed(old, new))
    )


def flips(was: str, now: str) -> Iterator[str]:
    """How the meaning of `was` turned in `now`, if it did."""
    old, new = _words(was), _words(now)
    for first, second, verb in ((old, new, "dropped"), (new, old, "added")):
        if phrase := (_lone_clause if has_cjk(was) else _lone_negation)(first, second):
            yield (
                f"a negation was {verb}: “{clip(phrase, 80)}” → “{clip(now, 160)}”"
                if verb == "dropped"
                else f"a negation was added: “{clip(now, 160)}”"
            )
            return
    # "Less than" is a limit too, but a negation elsewhere in the sentence may turn it.
    plain = not _negations(new) and (not _negations(old) or "than" in old)
    strict = ("upper_strict", "lower_strict") if plain else ()
    limits = lexicon.phrases("meaning", "upper_bound", "lower_bound", *strict)
    bounds = [{name.partition("_")[0] for name in limits.find(text)} for text in (was, now)]
    if len(bounds[0]) == len(bounds[1]) == 1 and bounds[0] != bounds[1]:
        yield f"a limit was turned around: “{clip(now, 120)}”"
        return
    points = [lexicon.scales("measures").find(text) for text in (was, now)]
    moved = [{point.partition(":")[0] for point in points[side] - points[1 - side]} for side in (0, 1)]
    if moved[0] & moved[1] and set(numbers_in(was)) == set(numbers_in(now)) and not has_cjk(was):
        yield f"a unit or a day changed: “{clip(was, 90)}” → “{clip(now, 90)}”"
        return
    if units := _other_rate(was, now):
        yield f"“per {units[0]}” became “per {units[1]}” in “{clip(now, 120)}”"
        return
    counts = [lexicon.scales("counts").find(text) for text in (was, now)]
    if counts[0] - counts[1] and counts[1] - counts[0]:
        yield f"how often changed: “{clip(was, 90)}” → “{clip(now, 90)}”"
        return
    scope = [lexicon.scales("inclusion").find(text) for text in (was, now)]
    if scope[0] - scope[1] and scope[1] - scope[0] and len(_negations(old)) == len(_negations(new)):
        yield f"what is included changed: “{clip(was, 90)}” → “{clip(now, 90)}”"
        return
    sureness = lexicon.phrases("meaning", "hedge", "certainty")
    if sureness.find(was) == {"hedge"} and sureness.find(now) == {"certainty"}:
        yield f"what was hedged is now certain: “{clip(now, 120)}”"
        return
    negative = lexicon.phrases("meaning", "negation", "like_negation", "excluding")
    fresh = _joined([word for word in new if word not in old])
    excluded = lexicon.phrases("meaning", "excluding").find(_joined([word for word in old if word not in new]))
    conditional = lexicon.phrases("meaning", "proviso").find(was)  # "banned unless" is "allowed if"
    if (
        excluded
        and not conditional
        and not _negations(new)
        and not negative.find(fresh)
        and len(set(terms(was)) & set(terms(now))) > 1
    ):
        yield f"“{clip(was, 100)}” no longer excludes anything"
        return
    modals = lexicon.phrases("meaning", *_MODALS)
    force = [modals.find(_joined(side)) for side in (old, new)]
    if force in ([{"may"}, {"must"}], [{"must"}, {"may"}]) and not has_cjk(was) and _plainly_bound(old, new):
        yield f"{'an option became a promise' if 'may' in force[0] else 'a duty became an option'}: “{clip(now, 140)}”"
        return
    for i1, i2, j1, j2 in hunks(old, new):
        gone, came = old[i1:i2], new[j1:j2]
        wide = 1 if has_cjk(was) else 0
        related = any(a[:4] == b[:4] for a in gone for b in came)
        if (
            max(len(gone), len(came)) <= 4
            and not related
            and (opposed := _opposed(old[max(0, i1 - wide) : i2 + wide], new[max(0, j1 - wide) : j2 + wide]))
        ):
            gone_point, came_point = opposed
            points = [lexicon.scales().find(_joined(side)) for side in (old, new)]
            single = len(gone) + len(came) <= 2 + 2 * wide
            replaced = not gone_point or single or (gone_point not in points[1] and came_point not in points[0])
            if replaced and len(_negations(old)) == len(_negations(new)):
                yield f"“{_joined(gone)}” became “{_joined(came)}” in “{clip(now, 160)}”"
                return
        before, after = modals.find(_joined(gone)), modals.find(_joined(came))
        negated = _negations(old[i1 : i2 + 1]) or _negations(new[j1 : j2 + 1]) or "only" in (*old, *new)
        if before and after and before.isdisjoint(after) and not negated and max(len(gone), len(came)) <= 6:
            strong = "may" in before | after or not has_cjk(was)
            if strong and (not before <= modals.find(_joined(new)) or len(gone) + len(came) == 2):
                yield f"“{_joined(gone)}” became “{_joined(came)}” in “{clip(now, 160)}”"
                return


def _other_rate(was: str, now: str) -> tuple[str, str] | None:
    """What a sentence's one rate was per, and is per, if those are not the same unit."""
    olds, news = (dict(re.findall(r"(\d) per (\w+)", text)) for text in (was, now))
    if len(olds) != 1 or not olds.keys() <= news.keys():
        return None
    ((digit, unit),) = olds.items()
    measures = lexicon.scales("measures")
    return (unit, news[digit]) if measures.find(unit) != measures.find(news[digit]) else None


def _plainly_bound(old: list[str], new: list[str]) -> bool:
    """Whether "may" or "must" has the same subject on both sides, and no negation or "only" to turn it."""
    modals = lexicon.phrases("meaning", *_MODALS)
    negated = any(modals.find(_joined(side[max(0, at - 3) :])) for side in (old, new) for at in _negations(side))
    subjects = [{a for a, b in pairwise(side) if modals.find(b)} for side in (old, new)]
    return not negated and "only" not in (*old, *new) and subjects[0] == subjects[1]


def lost_exception(was: str, now: str) -> str:
    """An "unless" or "other than" in `was`, of whose words `now` has nearly none."""
    kept = set(terms(now))
    for piece in re.split(r"[,;()，；（）]|(?=\b(?:unless|except)\b)", was):
        lead = " ".join(piece.split()[:2])
        words = (
            [term for term in terms(piece) if term not in terms(lead)]
            if lexicon.phrases("meaning", "exception").find(lead)
            else []
        )
        own = [word for word in words if terms(was).count(word) == 1]
        hedged = lexicon.phrases("meaning", "exception").find(now) or re.search(
            r"(?i)\b(if|but|when|though|long as)\b|如果|若|但", now
        )
        if len(own) >= 2 and kept.isdisjoint(own) and not hedged:
            return piece.strip()
    return ""


def _lone_clause(first: list[str], second: list[str]) -> str:
    """In Chinese, a negated clause of `first` whose counterpart in `second` is not negated."""
    mine, theirs = ([clause for clause in re.split("[，；。]", "".join(words)) if clause] for words in (first, second))
    harmless = "|".join(lexicon.listed("meaning", "not_negation"))
    marks = "|".join(mark for mark in lexicon.listed("meaning", "negation") if has_cjk(mark))

    def negated(clause: str) -> bool:
        return bool(re.search(marks, re.sub(rf"{harmless}|(.)[不没]\1", "", clause)))

    def likeness(a: str, b: str) -> float:
        left, right = (set(re.sub(marks, "", clause)) - lexicon.stop_words() for clause in (a, b))
        return len(left & right) / max(2, min(len(left), len(right))) + len(left & right) / 100

    for clause in filter(negated, mine) if theirs and sum(map(negated, mine)) > sum(map(negated, theirs)) else ():
        other = max(theirs, key=lambda candidate: likeness(clause, candidate))
        fresh = "".join(char if char not in clause else " " for char in other)
        rivals = any(negated(near) and likeness(clause, near) >= 0.3 for near in theirs)
        head = re.search(rf"(?:{marks})[会有能要得可再用]*(.)", re.sub(harmless, "", clause))
        if (
            head
            and head[1] in other
            and likeness(clause, other) >= 0.5
            and not rivals
            and not lexicon.phrases("meaning", "like_negation").find(fresh)
            and not _opposed(list(clause), list(other))
            and not lexicon.phrases("meaning", "upper_bound", "lower_bound").find(clause)
        ):
            return clause
    return ""


def _lone_negation(first: list[str], second: list[str]) -> str:
    """A negation in `first` whose words are in `second` too, with nothing there to negate them."""
    spots, others = _negations(first), _negations(second)
    if len(spots) <= len(others):
        return ""
    like = lexicon.phrases("meaning", "like_negation")
    fresh = [word for word in second if word not in first]
    # "Not without approval" and "get approval first" say the same.
    if lexicon.phrases("meaning", "proviso").find(_joined(first[spots[0] + 1 :])) and lexicon.phrases(
        "meaning", "prerequisite"
    ).find(_joined(fresh)):
        return ""
    if not others and (banned := _ban_lifted(first, second, fresh, spots[0])):
        return banned
    for at in spots:
        following = first[at + 1 : at + 4]
        head = next((term for word in following for term in terms(word)), "")
        places = [j for j, word in enumerate(second) if head in terms(word)]
        if not places or "".join(following[:1]) in lexicon.listed("meaning", "comparative"):
            continue
        if any(-2 <= j - other <= 6 for j in places for other in others):
            continue
        nearby = [word for j in places for word in second[max(0, j - 5) : j + 5] if word in fresh]
        prefixes = lexicon.listed("meaning", "negating_prefixes")
        # Unless the negation is all that changed there, any new word with a negative sense may have taken it over.
        alone = any(i1 <= at < i2 and i2 - i1 <= 2 and j2 - j1 <= 1 for i1, i2, j1, j2 in hunks(first, second))
        if not alone and (first[at] in ("without", "non") or like.find(_joined(fresh))):
            continue
        if like.find(_joined(nearby)) or any(word.endswith("less") or word.startswith(prefixes[:1]) for word in nearby):
            continue
        if _opposed([word for word in first if word not in second], fresh):
            continue
        return _joined(first[max(0, at - 2) : at + 5])
    return ""


def _ban_lifted(first: list[str], second: list[str], fresh: list[str], at: int) -> str:
    """A "shall not" whose object lives on in a sentence with nothing negative about it, though its verb is gone."""
    negative = lexicon.phrases("meaning", "like_negation", "excluding", "upper_bound", "lower_bound", "prerequisite")
    prefixes = lexicon.listed("meaning", "negating_prefixes")
    if (
        not lexicon.phrases("meaning", *_MODALS).find(_joined(first[at - 1 : at]))
        or "".join(first[at + 1 : at + 2]) in lexicon.listed("meaning", "comparative")
        or negative.find(_joined(second))
        or lexicon.phrases("meaning", "with_above", "with_below").find(_joined(first[at:]))  # "not before" is "from"
        or any(word.endswith("less") or (word.startswith(prefixes) and len(word) > 5) for word in fresh)
        or _opposed([word for word in first if word not in second], fresh)
    ):
        return ""
    kept = set(terms(_joined(first[at + 1 :]))).intersection(terms(_joined(second)))
    return _joined(first[max(0, at - 2) : at + 5]) if len(kept) >= 2 and len(terms(_joined(fresh))) <= 2 else ""


def _opposed(old: list[str], new: list[str]) -> tuple[str, str] | None:
    """Two points on one scale, one on each side. A word and its negated form count too, with no points."""
    prefixes = lexicon.listed("meaning", "negating_prefixes")
    for first, second in ((old, new), (new, old)):
        if any(
            len(word) > 3 and prefix + word in second and word not in second for word in first for prefix in prefixes
        ):
            return "", ""
    before, after = lexicon.scales().find(_joined(old)), lexicon.scales().find(_joined(new))
    for gone in sorted(before - after):
        for came in sorted(after - before):
            if gone.partition(":")[0] == came.partition(":")[0]:
                return gone, came
    return None
