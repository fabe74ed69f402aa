"""The `mcp` command: the MCP server on standard input and output, with a worker of its own."""

from mcp.server.stdio import stdio_server

from advisor.settings import load_settings
from advisor.wiring import open_services
from api.mcp_server import mcp_server
from cli.logs import start_logging
from cli.runner import open_runner


async def serve_stdio() -> None:
    settings = load_settings()
    start_logging(settings.advisor_home / "advisor.log")
    with open_services(settings) as services:
        async with open_runner(services) as runner, stdio_server() as (reader, writer):
            server = mcp_server(settings, services.executor, runner.analyse)
            await server.run(reader, writer, server.create_initialization_options())
