"""Measures how `despam check --output` scales: with workers, with rows, and with a mailbox's size.

    python -m benchmarks.bulk [--scale 0.02]

Each figure is of one whole command, from its start to its exit, with a store that has learned the
UCI texts and the SpamAssassin mail. The inputs repeat those corpora, with a number added to each
text. Dask's workers are new for each run, and running before the clock starts. Memory is the
highest peak resident size of any one process, as Linux reports it. It needs 3 GB of scratch space.
"""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import NamedTuple

import psutil
import pyarrow.csv
import pyarrow.parquet

from benchmarks import corpora
from benchmarks.loopback_cluster import LoopbackCluster
from despam import SpamFilter, read_corpus

PARTS = 10  # Of the smaller data set. The larger has ten times as many.
ENVELOPE = b"From ann@example.org Mon Jan  1 10:00:00 2024\n"


class Run(NamedTuple):
    messages: int
    seconds: float
    megabytes: float

    def row(self, name):
        rate = self.messages / self.seconds
        figures = f"{self.messages:,} | {self.seconds:.1f} | {rate:,.0f} | {self.megabytes:.0f}"
        return f"| {name} | {figures} |"


def peak_megabytes(pid):
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


def check(folder, data, output, *options):
    command = [sys.executable, "-m", "despam", "check", data, "--output", output, "--json"]
    command += ["--store", "store.db", *options]
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    start, peak = perf_counter(), 0
    with psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess, OSError):
                peak = max(peak, *(peak_megabytes(p.pid) for p in [process, *process.children()]))
            sleep(0.05)
        seconds = perf_counter() - start
        if process.returncode:
            sys.exit(f"{' '.join(command)} failed")
        summary = json.load(process.stdout)
    return Run(summary["spam"] + summary["ham"] + summary["unsure"], seconds, peak)


def check_on_cluster(folder, data):
    with TemporaryDirectory() as scratch, LoopbackCluster(Path(scratch)) as cluster:
        cluster.add_workers(2)
        run = check(folder, data, f"{data}-dask/", "--cluster", cluster.address)
        peaks = [peak_megabytes(process.pid) for process in (cluster.scheduler, *cluster.workers)]
    return run._replace(megabytes=max(run.megabytes, *peaks))


def write_texts(folder, name, texts, parts, rows):
    """The same rows as a Parquet data set and as one CSV file."""
    (folder / name).mkdir()
    schema = pyarrow.schema({"id": pyarrow.int64(), "text": pyarrow.string()})
    with pyarrow.csv.CSVWriter(folder / f"{name}.csv", schema) as csv:
        for part in range(parts):
            ids = range(part * rows, (part + 1) * rows)
            table = pyarrow.table(
                [ids, [f"{texts[n % len(texts)]} {n}" for n in ids]], schema=schema
            )
            pyarrow.parquet.write_table(table, folder / name / f"{part:03}.parquet")
            csv.write_table(table)


def write_mbox(path, mails, size):
    bodies = (re.sub(rb"\AFrom .*\n", b"", mail).replace(b"\nFrom ", b"\n>From ") for mail in mails)
    with path.open("wb") as file:
        for body in cycle(bodies):
            file.write(ENVELOPE + body + b"\n")
            if file.tell() >= size:
                return


def prepare(folder, data, scale):
    texts = list(read_corpus(data / "text/uci-sms/spam.csv"))
    mails = list(read_corpus(data / "mail/spamassassin-2003.tar.xz"))
    with SpamFilter(folder / "store.db") as spam_filter:
        spam_filter.learn_many([*texts, *mails])
    rows = round(1_000_000 * scale / PARTS)
    for name, parts in (("few", PARTS), ("many", 10 * PARTS)):
        write_texts(folder, name, [example.message for example in texts], parts, rows)
    write_mbox(folder / "mail.mbox", [example.message for example in mails], 1e9 * scale)


def main():
    parser = corpora.parser(__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a share of the full sizes")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        prepare(folder, arguments.data, arguments.scale)
        alone = check(folder, "few", "few-alone/", "--jobs", "1")
        dask = [check_on_cluster(folder, name) for name in ("few", "many")]
        pool = [check(folder, f"{name}.csv", "out.csv") for name in ("few", "many")]
        mbox = check(folder, "mail.mbox", "out.csv")

    print("| Run | Messages | Seconds | Messages a second | Peak MB a process |")
    print("|---|--:|--:|--:|--:|")
    print(alone.row("Parquet data set, one process"))
    scaled = {"Parquet data set, two Dask workers": dask, "CSV file, every core": pool}
    for name, runs in scaled.items():
        print(*(run.row(name) for run in runs), sep="\n")
    print(mbox.row(f"mbox of {arguments.scale:g} GB, every core"))
    print("\n| Measure | Must | Measured |\n|---|---|---|")
    gain = alone.seconds / dask[0].seconds
    print(
        f"| Texts a second on two one-core Dask workers, against one process | 1.6x | {gain:.2f}x |"
    )
    for name, (few, many) in scaled.items():
        print(
            f"| {many.messages:,} texts against {few.messages:,}: {name} "
            "| 11x the time at most, and the same memory "
            f"| {many.seconds / few.seconds:.1f}x the time, "
            f"{many.megabytes / few.megabytes:.2f}x the memory |"
        )
    print(f"| Peak memory a process for the mbox | 300 MB; aim 150 | {mbox.megabytes:.0f} MB |")


if __name__ == "__main__":
    main()
