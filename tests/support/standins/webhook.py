"""A webhook on loopback, for apprise's `json://` channels."""

import json
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler

from tests.support.standins.loopback import Loopback, Quiet

TOKEN = "token-secreto-do-canal"


class Webhook:
    """`received[name]` holds every notice posted; `refusals[name]`, the next statuses to give."""

    def __init__(self):
        self.received, self.refusals = defaultdict(list), defaultdict(list)
        self.seconds = 0
        webhook = self

        class Handler(Quiet, BaseHTTPRequestHandler):
            def do_POST(self):
                name = self.path.rpartition("/")[2]
                body = self.rfile.read(int(self.headers["content-length"]))
                webhook.received[name].append(json.loads(body))
                time.sleep(webhook.seconds)
                refusals = webhook.refusals[name]
                self.send_response(refusals.pop(0) if refusals else 200)
                # urllib3 warns of a malformed header, with the whole address.
                self.flush_headers()
                self.wfile.write(b"content-length: 0\r\nmalformed\r\n\r\n")

        self._server = Loopback(Handler)

    def channel(self, name):
        return f"json://127.0.0.1:{self._server.server_port}/{TOKEN}/{name}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.close()
