"""The sample book, which is also the template to fill in."""

from importlib.resources import files


def template() -> bytes:
    """With the mark by which Excel knows UTF-8."""
    return files(__package__).joinpath("sample.csv").read_text("utf-8").encode("utf-8-sig")
