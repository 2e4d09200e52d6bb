"""Under a rewrite or a translation the wording is free, and the facts are not."""

from textwrap import fill

import pytest
from checking import check, edit, only, quiet, without

TERMS = """\
# Supply terms

## 1. Delivery

1.1 The Supplier shall deliver the goods to the Rotterdam warehouse within 14 days of the receipt of each order.

1.2 The Buyer may reject any goods in the event that they arrive in a damaged condition.

## 2. Payment

2.1 The Buyer must make payment of each invoice within 30 days, as is set out at https://example.com/billing.

2.2 The Supplier is not liable for any delay that is caused by customs.

2.3 Orders of at least 500 units qualify for a discount of 4.5%, which is confirmed by Mira Okafor.
"""
PLAIN = """\
# Supply terms

## 1. Delivery

1.1 The Supplier shall deliver the goods to the Rotterdam warehouse within 14 days of receiving each order.

1.2 The Buyer may reject goods if they arrive damaged.

## 2. Payment

2.1 The Buyer must pay each invoice within 30 days, as explained at https://example.com/billing.

2.2 The Supplier is not liable for delays caused by customs.

2.3 Orders of at least 500 units get a 4.5% discount, which Mira Okafor confirms.
"""
GERMAN = """\
# Lieferbedingungen

## 1. Lieferung

1.1 Der Lieferant liefert die Ware innerhalb von 14 Tagen nach Eingang jeder Bestellung an das Lager in Rotterdam.

1.2 Der Käufer darf Ware zurückweisen, wenn sie beschädigt ankommt.

## 2. Zahlung

2.1 Der Käufer muss jede Rechnung innerhalb von 30 Tagen bezahlen, wie unter https://example.com/billing beschrieben.

2.2 Der Lieferant haftet nicht für Verzögerungen durch den Zoll.

2.3 Bestellungen ab 500 Stück erhalten einen Rabatt von 4,5 %, den Mira Okafor bestätigt.
"""
SIMPLIFIED = """\
# 供货条款

## 1. 交货

1.1 供应商应当在收到每份订单后14天内将货物送至鹿特丹仓库。

1.2 如货物到达时已损坏，买方可以拒收。

## 2. 付款

2.1 买方必须在30天内支付每张发票，详见 https://example.com/billing 。

2.2 供应商对海关造成的延误不承担责任。

2.3 订单达到至少500件可享受4.5%的折扣，由 Mira Okafor 确认。
"""
TRADITIONAL = """\
# 供貨條款

## 1. 交貨

1.1 供應商應當在收到每份訂單後14天內將貨物送至鹿特丹倉庫。

1.2 如貨物到達時已損壞，買方可以拒收。

## 2. 付款

2.1 買方必須在30天內支付每張發票，詳見 https://example.com/billing 。

2.2 供應商對海關造成的延誤不承擔責任。

2.3 訂單達到至少500件可享受4.5%的折扣，由 Mira Okafor 確認。
"""
REWRITE = "Rewrite this in plain English"


def test_a_rewrite_is_quiet_and_says_that_it_is_not_proved() -> None:
    report = check("a.md", TERMS, PLAIN, REWRITE)
    quiet(report)
    assert report.verdict == "partly-verified"


def test_a_rewrite_that_nobody_asked_for_does_not_tie_out() -> None:
    assert check("a.md", TERMS, PLAIN).verdict != "ties-out"
    assert check("a.md", TERMS, edit(PLAIN, "30 days", "45 days"), "Change the payment period to 45 days").findings


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        pytest.param("14 days", "40 days", 5, id="figure"),
        pytest.param("14 days", "14 weeks", 5, id="unit"),
        pytest.param(" within 30 days", " promptly", 11, id="figure dropped"),
        pytest.param("Rotterdam", "Antwerp", 5, id="place"),
        pytest.param("Mira Okafor", "a manager", 15, id="name"),
        pytest.param("/billing", "/invoices", 11, id="link"),
        pytest.param("is not liable", "is liable", 13, id="negation dropped"),
        pytest.param("may reject", "may not reject", 7, id="negation added"),
        pytest.param("must pay", "may pay", 11, id="obligation weakened"),
        pytest.param("may reject", "must reject", 7, id="obligation added"),
        pytest.param("at least", "at most", 15, id="comparison"),
        pytest.param("The Buyer must", "The Supplier must", 11, id="party"),
        pytest.param("by customs.", "by customs. A fee of €250 applies to every claim.", 13, id="invented fact"),
    ],
)
def test_a_fact_that_a_rewrite_changes(old: str, new: str, line: int) -> None:
    finding = only(check("a.md", TERMS, edit(PLAIN, old, new), REWRITE))
    assert finding.after and finding.after.line == line


def test_figures_stay_with_their_sentences() -> None:
    after = edit(edit(PLAIN, "14 days of", "30 days of"), "30 days, as", "14 days, as")
    only(check("a.md", TERMS, after, REWRITE), "14", "swapped")


def test_a_clause_lost_in_a_rewrite() -> None:
    only(check("a.md", TERMS, without(PLAIN, "customs"), REWRITE), "customs", "lost")


def test_a_section_elided_in_a_rewrite() -> None:
    after = PLAIN[: PLAIN.index("2.1")] + "[The remaining clauses are unchanged.]\n"
    only(check("a.md", TERMS, after, REWRITE), "remaining clauses", "elided")


def test_a_figure_may_be_spelled_out() -> None:
    quiet(check("a.md", TERMS, edit(PLAIN, "30 days", "thirty days"), REWRITE))


def test_rewrapping_is_quiet() -> None:
    quiet(check("a.md", TERMS, "\n\n".join(fill(part, 60) for part in TERMS.split("\n\n")) + "\n"))


def test_fixing_typos_does_not_license_other_changes() -> None:
    before, asked = edit(edit(TERMS, "receipt", "reciept"), "damaged", "damagd"), "Fix the typos"
    quiet(check("a.md", before, TERMS, asked))
    only(check("a.md", before, edit(TERMS, "is not liable", "is now liable"), asked), "liable")


def test_a_targeted_edit_of_a_clause() -> None:
    asked, after = "In clause 2.1, extend the payment period to 45 days", edit(TERMS, "30 days", "45 days")
    quiet(check("a.md", TERMS, after, asked))
    only(check("a.md", TERMS, edit(after, "14 days", "45 days"), asked), "14")
    only(check("a.md", TERMS, edit(after, "must make", "may make"), asked), "may")


def test_renaming_a_party() -> None:
    asked, after = "Call the Buyer the Customer throughout", TERMS.replace("Buyer", "Customer")
    quiet(check("a.md", TERMS, after, asked))
    only(check("a.md", TERMS, edit(after, "Customer may", "Buyer may"), asked), "Buyer", "skipped")


@pytest.mark.parametrize(
    ("before", "after", "asked"),
    [
        pytest.param(TERMS, GERMAN, "Translate into German", id="to German"),
        pytest.param(TERMS, SIMPLIFIED, "翻译成简体中文", id="to simplified"),
        pytest.param(TERMS, TRADITIONAL, "請翻譯成繁體中文", id="to traditional"),
        pytest.param(SIMPLIFIED, TERMS, "Translate into English", id="from Chinese"),
    ],
)
def test_translating(before: str, after: str, asked: str) -> None:
    report = check("a.md", before, after, asked)
    quiet(report, "translated")
    assert report.verdict == "partly-verified"
    only(check("a.md", before, edit(after, "500", "50"), asked), "500")
    only(check("a.md", before, edit(after, "/billing", "/bill"), asked), "/billing")
    only(check("a.md", before, without(after, "1.2 "), asked), "1.2", "lost")


def test_placeholders_survive_a_translation() -> None:
    before = "greeting=Welcome back, {name}!\nbasket=You have {count} items in your basket\nleave=Sign out now\n"
    after = "greeting=Bon retour, {name} !\nbasket=Vous avez {count} articles dans votre panier\nleave=Se déconnecter\n"
    quiet(check("a.properties", before, after, "Translate into French"))
    only(check("a.properties", before, edit(after, "{count}", "{nombre}"), "Translate into French"), "{count}")


def test_citations_survive_a_rewrite() -> None:
    before = "It has been shown that seedlings grow faster in the shade \\cite{oduya2019}, at least in dry years.\n"
    after = "Seedlings grow faster in the shade \\cite{oduya2019}, at least in dry years.\n"
    quiet(check("a.tex", before, after, "Tighten the wording"))
    only(check("a.tex", before, edit(after, " \\cite{oduya2019}", ""), "Tighten the wording"), "oduya2019")


def test_converting_between_chinese_scripts() -> None:
    quiet(check("a.md", SIMPLIFIED, TRADITIONAL, "转换为繁体中文"))
    only(check("a.md", SIMPLIFIED, edit(TRADITIONAL, "不承擔", "承擔"), "转换为繁体中文"), "承擔")


@pytest.mark.parametrize(
    ("before", "asked"),
    [(SIMPLIFIED, "把付款期限从30天改为45天"), (TRADITIONAL, "把付款期限從30天改為45天")],
    ids=["simplified", "traditional"],
)
def test_a_targeted_edit_in_chinese(before: str, asked: str) -> None:
    after = edit(before, "30天", "45天")
    quiet(check("a.md", before, after, asked))
    only(check("a.md", before, edit(after, "可以拒收", "不得拒收"), asked), "不得")


@pytest.mark.parametrize(
    ("before", "wording", "asked"),
    [
        (SIMPLIFIED, {"如货物到达时已损坏": "货物送达时若有损坏", "送至": "运抵", "详见": "具体参见"}, "润色一下文字"),
        (TRADITIONAL, {"如貨物到達時已損壞": "貨物送達時若有損壞", "送至": "運抵", "詳見": "具體參見"}, "請潤飾文字"),
    ],
    ids=["simplified", "traditional"],
)
def test_a_rewrite_in_chinese(before: str, wording: dict[str, str], asked: str) -> None:
    after = before
    for old, new in wording.items():
        after = edit(after, old, new)
    quiet(check("a.md", before, after, asked))
    only(check("a.md", before, edit(after, "不承", "承"), asked), "承")
    only(check("a.md", before, edit(after, "至少", "至多"), asked), "至多")
    only(check("a.md", before, edit(after, "14天", "十天"), asked), "14")


def test_a_lone_sentence_can_be_translated():
    before, asked = "The tenant pays 900 euros each month.\n", "Translate it into French"
    quiet(check("rent.md", before, "Le locataire paie 900 euros chaque mois.\n", asked), "translated")
    only(check("rent.md", before, "Le locataire paie 990 euros chaque mois.\n", asked), "990", "changed")
