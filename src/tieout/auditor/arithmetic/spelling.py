"""One spelling for arithmetic, however it was written: in LaTeX, in Markdown, in words or in Chinese."""

import re
import unicodedata

from tieout.auditor.arithmetic.latex import without_latex
from tieout.auditor.arithmetic.numerals import with_digits
from tieout.checker.tokens import simplified

# Stand for "is" and the like, which may or may not claim an equality, and for a calculation in brackets after a figure.
IS, FROM = "≐", "≔"

_SIGNS = str.maketrans(
    "０１２３４５６７８９−–＋－＊✕✖∗·⋅／⁄∕＝％（）［］【】．￥≒\xa0\u2009\u202f\n\t",
    "0123456789--+-××××××///=%()[][].¥≈     ",
    "`",
)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻₀₁₂₃₄₅₆₇₈₉", "0123456789-0123456789")
_MARKER = re.compile(r"\A(?:[\s>#]|[-*•]\s|\d{1,3}[.)]\s|\d{1,3}[、．](?!\d)|\(\d{1,2}\)\s(?![-+×*/÷=]))+")
_CALCULATOR = re.compile(r"<<([^<>]*)>>")

_START = r"(?=\s*-?[$€£¥(√]?\.?\d|\s*\()"  # an operand follows
_PARTS = {
    "N": r"(?<![\w.,/^])(-?[$€£¥]?\d(?:[\d,./]*\d)?%?(?: (?:thousand|million|billion|trillion))?)",
    "Z": r"(?<![\d.,/])(\d(?:[\d,./]*\d)?[万亿%]?)",
    "UNIT": r"(?: (?!and\b|to\b|by\b|from\b|is\b)[a-z]+)?",
    "GIVES": r",? (?:is|equals|gives(?: us)?|yields|leaves|makes|results in|to get|(?:we|you) get|=) ?",
    "UP": r"(?:increase|rise|gain|growth|jump|decrease|drop|fall|decline|reduction)",
    "ABOUT": r"(?:about|approximately|roughly|around|nearly|almost)",
}


def _rule(pattern: str, replacement: str) -> tuple[re.Pattern[str], str]:
    return re.compile(re.sub(r"<([A-Z]+)>", lambda part: _PARTS[part[1]], pattern), re.IGNORECASE), replacement


_CHANGE = rf"; |\2 - \1| / \1 {IS} \3"
_PHRASES = (
    _rule(r"(?<=\d) ?(?:percent|per cent)\b", "%"),
    _rule(r"\b(?:negative|minus(?<![\w)%] minus)) (?=\d)", "-"),
    _rule(r"\b(?:the )?sum of <N><UNIT> and <N><UNIT><GIVES>", rf"\1 + \2 {IS} "),
    _rule(r"\b(?:the )?product of <N><UNIT> and <N><UNIT><GIVES>", rf"\1 × \2 {IS} "),
    _rule(r"\b(?:the )?difference (?:between|of) <N> and <N><GIVES>(?!-)", rf"|\1 - \2| {IS} "),
    _rule(r"\badd(?:ing)? <N> (?:and|to) <N><GIVES>", rf"\1 + \2 {IS} "),
    _rule(r"\bsubtract(?:ing)? <N> from <N><GIVES>", rf"\2 - \1 {IS} "),
    _rule(r"\bmultiply(?:ing)? <N><UNIT> (?:by|and) <N><UNIT><GIVES>", rf"\1 × \2 {IS} "),
    _rule(r"\bdivid(?:e|ing) <N> by <N><GIVES>", rf"\1 ÷ \2 {IS} "),
    _rule(r"\bfrom <N> to <N>(?:,| \() ?(?:up |down |an? <UP> of |an? (?=\S+ <UP>\b))([\d.]+%)(?: <UP>\b)?", _CHANGE),
    _rule(r"<N>(?:/| (?:out )?of )<N><UNIT> \(([\d.]+%)\)", rf"; \1 ÷ \2 {IS} \3 ;"),
    _rule(r"(?<=\d) out of (?=\d)", "/"),
    _rule(r"\b(?:the )?square root of (?=\(|<N><GIVES>)", "√"),
    _rule(r"(?<=[\d)]) squared\b", "^2"),
    _rule(r"(?<=[\d)]) cubed\b", "^3"),
    _rule(rf" (?:raised )?to the power of {_START}", "^"),
    _rule(rf"\bhalf of{_START}", "1/2 of"),
    _rule(rf"\btwice{_START}", "2 of"),
    _rule(rf"(?:\bplus\b|加上?){_START}", " + "),
    _rule(rf"(?:\bminus\b|减去?){_START}", " - "),
    _rule(rf"(?:\btimes\b|\bmultiplied by\b|乘[以上]?){_START}", " × "),
    _rule(rf"(?:\bdivided by\b|除以){_START}", " ÷ "),
    _rule(r"(?<=[\d)%])x(?=[$€£¥]?\.?\d)(?<!\b0x)|(?<=[\w)%]) x(?= ?[$€£¥]?\.?\d| \(| -\d)|(?<=\d)x(?= [$\d])", " × "),
    _rule(r"(?<=\d) % (?=\d)", " mod "),
    _rule(r"<Z>[^\W\d]{0,2}的(?:一半)", r"\1 ÷ 2"),
    _rule(r"(?<=[\d)])的平方(?![根米])", "^2"),
    _rule(r"<Z>([^\W\d]{0,2})的<Z>(?:倍|(?<=%)|(?<=/\d)|(?<=/\d\d))", r"\1\2 × \3"),
    _rule(r"<Z>(元?)打(\d)\.?(\d?)折后?", r"\1\2 × 0.\3\4"),
    _rule(r"<Z>[与和]<Z>的和", r"\1 + \2"),
    _rule(r"<Z>[与和]<Z>的乘?积", r"\1 × \2"),
    _rule(
        r"从<Z>元?(?:增[长加]|[上提][升高]|下降|减少|[涨降升增])[到至]<Z>元?[，,](?:增长|上升|下降|[增降涨]幅为?)了?([\d.]+%)",
        _CHANGE,
    ),
    _rule(rf"(?:[=≈] ?|\b(?:is|equals) )(?:<ABOUT>(?: equal to)?|approx\.?|~){_START}|约等于|大?约[为是]", " ≈ "),
    _rule(rf"(?:\b(?:is equal to|equals)\b|等于(?<![不大小]等于)){_START}", " = "),
    _rule(
        rf"(?:(?:, which)? \b(?:is|gives(?: us)?|makes|yields|comes to)\b|就?是(?<!不是)|为|得到?){_START}", f" {IS} "
    ),
    _rule(
        r"([$€£¥]\d[\d,.]*) \((?=[^()=]*[$€£¥])([$€£¥]?\d[^()=]*[-+×*/÷][^()=]*)\)(?! ?[-+×*/÷=])", rf"\1 {FROM} \2 ;"
    ),
)
_AVERAGE, _ = _rule(
    r"\b(?:the )?(average|mean|sum) of ((?:[$€£]?\d+(?:\.\d+)?(?:, and |, | and )){1,40}[$€£]?\d+(?:\.\d+)?)<GIVES>", ""
)


def plain(text: str) -> str:
    """The text with its arithmetic in digits and signs."""
    text = " ; ".join([_CALCULATOR.sub("", _MARKER.sub("", text)), *_CALCULATOR.findall(text)])
    text = without_latex(simplified(text).translate(_SIGNS))
    text = re.sub(r"(?<=[\d)])\*\*(?=[\d(])|(?<=[\d)] )\*\*(?= [\d(])", "^", text)
    text = re.sub(r"\*\*|__|\$(?!-?\.?\d)|\$(?<=[\d$]\$)", "", text)
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", lambda match: "^" + match[0].translate(_RAISED), text)
    text = re.sub("[₀-₉]+", lambda match: "_" + match[0].translate(_RAISED), text)
    text = re.sub("[¼-¾⅐-⅞]", lambda match: " " + unicodedata.normalize("NFKC", match[0]).replace("⁄", "/"), text)
    text = with_digits(" ".join(text.split()))
    if not re.search(r"\d", text):
        return text
    text = _AVERAGE.sub(_of_list, text)
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())


def _of_list(match: re.Match[str]) -> str:
    figures = re.split(", and |, | and ", match[2])
    total = " + ".join(figures)
    return f"{total} {IS} " if match[1].lower() == "sum" else f"({total}) ÷ {len(figures)} {IS} "
