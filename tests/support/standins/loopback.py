"""The HTTP server that stand-ins listen on."""

import threading
from http.server import ThreadingHTTPServer


class Quiet:
    """For a request handler that logs nothing."""

    def reply(self, status, body, headers=()):
        self.send_response(status)
        for name, value in [("content-length", str(len(body))), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Loopback(ThreadingHTTPServer):
    """Serves on a free port from the moment it is made until `close`."""

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients hang up in many tests."""

    def close(self):
        self.shutdown()
        self.server_close()
