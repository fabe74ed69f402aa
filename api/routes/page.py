"""The web page, and what it alone calls. These routes are no part of the public API."""

import asyncio
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse

from advisor.domain.answer import Answer
from advisor.errors import NotFoundError
from advisor.reports import html
from advisor.reports.origin import quotes_behind
from advisor.reports.prose import to_html
from api.access import COOKIE, SESSION_SECONDS, has_session, session_token
from api.fields import Id
from api.service import Served

router = APIRouter(include_in_schema=False)

FOLDER = Path(__file__).parents[1] / "page"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_STATIC = {path.name: path for path in (FOLDER / "static").iterdir()}


@router.get("/")
async def page(request: Request, service: Served) -> Response:
    secret = service.settings.auth_secret
    is_locked = secret and not has_session(request, secret.get_secret_value())
    return FileResponse(FOLDER / ("login.html" if is_locked else "index.html"), headers=HEADERS)


@router.get("/static/vega.js")
def chart_library() -> Response:
    headers = HEADERS | {"Cache-Control": "max-age=86400"}
    return Response(_vega(), media_type="text/javascript", headers=headers)


@router.get("/static/{name}")
async def static_file(name: str) -> Response:
    if name not in _STATIC:
        raise NotFoundError("Não existe esse arquivo.")
    return FileResponse(_STATIC[name], headers=HEADERS)


@router.post("/ui/session", status_code=204)
async def sign_in(request: Request, response: Response, service: Served) -> None:
    """Like every route it needs the secret, which it trades for a cookie."""
    if secret := service.settings.auth_secret:
        token = session_token(secret.get_secret_value(), int(time.time()) + SESSION_SECONDS)
        is_secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, token, SESSION_SECONDS, httponly=True, secure=is_secure)


@router.delete("/ui/session", status_code=204)
async def sign_out(response: Response) -> None:
    response.delete_cookie(COOKIE)


@router.get("/ui/state")
async def state(service: Served) -> dict[str, Any]:
    settings = service.settings
    return {
        "models": settings.language_models,
        "live_data": settings.live_data,
        "guarded": bool(settings.auth_secret),
    }


@router.get("/ui/threads/{id}")
def thread(id: Id, service: Served) -> list[dict[str, Any]]:
    turns = service.store.threads.since(id)
    shown = [turn.model_dump(include={"run_id", "message", "is_open"}) for turn in turns]
    # A thread that is named after an analysis goes on from it.
    if first := service.store.analysis(id):
        shown.insert(0, {"run_id": id, "message": first.question, "is_open": not first.has_ended})
    return shown


@router.get("/ui/turns/{id}")
async def finished_turn(id: Id, service: Served) -> dict[str, Any]:
    turn = await service.turns.finished(id)
    shown = await asyncio.to_thread(to_html, Answer(markdown=turn.reply or ""))
    return {**turn.details, "html": shown}


@router.get("/ui/analyses/{id}")
def answer(id: Id, service: Served) -> Response:
    run_url = (
        service.web_ui and f"{service.web_ui}/namespaces/{service.client.namespace}/workflows/{id}"
    )
    return HTMLResponse(html.answer_fragment(service.store.existing(id), run_url), headers=HEADERS)


@router.get("/ui/analyses/{id}/facts/{fact_id}")
def origin(id: Id, fact_id: Id, service: Served) -> Response:
    found = service.store.existing(id).answer
    fact = next((fact for fact in found.facts if fact.id == fact_id), None) if found else None
    if not (found and fact):
        raise NotFoundError("Essa resposta não tem esse número.")
    quotes = quotes_behind(fact, found, service.store)
    return HTMLResponse(html.origin_fragment(fact, quotes), headers=HEADERS)


@cache
def _vega() -> str:
    """Made from the installed vl-convert, in a process of its own, which keeps its memory."""
    code = (
        "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"
    )
    return subprocess.check_output([sys.executable, "-P", "-c", code]).decode()
