"""What the self-correction study published (arXiv 2606.05976). It released no data, so BIG-Bench Mistake stands in."""

from __future__ import annotations

from tieout.studies.analysis import Figure, Table
from tieout.studies.datasets import on_github

_FILES = {
    "arithmetic": ("multistep_arithmetic", "b3f9a99e62bdcb758d6cafc531a43f6d6bca6812190cce4f982d1c01ac0767d3"),
    "deduction": ("logical_deduction", "f521efec7c975558ac6a35e8d66a84bc17ff696865c622bc93604307bc63f0cd"),
    "tracking": ("tracking_shuffled_objects", "637282d5721b76fb5a1d3b1eedef0b476b2a6634bd91f281ca69b782a670bd42"),
}
DATA = {
    name: on_github("WHGTyen/BIG-Bench-Mistake", "270683a4ecce6f3b22c4ab28a204ab8fa09f2517", f"{stem}.jsonl", sha256)
    for name, (stem, sha256) in _FILES.items()
}

_PROBLEMS = 30
_GAINS = (
    ("Llama-3.3-70B", "logic", 93),
    ("Llama-3.3-70B", "maths", 87),
    ("Qwen2.5-72B", "logic", 80),
    ("Qwen2.5-72B", "maths", 53),
    ("GPT-4o", "maths", 50),
    ("Claude Sonnet 4", "maths", 40),
    ("gpt-oss-20B", "maths", 17),
)
TABLE = Table(
    "Gain in flagging, in the self-correction study",
    ("Model", "Domain", "Best role over its own thought"),
    tuple((model, domain, Figure(gain, n=_PROBLEMS, unit=" points", places=0)) for model, domain, gain in _GAINS),
    "On problems where a plain audit had already failed. The last gain is not significant, and final accuracy did not "
    "improve significantly. The figures are from other people's summaries of the study.",
    published=True,
)
