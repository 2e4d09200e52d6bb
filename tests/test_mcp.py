"""`tieout mcp`, through the official client over standard input and output."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from checking import ORDERS, ROWS, table
from manual import ROOT, page_named
from mcp import Client, StdioServerParameters

import tieout
from tieout.cli import main

SECRET = "walrus-7731"
ASKED = "Sort the orders by customer"
SORTED = sorted(ROWS, key=lambda row: row[2])
FAITHFUL, DAMAGED = table(SORTED), table(SORTED[:3] + SORTED[4:])


class Session:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        text = "".join(part.text for part in result.content)
        assert SECRET not in text
        return result.is_error, text

    def says(self, tool, **arguments):
        failed, text = self.call(tool, **arguments)
        assert not failed, text
        return text

    def refuses(self, tool, **arguments):
        failed, text = self.call(tool, **arguments)
        assert failed, text
        return text

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}


@contextmanager
def serving(root, *flags, **options):
    command = StdioServerParameters(command=sys.executable, args=["-m", "tieout", "mcp", str(root), *flags])
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(command, **options)) as client:
        yield Session(portal, client)


def git(folder, *words):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.run(
        ["git", "-C", folder, *who, *words], check=True, capture_output=True, text=True
    ).stdout.strip()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    root = tmp_path_factory.mktemp("mcp") / "project" / "root"
    root.mkdir(parents=True)
    with serving(root) as session:
        yield session, root


@pytest.fixture
def server(served):
    return served[0]


@pytest.fixture
def root(served):
    """A folder in a repository, with secrets above it and beside it."""
    root = served[1]
    for path in [*root.iterdir(), *(path for path in root.parent.iterdir() if path != root)]:
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    (root / "orders.csv").write_text(ORDERS)
    (root / "style.md").write_text("- Never use the word utilise.\n")
    (root.parent / "secret.csv").write_text(f"id,name,key\n1,Ann,k-1\n2,Bob,k-2\n3,Cy,k-3\n4,Di,k-4\n5,Ed,{SECRET}\n")
    (root.parent / "private" / "root").mkdir(parents=True)
    (root.parent / "private" / "root" / "orders.csv").write_text(f"id,key\n1,{SECRET}\n")
    git(root.parent, "init", "-q")
    git(root.parent, "add", ".")
    git(root.parent, "commit", "-qm", "Start")
    return root


def test_the_tools_describe_themselves(server):
    tools = server.tools()
    assert list(tools) == ["check", "repair", "rules", "claims", "audit", "snapshot", "undo"]
    assert [name for name, tool in tools.items() if not tool.annotations.read_only_hint] == [
        "repair",
        "snapshot",
        "undo",
    ]
    assert [name for name, tool in tools.items() if tool.annotations.destructive_hint] == ["repair", "undo"]
    assert [name for name, tool in tools.items() if tool.annotations.open_world_hint] == ["claims"]
    for tool in tools.values():
        assert tool.title and len(tool.description) > 100
        assert all(argument["description"] for argument in tool.input_schema["properties"].values())


def test_damage_is_found_mended_and_taken_back(server, root):
    (root / "orders.csv").write_text(DAMAGED)
    found = server.says("check", asked=ASKED)
    assert found.startswith("1 finding.") and "damage, lost at HEAD:orders.csv:" in found and SORTED[3][0] in found
    assert "Would mend 1 finding" in server.says("repair", asked=ASKED)
    assert (root / "orders.csv").read_text() == DAMAGED
    assert "as step 2" in server.says("repair", asked=ASKED, write=True)
    assert (root / "orders.csv").read_text() == FAITHFUL
    assert server.says("check", path="orders.csv", asked=ASKED).startswith("It ties out.")
    assert "Undid step 2: orders.csv" in server.says("undo", step=2)
    assert (root / "orders.csv").read_text() == DAMAGED
    assert not (root.parent / ".tieout").exists()


def test_two_paths_and_revisions(server, root):
    (root / "new.csv").write_text(DAMAGED)
    assert "lost at orders.csv:" in server.says("check", path=str(root / "new.csv"), before="orders.csv", asked=ASKED)
    server.says("repair", path="new.csv", before="orders.csv", asked=ASKED, write=True)
    assert (root / "new.csv").read_text() == FAITHFUL
    (root / "orders.csv").write_text(DAMAGED)
    git(root, "commit", "-qam", ASKED)
    assert "lost at HEAD~1:orders.csv" in server.says("check", revision="HEAD~1..HEAD", asked=ASKED)


def test_ordinary_programming_is_quiet_unless_a_file_is_named(server, root):
    code = "def wait(job):\n    retries = 3\n    return job.result(retries, timeout=30)\n"
    (root / "jobs.py").write_text(code)
    git(root, "add", ".")
    git(root, "commit", "-qm", "Wait")
    (root / "jobs.py").write_text(code.replace("30", "45"))
    assert "timeout=45" not in server.says("check")
    assert server.says("repair", pick=["all"], write=True).startswith("Nothing was mended")
    assert "timeout=45" in server.says("check", path="jobs.py")


def test_a_snapshot_lets_an_edit_be_checked_and_undone(server, root):
    assert "call snapshot before" in server.refuses("check", since=1)
    assert "check with since=1" in server.says("snapshot")
    (root / "orders.csv").write_text(DAMAGED)
    found = server.says("check", since=1, asked=ASKED)
    assert "damage, lost" in found and "Steps after 1: 2." in found
    assert "there is no step 9" in server.refuses("undo", step=9)
    server.says("undo", step=2)
    assert (root / "orders.csv").read_text() == ORDERS


def test_rules_and_audit_need_no_model(server, root):
    (root / "memo.md").write_text("We utilise the hall.\n")
    assert "banned at memo.md:1" in server.says("rules", paths=["memo.md"], books=["style.md"])
    assert "miscalculated at text:2" in server.says("audit", text="There are 12 boxes of 14.\n12 * 14 = 158\n")
    assert "--panel" in server.refuses("claims", text="Oslo is in Sweden.")


def test_a_long_report_is_cut_short(server, root):
    rows = [f"{number},name{number},{number * 37}\n" for number in range(900)]
    (root / "a.csv").write_text("id,name,sum\n" + "".join(rows))
    changed = [f"{at},name{at},{at**2 % 9973}x\n" if at % 13 == 5 else row for at, row in enumerate(rows)]
    (root / "b.csv").write_text("id,name,sum\n" + "".join(changed))
    found = server.says("check", before="a.csv", path="b.csv")
    assert "more" in found and len(found) < 4000


WAYS_OUT = ["../secret.csv", "{above}/secret.csv", "..", "none/../../secret.csv"]
WAYS_OUT += ["link.csv", "up/secret.csv", "up", "loop/../link.csv"]


@pytest.mark.parametrize("way", WAYS_OUT)
def test_no_argument_leads_out_of_the_root(server, root, way):
    (root / "link.csv").symlink_to("../secret.csv")
    (root / "up").symlink_to("..")
    (root / "loop").symlink_to("loop")
    way = way.format(above=root.parent)
    calls = [
        ("check", {"path": way}),
        ("check", {"path": "orders.csv", "before": way}),
        ("repair", {"path": way, "before": "orders.csv", "write": True}),
        ("repair", {"path": "orders.csv", "before": way, "write": True}),
        ("rules", {"paths": [way], "books": ["style.md"]}),
        ("rules", {"paths": ["orders.csv"], "books": [way]}),
        ("claims", {"path": way}),
        ("claims", {"text": "A claim.", "evidence": [way]}),
        ("audit", {"path": way}),
    ]
    for tool, arguments in calls:
        assert "leads out of this server's root" in server.refuses(tool, **arguments)


def test_links_in_a_folder_are_not_followed(server, root):
    for side in ("old", "new"):
        (root / side).mkdir()
    (root / "old" / "secret.csv").symlink_to("../../secret.csv")
    (root / "old" / "data").mkdir()
    (root / "old" / "data" / "orders.csv").write_text(ORDERS)
    (root / "new" / "data").symlink_to("../../private")
    assert "lost" in server.says("check", before="old", path="new")
    server.call("repair", before="old", path="new", pick=["all"], write=True)
    server.call("rules", paths=["old"], brief='Never use the word "walrus".')
    assert git(root.parent, "status", "--porcelain", "--", ".", ":!root") == ""


def test_git_shows_nothing_beside_or_above_the_root(server, root):
    tree = git(root, "rev-parse", "HEAD:private")
    for revision in ("HEAD:private", tree, f"{tree}..HEAD", f"HEAD...{tree}", "--output=x", ":/Start"):
        assert "is not a commit" in server.refuses("check", revision=revision)
        assert "is not a commit" in server.refuses("repair", revision=revision)
    assert "no such file" in server.refuses("check", path="HEAD:private")
    # As an export of the file above, this one would lack a row, and the finding would quote it.
    (root / "secret.json").write_text(json.dumps([{"id": n, "name": name, "key": f"k-{n}"} for n, name in PEOPLE]))
    assert SECRET in tieout_check(root)
    server.says("check", asked="Export secret.csv as JSON")
    server.says("repair", asked="Export secret.csv as JSON", write=True)
    assert SECRET not in (root / "secret.json").read_text()


PEOPLE = list(enumerate(["Ann", "Bob", "Cy", "Di"], 1))


def tieout_check(folder):
    command = [sys.executable, "-m", "tieout", "check", ".", "--asked", "Export secret.csv as JSON"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_a_repository_that_only_poses_as_part_of_the_root_is_refused(server, root):
    git(root.parent / "private", "init", "-q")
    (root / "posing").mkdir()
    (root / "posing" / ".git").write_text(f"gitdir: {root.parent}/private/.git\n")
    git(root, "init", "-q", "--bare", "bare")
    for path in ("posing", "bare"):
        assert "not this server's" in server.refuses("check", path=path)
    git(root, "init", "-q", "nested")
    (root / "nested" / "orders.csv").write_text(ORDERS)
    git(root / "nested", "add", ".")
    (root / "nested" / "orders.csv").write_text(DAMAGED)
    git(root / "nested", "commit", "-qm", "Start")
    assert "HEAD:nested/orders.csv" in server.says("check", path="nested", asked=ASKED)


def test_a_history_above_the_root_is_not_used(server, root):
    tieout.snapshot(root.parent)
    (root.parent / "secret.csv").write_text("changed\n")
    server.refuses("undo", step=2)
    server.refuses("check", since=1)
    assert "secret" not in server.says("snapshot")
    shutil.rmtree(root / ".tieout")
    (root / ".tieout").symlink_to("../.tieout")
    server.refuses("undo", step=2)
    server.refuses("snapshot")
    assert (root.parent / "secret.csv").read_text() == "changed\n"


def test_what_is_no_document_is_refused(server, root):
    os.mkfifo(root / "pipe")
    assert "not a file or a folder" in server.refuses("audit", path="pipe")
    assert "belongs to git" in server.refuses("audit", path=".git/config")
    assert "is not a path" in server.refuses("audit", path="a\0b")
    assert "No such file" in server.refuses("audit", path="none.md")


def test_a_client_names_no_model_and_no_url(server, root):
    model = f"cmd:touch {root}/ran"
    for tool in server.tools():
        for argument in ("model", "panel", "web", "out"):
            assert f"has no argument '{argument}'" in server.refuses(tool, **{argument: model})
    assert "is a URL" in server.refuses("claims", text="A claim.", evidence=["https://example.invalid/page"])
    assert not (root / "ran").exists()


def test_a_client_cannot_get_round_the_settings(server, root):
    settings = 'keep = ["price"]\n[policy]\n"changing in orders.csv" = "consult"\n'
    server.says("snapshot")
    (root / "tieout.toml").write_text(settings)
    assert "tieout.toml needs the user's consent" in server.refuses("undo", step=2)
    doubled = table([[*row[:5], f"{2 * float(row[5]):.2f}"] for row in ROWS])
    (root / "orders.csv").write_text(doubled)
    assert "damage" in server.says("check", path="orders.csv", allow=["price"])
    (root / "orders.csv").write_text(DAMAGED)
    assert "consent" in server.refuses("repair", path="orders.csv", asked=ASKED, write=True)
    assert [(root / name).read_text() for name in ("orders.csv", "tieout.toml")] == [DAMAGED, settings]


def test_the_models_are_those_of_whoever_started_it(tmp_path):
    vote = {"label": "false", "quotes": ["Oslo is the capital of Norway."], "reason": "It is in Norway."}
    (tmp_path / "model.py").write_text(f"import sys; sys.stdin.read(); print({json.dumps(vote)!r})")
    (tmp_path / "facts.md").write_text("Oslo is the capital of Norway.\n")
    member = f"cmd:{shlex.join([sys.executable, str(tmp_path / 'model.py')])}"
    # With the handshake of the protocol's earlier revisions, which most clients still speak.
    with serving(tmp_path, "--no-cache", "--panel", member, mode="legacy") as server:
        assert "refuted" in server.says("claims", text="Oslo is the capital of Sweden.", evidence=["facts.md"])
        assert "not in a git repository" in server.refuses("check")


def test_a_root_that_is_no_folder_is_an_error(tmp_path, capsys):
    assert main(["mcp", str(tmp_path / "none")]) == 2
    assert "it is not a folder" in capsys.readouterr().err


def test_the_result_in_the_manual_is_the_real_one(tmp_path):
    root, asked = (
        shutil.copytree(ROOT / "examples", tmp_path / "examples"),
        "Split by month and convert to euros at 0.89",
    )
    with serving(root) as session:
        result = session.says("check", before="books.ledger", path="edited", asked=asked)
    assert f"```text\n{result.rstrip()}\n```" in page_named("docs/mcp.md").text
