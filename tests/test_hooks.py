import json
import os
import re
import subprocess
import sys
import time

import pytest
from agents import ASKED, DAMAGED, FAITHFUL, STOCK, SURPRISE, Agent, Heard, hook, make_project, shell

import tieout
from tieout.api.turns import StepReview
from tieout.delegation.answers import classify
from tieout.history import Workspace
from tieout.integrations import turns

NOTES = "# Notes\n\nOrders close on Friday.\n\nThe courier calls at 9.\n"


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path, {"stock.csv": STOCK, "notes.md": NOTES}, git=False)


def settle(project, text):
    (project / "tieout.toml").write_text(text)


def turn(project, files, asked=ASKED):
    agent = Agent(project)
    agent.prompt(asked)
    for name, text in files.items():
        (project / name).write_text(text)
    return agent.stop()


def steps(project):
    return [(step.actor, step.files) for step in tieout.log(project).steps[1:]]


def test_a_faithful_turn_is_one_quiet_step(project):
    assert turn(project, {"stock.csv": FAITHFUL}) == Heard()
    assert steps(project) == [("model", ("stock.csv",))]
    assert tieout.log(project).steps[-1].asked == ASKED


def test_what_the_user_changed_between_turns_is_not_the_agents(project):
    turn(project, {})
    (project / "stock.csv").write_text(DAMAGED)
    assert turn(project, {}, "What does the ladle cost?") == Heard()
    assert steps(project) == [("person", ("stock.csv",))]


def test_an_unexplained_change_gets_one_line_whose_undo_works(project):
    heard = turn(project, {"stock.csv": SURPRISE})
    assert not heard.block
    assert "\n" not in heard.notice and "1 unexplained change" in heard.notice and "58.10" in heard.notice
    shell(project, re.search(r"Undo the turn: `(.+)`", heard.notice)[1])
    assert (project / "stock.csv").read_text() == STOCK


def test_the_review_of_a_turn_mends_the_files_as_they_are_now(project):
    notice = turn(project, {"stock.csv": SURPRISE}).notice
    review = StepReview(int(re.search(r"review --step (\d+)", notice)[1]), project)
    (finding,) = review.look().report.findings
    assert review.mend([finding.id]).mended == 1
    assert (project / "stock.csv").read_text() == FAITHFUL
    assert not review.look().report.findings


def test_the_review_command_serves_a_step(project):
    turn(project, {"stock.csv": SURPRISE})
    command = [sys.executable, "-m", "tieout", "review", "--step", "2", "--no-browser"]
    with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline().startswith("Review at http://127.0.0.1:")
        finally:
            process.kill()


def test_a_turn_is_sent_back_a_bounded_number_of_times(project):
    agent = Agent(project)
    agent.prompt(ASKED)
    heard = []
    for attempt in range(3):
        (project / "stock.csv").write_text(DAMAGED + "\n" * attempt)
        heard.append(agent.stop(again=bool(attempt)))
    assert [bool(each.block) for each in heard] == [True, True, False]
    assert "1 unmended fault" in heard[-1].notice
    assert turn(project, {}, "Thanks. What is left?") == Heard()


def test_an_agent_that_stands_by_its_change_is_not_told_twice(project):
    assert turn(project, {"stock.csv": DAMAGED}).block
    heard = Agent(project).stop(again=True)
    assert not heard.block and "sieve" in heard.notice


def test_an_aborted_turn_is_not_sent_back(project):
    agent = Agent(project, "cursor")
    agent.prompt(ASKED)
    agent.write("stock.csv", DAMAGED)
    heard = agent.stop(status="aborted")
    assert not heard.block and "sieve" in heard.notice


def test_an_accepted_finding_is_not_sent_back(project):
    turn(project, {"stock.csv": DAMAGED})
    Agent(project).stop()
    tieout.accept([tieout.log(project).steps[-1].standing[0].id], project)
    tieout.undo(2, project)
    assert turn(project, {"stock.csv": DAMAGED}) == Heard()


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        *(
            (each, "go-ahead")
            for each in ("yes", "Yes, go on.", "ok please continue", "LGTM, thanks!", "好的，继续吧", "👍")
        ),
        *((each, "yes") for each in ("yes, delete it", "OK, go ahead and push it", "是的，删掉它")),
        *((each, "no") for each in ("no", "No, keep the file", "yes, but not the lease", "不要删")),
        *(
            (each, "request")
            for each in (
                "fix it",
                "ok, now sort the rows",
                "Continue the table to 2027",
                "好友名单排序",
                "is it ok?",
                "",
            )
        ),
    ],
)
def test_prompts(prompt, answer):
    assert classify(prompt) == answer


@pytest.mark.parametrize("go_ahead", ["yes, go on", "继续"])
def test_a_go_ahead_keeps_the_earlier_request(project, go_ahead):
    turn(project, {}, "Remove the sieve from stock.csv")
    assert turn(project, {"stock.csv": STOCK.replace("107,sieve,55.66\n", "")}, go_ahead) == Heard()
    assert tieout.log(project).steps[-1].asked == "Remove the sieve from stock.csv\nDone."  # the agent's last words


def test_a_new_request_replaces_the_earlier_one(project):
    turn(project, {}, "Remove the sieve from stock.csv")
    assert turn(project, {"stock.csv": DAMAGED}).block


def test_a_yes_takes_in_what_the_agent_proposed(project):
    agent = Agent(project)
    agent.prompt(ASKED)
    agent.stop("The sieve is out of stock.\nShall I also remove the sieve?")
    assert turn(project, {"stock.csv": DAMAGED}, "yes") == Heard()


PROPOSED = "I would:\n1. Remove the sieve, which is discontinued\n2. Set the teapot to 202.50\n\nThen push to main."


@pytest.mark.parametrize("answer", ["do it", "apply both", "option 1", "no, forget it", "Set the teapot to 202.50"])
def test_a_prompt_that_points_at_a_proposal_takes_it_in_for_the_check_alone(project, answer):
    agent = Agent(project)
    agent.prompt("What would you change in stock.csv?")
    agent.stop(PROPOSED)
    agent.prompt(answer)
    assert agent.tool("Bash", command="git push").ask
    agent.write("stock.csv", DAMAGED)
    assert ("sieve" in agent.stop().block) == answer.startswith(("no", "Set"))


def test_a_proposal_to_remove_one_thing_does_not_excuse_the_loss_of_another(project):
    agent = Agent(project)
    agent.prompt("Why is the total off?")
    agent.stop("The teapot should be 202.50. I could also remove the trailing spaces.")
    assert "sieve" in turn(project, {"stock.csv": DAMAGED}, "fix it").block


def test_a_loose_order_to_remove_leaves_a_deleted_file_to_the_check(project):
    agent = Agent(project)
    agent.prompt("Remove the dead code")
    assert agent.run("rm stock.csv") == Heard()
    assert "stock.csv" in agent.stop().block


def test_a_plan_that_was_put_to_the_user_is_part_of_the_request(project):
    agent = Agent(project)
    agent.prompt("Bring stock.csv up to date")
    agent.tool("ExitPlanMode", plan=PROPOSED)
    agent.write("stock.csv", DAMAGED)
    assert agent.stop() == Heard()


@pytest.mark.parametrize(("asked", "undone"), [("Undo that", True), ("Check the prices", False)])
def test_a_file_may_go_back_to_what_it_was_when_that_is_asked(project, asked, undone):
    turn(project, {"stock.csv": STOCK + "111,wok,9.99\n"}, "Add a wok at 9.99")
    assert (turn(project, {"stock.csv": STOCK}, asked) == Heard()) == undone


def test_an_undo_is_no_leave_to_lose_more(project):
    turn(project, {"stock.csv": STOCK + "111,wok,9.99\n"}, "Add a wok at 9.99")
    assert "sieve" in turn(project, {"stock.csv": STOCK.replace("107,sieve,55.66\n", "")}, "Undo that").block


@pytest.mark.parametrize(("asked", "asks"), [("Delete the old folder", False), (ASKED, True)])
def test_a_removal_that_was_ordered_or_allowed_is_not_sent_back(project, asked, asks):
    make_project(project, {"old/q1.csv": "a,b\n1,2\n3,4\n", "old/q2.csv": "c,d\n5,6\n7,8\n"}, git=False)
    agent = Agent(project)
    agent.prompt(asked)
    assert bool(agent.tool("Bash", command="rm -r old").ask) == asks
    shell(project, "rm -r old notes.md")
    sent_back = agent.stop().block
    assert "notes.md" in sent_back and "old/" not in sent_back
    (project / "notes.md").write_text(NOTES)
    assert agent.stop(again=True) == Heard()
    assert not tieout.log(project).steps[-1].standing


def test_an_original_may_go_only_if_its_content_was_merged(project):
    make_project(project, {"more.csv": "id,item,price\n201,wok,9.99\n202,pan,8.50\n"}, git=False)
    agent = Agent(project)
    agent.prompt("Merge more.csv into stock.csv, then delete more.csv")
    assert agent.run("rm more.csv") == Heard()
    assert "more.csv" in agent.stop().block


def test_an_interrupted_turn_is_checked_with_the_next(project):
    agent = Agent(project)
    agent.prompt(ASKED)
    agent.write("stock.csv", DAMAGED)
    sent_back = turn(project, {"notes.md": NOTES.replace("Friday", "Monday")}, "Also, orders now close on Monday").block
    assert "sieve" in sent_back and "Monday" not in sent_back


def test_work_after_the_end_of_a_turn_is_checked(project):
    agent = Agent(project)
    turn(project, {"stock.csv": FAITHFUL})
    (project / "notes.md").write_text("# Notes\n")
    agent.write("stock.csv", DAMAGED)
    sent_back = agent.stop(again=True).block
    assert "sieve" in sent_back and "notes.md" not in sent_back


@pytest.mark.parametrize(
    "command",
    [
        "snapshot",
        "snapshot --asked 'Remove the sieve'",
        "repair old/notes.md notes.md --yes",
        "snapshot && $T prune --keep 1",
    ],
)
def test_a_command_that_records_the_files_lets_nothing_escape_the_check(project, command):
    make_project(project, {"old/notes.md": NOTES}, git=False)
    agent = Agent(project)
    agent.prompt(ASKED)
    agent.write("stock.csv", DAMAGED)
    agent.write("notes.md", NOTES.replace("The courier calls at 9.", "..."))
    shell(project, f"T='{sys.executable} -m tieout'; $T {command}")
    assert "sieve" in agent.stop().block
    heard = agent.stop(again=True)
    tieout.undo(int(re.search(r"undo (\d+)", heard.notice)[1]), project)
    assert [(project / name).read_text() for name in ("stock.csv", "notes.md")] == [STOCK, NOTES]


def test_what_edit_wrote_in_a_turn_is_held_to_the_users_request(project):
    agent = Agent(project)
    agent.prompt(ASKED)
    path = project / "stock.csv"
    Workspace(project).write({path: DAMAGED.encode()}, {}, actor="model", asked="Remove the sieve")
    assert "sieve" in agent.stop().block


@pytest.mark.parametrize("touched", [False, True])
def test_an_earlier_step_that_is_undone_in_a_turn_is_told_and_not_sent_back(project, touched):
    turn(project, {"stock.csv": STOCK + "111,wok,9.99\n"}, "Add a wok at 9.99")
    agent = Agent(project)
    agent.prompt(ASKED)
    if touched:
        agent.write("stock.csv", FAITHFUL + "111,wok,9.99\n")
    tieout.undo(2, project)
    agent.write("stock.csv", FAITHFUL)
    heard = agent.stop()
    assert not heard.block and "\n" not in heard.notice
    tieout.undo(int(re.search(r"step 2 was undone.* undo (\d+)", heard.notice)[1]), project)
    assert (project / "stock.csv").read_text() == FAITHFUL + "111,wok,9.99\n"


def test_a_snapshot_hides_neither_another_sessions_work_nor_an_interrupted_turn(project):
    first, second = Agent(project, session="a"), Agent(project, session="b")
    first.prompt(ASKED)
    second.prompt("Orders now close on Monday")
    first.write("stock.csv", DAMAGED)
    second.write("notes.md", NOTES.replace("Friday", "Monday"))
    tieout.snapshot(project)
    first.prompt("go on")
    assert second.stop() == Heard()
    assert "sieve" in first.stop().block


def test_a_snapshot_between_turns_stays_the_users(project):
    turn(project, {})
    (project / "stock.csv").write_text(DAMAGED)
    tieout.snapshot(project)
    assert turn(project, {"notes.md": NOTES.replace("Friday", "Monday")}, "Orders now close on Monday") == Heard()


def test_two_sessions_each_answer_for_their_own_files(project):
    first, second = Agent(project, session="a"), Agent(project, "gemini", session="b")
    first.prompt(ASKED)
    first.write("stock.csv", DAMAGED)
    second.prompt("Orders now close on Monday")
    second.run("sed s/Friday/Monday/ notes.md > .new && mv .new notes.md")
    assert second.stop() == Heard()
    assert "sieve" in first.stop().block
    first.write("stock.csv", FAITHFUL)
    assert first.stop(again=True) == Heard()
    assert steps(project) == [("model", ("notes.md",)), ("model", ("stock.csv",))]


def test_two_sessions_that_edit_one_file_are_checked_against_both_requests(project):
    first, second = Agent(project, session="a"), Agent(project, session="b")
    first.prompt(ASKED)
    second.prompt("Remove the sieve from stock.csv")
    first.write("stock.csv", FAITHFUL)
    second.write("stock.csv", DAMAGED)
    assert first.stop() == second.stop() == Heard()


def test_a_session_stays_with_its_project_in_any_folder(project):
    agent = Agent(project)
    agent.prompt(ASKED)
    agent.cwd = make_project(project / "inner", {"a.txt": "a\n"})
    agent.write("stock.csv", DAMAGED)
    assert "sieve" in agent.stop().block


def test_cursor_is_answered_once_though_it_runs_the_hooks_of_claude_code_too(project):
    call = {"tool_name": "Shell", "tool_input": {"command": "git push --force"}}
    payload = json.dumps({"hook_event_name": "preToolUse", "workspace_roots": [str(project)], **call})
    assert json.loads(hook(payload, "claude-code"))["permission"] == "deny"
    tieout.install("cursor", project)
    assert hook(payload, "claude-code") == "{}\n"
    assert json.loads(hook(payload, "cursor"))["permission"] == "deny"


def test_claude_code_is_left_to_ask_only_in_the_modes_that_do(project):
    settle(project, '[policy]\n"changing in notes.md" = "consult"\n')
    Agent(project).prompt(ASKED)
    assert "notes.md" in Agent(project).write("notes.md", "").ask
    assert Agent(project, mode="auto").write("notes.md", "").block


@pytest.mark.parametrize("answer", ["no", "yes, but not that", "ok, now sort the rows"])
def test_only_a_yes_lets_a_denied_call_through(project, answer):
    agent = Agent(project, "codex")
    agent.prompt(ASKED)
    assert agent.run("rm -rf notes.md").block
    assert agent.run("rm -rf notes.md").block
    agent.stop()
    agent.prompt(answer)
    assert agent.run("rm -rf notes.md").block


def test_a_yes_covers_that_call_for_that_turn(project):
    settle(project, '[policy]\n"critical removing" = "consult"\n"removing" = "consult"\n')
    agent = Agent(project, "codex")
    agent.prompt(ASKED)
    assert 'Answer "yes"' in agent.tool("Bash", command="rm -rf notes.md", description="tidy").notice
    agent.stop()
    agent.prompt("yes")
    assert agent.tool("Bash", command="rm -rf stock.csv").block
    assert agent.tool("Bash", command="rm  -rf notes.md", description="as agreed") == Heard()
    agent.stop()
    agent.prompt(ASKED)
    assert agent.run("rm -rf notes.md").block


def test_an_agent_may_remove_what_it_made(project):
    agent = Agent(project, "gemini")
    agent.prompt(ASKED)
    agent.write("prices/2026.csv", STOCK)
    assert agent.run("rm -f prices/2026.csv") == agent.stop() == Heard()


def test_disclosures_are_told_once_at_the_end(project):
    settle(project, '[policy]\n"gathering" = "disclose"\n')
    agent = Agent(project)
    agent.prompt(ASKED)
    assert agent.run("cat notes.md") == agent.run("cat notes.md") == Heard()
    assert agent.stop().notice == "tieout: this turn took on gathering `cat notes.md`."
    assert agent.stop() == Heard()


def test_only_new_violations_of_a_rule_book_are_sent_back(project):
    (project / "style.md").write_text('- Never use the word "courier".\n- Never use the word "utilise".\n')
    settle(project, '[hooks]\nrules = ["style.md"]\n')
    asked = "Add a note about the side door"
    sent_back = turn(project, {"notes.md": NOTES + "\nUtilise the side door.\n"}, asked).block
    assert "tilise" in sent_back and "courier" not in sent_back
    (project / "notes.md").write_text(NOTES + "\nUse the side door.\n")
    assert Agent(project).stop(again=True) == Heard()


def test_settings(project):
    settle(project, '[hooks]\nskip = ["*.csv"]\n')
    assert turn(project, {"stock.csv": DAMAGED}) == Heard()
    assert not tieout.log(project).steps[-1].standing
    settle(project, "[hooks]\nrounds = 0\n")
    heard = turn(project, {"stock.csv": DAMAGED.replace("104,ladle,34.33\n", "")})
    assert not heard.block and "ladle" in heard.notice
    settle(project, 'keep = ["price"]\n')
    assert (
        "--keep price"
        in turn(
            project,
            {"stock.csv": DAMAGED.replace("104,ladle,34.33\n", "").replace("202.50", "9.50")},
            "Set the teapot to 9.50",
        ).block
    )


def test_a_mistake_in_the_settings_is_shown_and_the_defaults_hold(project):
    settle(project, "[hooks]\nround = 1\n[policy]\nnonsense = 3\n")
    agent = Agent(project, "codex")
    assert "tieout.toml" in agent.prompt(ASKED).notice
    assert agent.run("rm -rf notes.md").block
    agent.write("stock.csv", DAMAGED)
    heard = agent.stop()
    assert "sieve" in heard.block and "unknown setting 'round'" in heard.notice


@pytest.mark.parametrize("payload", ["", "[]", "{", '{"hook_event_name": "Stop", "cwd": "/no/such/folder"}'])
def test_bad_input_is_shown_and_blocks_nothing(payload):
    assert list(json.loads(hook(payload))) == ["systemMessage"]


def test_a_damaged_history_is_shown_and_the_policy_still_works(project):
    turn(project, {})
    (project / ".tieout/history.db").write_bytes(b"not a database" * 100)
    (project / "notes.md").write_text("new")
    agent = Agent(project, "codex")
    assert "will not be checked" in agent.prompt(ASKED).notice
    assert agent.run("rm -rf notes.md").block
    assert agent.stop() == Heard()


def test_a_crash_of_the_check_ends_the_turn_and_leaves_it_to_undo(project, monkeypatch):
    monkeypatch.setattr("tieout.api.turns.check_turn", lambda *arguments: 1 / 0)
    heard = turn(project, {"stock.csv": DAMAGED})
    assert not heard.block and "ZeroDivisionError" in heard.notice and "undo 2" in heard.notice


def test_a_check_that_the_agent_killed_is_not_tried_again(project, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("tieout.api.turns.check_turn", lambda *arguments: sys.exit())
        turn(project, {"stock.csv": DAMAGED})
    agent = Agent(project)
    assert "did not end in time" in agent.prompt("What next?").notice
    assert agent.stop() == Heard()
    assert steps(project) == [("model", ("stock.csv",))]


def test_a_first_snapshot_that_runs_out_of_time_goes_on_at_the_next_prompt(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(turns, "_READING_SECONDS", -1)
        assert "2 files are still to be copied" in Agent(project).prompt(ASKED).notice
    assert turn(project, {"stock.csv": DAMAGED}).block


def test_the_home_folder_is_never_copied(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project))
    assert "project's folder" in Agent(project).prompt(ASKED).notice
    assert not (project / ".tieout").exists()


def test_a_change_that_keeps_the_size_and_the_time_is_seen(project):
    time.sleep(0.02)  # so that the stamps are trusted
    agent, status = Agent(project), (project / "stock.csv").stat()
    agent.prompt(ASKED)
    (project / "stock.csv").write_text(STOCK.replace("55.66", "66.55"))
    os.utime(project / "stock.csv", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "66.55" in agent.stop().block


def test_a_hook_with_nothing_to_do_loads_neither_checker_nor_history(project):
    agent = Agent(project)
    agent.prompt(ASKED)
    time.sleep(0.02)
    agent.prompt("go on")
    for event in ("PreToolUse", "Stop"):
        payload = {"hook_event_name": event, "session_id": "s-1", "cwd": str(project), "tool_name": "Read"}
        command = [sys.executable, "-X", "importtime", "-m", "tieout", "hook"]
        done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True)
        assert done.stdout == "{}\n"
        assert not re.search(r"tieout\.(checker|formats|render)|sqlite3|argparse", done.stderr)
