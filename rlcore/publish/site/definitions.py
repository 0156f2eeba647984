"""Cuts definitions out of Python files, without importing them."""

import ast
from functools import cache
from pathlib import Path


@cache
def parsed(file: Path) -> tuple[list[str], list[ast.stmt]]:
    """Its lines and its statements."""
    text = file.read_text("utf-8")
    return text.split("\n"), ast.parse(text).body


def _assigned(node: ast.stmt) -> set[str]:
    targets = [node.target] if isinstance(node, ast.AnnAssign) else getattr(node, "targets", [])
    return {one.id for target in targets for one in ast.walk(target) if isinstance(one, ast.Name)}


def _source(lines: list[str], node: ast.stmt) -> str:
    first = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
    return "\n".join(lines[first - 1 : node.end_lineno])


def assignment(file: Path, name: str) -> str | None:
    """The statement that gives a constant or a type alias its value, with the comment above it."""
    lines, body = parsed(file)
    for node in body:
        if name in _assigned(node):
            above = lines[node.lineno - 2]
            return f"{above}\n" * above.startswith("#") + _source(lines, node)
    return None


def functions_with_helpers(file: Path, *wanted: str) -> str:
    """These functions, and then those in the same file that they call."""
    lines, body = parsed(file)
    functions = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    names = list(wanted)
    for caller in names:
        used = (one.id for one in ast.walk(functions[caller]) if isinstance(one, ast.Name))
        names += [one for one in dict.fromkeys(used) if one in functions and one not in names]
    return "\n\n\n".join(_source(lines, functions[one]) for one in names)
