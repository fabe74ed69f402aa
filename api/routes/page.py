"""The web page's files and its session. The `page` routes are no part of the public API."""

import asyncio
import subprocess
import sys
from functools import cache
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from advisor.errors import NotFoundError
from api.page_files import FOLDER, HEADERS
from api.service import Served
from api.sessions import COOKIE, SESSION_SECONDS

router = APIRouter()

_STATIC = {path.name: path for path in (FOLDER / "static").iterdir()}
_making_vega = asyncio.Lock()


@router.get("/")
async def page(request: Request, service: Served) -> Response:
    is_locked = service.settings.auth_secret and not await service.sessions.is_signed_in(request)
    return FileResponse(FOLDER / ("login.html" if is_locked else "index.html"), headers=HEADERS)


@router.get("/static/vega.js")
async def chart_library() -> Response:
    # The first request makes it, and the others wait for that one.
    async with _making_vega:
        library = await asyncio.to_thread(_vega)
    headers = HEADERS | {"Cache-Control": "max-age=86400"}
    return Response(library, media_type="text/javascript", headers=headers)


@router.get("/static/{name}")
async def static_file(name: str) -> Response:
    if name not in _STATIC:
        raise NotFoundError("Não existe esse arquivo.")
    return FileResponse(_STATIC[name], headers=HEADERS | {"Cache-Control": "no-cache"})


@router.post("/ui/session", status_code=204)
async def sign_in(request: Request, response: Response, service: Served) -> None:
    """Like every route it needs the secret, which it trades for a cookie."""
    if service.settings.auth_secret:
        token = service.sessions.new_token()
        is_secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, token, SESSION_SECONDS, httponly=True, secure=is_secure)


@router.delete("/ui/session", status_code=204)
async def sign_out(request: Request, response: Response, service: Served) -> None:
    await asyncio.to_thread(service.sessions.end, request)
    response.delete_cookie(COOKIE)


@router.get("/ui/state")
async def state(service: Served) -> dict[str, Any]:
    settings = service.settings
    return {
        "models": settings.language_models,
        "live_data": settings.live_data,
        "guarded": bool(settings.auth_secret),
    }


@cache
def _vega() -> str:
    """Made from the installed vl-convert, in a process of its own, which keeps its memory."""
    code = (
        "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"
    )
    return subprocess.check_output([sys.executable, "-P", "-c", code]).decode()
