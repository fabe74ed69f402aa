"""The numbers that generated code typed. They come from the model, so they are its assumptions."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from advisor.answers.labels import is_harmless
from advisor.domain.program import Program
from advisor.portuguese.figures import find_figures
from advisor.portuguese.text import fold

# Those of any percentage.
_NEUTRAL = {0, 1, 100}
# As an argument or in a comparison, such a number picks a day, a month or some rows.
LARGEST_POSITION = 31
MAX_NAME_LENGTH = 30
_PRESENTATION = re.compile(r"^(?:plt|ax\w*|fig\w*)\b|\.plot\b|^round$|\.round$")
_IN_TEXT = re.compile(r"(?:\b([A-Za-z_]\w*)=)?(?<![\w.$])(\d+\.\d+|(?<==)\d+)")
_NUMERAL = re.compile(r"-?\d+[.,]\d+")


def constants(program: Program, question: str = "") -> list[str]:
    """Each as "ipca = 4,83", or as its value where it has no name. The user's own are left out."""
    given = {each.value for figure in find_figures(fold(question)) for each in figure.readings}
    found = [(name, float(value)) for name, value in _IN_TEXT.findall(program.text)]
    if program.language == "python":
        # E2B's Python may be another than ours.
        with suppress(SyntaxError, RecursionError):
            found = list(_typed(ast.parse(program.text), "", is_a_position=False))
    shown = [_shown(name, value) for name, value in found if abs(value) not in _NEUTRAL | given]
    return list(dict.fromkeys(shown))


def _typed(node: ast.AST, name: str, *, is_a_position: bool) -> Iterator[tuple[str, float]]:
    match node:
        case ast.Constant(value=int(value) | float(value)):
            if not (is_a_position and isinstance(value, int) and value <= LARGEST_POSITION):
                yield name, value
        case ast.Constant(value=str(text)) if _NUMERAL.fullmatch(text):
            yield name, float(text.replace(",", "."))
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant() as operand):
            yield from ((n, -v) for n, v in _typed(operand, name, is_a_position=is_a_position))
        case ast.Assign(targets=[ast.Name(id=target)], value=value):
            yield from _typed(value, target, is_a_position=False)
        case ast.Dict(values=items) | ast.List(elts=items) | ast.Tuple(elts=items):
            for item in items:
                yield from _typed(item, name, is_a_position=is_a_position)
        case ast.Call(func=called) if _PRESENTATION.search(ast.unparse(called)):
            for part in [called, *node.args[:1]]:
                yield from _typed(part, "", is_a_position=True)
        case _:
            picks = isinstance(
                node, ast.Call | ast.keyword | ast.Compare | ast.Subscript | ast.Slice
            )
            for child in ast.iter_child_nodes(node):
                yield from _typed(child, "", is_a_position=picks)


def _shown(name: str, value: float) -> str:
    typed = repr(value).removesuffix(".0").replace(".", ",")
    name = name.replace("_", " ").strip()
    is_fit = 0 < len(name) <= MAX_NAME_LENGTH and is_harmless(name, "")
    return f"{name} = {typed}" if is_fit else typed
