"""The local Chroma server, shared by the processes of one home."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx2

from advisor.errors import AdvisorError
from advisor.local_programs.shared_server import HOST, Launch, Ports, free_ports, shared_server

START_SECONDS = 30
# A port found free may be taken before the server binds it.
START_ATTEMPTS = 3
# What the `chroma` program runs, without the second that it spends importing the client.
CHROMA = "import sys, chromadb_rust_bindings as chroma; chroma.cli(['chroma', *sys.argv[1:]])"


@contextmanager
def local_chroma(home: Path) -> Iterator[str]:
    """Yield the server's address. Its locks lie outside its data, which users may delete."""
    folder = home / "run" / "chroma"
    with shared_server(folder, partial(_start, home / "chroma", folder / "server.log")) as ports:
        yield f"http://{HOST}:{ports['port']}"


def _start(data: Path, log: Path, launch: Launch, kept: Ports | None) -> None:
    for _ in range(START_ATTEMPTS):
        ports = kept or free_ports("port")
        options = [f"--path={data}", f"--host={HOST}", f"--port={ports['port']}"]
        server = launch([sys.executable, "-P", "-c", CHROMA, "run", *options], ports)
        deadline = time.monotonic() + START_SECONDS / START_ATTEMPTS
        with httpx2.Client(trust_env=False, timeout=1) as client:
            while server.poll() is None and time.monotonic() < deadline:
                with suppress(httpx2.HTTPError):
                    client.get(f"http://{HOST}:{ports['port']}/api/v2/heartbeat").raise_for_status()
                    return
                time.sleep(0.02)
        server.kill()
        server.wait()
    raise AdvisorError(
        f"O servidor Chroma não iniciou; veja {log}. A pasta {data} pode ser apagada: "
        "`forex-advisor news index` a refaz."
    )
