from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.routing import Route

from api.access import Access
from api.errors import RESPONSES, handle_errors
from api.mcp_server import mcp_server
from api.routes import (
    analyses,
    assistants,
    books,
    chat,
    invocations,
    monitoring,
    page,
    page_conversations,
    page_overviews,
    prices_and_news,
    reports,
    schedules,
)
from api.service import Service

# Only declares the scheme to OpenAPI; `Access` enforces it.
_BEARER = Depends(HTTPBearer(auto_error=False, description="AUTH_SECRET, if the server has one."))
_PUBLIC = (
    analyses,
    schedules,
    prices_and_news,
    books,
    reports,
    assistants,
    invocations,
    monitoring,
)


def create_app(service: Service) -> FastAPI:
    # Stateless, so that any process can answer any call. `Access` checks Host and Origin.
    mcp = StreamableHTTPSessionManager(
        mcp_server(service.settings, service.executor, service.runs.analyse),
        stateless=True,
        json_response=True,
    )
    app: FastAPI = FastAPIOffline(
        title="Forex Advisor",
        summary="Research on exchange rates, in which every number is computed and traceable.",
        version=version("forex-advisor"),
        redoc_url=None,
        lifespan=lambda _: mcp.run(),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    for routes in _PUBLIC:
        app.include_router(routes.router, responses=RESPONSES, dependencies=[_BEARER])
    app.include_router(chat.router)
    for routes in (page, page_conversations, page_overviews):
        app.include_router(routes.router, include_in_schema=False)
    app.router.routes.append(Route("/mcp", StreamableHTTPASGIApp(mcp)))
    handle_errors(app)
    app.add_middleware(Access, settings=service.settings, sessions=service.sessions)
    return app
