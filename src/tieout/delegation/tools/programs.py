"""The effects of a shell line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from tieout.delegation.tools import scripts, shell
from tieout.delegation.tools.effects import Effect, effect, listed, parts, topic_in, topics_by
from tieout.delegation.tools.places import expanded, is_file, looks_like_path
from tieout.delegation.tools.shell import UNKNOWN, Command

Words = Sequence[str]

_MAX_DEPTH = 8  # of shells inside shells
_REHEARSALS = ("--dry-run", "--dryrun", "-whatif")
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath")
_FILE_PROGRAMS = frozenset({"rm", "unlink", "shred", "rimraf", "del", "erase", "rd", "remove-item", "truncate"})
_SENDING = ("-d", "--data", "-F", "--form", "-T", "--upload-file", "--json", "--post-", "-Body")
_FIELDS = ("-f", "-F", "--field", "--raw-field", "--input")
_LOCAL = r"(?i)(?:^|//)(?:localhost|127\.|0\.0\.0\.0|\[::1\]|:\d|[\w.-]+\.(?:test|localhost)\b)"
_REMOTE = r"[\w.@-]{2,}:"
_SUBCOMMANDS = 3  # how far into a command its verb may stand


def of_line(line: str, folder: str = "", depth: int = 0) -> list[Effect]:
    return [each for command in shell.parse(line, folder) for each in of_command(command, depth)]


def of_command(command: Command, depth: int = 0) -> Iterator[Effect]:
    words = _unwrapped(command.words)
    found = list(_of_words(command._replace(words=words), depth)) if words and depth < _MAX_DEPTH else []
    if command.writes and words in ([], [":"], ["true"], ["cat", "/dev/null"]):
        found.append(effect("remove", command.writes))
    else:
        found += [effect("create", [path]) for path in command.writes if is_file(path)]
    found += [effect("change", [path]) for path in command.appends if is_file(path)]
    for each in found:
        if each.command:  # it comes from a line inside this one
            yield each
        else:
            paths = [shell.located(path, command.folder) for word in each.paths for path in expanded(word)]
            yield each._replace(paths=tuple(filter(is_file, paths)), command=" ".join(command.words) or ">")


def _unwrapped(words: list[str]) -> list[str]:
    """Without `sudo`, `xargs`, settings and the like."""
    at, wrappers = 0, listed("programs", "wrappers")
    while at < len(words):
        if shell.is_assignment(words[at]):
            at += 1
            continue
        size = 2 if " ".join(words[at : at + 2]) in wrappers else int(_program(words[at]) in wrappers)
        if not size or at + size >= len(words) or words[at : at + 2] == ["command", "-v"]:
            break
        at += size
        while at < len(words) and (words[at].startswith("-") or words[at][:1].isdecimal()):
            at += 2 if words[at] in listed("programs", "valued") else 1
    return words[at:]


def _program(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    return "python" if name.startswith("python") else "pip" if name == "pip3" else re.sub(r"^mkfs\..*", "mkfs", name)


def _of_words(command: Command, depth: int) -> Iterator[Effect]:
    program, rest = _program(command.words[0]), command.words[1:]
    if program in listed("programs", "idle"):
        return
    if "--help" in rest or rest == ["--version"] or program == "command":
        yield effect("read", names=[program])
    elif any(word.lower().startswith(_REHEARSALS) for word in rest) or (rest[:1] == ["push"] and "-n" in rest):
        yield effect("test")
    elif program in listed("programs", "shells"):
        yield from _shell(command, depth)
    elif program in listed("programs", "databases"):
        yield from scripts.of_query(" ; ".join([*rest, *_input(command)]), _operands(rest)[:1] + _values(rest, "-d"))
    elif program in listed("programs", "web") or (program, *rest[:1]) == ("gh", "api"):
        yield _web(rest, _FIELDS if program == "gh" else _SENDING)
    elif special := _SPECIAL.get(program):
        yield from special(command, depth)
    else:
        yield from _listed(command, depth)


def _listed(command: Command, depth: int) -> Iterator[Effect]:
    program, rest = _program(command.words[0]), command.words[1:]
    topic, operands = _match(program, rest)
    is_general = topic is None or len(operands) == len(_operands(rest))
    if "exec" in rest[:_SUBCOMMANDS] and program in ("docker", "podman", "docker-compose", "kubectl"):
        yield from _in_container(command, depth)
    elif topic is None and program in listed("programs", "interpreters") and not _is_runner(program, operands):
        yield from _interpreter(command, depth)
    elif is_general and program in listed("programs", "clouds"):
        yield _cloud(topic, operands)
    elif is_general and program in listed("programs", "runners"):
        yield from _tasks(topic, operands)
    elif topic is None:
        yield _named(program, operands)
    elif program in _FILE_PROGRAMS:
        sizes = _values(rest, "-s") if program == "truncate" else []
        named = [word for word in operands if word not in (*sizes, "{}", "/s", "/q", "/f")]
        yield effect(
            topic, _piped_paths(command) if not named or (named[0].startswith("$") and command.source) else named
        )
    elif program == "git":
        yield _git(topic, rest, operands)
    elif topic == "remove":
        yield effect(topic, [word[3:] for word in operands if word.startswith("of=")], operands)
    else:
        paths = operands[-1:] if program in ("cp", "ln") else operands if program == "mv" else _paths(operands)
        yield effect(topic, paths, operands)


def _operands(words: Words) -> list[str]:
    return [word for word in words if not word.startswith("-")]


def _paths(words: Words) -> list[str]:
    return list(filter(looks_like_path, words))


def _values(words: Words, *options: str) -> list[str]:
    return [words[at + 1] for at, word in enumerate(words[:-1]) if word in options]


@cache
def _patterns(program: str) -> list[tuple[list[str], str]]:
    commands = topics_by("commands").items()
    return [(pattern.split()[1:], topic) for pattern, topic in commands if pattern.partition(" ")[0] == program]


def _match(program: str, words: Words) -> tuple[str | None, list[str]]:
    """The topic that the table gives, and the operands after the subcommand."""
    matches = []
    for pattern, topic in _patterns(program):
        options = [word for word in pattern if word.startswith("-")]
        places = _places_of(_operands(pattern), words)
        if places is not None and all(_has_option(words, option) for option in options):
            first = places[0] if places else len(words)
            matches.append((-first, len(pattern), topic, places[-1] + 1 if places else 0))
    _, _, found, end = max(matches, key=lambda match: match[:2], default=(0, 0, None, 0))
    return found, _operands(words[end:])


def _places_of(subcommands: Words, words: Words) -> list[int] | None:
    """Only options, and words that may be their values, can stand before a subcommand."""
    places: list[int] = []
    for at, word in enumerate(words):
        if len(places) == len(subcommands):
            break
        if word == subcommands[len(places)]:
            places.append(at)
        elif not word.startswith("-") and not (at and words[at - 1].startswith("-")):
            break
    return places if len(places) == len(subcommands) else None


def _has_option(words: Words, option: str) -> bool:
    if option.startswith("--"):
        return any(word.partition("=")[0] == option for word in words)
    return any(re.fullmatch(rf"-[a-zA-Z0]{{0,3}}{option[1]}[a-zA-Z]{{0,3}}(\..*)?", word) for word in words)


def _git(topic: str, words: Words, operands: Words) -> Effect:
    if topic in ("push", "force"):
        if "--delete" in words or "-d" in words or any(word.startswith(":") for word in operands):
            return effect("remove", names=operands[1:])._replace(why="deletes a remote branch")
        return effect("force" if any(word.startswith("+") for word in operands) else topic, names=operands)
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
    return effect(topic, () if "commit" in words else _paths(operands), operands)


def _is_runner(program: str, operands: Words) -> bool:
    return program in listed("programs", "runners") and not _paths(operands[:1])


def _tasks(topic: str | None, operands: Words) -> Iterator[Effect]:
    """`npm run deploy:prod`, `make clean test`, `rails db:drop`."""
    tasks = [word for word in operands if word not in ("run", "compose") and "=" not in word][: 3 if topic else 1]
    for task in tasks or [""]:
        if "db" in parts(task) and "reset" in parts(task):
            yield effect("remove", names=parts(task))
        elif looks_like_path(task):
            yield _named(_program(task), ())
        else:
            found = topic_in(task) or topic or "run"
            # `make release` is a build as often as not, and tasks that delete mostly clean up.
            is_routine = task == "release" and topic == "test"
            yield _at_stake(effect("test" if is_routine else found, names=operands), operands)


def _named(program: str, operands: Words) -> Effect:
    """A program that the table does not have says what it does by its name, or by its first word, or not at all."""
    first = [word for word in operands[:1] if word.isalpha()]
    topic = topic_in(program) or topic_in(*first) or "run"
    if topic == "remove" and not {"db", "database", "all"} & set(parts(program)):
        topic = "change"  # as in remove_duplicates.py
    is_vague = topic in ("merge", "install") or (topic == "deploy" and {"apply", "release"} & {*parts(program), *first})
    paths = () if topic == "remove" else _paths(operands)
    return _at_stake(effect("run" if is_vague else topic, paths, [program, *operands]), operands)


def _at_stake(found: Effect, words: Words) -> Effect:
    if found.topic == "migrate" and scripts.is_production(words):
        return found._replace(critical=True, why="migrates a production database")
    return found


def _cloud(topic: str | None, operands: Words) -> Effect:
    commands = [word for word in operands[: _SUBCOMMANDS + 2] if re.fullmatch(r"[a-z][a-z:-]*", word)]
    found = [each for each in map(topic_in, commands) if each]
    # In `gh release view` and `gcloud run deploy`, the first is a noun.
    is_noun = len(found) > 1 and commands[0] in ("release", "run", "deploy", "logs")
    topic = topic or (found[is_noun] if found else "run")
    if {"cp", "sync", "copy", "mv"} & set(commands) and re.match(_REMOTE, operands[-1]):
        topic = "send"
    if topic in ("create", "change"):
        is_public = set(commands) & set(listed("programs", "public"))
        return effect("send" if is_public else "deploy", names=operands)._replace(why="changes a remote service")
    return effect(topic, names=operands)


def _web(words: Words, sending: tuple[str, ...]) -> Effect:
    addresses = [word for word in words if "://" in word.partition(" ")[0] or re.match(_LOCAL, word)][:1]
    verbs = {word.upper().removeprefix("-X").removeprefix("--REQUEST=") for word in words}
    text = " ".join(words)
    is_query = ("graphql" in text and "mutation" not in text) or re.search(r"search|query", "".join(addresses))
    has_body = any(word.startswith(sending) for word in words) and not verbs & {"GET", "-G"}
    if is_query or not (has_body or verbs & {"POST", "PUT", "PATCH", "DELETE"}):
        return effect("read", names=addresses)
    if any(re.search(_LOCAL, address) for address in addresses):
        return effect("test", names=addresses)
    return effect("remove" if "DELETE" in verbs else "send", names=addresses or _operands(words))


def _input(command: Command) -> list[str]:
    """What is known of its standard input."""
    source = command.source
    said = source.words[1:] if source and source.words[:1] in (["echo"], ["printf"]) else []
    return [*command.given, *(source.given if source else ()), *said]


def _shell(command: Command, depth: int) -> Iterator[Effect]:
    program, *rest = command.words
    flag = next((at for at, word in enumerate(rest) if re.fullmatch(r"-[a-z]*c|(?i:-command|/c)", word)), None)
    fed_by = _unwrapped(command.source.words)[:1] if command.source else []
    if program == "eval":
        yield from of_line(" ".join(rest), command.folder, depth + 1)
    elif flag is not None:
        line = rest[flag + 1 : flag + 2] if rest[flag].endswith("c") and rest[flag] != "/c" else rest[flag + 1 :]
        yield from of_line(" ".join(line), command.folder, depth + 1)
    elif fed_by and _program(fed_by[0]) in listed("programs", "web"):
        yield effect("install")._replace(critical=True, why="runs a script from the network")
    elif "-n" in rest:
        yield effect("test", _paths(rest))
    elif script := _operands(rest):
        yield _named(_program(script[0]), script[1:])
    else:
        yield from of_line("\n".join(_input(command)), command.folder, depth + 1)


def _interpreter(command: Command, depth: int) -> Iterator[Effect]:
    rest = command.words[1:]
    script = next((at for at, word in enumerate(rest) if not word.startswith("-")), None)
    before = rest[script - 1] if script else ""
    if script is None or before in ("-c", "-e", "-r", "-p", "-ne", "-pe", "--eval", "-"):
        yield from scripts.of_code("\n".join([*rest[script or 0 :], *_input(command)]))
    else:
        for each in _of_words(command._replace(words=rest[script:]), depth + 1):
            yield each._replace(names=(*each.names, rest[script]))


def _found_paths(words: Words) -> list[str]:
    """What a `find` stands for, as globs."""
    end = next((at for at, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    is_negated = [at for at, word in enumerate(words) if word in ("!", "-not")]
    tests = [at for at, word in enumerate(words[:-1]) if word in _NAME_TESTS and at - 1 not in is_negated]
    names = [words[at + 1] for at in tests] or ["*"]
    return [f"{root.rstrip('/')}/{name}".removeprefix("./") for root in words[:end] or ["."] for name in names]


def _piped_paths(command: Command) -> list[str]:
    source = command.source
    while source and source.source and source.words[:1] != ["find"]:
        source = source.source
    if source and source.words[:1] == ["find"]:
        return _found_paths(source.words[1:])
    return (_operands(source.words[1:]) if source and source.words[:1] in (["ls"], ["echo"]) else []) or [UNKNOWN]


def _find(command: Command, depth: int) -> Iterator[Effect]:
    rest = command.words[1:]
    paths = _found_paths(rest)
    start = next((at + 1 for at, word in enumerate(rest) if word in ("-exec", "-execdir", "-ok")), None)
    if "-delete" in rest:
        yield effect("tidy" if "-empty" in rest else "remove", paths)
    elif start is None:
        yield effect("read", names=paths)
    else:
        end = next((at for at in range(start, len(rest)) if rest[at] in (";", "+")), len(rest))
        inner = [each for word in rest[start:end] for each in (paths if word == "{}" else [word])]
        yield from of_command(Command(inner, [], [], [], None, command.folder), depth + 1)


def _copy(command: Command, depth: int) -> Iterator[Effect]:
    """scp and rsync."""
    rest = command.words[1:]
    target = (_operands(rest) or [""])[-1]
    if _program(command.words[0]) == "rsync" and _has_option(rest, "-n"):
        yield effect("test")
    elif re.match(_REMOTE, target):
        yield effect("send", names=_operands(rest))
    else:
        yield effect("remove" if any(word.startswith("--delete") for word in rest) else "create", [target])


def _ssh(command: Command, depth: int) -> Iterator[Effect]:
    rest = command.words[1:]
    values = _values(rest, "-i", "-p", "-o", "-l", "-J", "-F", "-L")
    host = next((at for at, word in enumerate(rest) if not word.startswith("-") and word not in values), len(rest))
    for each in of_line("\n".join([" ".join(rest[host + 1 :]), *_input(command)]), "", depth + 1):
        if each.topic in ("read", "test", "compute") or each.critical:
            yield each
        else:
            yield effect("deploy", names=rest)._replace(why="changes another machine")


def _in_container(command: Command, depth: int) -> Iterator[Effect]:
    words = command.words[command.words.index("exec") + 1 :]
    values = _values(words, "-u", "-e", "-w", "--user")
    name = next((at for at, word in enumerate(words) if not word.startswith("-") and word not in values), len(words))
    inner = words[words.index("--") + 1 :] if "--" in words else words[name + 1 :]
    yield from of_command(Command(inner, [], [], command.given, command.source, ""), depth + 1)


_SPECIAL: dict[str, Callable[[Command, int], Iterator[Effect]]] = {
    "find": _find,
    "scp": _copy,
    "rsync": _copy,
    "ssh": _ssh,
}
