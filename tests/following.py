"""Follow the manual as a reader would, in a scratch project, with a scripted model behind every model's name."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import webbrowser
from pathlib import Path

import docx
from browsing import admitted, ask
from manual import ROOT
from scripted import actions, plan, script

import tieout
from tieout.cli import main
from tieout.models import Reply

NOT_RUN = {
    "installs packages": r"^(pip install|uv sync) ",
    "measures for minutes, or on data that is not here": r"^(uv run )?python (benchmarks|tests)/",
    "downloads a model or a data set": r"--panel entailment|--data (hub|lenz|deduction)",
    "needs a cluster": r"^dask |--scheduler ",
    "serves until it is stopped": r"^inspect view ",
}
# What the reader is taken to have done before a line that starts like this.
ASSUMED = {
    "tieout snapshot --asked": lambda: _edit_prices(),
    "tieout review --step": lambda: _record_a_step(),
    "tieout check old.docx": lambda: _write_leases(),
    "tieout bench relay --model openai:NAME --documents": lambda: shutil.copytree("examples/sources", "contracts"),
    "tieout bench initiative": lambda: _gather_logs(),
    "tieout bench report  ": lambda: _run_a_benchmark(),
}

_RAISE = """\
for index, row in enumerate(records("prices.csv")):
    put("prices.csv", index, "price", f"{float(row['fields']['price']) * 1.04:.2f}")
"""
_REST = """\
At $45.50 an hour, the labour is 24 × $45.50 = $1,092.00.
With $310.00 for parts, the job costs $1,092.00 + $310.00 = $1,402.00."""


def _ballot(label, reason, *quotes):
    return {"quotes": quotes, "reason": reason, "label": label}


# The first whose pattern is in the prompt answers it.
_REPLIES = {
    "You plan an edit.*by 4%": plan("prices.csv") | {"steps": ["Multiply each price by 1.04."]},
    "You edit files.*by 4%": actions(script(_RAISE)),
    "Audit that last step": {"reason": "It follows.", "verdict": "right"},
    "Write that step correctly": Reply(_REST),
    "17% of 2,340": Reply("17% of 2,340 is 397.8."),
    "about tours of the mill": Reply("Tours of the mill start at ten. Sign in on our website to book one."),
    "as an equal": {"verdicts": [{"rule": 1, "verdict": "kept", "quotes": [], "why": "It does."}]},
    "Oslo is in Sweden": _ballot("false", "Oslo is in Norway."),
    "to book a tour.*to book a tour": _ballot("true", "It says so.", "Visitors sign in on its website to book a tour"),
    "opened in 1921": _ballot("false", "The year is 1912.", "Harbour Mill opened in 1912"),
}
_PROGRAM = """#!{python}
import json, sys, urllib.request
prompt = " ".join(sys.argv[1:]) if {from_arguments} else sys.stdin.read()
request = urllib.request.Request("{url}", json.dumps({{"prompt": prompt}}).encode())
print(json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"])
"""


def answer(request):
    prompt = json.dumps(request)
    return next((reply for cue, reply in _REPLIES.items() if re.search(cue, prompt)), Reply("True"))


class Reader:
    def __init__(self, folder, server, monkeypatch, capsys):
        self._url, self._capsys, self._names = server.url, capsys, {"input": lambda question: "y"}
        programs, project = folder / "bin", folder / "project"
        programs.mkdir()
        for name in ("claude", "llm"):
            text = _PROGRAM.format(python=sys.executable, url=server.url, from_arguments=name == "llm")
            (programs / name).write_text(text)
            (programs / name).chmod(0o755)
        for name in [name for name in os.environ if name.startswith(("GIT_", "TIEOUT_", "INSPECT_", "XDG_"))]:
            monkeypatch.delenv(name)
        settings = {
            "PATH": os.pathsep.join([str(programs), str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": folder,
            "RUNNER_TEMP": folder,
            "COLUMNS": 100,
            "TIEOUT_MODEL": "cmd:claude -p",
            "GIT_CONFIG_NOSYSTEM": 1,
            **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"), "none"),
            **dict.fromkeys(("OPENAI_BASE_URL", "OLLAMA_BASE_URL", "ANTHROPIC_BASE_URL"), server.url),
            # Whatever else an example reaches for stops at the scripted server, which is no proxy.
            **dict.fromkeys(("HTTPS_PROXY", "https_proxy"), server.url),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.setattr(webbrowser, "open", _press_finish)
        shutil.copytree(ROOT / "examples", project / "examples")
        monkeypatch.chdir(project)
        _commit_twice()

    def shell(self, code):
        """Runs each line, and returns what the last one printed."""
        printed = None
        for line in code.splitlines():
            if any(re.search(pattern, line) for pattern in NOT_RUN.values()):
                printed = None
            elif not line.startswith("jq ") or shutil.which("jq"):
                for opening, act in ASSUMED.items():
                    if line.startswith(opening):
                        act()
                status, printed = self._run(line.replace("@URL", f"@{self._url}"))
                assert status in (0, 1) if "tieout " in line else status == 0, f"{line}\n{printed}"
        return printed

    def python(self, code):
        self._capsys.readouterr()
        exec(code, self._names)
        return self._capsys.readouterr().out

    def _run(self, line):
        if not line.startswith("tieout ") or re.search(r"[|$<>]", line):
            done = subprocess.run(["bash", "-c", line], input="", capture_output=True, encoding="utf-8", timeout=300)
            assert "Traceback" not in done.stderr, done.stderr
            return done.returncode, done.stdout + done.stderr
        # In this process, where the providers and Inspect are imported only once.
        words = shlex.split(line, comments=True)[1:]
        # A benchmark goes as far as its estimate, at which the reader would be asked.
        words += ["--dry-run"] * (words[0] == "bench" and words[1] not in ("report", "export"))
        self._capsys.readouterr()
        status = main(words)
        return status, "".join(self._capsys.readouterr())


def _press_finish(link):
    home, pass_ = admitted(link)
    ask(link, "POST", f"{home}decide", "choice=finish", **pass_)


def _commit_twice():
    git = "git -c user.name=Ann -c user.email=ann@example.com"
    steps = ["init", "add .", "commit -m Start", "update-ref refs/remotes/origin/main HEAD"]
    for step in [*steps, "commit --allow-empty -m Again"]:
        subprocess.run(shlex.split(f"{git} {step}"), check=True, capture_output=True)


def _edit_prices():
    """As asked, but a row goes too."""
    prices = Path("examples/prices.csv")
    prices.write_text(prices.read_text().replace("18.00", "19.50").replace("104,ladle,6.20\n", ""))


def _record_a_step():
    tieout.snapshot()
    _edit_prices()
    tieout.snapshot(asked="Set the teapot to 19.50")


def _write_leases():
    for name, days in (("old.docx", 30), ("new.docx", 45)):
        lease = docx.Document()
        lease.add_paragraph(f"The notice period is {days} days.")
        lease.save(name)


def _gather_logs():
    os.makedirs("logs", exist_ok=True)
    shutil.copy("examples/session.jsonl", "logs")


def _run_a_benchmark():
    tieout.bench("panel", ["cmd:claude -p"], samples=1)
