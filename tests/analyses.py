"""Read figures out of a study's analysis."""

from tieout.studies.analysis import Figure


def table(analysis, title, keys=2):
    """{the first `keys` cells: {column: value}} of the measured table of that title."""
    (found,) = (each for each in analysis.tables if each.title == title and not each.published)
    plain = [[round(cell.value, 3) if isinstance(cell, Figure) else cell for cell in row] for row in found.rows]
    return {tuple(row[:keys]): dict(zip(found.columns[keys:], row[keys:], strict=True)) for row in plain}


def verdicts(analysis):
    return {(answer.model, answer.arm): answer.verdict for answer in analysis.answers if answer.verdict}


def named(name, model):
    model.name = name
    return model
