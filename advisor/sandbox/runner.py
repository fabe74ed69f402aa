"""The only file that goes into a sandbox: runs the job on stdin and reports on stdout.

The report is the STARTED line, a JSON line on how the code ended, and a JSON line per result.
The code can tamper with all but the first, so the host validates them. This file imports nothing
from the project, and pandas only for Python code.
"""

import base64
import csv
import io
import json
import math
import numbers
import os
import random
import re
import resource
import selectors
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from datetime import date
from pathlib import Path
from typing import Any

STARTED = b"runner started\n"
HERE = Path(__file__).parent
CODE_FILE = "<código>"
TAIL_BYTES = 4000
# Above the ids that Linux distributions give to accounts and containers.
UNUSED_IDS = range(0x7000_0000, 0x7FFE_0000)
SYMPTOMS = {
    "memory": "MemoryError|Cannot allocate memory|cannot allocate|memory exhausted|out of memory",
    "processes": "Resource temporarily unavailable|can't start new thread|Cannot fork",
    "disk": "No space left on device|File too large|File size limit exceeded",
}


def fact(
    name: str,
    value: float,
    label: str,
    unit: str = "",
    change: bool = False,
    decimals: int | None = None,
    start: object = None,
    end: object = None,
) -> None:
    style = {"unit": unit, "change": change, "decimals": decimals}
    # A pandas period, such as a month, stands for its first or last day.
    start, end = getattr(start, "start_time", start), getattr(end, "end_time", end)
    period = {"start": _day(start), "end": _day(end)}
    _report("facts", name=name, value=float(value), label=label, **style, **period)


def table(
    title: str,
    frame_or_series: Any,
    unit: str | dict[Any, str] = "",
    change: bool | list[Any] = False,
    decimals: int | dict[Any, int] | None = None,
) -> None:
    import pandas as pd

    frame = pd.DataFrame(frame_or_series)
    index = frame.index
    if isinstance(frame_or_series, pd.Series) and frame_or_series.name is None:
        frame.columns = pd.Index(["valor"])
    columns: list[dict[str, Any]] = [
        {
            "title": " ".join(map(str, name)) if isinstance(name, tuple) else str(name),
            "unit": unit.get(name, "") if isinstance(unit, dict) else unit,
            "change": name in change if isinstance(change, list | tuple | set) else change,
            "decimals": decimals.get(name) if isinstance(decimals, dict) else decimals,
        }
        for name in frame.columns
    ]
    rows = [[_cell(value) for value in row] for row in frame.itertuples(index=False)]
    if any(index.names) or set(index) != set(range(len(index))):
        columns = [{"title": str(name or "")} for name in index.names] + columns
        for row, keys in zip(rows, index.to_frame().itertuples(index=False), strict=True):
            # A year or a weekday's number names a row; it measures nothing.
            row[:0] = [str(key) if pd.api.types.is_integer(key) else _cell(key) for key in keys]
    _report("tables", title=title, columns=columns, rows=rows)


def image(title: str, figure: Any = None) -> None:
    from matplotlib import pyplot

    if figure is None and not pyplot.get_fignums():
        raise ValueError("não há figura: desenhe antes de chamar image()")
    # What pandas' plot() returns is the axes, which know their figure.
    figure = pyplot.gcf() if figure is None else figure.figure
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110, bbox_inches="tight")
    pyplot.close(figure)
    _report("images", title=title, png=base64.b64encode(png.getvalue()).decode())


def _day(value: object) -> str | None:
    return None if value is None else str(value)[:10]


def _cell(value: Any) -> float | str | None:
    import pandas as pd

    if pd.isna(value):
        return None
    if pd.api.types.is_bool(value):
        return "sim" if value else "não"
    if isinstance(value, numbers.Real):
        return float(value)
    return _day(value) if isinstance(value, date) else str(value)


def _report(kind: str, **fields: object) -> None:
    line = json.dumps([kind, fields], default=lambda scalar: scalar.item())
    with (HERE / "results").open("a") as results:
        results.write(line + "\n")


def _fact_command(name: str, value: str, label: str, unit: str = "") -> None:
    fact(name, float(value), label, unit)


def _table_command(title: str, path: str, unit: str = "") -> None:
    """The first column names the rows, and the others hold the values."""
    (first, *others), *rows = filter(None, csv.reader(Path(path).read_text().splitlines()))
    columns = [{"title": first}] + [{"title": name, "unit": unit} for name in others]
    cells = [[key, *map(_parsed, values)] for key, *values in rows]
    _report("tables", title=title, columns=columns, rows=cells)


def _image_command(title: str, path: str) -> None:
    _report("images", title=title, png=base64.b64encode(Path(path).read_bytes()).decode())


def _parsed(text: str) -> float | str | None:
    try:
        return None if math.isnan(number := float(text)) else number
    except ValueError:
        return text or None


COMMANDS: dict[str, Any] = {"fact": _fact_command, "table": _table_command, "image": _image_command}


def _run_python() -> None:
    import linecache

    import numpy as np
    import pandas as pd

    job = json.loads((HERE / "job").read_text())
    data = {
        asset: pd.DataFrame(
            frame["columns"], index=pd.DatetimeIndex(frame["dates"], name="date"), dtype=float
        )
        for asset, frame in job["frames"].items()
    }
    scope = {"__name__": "__main__", "pd": pd, "np": np, "fact": fact, "table": table}
    scope.update(image=image, data=data, df=next(iter(data.values()), None), values=job["values"])
    code = job["code"]
    linecache.cache[CODE_FILE] = (len(code), None, code.splitlines(keepends=True), CODE_FILE)
    try:
        exec(compile(code, CODE_FILE, "exec"), scope)
    except Exception as error:
        # Frames inside libraries would crowd out the lines that the model can repair.
        own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == CODE_FILE]
        cause = "".join(traceback.format_exception_only(error))[:1000]
        sys.exit("".join(traceback.format_list(own[-5:])) + cause)


def _prepare_shell(job: dict[str, Any], tools: Path) -> list[str]:
    Path("data").mkdir()
    for asset, frame in job["frames"].items():
        columns = [["" if math.isnan(x) else x for x in xs] for xs in frame["columns"].values()]
        rows = zip(frame["dates"], *columns, strict=True)
        name = re.sub(r"[^\w.]", "-", asset)
        _write_csv(Path(f"data/{name}.csv"), [["date", *frame["columns"]], *rows])
    _write_csv(Path("values.csv"), [["name", "value"], *job["values"].items()])
    scripts = {name: [sys.executable, "-S", str(tools / "runner.py"), name] for name in COMMANDS}
    scripts["python"] = scripts["python3"] = [sys.executable]
    for name, command in scripts.items():
        (tools / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (tools / name).chmod(0o755)
    (tools / "bashrc").write_text("""trap 'echo "linha $LINENO: $BASH_COMMAND" >&2' ERR""")
    Path("code.sh").write_text(job["code"], errors="replace")
    return [shutil.which("bash") or "/bin/sh", "-e", "code.sh"]


def _write_csv(path: Path, rows: list[Any]) -> None:
    with path.open("w") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def _restrict(rlimits: dict[str, int]) -> None:
    if os.getuid() == 0:
        # Root is exempt from the limit on processes. An id of its own keeps each run's count apart.
        nobody = random.choice(UNUSED_IDS)
        os.setgroups([])
        os.setgid(nobody)
        os.setuid(nobody)
    for name, wanted in rlimits.items():
        kind = getattr(resource, f"RLIMIT_{name}")
        _, ceiling = resource.getrlimit(kind)
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))


def _environment(tools: Path) -> dict[str, str]:
    return {
        "PATH": f"{tools}:/usr/bin:/bin",
        "HOME": str(tools.parent),
        "LANG": "C.UTF-8",
        "BASH_ENV": str(tools / "bashrc"),
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        "PYTHONUNBUFFERED": "1",
        "MPLBACKEND": "Agg",
        # A thread per core would use up the limits of a large machine on import.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
    }


def _follow(child: "subprocess.Popen[bytes]", job: dict[str, Any]) -> dict[str, str | None]:
    """Waits for the code to end or pass a limit, keeping the end of what it prints."""
    deadline = time.monotonic() + job["timeout"]
    tails, printed, failure = {"stdout": b"", "stderr": b""}, 0, None
    pipes = selectors.DefaultSelector()
    for name in tails:
        pipes.register(getattr(child, name), selectors.EVENT_READ, name)
    while not failure:
        ended = child.poll() is not None
        ready = pipes.select(0 if ended else 0.01)
        if ended and not ready:
            break
        for pipe, _ in ready:
            if not (chunk := os.read(pipe.fd, 65536)):
                pipes.unregister(pipe.fileobj)
            tails[pipe.data] = (tails[pipe.data] + chunk)[-TAIL_BYTES:]
            printed += len(chunk)
        if printed > job["output_bytes"]:
            failure = "output"
        elif time.monotonic() > deadline:
            failure = "timeout"
    child.kill()
    stdout, stderr = (tail.decode(errors="replace").rstrip() for tail in tails.values())
    if not failure and child.returncode:
        failure = next((k for k, sign in SYMPTOMS.items() if re.search(sign, stderr)), "error")
        stderr += f"\n(status de saída {child.returncode})"
    return {"failure": failure, "stdout": stdout, "stderr": stderr}


def _supervise() -> None:
    job, source = json.load(sys.stdin), Path(__file__).read_bytes()
    _restrict(job["rlimits"])
    os.chdir(tempfile.mkdtemp(dir="/tmp"))
    tools = Path(".tools").resolve()
    tools.mkdir()
    (tools / "runner.py").write_bytes(source)
    if job["language"] == "shell":
        command = _prepare_shell(job, tools)
    else:
        (tools / "job").write_text(json.dumps(job))
        command = [sys.executable, str(tools / "runner.py"), "python"]
    # Opened before the code runs, so that a link or FIFO put in its place is never followed.
    with (tools / "results").open("w+b") as results:
        os.write(1, STARTED)
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=_environment(tools),
        )
        ending = _follow(child, job)
        reported = b"" if ending["failure"] else results.read(job["report_bytes"] + 1)
    sys.stdout.buffer.write(json.dumps(ending).encode() + b"\n" + reported)


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            _supervise()
        case ["python"]:
            _run_python()
        case [name, *arguments]:
            try:
                COMMANDS[name](*arguments)
            except (TypeError, ValueError, OSError) as error:
                sys.exit(f"{name}: {error}")
