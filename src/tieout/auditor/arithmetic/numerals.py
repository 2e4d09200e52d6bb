"""Numbers in English and Chinese words, as digits."""

import re

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: at for at, word in enumerate(_SMALL)} | {word: 20 + 10 * at for at, word in enumerate(_TENS)}
_POWERS = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7}
_PARTS |= {"eighth": 8, "ninth": 9, "tenth": 10, "hundredth": 100}

_DIGIT = "|".join(_SMALL[1:10])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{_DIGIT}))?|{'|'.join(_SMALL)})\b"
_BELOW_1000 = rf"(?:(?:a|{_BELOW_100}) hundred\b(?:(?: and)? {_BELOW_100})?|{_BELOW_100})"
_POWER = rf"(?:{'|'.join(_POWERS)})\b"
_ENGLISH = re.compile(
    rf"(?i)\b(?:(?:a|{_BELOW_1000}) {_POWER}(?:(?: and)? {_BELOW_1000}(?: {_POWER})?)*|{_BELOW_1000})"
)
# "Three quarters" are coins unless a hyphen or "of" makes them a share.
_PART = "|".join(_PARTS)
_SHARE = re.compile(
    rf"(?i)\b(\d+|an?)(?:-({_PART})s?\b| ({_PART})s?\b(?= of\b|\s*(?:[-+×*=.,]|$|is\b|plus|minus|times)))"
)

_HAN_DIGITS = {character: at for at, character in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_HAN_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
# 千 begins the names of units, and 一 many words that count nothing.
_HAN = re.compile(
    r"(?<![\d.])(?!一[共半起样些定直般下])[零一二两三四五六七八九十](?:[零〇一二两三四五六七八九十万亿]|百(?!分)|千(?![克米瓦])){0,30}"
    r"(?:点[零一二三四五六七八九]+(?![零一二三四五六七八九]*[十分刻]))?"
)


def with_digits(text: str) -> str:
    text = _ENGLISH.sub(lambda match: str(_english(match[0])), text)
    text = re.sub(r"(?i)(?<=\d) point((?: \d\b)+)", lambda match: "." + match[1].replace(" ", ""), text)
    text = re.sub(r"(?i)(?<=\d) and (?:a|1)[- ]half\b", " 1/2", text)
    text = _SHARE.sub(_share, text)
    if text.isascii():
        return text
    text = _HAN.sub(_chinese, text)
    text = re.sub(r"百分之(\d+(?:\.\d+)?)", r"\1%", text)
    text = re.sub(r"(?<!\d)(\d+)分之(\d+)", r"\2/\1", text)
    return re.sub(r"(?<=\d)又(?=\d+/)", " ", text)


def _english(words: str) -> int:
    total = group = 0
    for word in re.split("[- ]", words.lower()):
        if word in _POWERS:
            total, group = total + (group or 1) * _POWERS[word], 0
        elif word == "hundred":
            group = (group or 1) * 100
        else:
            group += _VALUES.get(word, 0)
    return total + group


def _share(match: re.Match[str]) -> str:
    return f"{match[1] if match[1].isdecimal() else 1}/{_PARTS.get((match[2] or match[3]).lower(), '?')}"


def _chinese(match: re.Match[str]) -> str:
    whole, _, decimals = match[0].partition("点")
    number = _spelt_out(whole) if _HAN_POWERS.keys().isdisjoint(whole) else str(_by_powers(whole))
    return f"{number}.{_spelt_out(decimals)}" if decimals else number


def _spelt_out(digits: str) -> str:
    return "".join(str(_HAN_DIGITS[digit]) for digit in digits)


def _by_powers(characters: str) -> int:
    total = digit = 0
    power = 10  # of the last place named: a digit right after it stands one place lower, as in 两万五
    for character in characters:
        if character in _HAN_DIGITS:
            digit = _HAN_DIGITS[character]
            power = power if digit else 10
            continue
        power = _HAN_POWERS[character]
        lower = total % power if power > 1000 else 0
        total += ((lower + digit) or 1) * power - lower
        digit = 0
    return total + digit * power // 10
