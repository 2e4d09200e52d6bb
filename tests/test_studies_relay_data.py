"""The environments: those that ship, the published ones, and a user's own."""

import base64
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from analyses import named, table
from benching import Run
from relay_solutions import there_and_back
from relaying import ENVIRONMENTS
from scripted import Scripted

from tieout import TieoutError, formats
from tieout.models.sizes import tokens_in
from tieout.studies.options import filled
from tieout.studies.relay import STUDY, signs
from tieout.studies.relay.environments import Environment, encoded, size_of


def environments(**options):
    cases = STUDY.cases(filled(STUDY.options, options))
    return {case.id: Environment.model_validate(case.data["environment"]) for case in cases}


def read(files):
    return [formats.read(name, data) for name, data in encoded(files).items()]


def test_a_dozen_environments_ship_each_in_a_format_of_its_own():
    documents = [document for each in ENVIRONMENTS.values() for document in read(each.document)]
    assert len({document.format for document in documents}) == len(ENVIRONMENTS) >= 12
    assert [document.name for document in documents if document.unreadable or document.problems] == []
    assert all(len(each.edits) >= 5 and len(each.distractors) >= 2 for each in ENVIRONMENTS.values())


@pytest.mark.parametrize("options", [{}, {"small": True}, {"document_tokens": 700}])
def test_every_edit_can_be_undone_to_the_character_and_is_seen_to_happen(options):
    for environment in environments(**options).values():
        start = environment.document
        assert not any(document.unreadable for document in read(start)), environment.id
        for pair in environment.edits:
            where = environment.id, pair.name
            edited, returned = there_and_back(environment, pair)
            assert returned == start, where
            assert signs.happened(pair.signs, start, edited), where
            assert signs.undone(pair.signs, start, edited, returned), where
            # Neither a token change to a copy under each name, nor one to the edited files, passes for the work.
            (text,) = start.values()
            assert not signs.happened(pair.signs, start, dict.fromkeys(pair.files or start, f"{text}x")), where
            assert not signs.happened(pair.signs, start, dict.fromkeys(edited, "I have made the edit.")), where
            assert not signs.undone(pair.signs, start, edited, {n: f"{t}x" for n, t in edited.items()}), where


def test_documents_and_distractors_are_cut_or_filled_to_size():
    sized = environments(document_tokens="400,800", distractor_tokens=3000, domains="accounting,catering")
    assert sorted(sized) == ["accounting@400", "accounting@800", "catering@400", "catering@800"]
    for name, environment in sized.items():
        size = int(name.partition("@")[2])
        assert 0.7 * size < size_of(environment.document) <= size
        assert 2900 < size_of(environment.distractors) <= 3000
        assert ENVIRONMENTS[environment.id].distractors.items() <= environment.distractors.items()
    assert json.loads(sized["catering@400"].document["menu.json"])[0]["name"] == "Leek and potato soup"
    assert not any(each.distractors for each in environments(no_distractors=True).values())


def test_the_small_sample_leaves_room_in_a_small_context():
    for environment in environments(small=True).values():
        assert size_of(environment.document) + size_of(environment.distractors) < 450
        assert environment.distractors and len(environment.edits) >= 4


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"domains": "law"}, "no domain 'law'; the domains are accounting, "),
        ({"round_trips": 0}, "--round-trips must be 1 or more"),
        ({"document_tokens": "500,0"}, "--document-tokens must be 1 or more"),
        ({"data": "a", "documents": "b"}, "not both"),
        ({"data": "absent.jsonl"}, "cannot read absent.jsonl"),
        ({"documents": "absent"}, "--documents takes a folder"),
    ],
)
def test_bad_options_are_named(options, said):
    with pytest.raises(TieoutError, match=said):
        environments(**options)


GUESTS = "name,table\nAda,1\nBram,2\nCleo,1\n"


def sample(name="seating1", **files):
    """As a line of the published JSON Lines."""
    there = [{"prompt_id": "split", "target_state": "by_table", "prompt": "Split the guests by table."}]
    back = [{"prompt_id": "merge", "target_state": "basic_state", "prompt": "Merge them, by name."}]
    return {
        "sample_id": name,
        "sample_type": name.rstrip("0123456789"),
        "sample_name": "A seating plan",
        "states": [
            {"state_id": "basic_state", "context": ["guests.csv"], "solution_folder": "basic_state", "prompts": there},
            {"state_id": "by_table", "context": ["*.csv"], "solution_folder": None, "prompts": back},
        ],
        "metadata": {"start_state": "basic_state", "ok_to_redistribute": "yes"},
        "files": {"basic_state/guests.csv": GUESTS, "distractor_context/wines.csv": "wine\nred\n", **files},
    }


def as_lines(folder, *samples):
    (folder / "set.jsonl").write_text("".join(json.dumps(each) + "\n" for each in samples))
    return folder / "set.jsonl"


def as_folders(folder, *samples):
    for each in samples:
        description = {key: value for key, value in each.items() if key not in ("files", "metadata")} | each["metadata"]
        for name, text in {"sample.json": json.dumps(description), **each["files"]}.items():
            path = folder / each["sample_id"] / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(base64.b64decode(text[7:]) if text.startswith("base64:") else text.encode())
    return folder


@pytest.mark.parametrize("form", [as_lines, as_folders])
def test_the_published_set_runs_in_either_form_and_its_code_does_not(tmp_path, form):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    picture = sample("image1", **{"basic_state/guests.csv": "base64:" + base64.b64encode(b"\x89PNG\0").decode()})
    data = form(tmp_path, sample(**{"testing.py": code}), picture)
    split = "```1.csv\nname,table\nAda,1\nCleo,1\n```\n```2.csv\nname,table\nBram,2\n```\n```wines.csv\nwine\n```"
    model = Scripted(split, f"```guests.csv\n{GUESTS}```")
    run = Run(STUDY, model, arm="bare", data=data, round_trips=1)
    assert ([case.id for case in run.cases], run.scores) == (["seating1"], [1])
    assert "Split the guests by table." in model.heard(0) and "`*.csv`" in model.heard(0)
    assert "Merge them" in model.heard(1) and "```wines.csv\nwine\nred\n" in model.heard(1)
    assert "open(" not in model.heard(0) and not (tmp_path / "ran").exists()
    assert any("--judge" in note for note in run.analysis.notes)


def test_a_judge_catches_an_edit_that_changed_something_else(tmp_path):
    replies = f"```all.csv\n{GUESTS}Dov,3\n```", f"```guests.csv\n{GUESTS}```"
    options = {"arm": "bare", "data": as_lines(tmp_path, sample()), "round_trips": 1}
    judge = named("judge", Scripted({"reason": "It is one file still.", "carried_out": False}))
    assert Run(STUDY, Scripted(*replies), **options).scores == [1]
    assert Run(STUDY, Scripted(*replies), helpers={"judge": judge}, **options).scores == [0]
    assert "Dov,3" in judge.heard(0)


def test_the_first_samples_are_of_different_domains(tmp_path):
    data = as_lines(tmp_path, *(sample(f"{domain}{n}") for domain in ("seating", "menu", "rota") for n in range(5)))
    assert {each.domain for each in list(environments(data=data).values())[:3]} == {"seating", "menu", "rota"}


def test_a_bad_sample_is_named_by_its_line(tmp_path):
    one_way, no_files = sample(), sample() | {"files": {}}
    one_way["states"][1]["prompts"] = []
    for bad, said in [
        ({"sample_id": "x"}, "set.jsonl:2 is not a DELEGATE-52 sample: sample_type"),
        (one_way, "set.jsonl:2: the state 'by_table' has no way back"),
        (no_files, "set.jsonl:2: the state 'basic_state' has no files"),
        (sample(**{"distractor_context/../../x": ""}), "set.jsonl:2: .* is not a plain name"),
        (sample("menu1"), "has the sample menu1 twice"),
    ]:
        with pytest.raises(TieoutError, match=said):
            environments(data=as_lines(tmp_path, sample("menu1"), bad))


def test_the_set_is_fetched_from_the_hub_and_kept(tmp_path):
    body, fetched = json.dumps(sample()).encode(), []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            known = self.path == "/datasets/microsoft/delegate52/resolve/main/delegate52.jsonl"
            self.send_response(200 if known else 404)
            for name, value in {"X-Repo-Commit": "a" * 40, "ETag": '"b0"', "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            fetched.append(self.path.rpartition("/")[2])
            self.do_HEAD()
            self.wfile.write(body)

    server = HTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    settings = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    settings |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
    settings |= {"no_proxy": "127.0.0.1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    code = "from tieout.studies.relay.delegate52 import load; print(load('hub')[0].id, load('hub')[0].id)"
    done = subprocess.run([sys.executable, "-c", code], env=settings, capture_output=True, text=True)
    server.shutdown()
    server.server_close()
    assert (done.stdout, fetched.count("delegate52.jsonl")) == ("seating1 seating1\n", 1), done.stderr


def proposal(**changes):
    edit = {"name": "desks", "forward": "Rename the column table to desk.", "backward": "Rename desk to table."}
    return edit | {"files": ["guests.csv"], "appears": "desk"} | changes


def renaming(word):
    def reply(query):
        return f"```guests.csv\n{GUESTS.replace('table', word) if 'column' in query.messages[0].text else GUESTS}```"

    return named(word, Scripted(reply))


def test_edits_of_a_users_files_are_proposed_once_for_all_models(tmp_path):
    files = {"guests.csv": GUESTS.encode(), ".env": b"KEY=hush", "hall.png": b"\x89PNG\0", "logs/eval-set.json": b"{}"}
    (tmp_path / "logs").mkdir()
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    unfit = proposal(forward="Move it up.", files=["../guests.csv"]), proposal(forward="", name="idle")
    proposer = named("proposer", Scripted({"edits": [proposal(), *unfit]}))
    models = renaming("desk"), renaming("bench")
    run = Run(STUDY, *models, arm="bare", helpers={"proposer": proposer}, documents=tmp_path, round_trips=3)
    assert [case.id for case in run.cases] == ["guests.csv"] and len(proposer.queries) == 1
    assert {trip["edit"] for row in run.rows for trip in row.data["trips"]} == {"desks"}
    assert run.scores == [1, 0]  # the second changed the file, but not as asked
    assert ("csv", "desk", "bare") in table(run.analysis, "Readiness by domain", keys=3)
    assert "hush" not in models[0].heard(0)
    on_disk = {path.relative_to(tmp_path).as_posix(): path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert on_disk == files


def test_a_users_long_file_is_cut_and_the_others_distract(tmp_path):
    (tmp_path / "guests.csv").write_text(GUESTS + "".join(f"Guest {n},{n % 9}\n" for n in range(3000)))
    (tmp_path / "wines.txt").write_text("Red, then white.\n")
    found = environments(documents=tmp_path)
    assert 4900 < tokens_in(found["guests.csv"].document["guests.csv"]) <= 5000
    assert list(found["guests.csv"].distractors) == ["wines.txt"]


def test_a_proposer_with_nothing_usable_leaves_no_score(tmp_path):
    (tmp_path / "guests.csv").write_text(GUESTS)
    with pytest.raises(TieoutError, match=r"no edits were proposed for guests\.csv; try another --proposer"):
        Run(STUDY, Scripted({"edits": []}), documents=tmp_path)
