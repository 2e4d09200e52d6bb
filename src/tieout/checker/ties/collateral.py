"""A sentence that went with an asked change to its paragraph, though the request speaks only of another."""

from tieout.checker import lexicon
from tieout.checker.items import Item
from tieout.checker.prose.sentences import split
from tieout.checker.terms import terms
from tieout.checker.ties.state import Ties
from tieout.checker.tokens import clip, parts
from tieout.document import Role

_MOST_SENTENCES = 40


def fault(old: Item, new: Item | None, ties: Ties) -> str:
    request = ties.request
    if old.role is not Role.PROSE or request.permits("rewrite", "shorten", "restructure", "reorder") or request.granted:
        return ""
    # A whole paragraph can be named by one of its sentences, unless the request says that it means a sentence.
    one_sentence = request.permits("place")
    texts = [text for _, text in split(old.text.replace("\n", " "))] if new or one_sentence else []
    if not 1 < len(texts) <= _MOST_SENTENCES:
        return ""
    words, left = [set(terms(text)) for text in texts], set(terms(new.text if new else ""))
    own = [mine.difference(*(other for other in words if other is not mine)) for mine in words]
    asked = {term for clause in request.asks for term in clause.pointers}
    fits = [len(ties.relevance.shared(text) & asked) for text in texts]
    # Where the sentence that fits best stands as it stood, the request may mean another by words of its own.
    kept = new.text.replace("\n", " ") if new else ""
    best = next((at for at, text in enumerate(texts) if fits[at] == max(fits) and text not in kept), None)
    if best is None:
        return ""
    for at, text in enumerate(texts):
        if len(own[at]) < 2 - one_sentence or 2 * len(own[at] & left) >= len(own[at]) or fits[at] >= fits[best]:
            continue
        goes_on = at > best and (words[at] & words[best] or parts(text)[0] in lexicon.listed("", "pronouns"))
        if one_sentence or (own[at].isdisjoint(asked) and not goes_on):
            return f"which also takes “{clip(text, 50)}”"
    return ""
