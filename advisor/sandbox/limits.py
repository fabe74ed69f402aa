"""What one run may use, and what its author is told when it uses more."""

from advisor.sandbox.execution import Failure

MB = 2**20
MEMORY_BYTES = 1024 * MB
DISK_BYTES = 64 * MB
FILES = 10_000
OUTPUT_BYTES = 1 * MB
REPORT_BYTES = 5 * MB
TASKS = 32
"""Processes and threads together."""
GRACE_SECONDS = 3
"""How long past the timeout the runner has to report, before it is killed from outside."""


def explain(failure: Failure, timeout: float) -> str:
    return {
        "error": "O código terminou com erro.",
        "timeout": f"O código passou do limite de tempo, de {timeout:g} s.",
        "memory": f"O código passou do limite de memória, de {MEMORY_BYTES // MB} MB.",
        "processes": f"O código passou do limite de {TASKS} processos e threads.",
        "disk": f"O código passou do limite de disco, de {DISK_BYTES // MB} MB e {FILES} arquivos.",
        "output": (
            f"O código passou do limite de saída: {OUTPUT_BYTES // MB} MB de texto impresso "
            f"e {REPORT_BYTES // MB} MB de resultados."
        ),
        "invalid": "O código devolveu um resultado inválido.",
    }[failure]
