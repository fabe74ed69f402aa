"""A connection to the configured Temporal server, or else to the embedded one."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from dotenv import dotenv_values
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError

from advisor.errors import BadInputError, UnavailableError
from advisor.local_programs.shared_server import HOST
from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.payloads import Payloads
from cli.temporal_server import embedded_server
from workflows.client import RPC_TIMEOUT, connect


@asynccontextmanager
async def temporal_client(settings: Settings) -> AsyncIterator[tuple[Client, str | None]]:
    """A client of the configured or the embedded server, and the address of its Web UI."""
    stored = Payloads(partial(open_database, settings))
    if settings.temporal_address:
        yield await _outside(settings.temporal_address, stored), settings.temporal_ui_url
        return
    with embedded_server(settings.advisor_home) as ports:
        yield await connect(f"{HOST}:{ports['port']}", stored), f"http://{HOST}:{ports['ui-port']}"


async def _outside(address: str, stored: Payloads) -> Client:
    """Namespace, TLS and API key come from the SDK's own settings, which `.env` may hold too."""
    variables = {
        name: value for name, value in (dotenv_values(".env") | os.environ).items() if value
    }
    try:
        options = dict(ClientConfig.load_client_connect_config(override_env_vars=variables))
    except RuntimeError as error:
        raise BadInputError(f"Configuração do Temporal inválida: {error}") from error
    options.pop("target_host", None)
    client = await connect(address, stored, **options)
    try:
        request = DescribeNamespaceRequest(namespace=client.namespace)
        await client.workflow_service.describe_namespace(request, retry=True, timeout=RPC_TIMEOUT)
    except RPCError as error:
        raise UnavailableError(
            f"O Temporal em {address} recusou o namespace {client.namespace} ({error.status.name})."
        ) from error
    return client
