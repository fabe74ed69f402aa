"""The `mcp` command: the MCP server on standard input and output, with a worker of its own."""

from mcp.server.stdio import stdio_server

from advisor.settings import Settings
from advisor.tools.toolbox import open_toolbox
from api.mcp_server import mcp_server
from cli.logs import start_logging
from cli.runner import open_runner


async def serve_stdio(settings: Settings) -> None:
    start_logging(settings.advisor_home / "advisor.log")
    with open_toolbox(settings) as toolbox:
        async with open_runner(toolbox) as runner, stdio_server() as (reader, writer):
            server = mcp_server(toolbox, runner.analyse)
            await server.run(reader, writer, server.create_initialization_options())
