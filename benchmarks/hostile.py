"""Small workbooks that ask for much, each given to `prices import` under a cap on its memory."""

import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.hostile import HOSTILE
from tests.support.serving import PROGRAM

CAP = 500 * 1024 * 1024


def _capped() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, env = Path(folder, "hostile.xlsx"), os.environ | {"ADVISOR_HOME": folder}
        command = [*PROGRAM, "prices", "import", str(path), "--asset", "USD/BRL", "--name", "x"]
        files = {"an empty file, to compare": lambda: b"", **HOSTILE}
        for name, make in files.items():
            size, began = path.write_bytes(make()), time.perf_counter()
            done = subprocess.run(
                command, env=env, preexec_fn=_capped, capture_output=True, text=True, check=False
            )
            seconds = time.perf_counter() - began
            print(f"{name} ({size // 1024} KB): {seconds:.1f} s. {done.stderr.strip()[:70]}")


if __name__ == "__main__":
    main()
