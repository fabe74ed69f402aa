"""The real `serve` and `worker` commands, as processes."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path

import httpx2

ROOT = Path(__file__).parents[2]
PROGRAM = [sys.executable, "-c", "from cli.main import app; app()"]
ANALYSES = "/api/v1/analyses"
# Only a broken test waits this long.
PATIENCE = 90


def eventually(look):
    """The first true value that `look` returns."""
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def environment(home, temporal=None, **settings):
    """For a home of its own. With the tests' Temporal client, it uses that server."""
    own = {"ADVISOR_HOME": str(home), "PYTHONPATH": str(ROOT)}
    if temporal:
        address = temporal.service_client.config.target_host
        own |= {"TEMPORAL_ADDRESS": address, "TASK_QUEUE": f"test-{uuid.uuid4().hex}"}
    return os.environ | own | settings


class Command:
    """A long-running command, from its first line of output to the end of a `with` block."""

    def __init__(self, env, *arguments):
        self.env = env
        self._log = Path(env["ADVISOR_HOME"]).with_name(f"{uuid.uuid4().hex}.log")
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*PROGRAM, *arguments], env=env, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def __enter__(self):
        self.first_line = self.process.stdout.readline().strip()
        assert self.first_line, self.log
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)

    @property
    def log(self):
        return self._log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Server(Command):
    def __init__(self, env, *arguments, port=0):
        super().__init__(env, "serve", "--port", str(port), *arguments)

    def __enter__(self):
        self.url = super().__enter__().first_line.removeprefix("API: ")
        secret = self.env.get("AUTH_SECRET")
        self.headers = {"Authorization": f"Bearer {secret}".encode()} if secret else {}
        self.http = httpx2.Client(
            base_url=self.url, headers=self.headers, timeout=PATIENCE, trust_env=False
        )
        return self

    def __exit__(self, *_):
        self.http.close()
        super().__exit__()

    def start(self, question, wait=False, **fields):
        body = {"question": question, "as_of": "2025-03-14", **fields}
        response = self.http.post(ANALYSES, json=body, params={"wait": wait})
        assert response.status_code == (200 if wait else 202), response.text
        return response.json()

    def read(self, id, wait=False):
        return self.http.get(f"{ANALYSES}/{id}", params={"wait": wait}).raise_for_status().json()

    def send(self, id, action, **body):
        return self.http.post(f"{ANALYSES}/{id}/{action}", json=body or None)

    @contextmanager
    def events(self, id, after=None):
        """Yields an iterator of (id, event)."""
        headers = {"Last-Event-ID": str(after)} if after else {}
        with self.http.stream("GET", f"{ANALYSES}/{id}/events", headers=headers) as response:
            yield (
                (int(event.id), json.loads(event.data)) for event in httpx2.EventSource(response)
            )

    def all_events(self, id, after=None):
        with self.events(id, after) as events:
            return list(events)


class Deployment(Server):
    """API processes that take requests in turn, and workers. With none, the API has its own."""

    def __init__(self, env, apis, workers):
        self._role = ["--no-worker"] * bool(workers)
        self._stack = ExitStack()
        super().__init__(env, *self._role)
        self._others = [Server(self._machine(), *self._role) for _ in range(apis - 1)]
        self.workers = [Command(self._machine(), "worker") for _ in range(workers)]

    def __enter__(self):
        super().__enter__()
        for command in [*self._others, *self.workers]:
            self._stack.enter_context(command)
        ports = cycle(api.http.base_url.port for api in [self, *self._others])

        def balance(request):
            request.url = request.url.copy_with(port=next(ports))

        self.http.event_hooks = {"request": [balance]}
        return self

    def __exit__(self, *_):
        for command in [self, *self._others, *self.workers]:
            command.process.terminate()
        self._stack.close()
        super().__exit__()

    @property
    def log(self):
        return "".join([super().log, *(command.log for command in [*self._others, *self.workers])])

    def add_worker(self):
        self.workers.append(self._stack.enter_context(Command(self._machine(), "worker")))

    def _machine(self):
        """Processes that share a database server share no home."""
        home = f"{self.env['ADVISOR_HOME']}-{uuid.uuid4().hex[:6]}"
        return self.env | ({"ADVISOR_HOME": home} if "DATABASE_URL" in self.env else {})
