"""Finds the programs that the product runs, fetching them once into the user's cache."""

import asyncio
import shutil
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_cache_path

from advisor.errors import AdvisorError
from advisor.locks import locked

Download = Callable[[Path], Awaitable[Path]]


def find_program(name: str, package: str, otherwise: Download | None = None) -> Path:
    """From PATH, the cache, conda-forge's `package`, or `otherwise` where that has no build."""
    if on_path := shutil.which(name):
        return Path(on_path)
    cache = user_cache_path("forex-advisor")
    # Linked only after a whole download, so an interrupted one is never taken for the program.
    link = cache / name
    with locked(cache / "download.lock"):
        if not link.exists():
            print(f"Baixando o programa {name} (só na primeira vez)...", file=sys.stderr)
            download = _download(name, package, cache / f"{name}-files", otherwise)
            try:
                # In a thread, since the caller's may already run an event loop.
                with ThreadPoolExecutor(1) as thread:
                    binary = thread.submit(asyncio.run, download).result()
            except Exception as error:
                raise AdvisorError(
                    f"Não foi possível baixar o programa `{name}` ({error}). Ponha-o no PATH."
                ) from error
            link.unlink(missing_ok=True)
            link.symlink_to(binary)
    return link


async def _download(name: str, package: str, folder: Path, otherwise: Download | None) -> Path:
    import rattler
    from rattler.exceptions import SolverError

    shutil.rmtree(folder, ignore_errors=True)
    try:
        records = await rattler.solve(
            ["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect()
        )
    except SolverError:
        if not otherwise:
            raise
        return await otherwise(folder)
    await rattler.install(records, target_prefix=folder, show_progress=False)
    return folder / "bin" / name
