"""Generated requests against the real service."""

import subprocess
import sys
from pathlib import Path

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


def test_schemathesis_finds_no_5xx_and_no_reply_outside_the_schema(deploy, tmp_path):
    with deploy() as server:
        options = [
            f"--checks={CHECKS}",
            "--phases=examples,fuzzing",
            "--max-examples=6",
            "--seed=1",
        ]
        program = Path(sys.executable).with_name("schemathesis")
        run = subprocess.run(
            [program, "run", f"{server.url}/openapi.json", *options],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert run.returncode == 0, run.stdout
