"""`check --pairs --scheduler`, against a real scheduler and workers on the loopback interface."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from corpora import CHANGED, LOST, SAME, by_line, holder, rows_of, wait_for, write_corpus, write_sabotage

import tieout
from tieout.api.pairs import check_pairs

distributed = pytest.importorskip("distributed")

LOOPBACK_ONLY = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.sabotage = write_sabotage(folder / "sabotage")
        info = folder / "scheduler.json"
        self.scheduler = self._start("dask_scheduler", "--port", "0", "--scheduler-file", info)
        self.address = json.loads(wait_for(lambda: info.exists() and info.read_text()))["address"]

    def add_workers(self, count):
        workers = [self._start("dask_worker", self.address, "--nthreads", "1", "--no-nanny") for _ in range(count)]
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        return {worker.pid: worker for worker in workers}

    def _start(self, program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{program}", *arguments, *LOOPBACK_ONLY]
        env = {**os.environ, "PYTHONPATH": str(self.sabotage), "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        process = self.stack.enter_context(subprocess.Popen(command, env=env, cwd=self.folder))
        self.stack.callback(process.kill)
        return process


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def test_no_pair_is_lost_or_doubled_when_a_worker_is_killed(cluster, tmp_path):
    workers = cluster.add_workers(2)
    pairs = [{**pair, "id": n} for n, pair in enumerate([SAME, LOST, CHANGED] * 10)]
    pairs[15]["asked"] = "hold"
    manifest = write_corpus(tmp_path / "corpus", *pairs, {**SAME, "after": "gone.csv"}, {**SAME, "asked": "die"})
    out = tmp_path / "results.jsonl"
    with ThreadPoolExecutor(1) as background:
        run = background.submit(by_line, check_pairs(manifest, scheduler=cluster.address, out=out, timeout=120))
        try:
            victim, _ = holder(cluster.sabotage)
            workers[victim].kill()
            # The pair that it was checking starts again on the other worker.
            wait_for(lambda: len(list(cluster.sabotage.glob("held-*"))) == 2)
        finally:
            (cluster.sabotage / "release").touch()
        *checked, missing, dead = results = run.result()
    assert [result.id for result in checked] == list(range(30))
    assert [result.report for result in checked] == [
        tieout.check(manifest.parent / pair["before"], manifest.parent / pair["after"], asked=pair.get("asked", ""))
        for pair in pairs
    ]
    assert "No such file" in missing.error
    assert "died twice" in dead.error
    assert rows_of(out) == [result.to_dict() for result in results]


def test_a_run_stops_with_no_workers_or_no_scheduler_and_resumes_elsewhere(cluster, tmp_path):
    manifest, out = write_corpus(tmp_path / "corpus", SAME, {**LOST, "asked": "hold"}), tmp_path / "results.jsonl"
    with pytest.raises(tieout.TieoutError, match="has had no workers"):
        list(check_pairs(manifest, scheduler=cluster.address, timeout=0.1))

    cluster.add_workers(2)
    results = check_pairs(manifest, scheduler=cluster.address, out=out)
    assert next(results).line == 1
    cluster.scheduler.kill()
    with pytest.raises(tieout.TieoutError, match="lost the scheduler"):
        next(results)

    assert [result.resumed for result in check_pairs(manifest, out=out)] == [True, False]
    assert [row["verdict"] for row in rows_of(out)] == ["ties-out", "findings"]


def test_a_cluster_with_another_version_is_refused(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("tieout.batch.cluster.installed_version", lambda: "99")
    with pytest.raises(tieout.TieoutError, match="install tieout 99 on the scheduler and every worker"):
        list(check_pairs(write_corpus(tmp_path, SAME), scheduler=cluster.address))


def test_an_unreachable_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("tieout.batch.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # and never listens
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(tieout.TieoutError, match=f"cannot reach a Dask scheduler at {address}"):
            list(check_pairs(write_corpus(tmp_path, SAME), scheduler=address))


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(tieout.TieoutError, match="needs the 'cluster' extra"):
        list(check_pairs(write_corpus(tmp_path, SAME), scheduler="tcp://127.0.0.1:0"))
