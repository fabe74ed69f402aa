import base64
import io
import json

import pytest
from PIL import Image, PngImagePlugin

from advisor.sandbox.report import read_report
from advisor.sandbox.runner import STARTED


def report(*results, stdout=""):
    lines = [{"failure": None, "stdout": stdout, "stderr": ""}, *results]
    return STARTED + "".join(json.dumps(line) + "\n" for line in lines).encode()


def fact(**fields):
    return ["facts", {"name": "a", "label": "A", "value": 1.0, **fields}]


def table(rows, width=1):
    return ["tables", {"title": "T", "columns": [{"title": "c"}] * width, "rows": rows}]


def image(content):
    return ["images", {"title": "I", "png": base64.b64encode(content).decode()}]


def picture(size=(2, 2), kind="PNG", **options):
    Image.new("1", size).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("results", "detail"),
    [
        ([fact(name="Média")], "facts.0.name"),
        ([fact(name="a\n")], "facts.0.name"),
        ([fact(value=float("nan"))], "número finito"),
        ([fact(value=1e15)], "número finito"),
        ([fact(value="1")], "número finito"),
        ([fact(unit="reais")], "três letras"),
        ([fact(label="x" * 121)], "120 caracteres"),
        ([fact(label="\x1b[2J")], "controle"),
        ([fact(decimals=9)], "0 a 8"),
        ([fact(start="2024-02-01", end="2024-01-01")], "posterior"),
        ([fact(), fact()], "repetido: a"),
        ([fact(name=f"a{n}") for n in range(41)], "40 fatos"),
        ([fact()] * 1000, "resultados demais"),
        ([table([[1, 2]])], "uma célula por coluna"),
        ([table([[1]] * 41)], "40 linhas"),
        ([table([[float("inf")]])], "números finitos"),
        ([table([["x" * 61]])], "60 caracteres"),
        ([table([[[1]]])], "tables.0.rows"),
        ([table([[1] * 3] * 30, width=3)] * 2, "180 células"),
        ([image(b"garbage")], "PNG válido"),
        ([image(picture(kind="GIF"))], "PNG válido"),
        ([image(picture((3000, 3000)))], "pixels"),
        ([image(picture())] * 4, "3 imagens"),
        ([["images", {"title": "I", "png": 1}]], "PNG válido"),
        ([["stdout", {}]], "apenas com fact"),
        ([None], "apenas com fact"),
    ],
)
def test_a_result_out_of_bounds_is_invalid(results, detail):
    execution = read_report(report(*results), 1)
    assert execution.failure == "invalid" and detail in execution.detail
    assert not (execution.facts or execution.tables or execution.images)


@pytest.mark.parametrize(
    "garbage", [b"\xff\0", b"[" * 100_000, b'{"failure": "x"}'], ids=["bytes", "nested", "kind"]
)
def test_a_garbled_report_is_invalid(garbage):
    assert read_report(STARTED + garbage, 1).failure == "invalid"


def test_an_image_keeps_only_its_pixels():
    notes = PngImagePlugin.PngInfo()
    notes.add_text("note", "hidden")
    (kept,) = read_report(report(image(picture(pnginfo=notes) + b"hidden")), 1).images
    assert b"hidden" not in kept.png
    assert Image.open(io.BytesIO(kept.png)).size == (2, 2)


def test_printed_text_loses_its_control_characters():
    assert read_report(report(stdout="a\x1b\0\u202e\nção"), 1).stdout == "a\nção"
