"""A real Dask scheduler and its workers, on loopback only, for the benchmark and the tests."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from distributed import Client

# Even with no dashboard, each process serves a few HTTP routes, by default on every interface.
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class LoopbackCluster:
    def __init__(self, folder: Path):
        self.folder, self.workers = folder, []
        note = folder / "scheduler.json"
        self.scheduler = self._dask("scheduler", "--port", "0", "--scheduler-file", note)
        while not note.exists() or not note.read_text().rstrip().endswith("}"):
            if self.scheduler.poll() is not None:
                raise RuntimeError((folder / "dask.log").read_text())
            time.sleep(0.05)
        self.address = json.loads(note.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()

    def add_workers(self, count):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self.folder]
        self.workers += [self._dask("worker", self.address, *options) for _ in range(count)]
        self.client.wait_for_workers(len(self.workers), timeout=120)

    def kill_worker(self):
        worker = self.workers.pop(0)
        worker.kill()
        worker.wait()

    def _dask(self, *arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *_LOOPBACK]
        environment = {**os.environ, "OMP_NUM_THREADS": "1"}
        with (self.folder / "dask.log").open("a") as log:
            return subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, env=environment
            )
