"""Print lm-evaluation-harness's strict verdicts on IFEval's GPT-4 responses, as JSON, for rules_ifeval.py.

    python benchmarks/rules_ifeval_peer.py FOLDER > verdicts.json

Run it in an environment of its own, with `lm-eval` (installed with --no-deps), `langdetect`, `nltk`, `immutabledict`
and `packaging`, and NLTK's punkt_tab data.
"""

import json
import random
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any


def _registry() -> Any:
    """The harness's IFEval module alone: the packages above it import every dependency of the harness."""
    spec = find_spec("lm_eval")
    assert spec and spec.origin, "lm-eval is not installed"
    for name in ("lm_eval", "lm_eval.tasks", "lm_eval.tasks.ifeval"):
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(Path(spec.origin).parent.joinpath(*name.split(".")[1:]))]
    return import_module("lm_eval.tasks.ifeval.instructions_registry").INSTRUCTION_DICT


def main() -> None:
    folder, registry = Path(sys.argv[1]), _registry()
    random.seed(0)
    import_module("langdetect").DetectorFactory.seed = 0
    rows, answers = (
        [json.loads(line) for line in next(folder.glob(name)).read_text("utf-8").splitlines()]
        for name in ("input_data.jsonl", "input_response_data_gpt4*.jsonl")
    )
    responses = {answer["prompt"]: answer["response"] for answer in answers}
    verdicts: dict[int, list[bool]] = {}
    for row in (row for row in rows if row["prompt"] in responses):
        for name, given in zip(row["instruction_id_list"], row["kwargs"], strict=True):
            instruction = registry[name](name)
            instruction.build_description(**{key: value for key, value in given.items() if value})
            verdicts.setdefault(row["key"], []).append(bool(instruction.check_following(responses[row["prompt"]])))
    print(json.dumps(verdicts))


if __name__ == "__main__":
    main()
