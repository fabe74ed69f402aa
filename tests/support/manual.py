"""The docs, and the questions that they give as examples."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def examples():
    section = (DOCS / "usage.md").read_text("utf-8").partition("| Kind | Example |\n|---|---|\n")[2]
    return [row.split("|")[2].strip() for row in section.partition("\n\n")[0].splitlines()]
