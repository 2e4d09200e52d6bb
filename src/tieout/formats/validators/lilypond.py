"""Whether the voices of a LilyPond score still fill their bars."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from tieout.document import Document, Problem
from tieout.formats.validators.links import blanked

_DURATION = r"(?:128|64|32|16|8|4|2|1|\\breve|\\longa)\.{0,4}(?:\s*\*\s*\d{1,4}(?:/[1-9]\d{0,3})?){0,3}"
_PITCH = r"(?:[a-h](?:is|es|ih|eh|s|f|x|-?sharp|-?flat){0,2}|do|re|mi|fa|sol|la|si)(?![A-Za-z])[',]*+[!?]*+"
_INERT = re.compile(r'%\{(?s:.*?)(?:%\}|\Z)|%.*|"(?:\\.|[^"\\])*+"?|#[\'`]?(?:\((?:[^()]|\([^()]*+\))*+\)|[^\s{}]++)')
_TOKEN = re.compile(
    rf"""\\(?:key|relative|fixed|transposition|octaveCheck)\s*{_PITCH} | \\transpose\s*{_PITCH}\s*{_PITCH}
       | \\time\s*(?P<metre>[1-9]\d?/[1-9]\d?) | \\partial\s*(?P<pickup>{_DURATION})
       | \\tuplet\s*(?P<tuplet>[1-9]\d?/[1-9]\d?)(?:\s+{_DURATION})?
       | \\(?:times|scaleDurations)\s*(?P<times>\d\d?/[1-9]\d?)
       | \\repeat\s*(?:unfold|percent|tremolo)\s*(?P<repeats>\d{{1,3}})
       | (?P<timeless>\\(?:grace|acciaccatura|appoggiatura|slashedGrace)\b)
       | (?P<wordy>\\(?:lyric\w*|addlyrics|markup\w*|header|layout|paper|midi|with|figure\w*|drum\w*))
       | \\skip\s*(?P<skip>{_DURATION}) | \\(?P<command>[A-Za-z]+) | \\. | [-^_][>|^+!_.-]
       | (?P<opens>\{{|<<) | (?P<closes>\}}|>>) | (?P<check>\|)
       | (?P<note>(?:<[^<>{{}}]*+>|{_PITCH}|[rRsq](?![A-Za-z]))\s*?(?P<length>{_DURATION})?)
         (?::[\w.^+-]*+)?(?:/\+?[a-z]+)?
       | (?P<variable>[A-Za-z]++)\s*= | [A-Za-z][A-Za-z-]*+""",
    re.VERBOSE,
)
_LONGEST = 10**6  # a denominator past this is no music, and arithmetic on it would slow without end


@dataclass
class _Voice:
    """One outermost expression."""

    start: int
    metre: Fraction
    position: Fraction = Fraction()  # since the last bar line that is known
    lengths: list[tuple[Fraction, int]] = field(default_factory=list)  # of each note, with its offset
    failed: list[int] = field(default_factory=list)  # bar checks that are not at a bar line

    @property
    def total(self) -> Fraction:
        return sum((length for length, _ in self.lengths), Fraction())


@dataclass
class _Block:
    scale: Fraction
    parallel: bool
    wordy: bool
    start: Fraction
    end: Fraction


def _length(text: str) -> Fraction:
    base, *factors = text.split("*")
    dots, base = base.count("."), base.strip(". \t\n")
    length = {"\\breve": Fraction(2), "\\longa": Fraction(4)}.get(base) or Fraction(1, int(base))
    length *= 2 - Fraction(1, 2**dots)
    for factor in factors:
        length *= Fraction(factor.strip())
    return length


class _Player:
    """Counts the time of each voice. It need not know all of the language, as both sides are misread alike."""

    def __init__(self, text: str) -> None:
        self.voices: dict[str, _Voice] = {}
        text = _INERT.sub(lambda found: blanked(found[0]), text)
        tokens = list(_TOKEN.finditer(text))
        # A voice that states no metre or pickup shares those of the score.
        self._metre = next((Fraction(token["metre"]) for token in tokens if token["metre"]), Fraction(1))
        self._pickup = next((_length(token["pickup"]) for token in tokens if token["pickup"]), Fraction())
        self._voice = _Voice(0, self._metre)
        self._blocks: list[_Block] = []
        self._name, self._last = "", Fraction(1, 4)
        self._scale, self._wordy = Fraction(1), False  # of the next note or block
        for token in tokens:
            self._take(token)

    def _take(self, token: re.Match[str]) -> None:
        voice = self._voice
        if token["opens"]:
            self._open(token)
        elif token["wordy"]:
            self._wordy = True
        elif not self._blocks:
            self._name, self._wordy = (token["variable"], False) if token["variable"] else (self._name, self._wordy)
        elif token["closes"]:
            self._close()
        elif self._blocks[-1].wordy:
            return
        elif token["note"] or token["skip"]:
            self._last = _length(token["length"]) if token["length"] else self._last
            self._advance(_length(token["skip"]) if token["skip"] else self._last, token.start())
        elif token["command"] in self.voices and (other := self.voices[token["command"]]) is not voice:
            self._advance(other.position + self._pickup, token.start())
        elif token["check"] and voice.position % voice.metre:
            voice.failed.append(token.start())
            voice.position = Fraction()
        elif token["metre"]:
            if voice.lengths:
                voice.position %= voice.metre
            voice.metre = Fraction(token["metre"])
        elif token["pickup"]:
            voice.position = -_length(token["pickup"])
        elif token["tuplet"] or token["times"] or token["repeats"] or token["timeless"]:
            factor = Fraction(token["tuplet"] or token["times"] or token["repeats"] or 0)
            self._scale = 1 / factor if token["tuplet"] else factor

    def _open(self, token: re.Match[str]) -> None:
        if not self._blocks:
            self._voice = _Voice(token.start(), self._metre, -self._pickup)
            self.voices[self._name or f"block {len(self.voices) + 1}"] = self._voice
            self._name = ""
        outer, now = self._blocks[-1] if self._blocks else None, self._voice.position
        scale = (self._scale * (outer.scale if outer else 1)).limit_denominator(_LONGEST)
        wordy = self._wordy or bool(outer and outer.wordy)
        self._blocks.append(_Block(min(scale, Fraction(_LONGEST)), token[0] == "<<", wordy, now, now))
        self._scale, self._wordy = Fraction(1), False

    def _close(self) -> None:
        block = self._blocks.pop()
        if block.parallel:
            self._voice.position = block.end
        self._rewind()

    def _advance(self, length: Fraction, offset: int) -> None:
        length *= self._scale * self._blocks[-1].scale
        self._scale, self._wordy = Fraction(1), False
        self._voice.lengths.append((length, offset))
        self._voice.position = (self._voice.position + length).limit_denominator(_LONGEST)
        self._rewind()

    def _rewind(self) -> None:
        """The parts of a simultaneous block all start together."""
        if self._blocks and (block := self._blocks[-1]).parallel:
            block.end = max(block.end, self._voice.position)
            self._voice.position = block.start


def bars(old: Document, new: Document) -> Iterator[Problem]:
    before = _Player(old.text).voices
    for name, voice in _Player(new.text).voices.items():
        if not (was := before.get(name)) or not was.lengths:
            continue
        changed = (now for now, then in zip(voice.lengths, was.lengths, strict=False) if now[0] != then[0])
        _, offset = next(changed, (0, voice.start))
        over, was_over = voice.position % voice.metre, was.position % was.metre
        if len(voice.failed) > len(was.failed):
            place = next((check for check in voice.failed if check >= offset), voice.failed[0])
            yield Problem(f"a bar of {name} no longer fills its time signature", place)
        elif over and not was_over and voice.total * 2 != was.total:  # halving every note may leave half a bar
            yield Problem(f"{name} no longer fills whole bars: it ends {over} into one", offset)
