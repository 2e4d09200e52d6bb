"""The last resort for a file no longer than one passage: the model writes it out anew.

Some models copy a text better than they fill in an action. The result is checked and mended like any other, and the
lines that did not change keep their bytes.
"""

from __future__ import annotations

import re
from functools import partial

from tieout.editor import passages, prompts
from tieout.editor.changes import Changes
from tieout.editor.source import Source
from tieout.models.base import Message, Query
from tieout.models.client import Client
from tieout.models.sizes import tokens_in


def suits(source: Source) -> bool:
    return not source.is_package and 0 < len(source.document.text.strip()) <= passages.LONGEST


async def retyped(client: Client, instruction: str, source: Source) -> bytes:
    text = source.document.text
    body = text.strip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])  # which the file cannot close
    task = prompts.RETYPE.format(name=source.name, fence=fence, text=body, request=instruction)
    query = Query((Message("user", task),), max_tokens=256 + 2 * tokens_in(text), temperature=0.0)
    changes = Changes(source)
    changes.retype(text.replace(body, await client.ask(query, partial(_inside, fence)), 1))
    return changes.made()


def _inside(fence: str, reply: str) -> str:
    blocks = re.findall(rf"(?ms)^{fence}[^`\n]*\n(.*?)\n{fence}[ \t]*$", reply.replace("\r\n", "\n"))
    if len(blocks) != 1:
        raise ValueError(f"it must hold one block that opens and closes with {fence}")
    return str(blocks[0]).strip("\n")
