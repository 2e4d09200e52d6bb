"""Counting numbers, spelled in the forms that lists use."""

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")),
    *((10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_COUNTING = ("零一二三四五六七八九", "十百千")
_EAST_ASIAN = {
    "chineseCounting": _COUNTING,
    "chineseCountingThousand": _COUNTING,
    "japaneseCounting": _COUNTING,
    "taiwaneseCounting": _COUNTING,
    "taiwaneseCountingThousand": _COUNTING,
    "chineseLegalSimplified": ("零壹贰叁肆伍陆柒捌玖", "拾佰仟"),
    "ideographLegalTraditional": ("零壹貳參肆伍陸柒捌玖", "拾佰仟"),
}
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
}


def numeral(count: int, form: str) -> str:
    """`count` in one of Word's number formats, or in digits if that is unknown."""
    if form == "none":
        return ""
    if not 0 < count < 4000:
        return str(count)
    if form in ("lowerLetter", "upperLetter", "lowerRoman", "upperRoman"):
        spelled = _roman(count) if form.endswith("Roman") else chr(97 + (count - 1) % 26) * ((count + 25) // 26)
        return spelled.upper() if form.startswith("upper") else spelled
    if form in _EAST_ASIAN:
        return _east_asian(count, *_EAST_ASIAN[form])
    if count <= len(_SERIES.get(form, "")):
        return _SERIES[form][count - 1]
    return f"{count:02}" if form == "decimalZero" else str(count)


def _roman(count: int) -> str:
    spelled = ""
    for value, letters in _ROMAN:
        times, count = divmod(count, value)
        spelled += letters * times
    return spelled


def _east_asian(count: int, digits: str, units: str) -> str:
    spelled = ""
    for unit, digit in zip(("", *units), reversed(str(count)), strict=False):
        if digit != "0":
            spelled = digits[int(digit)] + unit + spelled
        elif spelled and spelled[0] != digits[0]:
            spelled = digits[0] + spelled
    return spelled.removeprefix("一") if 10 <= count < 20 else spelled
