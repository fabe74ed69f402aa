"""E2B on loopback. Its machine is a folder, and its cells run for real under bubblewrap."""

import json
import os
import subprocess
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from advisor.local_programs.download import find_program
from advisor.sandbox.bubblewrap import PYTHON, confinement
from advisor.sandbox.e2b import FOLDER
from tests.support.standins.loopback import Loopback, Quiet

MACHINE = {"templateID": "t", "sandboxID": "machine", "clientID": "c", "envdVersion": "0.5.0"}


class E2B:
    """`faults["POST /execute"]` is a status, or bytes that stand for the reply."""

    def __init__(self, folder):
        self.faults, self.created, self.killed = {}, [], 0
        self.executing = threading.Event()
        self._folder, self._cell = folder, None
        standin = self

        class Handler(Quiet, BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                status, reply = standin._answer(self.command, self.path, self.headers, body)
                reply = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                self.reply(status, reply)

            do_GET = do_POST = do_DELETE = answer  # noqa: N815

        self._server = Loopback(Handler)
        self.url = self._server.url

    def close(self):
        self._stop_cell()
        self._server.close()

    def _answer(self, method, address, headers, body):
        url = urlsplit(address)
        route = f"{method} {url.path}"
        if isinstance(fault := self.faults.get(route), bytes):
            return 200, fault
        if fault:
            return fault, {"code": fault, "message": f"refused {headers.get('x-api-key')}"}
        match route:
            case "POST /v2/sandboxes":
                self.created.append(json.loads(body))
                return 201, MACHINE
            case "POST /files":
                return 200, self._store(headers["content-type"], body)
            case "GET /files":
                return 200, self._file(parse_qs(url.query)["path"][0]).read_bytes()
            case "POST /execute":
                return 200, self._execute(json.loads(body)["code"])
            case "DELETE /sandboxes/machine":
                self.killed += 1
                self._stop_cell()
                return 204, b""
        return 404, {"code": 404, "message": route}

    def _file(self, path):
        return self._folder / Path(path).relative_to(FOLDER)

    def _store(self, content_type, body):
        form = message_from_bytes(f"content-type: {content_type}\r\n\r\n".encode() + body)
        files = {part.get_filename(): part.get_payload(decode=True) for part in form.get_payload()}
        for path, content in files.items():
            self._file(path).write_bytes(content)
        return [{"name": Path(path).name, "type": "file", "path": path} for path in files]

    def _execute(self, code):
        bwrap = find_program("bwrap", "bubblewrap >=0.11,<1")
        # As in a real machine, root may kill a runner that has become another user.
        machine = [] if os.getuid() else ["--cap-add", "CAP_KILL"]
        machine += ["--bind", self._folder, FOLDER]
        command = [bwrap, *confinement(), *machine, PYTHON, "-c", code]
        self._cell = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env={})
        self.executing.set()
        if not (traceback := self._cell.communicate()[1]):
            return b""
        name, _, value = traceback.splitlines()[-1].partition(": ")
        name = name.rpartition(".")[2]
        return {"type": "error", "name": name, "value": value, "traceback": traceback}

    def _stop_cell(self):
        if self._cell:
            self._cell.kill()
