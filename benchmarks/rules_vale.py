"""Measure agreement with a Vale style's own examples.

    uv run python benchmarks/rules_vale.py FOLDER

FOLDER holds RULE.yml beside RULE.testvalid.adoc and RULE.testinvalid.adoc. Each line of those is one example: a valid
one must give no finding, and an invalid one at least one. Comments and blank lines are not counted.
"""

import sys
from pathlib import Path

from tieout.api.rules import check_rules


def main() -> None:
    agreed = total = 0
    for examples in sorted(Path(sys.argv[1]).glob("*.test*valid.adoc")):
        name, kind, _ = examples.name.split(".")
        report = check_rules(examples, examples.with_name(f"{name}.yml"))
        flagged = {finding.after.line for finding in report.findings if finding.after}
        lines = dict(enumerate(examples.read_text("utf-8").split("\n"), 1))
        lines = {number: line for number, line in lines.items() if line.strip() and not line.startswith("//")}
        wrong = [line for number, line in lines.items() if (number in flagged) != (kind == "testinvalid")]
        print(f"{examples.name}: {len(lines) - len(wrong)} of {len(lines)}", *wrong, sep="\n    ")
        agreed, total = agreed + len(lines) - len(wrong), total + len(lines)
    print(f"{agreed} of {total} lines agree ({agreed / total:.1%})")


if __name__ == "__main__":
    main()
