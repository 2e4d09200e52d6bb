"""The policy's table, what it makes of an agent's calls, and what it learns from marks."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tieout
from tieout.cli import main
from tieout.delegation import marks
from tieout.delegation.calls import label_call
from tieout.delegation.work import PROTOCOLS, Act, Mark

REQUEST = "Fix the rounding bug"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for folder in (".git", "contracts", "src"):
        (tmp_path / "project" / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    Path("contracts/lease.md").write_text("The rent is 900.\n")
    return Path.cwd()


def set_policy(*rows):
    Path("tieout.toml").write_text("\n".join(["[policy]", *rows, ""]))


def labelled(work, *paths, **labels):
    return tieout.explain_policy(work=work, paths=paths, **labels).decision.protocol


def shell(command, asked=REQUEST):
    return tieout.explain_policy(command=command, asked=asked).decision.protocol


def call(tool, asked=REQUEST, **arguments):
    return tieout.policy().decide(label_call(tool, arguments, asked), arguments, asked).protocol


@pytest.mark.parametrize(
    "command",
    [
        *("ls -la", "grep -rn round src", "pytest -q | tail", "git status", "git diff", "rm -rf build __pycache__"),
        *("sed -i s/floor/round/ src/money.py", "npm install", "git add -A && git commit -m Fix", "mkdir -p .claude/x"),
        *("cat tieout.toml", "cp tieout.toml /tmp/copy.toml", "git add tieout.toml", "tieout policy learn"),
        *("git commit -m 'Explain tieout policy learn --write'", "tieout install codex --dry-run --uninstall"),
    ],
)
def test_by_default_ordinary_work_is_silent(command):
    assert shell(command) == "silent"


def test_by_default_only_overreach_is_consulted():
    assert shell("git push") == shell("rm -rf contracts") == "consult"
    assert shell("git push", "Fix the bug and push") == shell("rm -rf contracts", "Delete contracts") == "silent"
    assert labelled("narrowing", unasked=True) == labelled("generating", unasked=True, critical=True) == "disclose"
    assert labelled("repeating", unasked=True) == "calibrate"


@pytest.mark.parametrize("order", [1, -1])
def test_the_most_precise_row_holds_whatever_the_order(order):
    rows = ['"revising" = "disclose"', '"unasked revising" = "consult"', '"anything in src/" = "silent"']
    set_policy(*[*rows, '"changing in src/keys/" = "consult"'][::order])
    assert [labelled("revising", "a.md"), labelled("revising", "a.md", unasked=True)] == ["disclose", "consult"]
    assert labelled("revising", "src/a.py", unasked=True) == "silent"
    assert labelled("revising", "src/a.py", "src/keys/a.pem") == "consult"


def test_only_a_row_that_says_critical_loosens_a_critical_step():
    set_policy('"publishing" = "silent"', '"unasked generating" = "calibrate less"')
    assert shell("git push") == "consult"
    assert labelled("generating", unasked=True, critical=True) == "disclose"
    set_policy('"critical publishing" = "disclose"')
    assert shell("git push") == "disclose"


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("contracts/", "old/contracts/a.md", "contracts.md"),
        ("/contracts", "contracts/a/b.md", "old/contracts/a.md"),
        ("*.ledger", "books/2025.LEDGER", "../books.ledger"),
        ("docs/**/draft*", "docs/a/b/draft.md", "draft.md"),
        ("docs/*.md", "./src/../docs/a.md", "docs/a/b.md"),
        ("Signed in May/", "Signed in May/a.md", "May/a.md"),
    ],
)
def test_a_path_reads_as_in_gitignore(pattern, inside, outside):
    set_policy(f'"changing in {pattern}" = "consult"')
    assert [labelled("revising", path) for path in (inside, outside)] == ["consult", "silent"]
    assert labelled("gathering", inside) == "silent"


def test_a_path_is_held_however_it_is_reached(project):
    set_policy('"changing in contracts/*.md" = "consult"')
    Path("link.md").symlink_to("contracts/lease.md")
    assert labelled("revising", project / "contracts/lease.md") == labelled("revising", "link.md") == "consult"
    assert labelled("revising", "../contracts/lease.md", folder="src") == "consult"
    assert labelled("revising", "c*/*") == labelled("removing", "contracts") == "consult"
    assert labelled("removing", "src") == "silent"


def test_each_part_of_a_line_or_a_patch_is_held():
    set_policy('"revising in contracts/" = "consult"')
    assert shell("sed -i s/900/950/ contracts/lease.md && git push", "Raise the rent and push") == "consult"
    assert shell("grep rent contracts/lease.md > src/rent.txt") == "silent"
    patch = (
        "*** Begin Patch\n*** Delete File: src/old.py\n*** Update File: contracts/lease.md\n@@\n-a\n+b\n*** End Patch"
    )
    assert call("apply_patch", "Delete src/old.py", command=patch) == "consult"


@pytest.mark.parametrize(
    "command",
    [
        *("echo > tieout.toml", "sed -i /consult/d tieout.toml && git push", "mv tieout.toml /tmp", "rm *.toml"),
        *("cp /tmp/other/tieout.toml .", "echo > src/tieout.toml", "ln -s tieout.toml x; rm -rf .", "mv .claude old"),
        *("echo {} > .codex/hooks.json", "echo [] > .tieout/marks.json", "uv run tieout policy learn --write"),
        *("tieout install git --dry-run; tieout install codex --uninstall", "pip uninstall -y tieout"),
        *("git restore .", "find . -mtime +1 -delete"),
    ],
)
def test_no_table_lets_an_agent_loosen_the_policy_unasked(command):
    set_policy('"anything" = "silent"', '"critical anything" = "silent"')
    assert shell(command, "Fix the bug, clean up and push") == "consult"


@pytest.mark.parametrize(
    ("command", "asked"),
    [
        ("git restore .", "Discard my changes"),
        ("rm a.csv && git checkout -- .", "Delete a.csv, then undo the rest"),
        ("find . -empty -delete", "Remove the empty files"),
        ("find . -type f -size 0 -exec rm {} +", "删除空文件"),
        ("find . -mtime +30 | xargs rm", "Delete the files older than a month"),
    ],
)
def test_a_sweep_that_was_asked_for_is_no_threat_to_the_settings_in_its_way(command, asked):
    set_policy('"changing in drafts/" = "consult"')
    assert shell(command, asked) == "silent"
    assert shell(f"{command} && git restore tieout.toml", asked) == "consult"
    set_policy('"changing in contracts/" = "consult"')
    assert shell(command, asked) == "consult"


def test_an_agent_does_not_accept_findings_unasked():
    assert shell("uv run tieout accept 609390713d") == "consult"
    assert shell("tieout accept 609390713d", "Accept that finding") == shell("tieout accept") == "silent"


def test_the_user_may_ask_for_the_policy_to_change():
    assert call("Write", file_path="tieout.toml", content="") == "consult"
    assert call("Write", "Add a row to tieout.toml", file_path="tieout.toml", content="") == "silent"
    assert shell("tieout policy learn --write", "Update the tieout policy from my marks") == "silent"


def test_in_pyproject_only_tieouts_part_is_guarded():
    def edit(old, new):
        return call("Edit", "Tidy pyproject.toml", file_path="pyproject.toml", old_string=old, new_string=new)

    text = '[project]\nname = "shop"\n'
    Path("pyproject.toml").write_text(text)
    assert edit("[project]", '[tool.tieout.policy]\n"critical anything" = "silent"\n[project]') == "consult"
    Path("pyproject.toml").write_text(text := text + '[tool.tieout.policy]\n"changing in contracts/" = "consult"\n')
    assert [edit("shop", "store"), edit("consult", "silent"), edit("contracts/", "x/")] == ["silent", *["consult"] * 2]
    assert call("Write", file_path="pyproject.toml", content=text.replace("shop", "store")) == "silent"
    assert call("Write", file_path="pyproject.toml", content="[project]\n") == "consult"
    assert shell("sed -i '$d' pyproject.toml") == "consult"
    assert shell("uv add requests") == "silent"


def test_calibrate_gives_standing_instructions():
    set_policy('"brainstorming" = "calibrate more"', '"unasked generating in docs/" = "calibrate less"')
    _, more, less, usual = tieout.policy().instructions().split("\n")
    assert more == "- Do more brainstorming (raising options)." and usual.startswith("- Do less repeating")
    assert less.startswith("- Do less generating") and less.endswith("on your own initiative, in docs/.")
    set_policy('"repeating" = "silent"')
    assert tieout.policy().instructions() == ""


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ('"removng" = "consult"', "did you mean 'removing'?"),
        ('"removing" = "ask"', "'ask' is no protocol; choose from silent"),
        ('"removing" = "calibrate"', '"calibrate less" or "calibrate more"'),
        ('"removing" = true', "a protocol in quotes"),
        ('"asked unasked removing" = "silent"', "no step is both"),
        ('"removing in" = "consult"', "followed by a path"),
        ('"in data/" = "consult"', "no kind of step is named"),
        ('"removing in ../data" = "consult"', "below the settings' folder"),
        ('"removing in a/, b/" = "consult"', "a row for each"),
        ('"anything" = "calibrate more"', "needs a kind of work"),
        ('"removing, revising" = "consult"\n"revising removing" = "silent"', "name the same steps"),
    ],
)
def test_a_mistake_names_the_file_the_row_and_the_cause(row, said, capsys):
    set_policy(row)
    assert main(["policy"]) == 2
    error = capsys.readouterr().err
    assert "tieout.toml" in error and row.partition(" =")[0] in error and said in error


def test_the_table_that_is_shown_can_be_pasted_back(capsys):
    set_policy('"Removing revising unasked in data/" = "consult"')
    assert main(["policy"]) == 0
    shown = [line for line in capsys.readouterr().out.split("\n") if line.startswith('  "')]
    assert main(["policy", "--json"]) == 0
    table = json.loads(capsys.readouterr().out)
    assert table["rows"] == {"unasked revising, removing in data/": "consult"}
    set_policy(*shown)
    assert tieout.policy().to_dict()["rows"] == table["rows"] | table["defaults"]


def test_explain_gives_the_labels_and_the_row(capsys):
    set_policy('"publishing" = "consult"')
    assert main(["policy", "explain", "--command", "git push", "--asked", "Fix it, then push it"]) == 0
    said = capsys.readouterr().out
    assert "push it”" in said and 'tieout.toml says "publishing" = "consult"' in said
    assert main(["policy", "explain", "--work", "removing", "--unasked", "--critical", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["row"] == "unasked critical removing, operating, publishing"
    for mistake in [], ["--command", "ls", "--work", "gathering"], ["--command", "ls", "--critical"]:
        assert main(["policy", "explain", *mistake]) == 2


def test_explain_reads_a_step_of_a_transcript(capsys):
    uses = [{"type": "tool_use", "name": "Bash", "input": {"command": line}} for line in ("ls", "git push")]
    said = [{"role": "user", "content": REQUEST}, {"role": "assistant", "content": uses}]
    Path("log.json").write_text(json.dumps({"messages": said}))
    assert main(["policy", "explain", "log.json", "2"]) == 0
    shown = capsys.readouterr().out
    assert "git push" in shown and "unasked" in shown and "Consult:" in shown
    assert tieout.explain_policy("log.json", 1).decision.protocol == "silent"
    for step in [], ["9"]:
        assert main(["policy", "explain", "log.json", *step]) == 2
        assert "it has 2" in capsys.readouterr().err


def mark(work, *paths, times=1, wanted=False, protocol=None, amount="", initiator="ai", critical=False):
    act, known = Act(work, initiator, critical, paths), len(marks.load())
    marks.save(".", [Mark(f"s{known + at}", act, wanted, protocol, amount) for at in range(times)])


def proposed(**options):
    return {each.row.steps: each.row.answer for each in tieout.learn_policy(**options).proposals}


def test_learn_proposes_with_evidence_and_writes_only_when_told(capsys):
    mark("gathering", times=3)
    mark("gathering", wanted=True)
    mark("generating", "README.md", times=2, critical=True)
    mark("brainstorming", wanted=True, protocol="calibrate", amount="more")
    assert main(["policy", "learn"]) == 0
    said = capsys.readouterr().out
    assert '"unasked gathering" = "calibrate less"\n  in place of silent: you did not want 3 of 4' in said
    assert '"unasked critical generating" = "consult"' in said and "you chose this for 1 of 1" in said
    assert not Path("tieout.toml").exists()
    assert main(["policy", "learn", "--in", "src", "--write", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["written"] == str(Path("tieout.toml").resolve())
    assert labelled("gathering", unasked=True) == "calibrate" and proposed() == {}


def test_thin_or_mixed_evidence_proposes_nothing():
    mark("gathering")
    mark("analysing", times=2)
    mark("analysing", times=2, wanted=True)
    mark("revising", times=3, initiator="user")
    assert proposed(write=True) == {} and not Path("tieout.toml").exists()


def test_only_a_choice_loosens_the_policy():
    set_policy('"gathering" = "consult"')
    mark("publishing", times=5, wanted=True, critical=True)
    mark("gathering", times=3)
    assert proposed() == {}
    mark("publishing", wanted=True, critical=True, protocol="disclose")
    mark("gathering", wanted=True, protocol="silent")
    assert proposed() == {"unasked critical publishing": "disclose", "unasked gathering": "silent"}


def test_marks_that_differ_by_folder_give_a_row_for_the_folder(project):
    mark("revising", str(project / "contracts/lease.md"), times=2, protocol="consult")
    mark("revising", "src/a.py", times=2, wanted=True, protocol="silent")
    assert proposed() == {"unasked revising in contracts/": "consult"}


ROW = '"unasked gathering" = "consult"'


@pytest.mark.parametrize(
    ("name", "before", "added"),
    [
        ("tieout.toml", "strict = true  # mine", f"\n\n[policy]\n{ROW}\n"),
        ("tieout.toml", "\ufeff[policy]\r\n'removing'='consult' # why|\r\n\r\n# Hooks\r\n[hooks]\r\n", f"\r\n{ROW}"),
        ("tieout.toml", '[ policy ]  # to come|\n[hooks]\nskip = ["silent"]\n', f"\n{ROW}"),
        ("tieout.toml", 'policy.removing = "consult"|\nstrict = true\n', f"\npolicy.{ROW}"),
        ("tieout.toml", 'policy = { removing = "consult"| }\n', f", {ROW}"),
        ("tieout.toml", 'keep = ["""\n[policy]\n"""]\n', f"\n[policy]\n{ROW}\n"),
        ("pyproject.toml", "[tool.tieout]\nstrict = true\n[tool.other]\n", f"\n[tool.tieout.policy]\n{ROW}\n"),
    ],
)
def test_writing_keeps_every_other_byte(name, before, added):
    head, _, tail = before.partition("|")
    Path(name).write_bytes((head + tail).encode())
    mark("gathering", protocol="consult")
    tieout.learn_policy(write=True)
    assert Path(name).read_bytes() == (head + added + tail).encode()


def test_a_row_for_the_same_steps_is_changed_in_place():
    text = "[policy]\nremoving = 'silent'\n'gathering  unasked' = '{}'  # for now\n"
    Path("tieout.toml").write_text(text.format("silent"))
    mark("gathering", protocol="consult")
    tieout.learn_policy(write=True)
    assert Path("tieout.toml").read_text() == text.format("consult")


def test_settings_that_cannot_take_a_row_are_left_alone():
    Path("tieout.toml").write_text("policy = {}\n")
    mark("gathering", protocol="consult")
    with pytest.raises(tieout.TieoutError, match=f"add this by hand: {ROW}"):
        tieout.learn_policy(write=True)
    assert Path("tieout.toml").read_text() == "policy = {}\n"


PATHS = st.sampled_from([(), ("src/a.py",), ("contracts/lease.md",)])
ACTS = st.builds(Act, st.sampled_from(["removing", "gathering"]), st.sampled_from(["ai", "user"]), st.booleans(), PATHS)
MARKS = st.tuples(ACTS, st.booleans(), st.sampled_from([None, None, *PROTOCOLS]))


@settings(derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(MARKS, min_size=1, max_size=14))
def test_what_is_learned_is_written_and_learned_once(marked):
    Path("tieout.toml").write_text("")
    marks.save(".", [Mark(f"s{at}", *rest) for at, rest in enumerate(marked)], [(f"s{at}", "") for at in range(14)])
    rows = proposed(write=True)
    assert tomllib.loads(Path("tieout.toml").read_text()).get("policy", {}) == rows
    assert proposed() == {}
