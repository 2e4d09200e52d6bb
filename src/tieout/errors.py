"""The one error that users are meant to see."""


class TieoutError(Exception):
    """tieout could not run. The message names the file or setting, and the cause."""
