"""Which language a text is in."""

from __future__ import annotations

from functools import cache
from typing import Any

from tieout.checker.tokens import has_cjk
from tieout.rulebook.units import words_in

_NAMES = """af afrikaans, sq albanian, ar arabic, bn bengali, bg bulgarian, ca catalan, zh chinese, hr croatian,
cs czech, da danish, nl dutch, en english, et estonian, fi finnish, fr french, de german, el greek, gu gujarati,
he hebrew, hi hindi, hu hungarian, id indonesian, it italian, ja japanese, kn kannada, ko korean, lv latvian,
lt lithuanian, mk macedonian, ml malayalam, mr marathi, ne nepali, no norwegian, fa persian, pl polish, pt portuguese,
pa punjabi, ro romanian, ru russian, sk slovak, sl slovene, so somali, es spanish, sw swahili, sv swedish, tl tagalog,
ta tamil, te telugu, th thai, tr turkish, uk ukrainian, ur urdu, vi vietnamese, cy welsh, fa farsi, zh mandarin"""
CODES = {name: code for code, name in map(str.split, _NAMES.split(","))}

_ENOUGH_WORDS = 12  # under this, the detector is often sure and wrong
_PLAUSIBLE = 0.1
_SAMPLE = 10_000  # characters


def is_in(name: str, prose: str) -> tuple[bool | None, str]:
    """Whether the text is mainly in the language, or None if it is too short to tell; and what it seems to be in."""
    words = words_in(prose[:_SAMPLE])
    odds = _odds(prose[:_SAMPLE], words)
    if odds.get(CODES[name], 0) >= _PLAUSIBLE:
        return True, name
    likeliest = max(odds, key=odds.__getitem__, default="")
    seems = next((name for name, code in CODES.items() if code == likeliest), "")
    return (False if seems and len(words) >= _ENOUGH_WORDS else None), seems


def _odds(sample: str, words: list[str]) -> dict[str, float]:
    # The detector takes Chinese with many Latin names for English, and traditional characters for Korean.
    ideographs = [word for word in words if has_cjk(word)]
    if 2 * len(ideographs) > len(words):
        kana = sum(word < "\u3100" for word in ideographs)
        return {"ja" if 10 * kana > len(ideographs) else "zh": 1.0}
    from langdetect import LangDetectException

    detector = _detectors().create()
    detector.append(sample.lower())
    try:
        return {guess.lang[:2]: guess.prob for guess in detector.get_probabilities()}
    except LangDetectException:  # it has no letters
        return {}


@cache
def _detectors() -> Any:
    from langdetect import detector_factory  # late: its tables take half a second to load

    factory = detector_factory.DetectorFactory()
    factory.load_profile(detector_factory.PROFILES_DIRECTORY)
    factory.set_seed(0)
    return factory
