"""The SDK's own settings, against the real server behind a TLS proxy."""

import asyncio
import ssl
import subprocess
from contextlib import suppress

import pytest
from google.protobuf.duration_pb2 import Duration
from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest
from temporalio.service import RPCError

from advisor.errors import AdvisorError
from advisor.settings import Settings
from advisor.wiring import open_services
from cli.runner import open_runner
from cli.temporal_client import temporal_client
from tests.support.released_home import eventually

KEY = "chave-do-temporal"


@pytest.fixture
async def guarded(temporal, tmp_path, monkeypatch):
    """Settings for a server that speaks only TLS. Its certificate is in `cert.pem`."""
    monkeypatch.chdir(tmp_path)
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
    extensions = "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
    subprocess.run(
        ["openssl", *request.split(), *extensions.split()], check=True, capture_output=True
    )
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain("cert.pem", "key.pem")
    tls.set_alpn_protocols(["h2"])

    async def pipe(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65_536):
                writer.write(data)
        writer.close()

    async def forward(reader, writer):
        host, port = temporal.service_client.config.target_host.split(":")
        replies, requests = await asyncio.open_connection(host, port)
        await asyncio.gather(pipe(reader, requests), pipe(replies, writer))

    proxy = await asyncio.start_server(forward, "127.0.0.1", 0, ssl=tls)
    yield Settings(temporal_address=f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
    proxy.close()


async def test_a_namespace_tls_and_an_api_key(guarded, temporal, store, tmp_path):
    lines = [
        f"TEMPORAL_API_KEY={KEY}",
        "TEMPORAL_NAMESPACE=mesa",
        "TEMPORAL_TLS_SERVER_NAME=localhost",
    ]
    (tmp_path / ".env").write_text("\n".join(lines))
    with pytest.raises(AdvisorError, match="certificado"):
        await temporal_client(guarded).__aenter__()
    (tmp_path / ".env").write_text("\n".join([*lines, "TEMPORAL_TLS_SERVER_CA_CERT_PATH=cert.pem"]))
    with pytest.raises(AdvisorError, match="namespace mesa"):
        await temporal_client(guarded).__aenter__()

    await temporal.workflow_service.register_namespace(
        RegisterNamespaceRequest(
            namespace="mesa", workflow_execution_retention_period=Duration(seconds=86_400)
        )
    )
    async with open_runner(open_services(guarded, store)) as runner:

        async def analyse():
            # The server's parts learn of a new namespace a few seconds apart.
            with suppress(RPCError):
                return await runner.analyse(guarded.request("Quanto o dólar subiu em 2024?"))

        analysis = await eventually(analyse)
    assert (analysis.status, runner.client.namespace, runner.client.api_key) == (
        "complete",
        "mesa",
        KEY,
    )
