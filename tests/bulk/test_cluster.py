import json
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import sleep

import pyarrow.parquet as pq
import pytest
from distributed.cfexecutor import ClientExecutor

from benchmarks.loopback_cluster import LoopbackCluster
from despam.bulk import cluster as bulk_cluster
from despam.bulk import remote


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with LoopbackCluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture
def cluster(running_cluster):
    running_cluster.add_workers(2 - len(running_cluster.workers))
    return running_cluster


@pytest.fixture
def at_task(monkeypatch):
    """Arrange for something to happen as the task with this number is sent."""
    events, sizes, submit = {}, [], ClientExecutor.submit

    def submitting(executor, function, pickled):
        sizes.append(len(pickled))
        events.pop(len(sizes), lambda: None)()
        return submit(executor, function, pickled)

    monkeypatch.setattr(ClientExecutor, "submit", submitting)
    yield events.__setitem__
    assert not events
    assert max(sizes) < 20_000, "the model is to travel apart from the tasks"


def test_a_worker_is_lost_and_another_joins(despam, table, cluster, everything_is_big, at_task):
    def replace_both():
        cluster.kill_worker()
        cluster.add_workers(1)
        cluster.kill_worker()

    def judges_held():
        return len(remote._received)

    at_task(8, replace_both)
    printed = despam("check", table, "--json", "--cluster", cluster.address).stdout
    assert printed == despam("check", table, "--json", "--jobs", 1).stdout
    assert set(cluster.client.run(judges_held).values()) == {0}


def test_a_worker_is_lost_while_it_writes_its_part(despam, write_data_set, cluster):
    texts = write_data_set(parts=4, rows=25_000)
    despam("check", "set", "-o", "alone/", "--jobs", 1)
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(despam, "check", "set", "-o", "out/", "--cluster", cluster.address)
        while len(list(Path().glob(".out.*/*/.*.part"))) < 2:
            assert not run.done(), run.result().output
            sleep(0.005)
        cluster.kill_worker()
        run.result()
    assert pq.read_table("out").equals(pq.read_table("alone"))
    assert pq.read_table("out").num_rows == len(texts)
    assert {path.suffix for path in Path("out").glob("*/*")} == {".parquet"}


def test_a_workers_error_is_one_line_and_leaves_nothing(despam, write_data_set, cluster):
    write_data_set(parts=4, rows=50)
    Path("set/day=1/3.parquet").write_bytes(b"PAR1\x15 cut short")
    result = despam("check", "set", "-o", "out/", "--cluster", cluster.address, code=2)
    assert "3.parquet is damaged" in result.stderr.splitlines()[-1]
    assert not list(Path().glob("*out*"))


def test_evaluate_gives_the_same_results_anywhere(despam, table, cluster):
    def untimed(record):
        return {name: value for name, value in record.items() if "second" not in name}

    def results(*where):
        models = ["--model", "online", "--model", "bayes"]
        lines = despam("evaluate", table, *models, "--folds", 2, "--json", *where).stdout
        return [json.loads(line, object_hook=untimed) for line in lines.splitlines()]

    def tasks_run():
        counts = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
        return sum(counts.values())

    before, alone = tasks_run(), results()
    assert results("--cluster", cluster.address) == alone
    assert tasks_run() - before == 2 * len(alone)
    assert results("--jobs", 2) == alone


def test_no_scheduler_no_workers_and_a_lost_scheduler(
    despam, table, tmp_path, everything_is_big, at_task, monkeypatch
):
    def error(address):
        result = despam("check", table, "-o", "out.csv", "--cluster", address, code=2)
        assert not list(Path().glob("*out*"))
        return result.stderr

    monkeypatch.setattr(bulk_cluster, "CONNECT_SECONDS", 1)
    monkeypatch.setattr(bulk_cluster, "WORKER_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "cannot use a Dask scheduler" in error(f"127.0.0.1:{unused.getsockname()[1]}")
    with LoopbackCluster(tmp_path) as cluster:
        assert "has no workers" in error(cluster.address)
        cluster.add_workers(1)
        cluster.client.close()
        at_task(6, cluster.scheduler.kill)
        assert "lost the Dask scheduler" in error(cluster.address)
