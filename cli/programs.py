"""Finds the programs that the product runs, fetching them once into the user's cache."""

import shutil
import sys
from pathlib import Path

from platformdirs import user_cache_path

from advisor.errors import AdvisorError
from advisor.locks import locked

TEMPORAL_PACKAGE = "temporalio-cli >=1.7,<2"


async def temporal_binary() -> Path:
    if on_path := shutil.which("temporal"):
        return Path(on_path)
    cache = user_cache_path("forex-advisor")
    # Linked only after a whole download, so an interrupted one is never taken for the program.
    link = cache / "temporal"
    with locked(cache / "download.lock"):
        if not link.exists():
            print("Baixando o servidor Temporal (só na primeira vez)...", file=sys.stderr)
            try:
                binary = await _from_conda_forge(cache) or await _from_sdk(cache / "sdk")
            except Exception as error:
                raise AdvisorError(
                    f"Não foi possível baixar o Temporal ({error}). Ponha o programa `temporal` "
                    "no PATH ou defina TEMPORAL_ADDRESS."
                ) from error
            link.unlink(missing_ok=True)
            link.symlink_to(binary)
    return link


async def _from_conda_forge(cache: Path) -> Path | None:
    """None where conda-forge has no build for this platform."""
    import rattler
    from rattler.exceptions import SolverError

    prefix = cache / "conda"
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        records = await rattler.solve(
            ["conda-forge"], [TEMPORAL_PACKAGE], virtual_packages=rattler.VirtualPackage.detect()
        )
    except SolverError:
        return None
    await rattler.install(records, target_prefix=prefix, show_progress=False)
    return prefix / "bin" / "temporal"


async def _from_sdk(folder: Path) -> Path:
    from temporalio.testing import WorkflowEnvironment

    # The SDK downloads its binary only as a part of starting a server.
    folder.mkdir(exist_ok=True)
    environment = await WorkflowEnvironment.start_local(download_dest_dir=str(folder))
    await environment.shutdown()
    return max(folder.glob("temporal*"), key=lambda path: path.stat().st_mtime)
