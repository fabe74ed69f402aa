"""A real PostgreSQL server in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from advisor.local_programs.shared_server import free_ports
from tests.support.serving import eventually

PASSWORD = "senha-do-banco"
# PostgreSQL refuses to run as root.
AS_USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def program(name):
    """Debian keeps the server's programs off PATH."""
    found = shutil.which(name) or max(
        Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None
    )
    assert found, "these tests need PostgreSQL's server: install it, or put its programs on PATH"
    return found


class Postgres:
    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp()), free_ports("port")["port"]
        (self.folder / "password").write_text(PASSWORD)
        if AS_USER:
            os.chown(self.folder, AS_USER["user"], AS_USER["group"])
        options = ["-U", "advisor", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "-N"]
        self._launch("initdb", "--no-locale", *options).wait()
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def start(self):
        (self.folder / "data" / "postmaster.pid").unlink(missing_ok=True)
        self.process = self._launch("postgres", "-p", str(self.port), "-h", "127.0.0.1", "-k", "")
        eventually(self._answers)

    def kill(self):
        """As a power cut would: each backend is in a process group of its own."""
        server = psutil.Process(self.process.pid)
        server.suspend()
        for process in [*server.children(), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def url(self, database="postgres"):
        return f"postgresql://advisor:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _launch(self, name, *arguments):
        with (self.folder / "log").open("a") as log:
            command = [program(name), "-D", "data", *arguments]
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **AS_USER)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True
        return False
