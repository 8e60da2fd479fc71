"""A real PostgreSQL on loopback, in a temporary folder, that can be crashed and frozen."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psutil
import psycopg

PASSWORD = "xyzzy-plugh"


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH, or None."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    return Path(found).resolve().parent if found else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class PostgresServer:
    def __init__(self, fsync):
        self.port, self._fsync, self._numbers = free_port(), fsync, count()
        self._owner = "postgres" if os.geteuid() == 0 else None  # It will not run as root.
        self._process = None

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="despam-postgres-"))
        (self._folder / "password").write_text(PASSWORD)
        for path in (self._folder, self._folder / "password") if self._owner else ():
            shutil.chown(path, self._owner)
        options = "-D data -U admin -A scram-sha-256 --pwfile password -E UTF8 --locale C --no-sync"
        assert self._run("initdb", options).wait() == 0, self._log()
        self.start()
        self.sql(f"CREATE ROLE mail LOGIN PASSWORD '{PASSWORD}'")
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def url(self, database, user="mail"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_store(self):
        """The URL of an empty database, for its owner, who has no other rights."""
        name = f"store{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER mail")
        return self.url(name)

    def sql(self, statement):
        with psycopg.connect(self.url("postgres", "admin"), autocommit=True) as connection:
            connection.execute(statement)

    def start(self):
        options = f"-D data -h 127.0.0.1 -p {self.port} -c unix_socket_directories="
        self._process = self._run("postgres", f"{options} -c fsync={self._fsync}")
        while self._process.poll() is None:
            with suppress(psycopg.OperationalError):
                return self.sql("SELECT 1")
            time.sleep(0.02)
        raise RuntimeError(self._log())

    def crash(self):
        self._process.send_signal(signal.SIGQUIT)  # No checkpoint: it must recover from its log.
        self._process.wait()

    @contextmanager
    def down(self):
        self.crash()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        """Connections stay open, and nothing answers."""
        main = psutil.Process(self._process.pid)
        main.suspend()
        children = main.children()
        try:
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.suspend()
            yield
        finally:
            for process in (*children, main):
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def _run(self, program, options):
        with (self._folder / "log").open("a") as log:
            command = [programs() / program, *options.split()]
            return subprocess.Popen(
                command, cwd=self._folder, user=self._owner, stdout=log, stderr=log
            )

    def _log(self):
        return (self._folder / "log").read_text()
