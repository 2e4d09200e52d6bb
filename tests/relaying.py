"""A scripted editor for `relay`, in both arms, that knows the reference solutions.

Run as a script, it lists the right edits that `edit` refuses or alters: what the guard costs a faultless model.
"""

import asyncio
import re

from relay_solutions import SOLUTIONS, solved, there_and_back
from scripted import NO_CHANGE_OF_MEANING, Scripted, actions, plan, script

from tieout.studies.relay import Options
from tieout.studies.relay.arms import Failure, Step, interact
from tieout.studies.relay.environments import shipped
from tieout.studies.relay.fences import fenced
from tieout.studies.trial import Shared, Trial

ENVIRONMENTS = {environment.id: environment for environment in shipped()}


def files_shown(prompt):
    """In the order in which either arm shows them."""
    if framed := re.findall(r'<(file-\w+) name="([^"]+)"[^\n]*\n(.*?)\n</\1>', prompt, re.S):
        return {name: re.sub(r"(?m)^\d+\|", "", body) + "\n" for _, name, body in framed}
    return dict(re.findall(r"^```(\S+)\n(.*?)^```$", prompt, re.S | re.M))


def editor(spoil=lambda before, after, direction: after):
    """It does each edit rightly, and `spoil` may then change the result."""

    def reply(query):
        prompt = next(message.text for message in query.messages if message.role == "user")
        if "changes" in (query.schema or {}).get("properties", ()):
            return NO_CHANGE_OF_MEANING
        environment, pair, direction = edit_asked_for(prompt)
        original = tuple(environment.document)
        olds, news = (original, pair.files or original)[:: 1 if direction == "forward" else -1]
        if "steps" in (query.schema or {}).get("properties", ()):
            return plan(*olds, create=[name for name in news if name not in olds], delete=olds if olds != news else ())
        before = {name: text for name, text in files_shown(prompt).items() if name not in environment.distractors}
        solution = SOLUTIONS[environment.id][pair.name][direction == "backward"]
        after = spoil(before, solved(solution, before, news), direction)
        if not query.schema:
            return "\n".join(map(fenced, after, after.values()))
        gone = "".join(f"files.pop({name!r})\n" for name in before if name not in after)
        return actions(script(f"{gone}files.update({after!r})"))

    return Scripted(reply)


def edit_asked_for(prompt):
    for environment in ENVIRONMENTS.values():
        for pair in environment.edits:
            for direction in ("forward", "backward"):
                if getattr(pair, direction) in prompt:
                    return environment, pair, direction
    raise AssertionError(prompt)


async def list_false_alarms():
    faults = total = 0
    for environment in ENVIRONMENTS.values():
        start = environment.document
        for pair in environment.edits:
            edited, _ = there_and_back(environment, pair)
            for direction, before, right in [("forward", start, edited), ("backward", edited, start)]:
                step = Step(getattr(pair, direction), before, tuple(right), environment.distractors, ())
                made = await interact(step, Trial("guarded", editor(), {}, Shared()), Options())
                faults, total = faults + (made != right), total + 1
                if made != right:
                    fate = f"refused: {made.why[:100]}" if isinstance(made, Failure) else "altered"
                    print(f"{environment.id}, {pair.name}, {direction}: {fate}")
    print(f"{faults} of {total}")


if __name__ == "__main__":
    asyncio.run(list_false_alarms())
