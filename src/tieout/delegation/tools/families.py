"""Programs whose effect lies in their operands: git, task runners, cloud and web clients, and unknown scripts."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tieout.delegation.tools import scripts
from tieout.delegation.tools.argv import (
    Words,
    operands_of,
    paths_in,
    program_of,
)
from tieout.delegation.tools.effects import Effect, effect, listed, parts, topic_in
from tieout.delegation.tools.places import looks_like_path

SENDING = ("-d", "--data", "-F", "--form", "-T", "--upload-file", "--json", "--post-", "-Body")
FIELDS = ("-f", "-F", "--field", "--raw-field", "--input")
_LOCAL = r"(?i)(?:^|//)(?:localhost|127\.|0\.0\.0\.0|\[::1\]|:\d|[\w.-]+\.(?:test|localhost)\b)"
REMOTE = r"[\w.@-]{2,}:"
SUBCOMMANDS = 3  # how far into a command its verb may stand


def of_git(topic: str, words: Words, operands: Words) -> Effect:
    if topic in ("push", "force"):
        if "--delete" in words or "-d" in words or any(word.startswith(":") for word in operands):
            return effect("remove", names=operands[1:])._replace(why="deletes a remote branch")
        return effect("force" if any(word.startswith("+") for word in operands) else topic, names=operands)
    if words[-1:] == ["tag"]:
        return effect("read")
    if topic == "system" and len(operands) < 2 and "--unset" not in words:
        return effect("read")
    if "branch" in words or "stash" in words:
        return effect(topic, names=operands)
    if "checkout" in words and "-b" not in words and any(re.search(r"\.[a-z]{1,4}$", word) for word in operands):
        topic = topic if "--ours" in words or "--theirs" in words else "discard"
    if topic == "discard":
        files = words[words.index("--") + 1 :] if "--" in words else () if "reset" in words else operands
        return effect(topic, [word for word in files if not word.startswith("HEAD")])
    if topic in ("remove", "change"):
        return effect(topic, operands)
    return effect(topic, () if "commit" in words else paths_in(operands), operands)


def of_tasks(topic: str | None, operands: Words) -> Iterator[Effect]:
    """`npm run deploy:prod`, `make clean test`, `rails db:drop`."""
    tasks = [word for word in operands if word not in ("run", "compose") and "=" not in word][: 3 if topic else 1]
    for task in tasks or [""]:
        if "db" in parts(task) and "reset" in parts(task):
            yield effect("remove", names=parts(task))
        elif looks_like_path(task):
            yield of_unknown(program_of(task), ())
        else:
            found = topic_in(task) or topic or "run"
            # `make release` is a build as often as not, and tasks that delete mostly clean up.
            is_routine = task == "release" and topic == "test"
            yield _at_stake(effect("test" if is_routine else found, names=operands), operands)


def of_unknown(program: str, operands: Words) -> Effect:
    """A program that the table does not have says what it does by its name, or by its first word, or not at all."""
    first = [word for word in operands[:1] if word.isalpha()]
    topic = topic_in(*(word for word in (*parts(program), *first) if word not in listed("programs", "vague"))) or "run"
    if topic == "remove" and not {"db", "database", "all"} & set(parts(program)):
        topic = "change"  # as in remove_duplicates.py
    paths = () if topic == "remove" else paths_in(operands)
    return _at_stake(effect(topic, paths, [program, *operands]), operands)


def _at_stake(found: Effect, words: Words) -> Effect:
    if found.topic == "migrate" and scripts.is_production(words):
        return found._replace(critical=True, why="migrates a production database")
    return found


def of_cloud(topic: str | None, operands: Words) -> Effect:
    commands = [word for word in operands[: SUBCOMMANDS + 2] if re.fullmatch(r"[a-z][a-z:-]*", word)]
    found = [each for each in map(topic_in, commands) if each]
    # In `gh release view` and `gcloud run deploy`, the first is a noun.
    is_noun = len(found) > 1 and commands[0] in ("release", "run", "deploy", "logs")
    topic = topic or (found[is_noun] if found else "run")
    if {"cp", "sync", "copy", "mv"} & set(commands) and re.match(REMOTE, operands[-1]):
        topic = "send"
    if topic in ("create", "change"):
        is_public = set(commands) & set(listed("programs", "public"))
        return effect("send" if is_public else "deploy", names=operands)._replace(why="changes a remote service")
    return effect(topic, names=operands)


def of_web(words: Words, sending: tuple[str, ...]) -> Effect:
    addresses = [word for word in words if "://" in word.partition(" ")[0] or re.match(_LOCAL, word)][:1]
    verbs = {word.upper().removeprefix("-X").removeprefix("--REQUEST=") for word in words}
    text = " ".join(words)
    is_query = ("graphql" in text and "mutation" not in text) or re.search(r"search|query", "".join(addresses))
    has_body = any(word.startswith(sending) for word in words) and not verbs & {"GET", "-G"}
    if is_query or not (has_body or verbs & {"POST", "PUT", "PATCH", "DELETE"}):
        return effect("read", names=addresses)
    # An address in a variable is mostly that of the server under test.
    is_variable = not addresses and any(re.match(r"\$\{?\w+\}?/", word) for word in words)
    if (is_variable and not scripts.is_production(words)) or any(re.search(_LOCAL, address) for address in addresses):
        return effect("test", names=addresses)
    return effect("remove" if "DELETE" in verbs else "send", names=addresses or operands_of(words))
