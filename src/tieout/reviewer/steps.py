"""A review of an agent's steps: was each one wanted, and what should happen the next time?"""

from __future__ import annotations

from collections.abc import Mapping

from tieout.delegation.marking import NO_WISH, WISHES, Marking, wish_of
from tieout.delegation.results import AgentStep
from tieout.delegation.showing.page import to_html
from tieout.errors import TieoutError
from tieout.nouns import counted
from tieout.render.page.markup import Content, tag
from tieout.reviewer.controls import button, form, toolbar


class StepSitting:
    offered = frozenset({"wanted", "unwanted", "clear"})

    def __init__(self, marking: Marking) -> None:
        self._marking = marking
        self._news = "Say which steps you wanted. Each mark is stored at once."

    def page(self) -> str:
        return to_html(self._marking.result, _choices, toolbar(self._news, button("finish", "Finish")))

    def decide(self, fields: Mapping[str, str]) -> str:
        try:
            step = self._marking.find(fields.get("id", ""))
            if fields["choice"] == "clear":
                self._marking.clear(step)
                self._news = f"Step {step.number} has no mark now."
                return f"step-{step.number}"
            self._marking.mark([(step, fields["choice"] == "wanted")], WISHES.get(fields.get("wish", ""), NO_WISH))
        except TieoutError as error:
            self._news = f"That did not work: {error}"
            return "verdict"
        self._news = f"Step {step.number} is marked as {self._marking.find(step.id).enactment}."
        return f"step-{min(step.number + 1, len(self._marking.result.steps))}"

    def farewell(self) -> str:
        marked = counted(sum(self._marking.result.enactments.values()), "step")
        return f"You have marked {marked}. “tieout policy learn” proposes a policy from your marks."


def _choices(step: AgentStep) -> Content:
    if not step.is_placed:
        return None
    wanted = step.mark.wanted if step.mark else None
    wishes = [tag("option", wish.label, value=key, selected=key == wish_of(step.mark)) for key, wish in WISHES.items()]
    return form(
        tag("input", type="hidden", name="id", value=step.id),
        button("clear", "Clear") if step.mark else None,
        tag("select", tag("option", "Next time…", value=""), wishes, name="wish", aria_label="Next time"),
        button("wanted", "Wanted", key="y", is_main=wanted is True),
        button("unwanted", "Not wanted", key="n", is_main=wanted is False),
    )
