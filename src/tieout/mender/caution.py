"""Damage that may well be what the user wanted, and so waits for a person's say."""

from tieout.checker.account import Claim, Flag
from tieout.checker.terms import terms
from tieout.checker.tokens import quantity
from tieout.mender.draft import Draft, Fault

_LOSSES = ("lost", "stripped")
_FEW_RECORDS = 2  # a model drops this many by accident, however short the list
_FEW_SHARE = 0.05
_STRONG = 10  # instances of a pattern for each exception, to trust it where nothing confirms it

_SHAKY = "the rule that it breaks was inferred, and may itself be wrong; pick it to mend it"
_MAYBE_MEANT = "with no request to go by, this may be what was wanted; give --asked, or pick it"


def held_back(draft: Draft) -> dict[Fault, str]:
    """The faults not to mend unless they are picked, each with the reason."""
    judge = _Judge(draft)
    return {fault: reason for fault in draft.faults if (reason := judge.doubt(fault))}


class _Judge:
    def __init__(self, draft: Draft) -> None:
        self._request = draft.account.request
        self._is_stated = bool(draft.contract.asked or draft.contract.exact or draft.contract.keep)
        self._claims = {flag: claim for claim in draft.account.claims for flag in claim.flags}
        self._is_answered = any(claim.tied or not claim.incidental for claim in draft.account.claims)
        self._is_understood = all(fault.finding.level == "damage" for fault in draft.faults)
        lost = sum(len(fault.olds) for fault in draft.faults if fault.finding.kind in _LOSSES)
        is_few = lost <= max(_FEW_RECORDS, _FEW_SHARE * draft.report.records.total)
        self._is_cull = not is_few and (not draft.account.claims or not self._is_understood)

    def doubt(self, fault: Fault) -> str:
        is_loss = fault.finding.kind in _LOSSES
        for flag in fault.flags:
            if (claim := self._claims.get(flag)) and _is_shaky(flag, claim):
                return _SHAKY
        if self._is_stated:
            if is_loss and self._request and not self._is_answered and self._is_named(fault):
                return "the request speaks of it, and nothing else in the edit answers the request; pick it to mend it"
            return ""
        if is_loss:
            is_whole = all(old.listed or old.parent is None for old in fault.olds)
            return _MAYBE_MEANT if self._is_cull or not (is_whole or self._is_understood) else ""
        is_mixed = fault.finding.kind != "swapped" and any(flag.level != "damage" for flag in fault.flags)
        claims = filter(None, map(self._claims.get, fault.flags))
        return _MAYBE_MEANT if is_mixed or not (self._is_understood or all(map(_is_strong, claims))) else ""

    def _is_named(self, fault: Fault) -> bool:
        lost = " ".join(flag.was or " ".join(f"{old.name} {old.words()}" for old in flag.olds) for flag in fault.flags)
        return not self._request.permits("reorder") and not self._request.terms.isdisjoint(terms(lost))


def _is_shaky(flag: Flag, claim: Claim) -> bool:
    """Whether a slightly wrong rule would explain the flag as well as a fault does."""
    if flag.kind == "misfiled":
        # Passages have no fields, so they are filed by their wording, and several strays show a poor rule.
        return not flag.olds[0].children and sum(other.kind == "misfiled" for other in claim.flags) > 1
    now, expected = quantity(flag.now), quantity(flag.expected or "")
    if claim.kind != "added" or not now or not expected or not expected.places:
        return False
    return round(abs(now.value - expected.value) * 10.0**expected.places) == 1


def _is_strong(claim: Claim) -> bool:
    return len(claim.instances) >= _STRONG * len(claim.flags)
