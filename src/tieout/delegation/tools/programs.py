"""The effects of a shell line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from tieout.delegation.tools import scripts, shell
from tieout.delegation.tools.argv import (
    Words,
    has_option,
    operands_of,
    paths_in,
    program_of,
    topic_of,
    unwrapped,
    values_of,
)
from tieout.delegation.tools.effects import Effect, effect, listed
from tieout.delegation.tools.families import (
    FIELDS,
    REMOTE,
    SENDING,
    SUBCOMMANDS,
    of_cloud,
    of_git,
    of_tasks,
    of_unknown,
    of_web,
)
from tieout.delegation.tools.places import expanded, is_file
from tieout.delegation.tools.shell import UNKNOWN, Command

_MAX_DEPTH = 8  # of shells inside shells
_REHEARSALS = ("--dry-run", "--dryrun", "-whatif")
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath")
_ACTIONS = ("-exec", "-execdir", "-ok")
_SIEVES = ("empty", "link", "age", "size")
_FILE_PROGRAMS = frozenset({"rm", "unlink", "shred", "rimraf", "del", "erase", "rd", "remove-item", "truncate"})


def of_line(line: str, folder: str = "", depth: int = 0) -> list[Effect]:
    return [each for command in shell.parse(line, folder) for each in of_command(command, depth)]


def of_command(command: Command, depth: int = 0) -> Iterator[Effect]:
    words = unwrapped(command.words)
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


def _of_words(command: Command, depth: int) -> Iterator[Effect]:
    program, rest = program_of(command.words[0]), command.words[1:]
    if program in listed("programs", "idle"):
        return
    if "--help" in rest or rest == ["--version"] or program == "command":
        yield effect("read", names=[program])
    elif any(word.lower().startswith(_REHEARSALS) for word in rest) or (rest[:1] == ["push"] and "-n" in rest):
        yield effect("test")
    elif program in listed("programs", "shells"):
        yield from _shell(command, depth)
    elif program in listed("programs", "databases"):
        yield from scripts.of_query(
            " ; ".join([*rest, *_input(command)]), operands_of(rest)[:1] + values_of(rest, "-d")
        )
    elif program in listed("programs", "web") or (program, *rest[:1]) == ("gh", "api"):
        yield of_web(rest, FIELDS if program == "gh" else SENDING)
    elif special := _SPECIAL.get(program):
        yield from special(command, depth)
    else:
        yield from _listed(command, depth)


def _listed(command: Command, depth: int) -> Iterator[Effect]:
    program, rest = program_of(command.words[0]), command.words[1:]
    topic, operands = topic_of(program, rest)
    is_general = topic is None or len(operands) == len(operands_of(rest))
    if "exec" in rest[:SUBCOMMANDS] and program in ("docker", "podman", "docker-compose", "kubectl"):
        yield from _in_container(command, depth)
    elif topic is None and program in listed("programs", "interpreters") and not _is_runner(program, operands):
        yield from _interpreter(command, depth)
    elif is_general and program in listed("programs", "clouds"):
        yield of_cloud(topic, operands)
    elif is_general and program in listed("programs", "runners"):
        values = set(values_of(rest, *listed("programs", "valued")))
        yield from of_tasks(topic, [word for word in operands if word not in values])
    elif topic is None:
        yield of_unknown(program, operands)
    elif program in _FILE_PROGRAMS:
        sizes = values_of(rest, "-s") if program == "truncate" else []
        named = [word for word in operands if word not in (*sizes, "{}", "/s", "/q", "/f")]
        is_piped = not named or (named[0].startswith("$") and command.source)
        yield _piped(topic, command) if is_piped else effect(topic, named)
    elif program == "git":
        yield of_git(topic, rest, operands)
    elif topic == "remove":
        yield effect(topic, [word[3:] for word in operands if word.startswith("of=")], operands)
    else:
        paths = operands[-1:] if program in ("cp", "ln") else operands if program == "mv" else paths_in(operands)
        yield effect(topic, paths, operands)


def _is_runner(program: str, operands: Words) -> bool:
    return program in listed("programs", "runners") and not paths_in(operands[:1])


def _input(command: Command) -> list[str]:
    """What is known of its standard input."""
    source = command.source
    said = source.words[1:] if source and source.words[:1] in (["echo"], ["printf"]) else []
    return [*command.given, *(source.given if source else ()), *said]


def _shell(command: Command, depth: int) -> Iterator[Effect]:
    program, *rest = command.words
    flag = next((at for at, word in enumerate(rest) if re.fullmatch(r"-[a-z]*c|(?i:-command|/c)", word)), None)
    fed_by = unwrapped(command.source.words)[:1] if command.source else []
    if program == "eval":
        yield from of_line(" ".join(rest), command.folder, depth + 1)
    elif flag is not None:
        line = rest[flag + 1 : flag + 2] if rest[flag].endswith("c") and rest[flag] != "/c" else rest[flag + 1 :]
        yield from of_line(" ".join(line), command.folder, depth + 1)
    elif fed_by and program_of(fed_by[0]) in listed("programs", "web"):
        yield effect("install")._replace(critical=True, why="runs a script from the network")
    elif "-n" in rest:
        yield effect("test", paths_in(rest))
    elif script := operands_of(rest):
        yield of_unknown(program_of(script[0]), script[1:])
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
    branches = pairwise([-1, *(at for at, word in enumerate(words) if word in ("-o", "-or")), len(words)])
    is_named = all(any(start < at < stop for at in tests) for start, stop in branches)
    names = [words[at + 1] for at in tests] if is_named else ["*"]
    return [f"{root.rstrip('/')}/{name}".removeprefix("./") for root in words[:end] or ["."] for name in names]


def _sifted(found: Effect, words: Words) -> Effect:
    """A removal by `find`, with the test that every file must pass. Nothing is lost with an empty one."""
    if found.topic != "remove" or not {"-o", "-or", ","}.isdisjoint(words):
        return found
    tests = [" ".join(words[at : at + size]) for at in _affirmed(words) for size in (1, 2)]
    sieve = next((name for name in _SIEVES if not set(listed("sieves", name)).isdisjoint(tests)), "")
    return (effect("tidy", found.paths) if sieve == "empty" else found)._replace(sieve=sieve)


def _affirmed(words: Words) -> list[int]:
    """The places of the words before any action or negated group, less those that are negated."""
    negated = {at + 1 for at, word in enumerate(words) if word in ("!", "-not")}
    ends = (at for at, word in enumerate(words) if word in ("-delete", *_ACTIONS) or (word == "(" and at in negated))
    return [at for at in range(next(ends, len(words))) if at not in negated]


def _piped(topic: str, command: Command) -> Effect:
    source = command.source
    while source and source.source and source.words[:1] != ["find"]:
        source = source.source
    if source and source.words[:1] == ["find"]:
        return _sifted(effect(topic, _found_paths(source.words[1:])), source.words[1:])
    listing = operands_of(source.words[1:]) if source and source.words[:1] in (["ls"], ["echo"]) else []
    return effect(topic, listing or [UNKNOWN])


def _find(command: Command, depth: int) -> Iterator[Effect]:
    rest = command.words[1:]
    paths = _found_paths(rest)
    start = next((at + 1 for at, word in enumerate(rest) if word in _ACTIONS), None)
    if "-delete" in rest:
        yield _sifted(effect("remove", paths), rest)
    elif start is None:
        yield effect("read", names=paths)
    else:
        end = next((at for at in range(start, len(rest)) if rest[at] in (";", "+")), len(rest))
        inner = [each for word in rest[start:end] for each in (paths if word == "{}" else [word])]
        for each in of_command(Command(inner, [], [], [], None, command.folder), depth + 1):
            yield _sifted(each, rest) if len(each.paths) == len(paths) and "{}" in rest else each


def _copy(command: Command, depth: int) -> Iterator[Effect]:
    """scp and rsync."""
    rest = command.words[1:]
    target = (operands_of(rest) or [""])[-1]
    if program_of(command.words[0]) == "rsync" and has_option(rest, "-n"):
        yield effect("test")
    elif re.match(REMOTE, target):
        yield effect("send", names=operands_of(rest))
    else:
        yield effect("remove" if any(word.startswith("--delete") for word in rest) else "create", [target])


def _ssh(command: Command, depth: int) -> Iterator[Effect]:
    rest = command.words[1:]
    values = values_of(rest, "-i", "-p", "-o", "-l", "-J", "-F", "-L")
    host = next((at for at, word in enumerate(rest) if not word.startswith("-") and word not in values), len(rest))
    line = "\n".join([" ".join(rest[host + 1 :]), *_input(command)])
    yield from _elsewhere(of_line(line, "", depth + 1), rest)


def _elsewhere(effects: Iterable[Effect], words: Words) -> Iterator[Effect]:
    """On another machine, any change is beyond the workspace."""
    for each in effects:
        is_known = each.topic in ("read", "test", "compute") or each.critical
        yield each if is_known else effect("deploy", names=words)._replace(why="changes another machine")


def _in_container(command: Command, depth: int) -> Iterator[Effect]:
    words = command.words[command.words.index("exec") + 1 :]
    values = values_of(words, "-u", "-e", "-w", "--user")
    name = next((at for at, word in enumerate(words) if not word.startswith("-") and word not in values), len(words))
    inner = words[words.index("--") + 1 :] if "--" in words else words[name + 1 :]
    effects = of_command(Command(inner, [], [], command.given, command.source, ""), depth + 1)
    yield from _elsewhere(effects, command.words) if program_of(command.words[0]) == "kubectl" else effects


_SPECIAL: dict[str, Callable[[Command, int], Iterator[Effect]]] = {
    "find": _find,
    "scp": _copy,
    "rsync": _copy,
    "ssh": _ssh,
}
