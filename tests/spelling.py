"""The smallest of studies, to test what all studies share. Run as a script, it is tieout with this study added."""

import sys
from dataclasses import dataclass

from tieout.cli import main
from tieout.models import Message, ModelError, Query
from tieout.models.base import TooLong
from tieout.models.replies import Shape
from tieout.studies import STUDIES
from tieout.studies.analysis import Analysis, Answer, Figure, Plot, Series, Standing, Table
from tieout.studies.options import helper, option
from tieout.studies.statistics import wilson
from tieout.studies.study import Case, Load, Outcome, Study


@dataclass(frozen=True)
class Options:
    words: tuple[str, ...] = option(("ant", "bee", "cat"), "the words to say")
    judge: str = helper("a second model")


class Letters(Shape):
    text: str


class Said(Shape):
    word: Letters


async def perform(case, trial, options):
    try:
        if trial.arm == "bare":
            said = (await trial.ask(case.data["word"])).text.strip()
        else:
            said = (await trial.client().ask_json([Message("user", case.data["word"])], Said)).word.text
        if judge := trial.helper("judge"):
            await judge.complete(Query((Message("user", "Well?"), Message("tool", said))))
    except TooLong:
        said = "too long"
    except (ModelError, Exception):  # as a careless study might
        said = ""
    right = said == case.id
    return Outcome(float(right), {"said": said, "right": right})


def analyse(rows, options):
    shares = {}
    for run in dict.fromkeys((row.model, row.arm) for row in rows):
        hits = [row.data["right"] for row in rows if (row.model, row.arm) == run]
        shares[run] = Figure.percent(wilson(sum(hits), len(hits)), len(hits))
    said = rows[0].data["said"]
    quoted = Series("parrot", ((1, Figure(90)), (2, Figure(70))), published=True)
    lines = [Series(model, ((1, share), (2, share)), arm) for (model, arm), share in shares.items()]
    bars = [Series(model, ((said, share),), arm) for (model, arm), share in shares.items()]
    return Analysis(
        tuple(
            Answer(model, f"It said {said}", arm, "yes" if f.low > 50 else "no") for (model, arm), f in shares.items()
        ),
        tuple(Standing(*run, "Right", share, domain) for run, share in shares.items() for domain in ("", "beasts")),
        (Plot("Lines", "x", said, (*lines, quoted)), Plot("Bars", "", "%", tuple(bars), "bars")),
        (
            Table("Replies", ("Case", "Said"), tuple((row.case, row.data["said"]) for row in rows), brief=True),
            Table("Parrots", ("Parrot", "Right"), (("grey", Figure(90)),), published=True),
        ),
    )


STUDY = Study(
    "spelling",
    "Saying words",
    "no publication",
    Options,
    lambda options: [Case(word, {"word": word}) for word in options.words],
    lambda case, arm, options: [Load(1, 1000, 100), Load(1, 10, 1, "judge")],
    perform,
    analyse,
)

if __name__ == "__main__":
    STUDIES["spelling"] = "spelling"
    sys.exit(main())
