"""What a relay can be told."""

from __future__ import annotations

from dataclasses import dataclass

from tieout.errors import TieoutError
from tieout.studies.options import flag_of, helper, option

HUB = "hub"

# With --small, a prompt, its reply and the guard's findings fit this context window. All are in tokens.
SMALL_WINDOW = 4096
SMALL_DOCUMENT = 300
SMALL_DISTRACTORS = 120
SMALL_REPLY = 800


@dataclass(frozen=True)
class Options:
    data: str = option("", f"DELEGATE-52 as a folder or a .jsonl file, or '{HUB}' to download it", metavar="PATH")
    documents: str = option("", "your own text files, for which a model proposes reversible edits", metavar="FOLDER")
    proposer: str = helper("the model that proposes those edits; by default the first one under test")
    judge: str = helper("a model that says whether each forward edit was carried out")
    domains: tuple[str, ...] = option((), "only these domains")
    round_trips: int = option(10, "round trips in each chain; each is two interactions")
    chains: int = option(1, "chains for each environment, each with its own order of edits")
    document_tokens: tuple[int, ...] = option((), "cut each document to each of these sizes")
    distractor_tokens: int = option(0, "cut the distractors to this size, or fill them up with other environments'")
    no_distractors: bool = option(False, "show the model the document alone")
    reply_tokens: int = option(20_000, "the longest reply, in either arm")
    small: bool = option(False, f"cut everything to fit a model with {SMALL_WINDOW:,} tokens of context")
    seed: int = option(0, "the seed of every shuffle")

    def __post_init__(self) -> None:
        if self.data and self.documents:
            raise TieoutError("give --data or --documents, not both")
        counts = {"round_trips": self.round_trips, "chains": self.chains, "reply_tokens": self.reply_tokens}
        for name, count in (counts | {"document_tokens": min(self.document_tokens, default=1)}).items():
            if count < 1:
                raise TieoutError(f"{flag_of(name)} must be 1 or more")
        if self.distractor_tokens < 0:
            raise TieoutError("--distractor-tokens cannot be negative")

    @property
    def longest_reply(self) -> int:
        return min(self.reply_tokens, SMALL_REPLY) if self.small else self.reply_tokens
