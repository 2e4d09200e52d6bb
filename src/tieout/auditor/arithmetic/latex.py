"""LaTeX as plain arithmetic. A command that is not known here stays, so that nothing beside it is taken as sure."""

import re

_SYMBOLS = {
    **dict.fromkeys(("times", "cdot", "ast"), "×"),
    **dict.fromkeys(("approx", "simeq"), "≈"),
    **dict.fromkeys(("quad", "qquad", "implies", "Rightarrow", "rightarrow", "to", "therefore", "item"), ";"),
    **dict.fromkeys(("displaystyle", "textstyle", "nonumber", "notag"), ""),
    **dict.fromkeys(("le", "leq", "lt", "ge", "geq", "gt", "ne", "neq"), "≠"),  # all end a side, and none is checked
    **dict.fromkeys(("ldots", "dots", "cdots"), "…"),
    "div": "÷",
    "pi": "π",
    "bmod": " mod ",
    "euro": "€",
    "pounds": "£",
}
_GROUP = r"\s*\{([^{}]*)\}"
_WRAPPER = re.compile(rf"\\(?:text(?:bf|it|rm)?|math(?:rm|bf|it)|mbox|boxed|fbox|emph|underline|num){_GROUP}")
_FRACTION = re.compile(rf"(?:(?<![\d.^])(\d+) ?)?\\[dtc]?frac(?:{_GROUP}{_GROUP}|\s*(\d)(\d))")
_BINOMIAL = re.compile(rf"\\[dt]?binom{_GROUP}{_GROUP}")
_ROOT = re.compile(rf"\\sqrt(?:\[(\d)\])?{_GROUP}")
_SCRIPT = re.compile(rf"([_^]){_GROUP}")
# A dollar sign that closes a formula has no space before it and no digit after it.
_INLINE = re.compile(r"(?<![\\\w$])\$(?=[^\s$])((?:[^$\\]|\\.){1,1000}?)(?<![\s(])\$(?![\d.]?\d|\d)")
_ATOM = re.compile(r"\s*\$?[\w.,]+%?\s*")
_DEEPEST = 12  # groups within groups


def without_latex(text: str) -> str:
    text = _INLINE.sub(r" \1 ", text)
    if "\\" not in text and "{" not in text:
        return text
    text = re.sub(r"\\\\(?:\[\w+\])?\s*(?:&\s*)?(?=[=+×-]|\\(?:approx|times|cdot))", " ", text)  # a row that goes on
    text = re.sub(r"\\\\|\\(?:begin|end|label|tag)\{[^{}]*\}", " ; ", text)
    text = re.sub(r"(?<=\d)(?:\{,\}|,\\!|\\,)\s?(?=\d{3}(?!\d))", ",", text)
    text = re.sub(r"\s*\\(?:left|[bB]igg?l)(?![a-z])|\\(?:right|[bB]igg?r?)(?![a-z])|\\!", "", text)
    text = re.sub(r"\\[][(),;: ]|&", " ", text)
    text = re.sub(r"\\([%$*_#])", r"\1", text)
    text = re.sub(r"\^\{?\\circ\}?", "°", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda match: _SYMBOLS.get(match[1], match[0]), text)
    for _ in range(_DEEPEST):
        text = _innermost(outer := text)
        if text == outer:
            break
    return text


def _innermost(text: str) -> str:
    text = _WRAPPER.sub(r" \1 ", text)
    text = _SCRIPT.sub(lambda match: match[1] + (match[2].strip() if match[1] == "_" else _held(match[2])), text)
    text = _ROOT.sub(lambda match: f"(({match[2]})^(1/{match[1]}))" if match[1] else f"√{_held(match[2])}", text)
    text = _BINOMIAL.sub(r"((\1)!/((\2)!×((\1)-(\2))!))", text)
    return _FRACTION.sub(_fraction, text)


def _fraction(match: re.Match[str]) -> str:
    whole, top, bottom = match[1] or "", match[2] or match[4] or "", match[3] or match[5] or ""
    if whole and top.isdecimal() and bottom.isdecimal():
        return f"{whole} {top}/{bottom}"
    return f"{whole}({_held(top)}/{_held(bottom)})"


def _held(part: str) -> str:
    is_atom = _ATOM.fullmatch(part) and not re.search(r"\d[^\W\d]", part)
    return part.strip() if is_atom else f"({part.strip()})"
