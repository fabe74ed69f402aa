"""The web page's files, and errors as a browser should show them."""

import json
from pathlib import Path

from markupsafe import Markup
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, Response

FOLDER = Path(__file__).with_name("page")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def is_a_visit(call: HTTPConnection) -> bool:
    """A person followed a link. Some programs' clients accept HTML too, but none sends this."""
    is_navigation = call.headers.get("upgrade-insecure-requests") == "1"
    return is_navigation and call.scope.get("method") == "GET"


def as_a_page(error: Response) -> Response:
    name = "login.html" if error.status_code == 401 else "error.html"
    message = json.loads(bytes(error.body))["error"]["message"]
    page = Markup((FOLDER / name).read_text("utf-8")).format(message=message)
    return HTMLResponse(page, error.status_code, HEADERS)
