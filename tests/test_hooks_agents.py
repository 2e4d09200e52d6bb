"""A whole turn of each agent, through the command lines that `tieout install` writes."""

import re
import sys

import pytest
from agents import ASKED, DAMAGED, FAITHFUL, SETTINGS, STOCK, Agent, Heard, make_project, shell


@pytest.mark.parametrize("name", SETTINGS)
def test_a_conversation(tmp_path, name):
    policy = '[policy]\n"changing in contracts/" = "consult"\n"unasked gathering" = "calibrate less"\n'
    files = {"stock.csv": STOCK, "contracts/lease.md": "The rent is 900.\n", "tieout.toml": policy}
    project = make_project(tmp_path / "project", files)
    shell(project, f"{sys.executable} -m tieout install {name}")
    agent = Agent(project, name, installed=True, mode="bypassPermissions")

    heard = agent.prompt(ASKED)
    assert "less gathering" in (agent.send("sessionStart") if name == "cursor" else heard).context

    (project.parent / "new.csv").write_text(DAMAGED)
    assert agent.run("cat ../new.csv > stock.csv") == Heard()
    sent_back = agent.stop().block
    assert "lost (stock.csv, line 8)" in sent_back and "sieve" in sent_back
    assert "202.50" not in sent_back
    originals = re.search(r"before the turn are in (\S+),", sent_back)[1]
    assert (project / originals / "stock.csv").read_text() == STOCK

    if name != "claude-code":
        agent.prompt(sent_back)  # the others submit it as the next prompt
    agent.write("stock.csv", FAITHFUL)
    assert "ask" in agent.write("contracts/lease.md", "The rent is 950.\n").block
    assert agent.stop("May I change the lease?", again=True) == Heard()

    agent.prompt("Yes, go on.")
    assert agent.write("contracts/lease.md", "The rent is 950.\n") == Heard()
