"""Damage that may be what the user wanted, and so waits for a person's say."""

from tieout.mender.draft import Draft, Fault


def held_back(draft: Draft) -> dict[Fault, str]:
    """The faults not to mend unless they are picked, each with the reason."""
    return {}
