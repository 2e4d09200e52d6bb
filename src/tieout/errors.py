"""The one error that users are meant to see."""


class TieoutError(Exception):
    """tieout could not run. The message names the file or setting, and the cause."""


def missing_extra(feature: str, extra: str) -> TieoutError:
    return TieoutError(f"{feature} needs the '{extra}' extra: in tieout's folder, run pip install \".[{extra}]\"")
