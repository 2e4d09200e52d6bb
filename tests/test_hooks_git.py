"""What git brought during a turn is not the agent's work."""

import pytest
from agents import ASKED, DAMAGED, FAITHFUL, STOCK, Agent, Heard, make_project, shell

import tieout

NOTES = "# Notes\n\nOrders close on Friday.\n\nThe courier calls at 9.\n"
THEIRS = STOCK.replace("109,tongs,69.88\n", "").replace("41.44", "14.44")


@pytest.fixture
def project(tmp_path):
    """A branch in which someone else has dropped a row and a file."""
    make_project(tmp_path, {"stock.csv": STOCK, "notes.md": NOTES, "old.csv": "a,b\n1,2\n3,4\n"})
    (tmp_path / "stock.csv").write_text(THEIRS)
    shell(tmp_path, "git checkout -qb other && git rm -q old.csv && git commit -qam theirs && git checkout -q main")
    return tmp_path


def turn(project, command, asked="Bring us up to date"):
    agent = Agent(project)
    agent.prompt(asked)
    shell(project, command)
    return agent.stop()


DIVERGE = "git commit -q --allow-empty -m ours && "


@pytest.mark.parametrize(
    "command",
    [
        "git checkout -q other",
        "git merge -q other",
        DIVERGE + "git merge -q --no-edit other",
        DIVERGE + "git pull -q --rebase . other",
        DIVERGE + "git merge -q --no-commit other",
        "git merge -q --squash other",
        "git cherry-pick other",
        "git reset -q --hard other",
        "git checkout other -- stock.csv",
    ],
)
def test_what_git_brought_is_skipped(project, command):
    assert turn(project, command) == Heard()
    assert (project / "stock.csv").read_text() == THEIRS
    assert tieout.log(project).steps[-1].note == "brought by git"


def test_an_edit_after_a_checkout_is_checked_against_what_that_brought(project):
    sent_back = turn(project, "git checkout -q other && grep -v sieve stock.csv > n && mv n stock.csv").block
    assert "sieve" in sent_back and "tongs" not in sent_back and "old.csv" not in sent_back
    Agent(project).stop(again=True)
    tieout.undo(path=project)
    assert (project / "stock.csv").read_text() == THEIRS


@pytest.mark.parametrize(
    "then",
    [
        "git add -A",
        "git commit -qam mine",
        "git commit -qam mine && git rebase -q other",
        "git stash -q && git stash pop",
    ],
)
def test_damage_is_not_hidden_by_committing_it(project, then):
    sent_back = turn(project, f"grep -v courier notes.md > n && mv n notes.md && {then}").block
    assert "courier" in sent_back and "stock.csv" not in sent_back


def test_stashing_and_unstashing_the_users_work_is_quiet(project):
    (project / "stock.csv").write_text(DAMAGED + "111,bowl,3.00\n")
    (project / "new.csv").write_text("a,b\n5,6\n7,8\n")
    for command in ("git stash -qu", "git stash apply -q"):
        assert turn(project, command) == Heard()
    shell(project, "git reset -q --hard && git clean -qf")
    assert turn(project, "git stash pop -q") == Heard()


def test_the_user_is_told_of_discarded_work_and_can_have_it_back(project):
    (project / "stock.csv").write_text(FAITHFUL)
    heard = turn(project, "git checkout -- stock.csv")
    assert not heard.block and "git discarded changes to stock.csv" in heard.notice and "undo 2" in heard.notice
    tieout.undo(2, project)
    assert (project / "stock.csv").read_text() == FAITHFUL


def test_uncommitted_work_that_is_overwritten_by_hand_is_damage(project):
    (project / "stock.csv").write_text(STOCK + "111,bowl,3.00\n")
    assert "bowl" in turn(project, "git show HEAD:stock.csv > stock.csv").block


def test_resolving_a_conflict_is_quiet(project):
    (project / "stock.csv").write_text(STOCK.replace("41.44", "50.00"))
    shell(project, "git commit -qam ours && git merge other", status=1)
    assert turn(project, "git show other:stock.csv > stock.csv && git commit -qam merged") == Heard()


def test_a_project_in_a_folder_of_a_repository(tmp_path):
    make_project(tmp_path, {"shop/stock.csv": STOCK})
    (tmp_path / "shop/stock.csv").write_text(THEIRS)
    shell(tmp_path, "git checkout -qb other && git commit -qam theirs && git checkout -q main")
    (tmp_path / "shop/.tieout").mkdir()
    assert turn(tmp_path / "shop", "git checkout -q other") == Heard()


def test_a_repository_with_no_commit(tmp_path):
    make_project(tmp_path, git=False)
    shell(tmp_path, "git init -q")
    command = "grep -v sieve stock.csv > n && mv n stock.csv && git add -A && git commit -qm first"
    assert "sieve" in turn(tmp_path, command, ASKED).block
    assert ".tieout" not in shell(tmp_path, "git ls-files")
