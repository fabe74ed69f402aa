"""From the settings to a sandbox that can run code."""

import logging
import platform
import re
import shlex
import sys
from pathlib import Path

from advisor.domain.program import Program
from advisor.errors import AdvisorError
from advisor.local_programs.download import find_program
from advisor.sandbox.base import Sandbox, SandboxUnavailableError
from advisor.sandbox.bubblewrap import package_folders, visible_paths
from advisor.sandbox.local import LocalSandbox
from advisor.sandbox.report import RunnerNotStartedError
from advisor.sandbox.seccomp import ARCHITECTURES
from advisor.settings import Settings

PROBE_SECONDS = 10


def open_sandbox(settings: Settings) -> Sandbox:
    """Proves that the local one works, and contacts nothing for E2B.

    Raises:
        SandboxUnavailableError: with the reason why no code can run.
    """
    if settings.sandbox == "off":
        raise SandboxUnavailableError("A execução de código está desligada (SANDBOX=off).")
    return _e2b(settings) if settings.sandbox == "e2b" else _local(settings)


def _e2b(settings: Settings) -> Sandbox:
    key = settings.e2b_api_key.get_secret_value().strip() if settings.e2b_api_key else ""
    if not key:
        raise SandboxUnavailableError("Falta a chave de API em E2B_API_KEY.")
    if not re.fullmatch(r"[!-~]+", key):
        raise SandboxUnavailableError("E2B_API_KEY tem caracteres inválidos.")

    from advisor.sandbox.e2b import E2BSandbox

    return E2BSandbox(key)


def _local(settings: Settings) -> Sandbox:
    if sys.platform != "linux" or platform.machine() not in ARCHITECTURES:
        raise SandboxUnavailableError(
            "O sandbox local exige Linux em x86-64 ou ARM64. Use SANDBOX=e2b."
        )
    for private in (Path(".env").resolve(), settings.advisor_home):
        if any(private.is_relative_to(path.resolve()) for path in visible_paths()):
            raise SandboxUnavailableError(
                f"{private} fica em uma pasta de programas, que o código gerado pode ler."
            )
    try:
        sandbox = LocalSandbox(find_program("bwrap", "bubblewrap >=0.11,<1"))
    except (AdvisorError, OSError) as error:
        raise SandboxUnavailableError(str(error)) from error
    # Under root the code runs as another user, who may be unable to read the packages.
    probe = Program(language="shell", text=shlex.join(["ls", *map(str, package_folders())]))
    try:
        fault = sandbox.run(probe, {}, {}, PROBE_SECONDS).detail
    except (RunnerNotStartedError, OSError) as error:
        fault = str(error)
    if fault:
        raise SandboxUnavailableError(f"O bubblewrap não funciona nesta máquina: {fault}")
    return sandbox


def sandbox_if_any(settings: Settings) -> Sandbox | None:
    try:
        return open_sandbox(settings)
    except SandboxUnavailableError as error:
        if settings.sandbox != "off":
            logging.getLogger(__name__).warning("Generated code is off: %s", error)
        return None
