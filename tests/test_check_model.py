"""`check` with a model: it reads the request blind, and can add findings but clear none."""

from checking import ORDERS, check, edit, only, quiet, without
from scripted import NO_CHANGE_OF_MEANING, Scripted

TERMS = "The Supplier must obtain the consent of the Buyer prior to subcontracting.\n\nNotices shall be in writing.\n"
PLAIN = "The Supplier must tell the Buyer before it subcontracts.\n\nNotices must be written down.\n"
ASKED = "Put it in plain English"
REWRITE = {"kinds": ["rewrite"], "keep": []}


def test_a_request_in_any_language_can_allow_a_loss_but_only_the_one_that_it_names():
    asked, after = "Bitte Tanaka Optics streichen", without(ORDERS, "Tanaka")
    model = Scripted({"kinds": ["remove"], "keep": []})
    quiet(check("orders.csv", ORDERS, after, asked, model=model), "removed")
    assert "Harlow" not in model.heard(0)
    only(check("orders.csv", ORDERS, without(after, "Moreau"), asked, model=model), "Moreau", "lost")


def test_what_the_request_says_to_keep_is_kept():
    model = Scripted({"kinds": ["change"], "keep": ["region", "customer"]})
    after = ORDERS.replace("north", "North").replace("south", "South").replace("west", "West")
    report = check("orders.csv", ORDERS, after, "Rien ne doit changer dans region", model=model)
    assert report.findings and all("--keep region" in finding.message for finding in report.findings[:1])


def test_a_model_finds_a_changed_meaning_that_no_word_gives_away():
    quiet(check("terms.md", TERMS, PLAIN, ASKED), "reworded")
    change = {"pair": 1, "before": "obtain the consent of", "after": "tell", "why": "Telling is not asking."}
    finding = only(check("terms.md", TERMS, PLAIN, ASKED, model=Scripted(REWRITE, {"changes": [change]})), "not asking")
    assert (finding.kind, finding.level, finding.after.line) == ("meaning", "unexplained", 1)


def test_an_opinion_that_does_not_quote_the_text_is_void():
    changes = [{"pair": pair, "before": "must pay", "after": "tell", "why": "Invented."} for pair in (1, 9)]
    quiet(check("terms.md", TERMS, PLAIN, ASKED, model=Scripted(REWRITE, {"changes": changes})))


def test_a_model_that_sees_nothing_wrong_clears_nothing():
    flipped = edit(PLAIN, "Notices must be written down", "Notices need not be in writing")
    only(check("terms.md", TERMS, flipped, ASKED, model=Scripted(REWRITE, NO_CHANGE_OF_MEANING)), "need not", "meaning")


def test_a_model_that_gives_no_usable_reply_is_named_as_not_verified():
    report = check("terms.md", TERMS, PLAIN, ASKED, model=Scripted("no"))
    assert sum("no usable reply" in item.message for item in report.unverified) == 2
