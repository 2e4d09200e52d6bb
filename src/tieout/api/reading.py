"""A check with a model as a second reader."""

from __future__ import annotations

from dataclasses import replace

from tieout import checker
from tieout.contract import Contract
from tieout.editor import meaning
from tieout.models.base import Unusable
from tieout.models.client import Client
from tieout.report import Report, Unverified
from tieout.sources import Pair


async def check_with(client: Client, pair: Pair, contract: Contract, *, details: bool = False) -> Report:
    """The model reads the request before it sees any file. Its opinion of the result can only add findings."""
    notes = []
    if contract.asked.strip():
        try:
            contract = await meaning.read_request(client, contract)
        except Unusable:
            notes.append(Unverified(f"the model's reading of the request: {client.name} gave no usable reply"))
    found = checker.examine(pair.before.files, pair.after.files, contract, details=details)
    findings = found.report.findings
    try:
        findings += tuple(await meaning.changed_meanings(client, found))
    except Unusable:
        notes.append(Unverified(f"the model's comparison of meanings: {client.name} gave no usable reply"))
    return replace(found.report, findings=findings, unverified=(*found.report.unverified, *notes))
