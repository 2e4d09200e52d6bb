"""What the study of cognitive delegation published (arXiv 2610.06328)."""

from __future__ import annotations

from tieout.studies.analysis import Figure, Series, Table

_FIRST, _LAST = Figure(31.1, unit="%"), Figure(61.4, unit="%")
_SHARES = {
    "Steps that the AI began": 48.6,
    "Generating": 21.7,
    "Analysing": 14.2,
    "Planning": 12.4,
    "Understanding": 12.1,
    "Intentional": 43.6,
    "Regretted": 7.8,
    "Serendipitous": 30.4,
    "Unintended": 18.1,
    "Wanted with no word (silent)": 63.9,
}

FIFTHS = Series("The study's model", (("1", _FIRST), ("5", _LAST)), published=True)
TABLE = Table(
    "Initiative, in the study",
    ("Measure", "Figure"),
    (
        *((name, Figure(share, unit="%")) for name, share in _SHARES.items()),
        ("Begun by the AI, in a turn's first fifth", _FIRST),
        ("Begun by the AI, in its last fifth", _LAST),
        ("Cramér's V, protocol and enactment", Figure(0.475, places=3)),
        ("Cramér's V, protocol and kind of work", Figure(0.268, places=3)),
    ),
    "24 users judged 956 steps of one model. The figures are from other people's summaries of the study.",
    published=True,
)
