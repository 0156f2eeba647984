"""The API reference: a page of autodoc directives for each module that lists its public names.

Signatures and fields are as the source has them. Autodoc would spell out aliases such as Floats and Unit.
"""

import ast
import inspect
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import resolve_name
from itertools import pairwise
from pathlib import Path
from textwrap import indent
from types import ModuleType
from typing import Any

from sphinx.ext.napoleon.docstring import GoogleDocstring

from rlcore.publish.site.definitions import assignment, parsed
from rlcore.publish.site.documents import public_modules
from rlcore.sources.digests import module_file

EXAMPLE = re.compile(r"(?s)\n\n((?:from \S+ import|\w+ =) .*)")  # ends a module's docstring
UNLISTED = "\n   :no-contents-entry:"  # search finds fields; a page's contents would be too long with them


def as_rst(docstring: str) -> str:
    """Docstrings are plain text with `code`. In their equations, * and | and a final _ are no markup."""
    return re.sub(r"(`[^`]*`)|([*|]|_(?!\w))", lambda found: found[1] or f"\\{found[2]}", docstring)


def with_sections(docstring: str) -> str:
    """As reStructuredText, with its Args and Raises as lists."""
    return str(GoogleDocstring(as_rst(docstring)))


def _is_class(value: Any) -> bool:
    return inspect.isclass(value) and value.__module__.startswith("rlcore.")


@cache
def _class_names() -> dict[type, str]:
    """A class that several modules list is described by the first."""
    names: dict[type, str] = {}
    for module in map(import_module, public_modules()):
        for name in filter(lambda name: _is_class(getattr(module, name)), module.__all__):
            names.setdefault(getattr(module, name), f"{module.__name__}.{name}")
    return names


def _annotation(node: ast.expr, scope: ModuleType) -> str:
    """With links to the public classes that it names."""

    def linked(word: re.Match[str]) -> str:
        value = getattr(scope, word[0], None)
        return f"~{_class_names()[value]}" if _is_class(value) and value in _class_names() else word[0]

    return re.sub(r"(?<![\w.'])\w+", linked, ast.unparse(node))


def _signature(function: ast.FunctionDef, scope: ModuleType) -> str:
    function = ast.parse(ast.unparse(function)).body[0]  # type: ignore[assignment]  # a copy
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg) and argument.annotation:
            argument.annotation = ast.Name(_annotation(argument.annotation, scope))
    arguments = re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(function.args))
    returns = function.returns and function.name != "__init__" and _annotation(function.returns, scope)
    return f"({arguments})" + (f" -> {returns}" if returns else "")


def _definition(value: Any) -> tuple[Any, ModuleType]:
    """Of a function or a class, and its module. Overloads come before the function itself."""
    scope = import_module(value.__module__)
    body = parsed(Path(inspect.getfile(scope)))[1]
    return [node for node in body if getattr(node, "name", None) == value.__name__][-1], scope


def _members(definition: ast.ClassDef, scope: ModuleType, name: str) -> Iterator[str]:
    for node, after in pairwise([*definition.body, None]):
        if isinstance(node, ast.AnnAssign) and not (field := ast.unparse(node.target)).startswith("_"):
            default = f"\n   :value: {ast.unparse(node.value)}" if node.value else ""
            kind = f"\n   :type: {_annotation(node.annotation, scope)}"
            yield f".. py:attribute:: {field}{kind}{default}{UNLISTED}"
            if isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant):
                yield indent(as_rst(inspect.cleandoc(str(after.value.value))), "   ")
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            if any("property" in ast.unparse(one) for one in node.decorator_list):
                kind = f"\n   :type: {_annotation(node.returns, scope)}" if node.returns else ""
                yield f".. py:property:: {node.name}{kind}{UNLISTED}"
                yield indent(as_rst(ast.get_docstring(node) or ""), "   ")
            else:
                yield f".. automethod:: {name}.{node.name}{_signature(node, scope)}"


def _class(value: type, module: str, name: str) -> str:
    if (described := _class_names().get(value, f"{module}.{name}")) != f"{module}.{name}":
        return f".. py:class:: {name}\n\n   The same as :class:`{described}`."
    definition, scope = _definition(value)
    made = [_signature(node, scope) for node in definition.body if getattr(node, "name", "") == "__init__"]
    bases = [_class_names()[base] for base in value.__mro__[1:] if base in _class_names()]
    body = [f"Extends :class:`~{base}`." for base in bases[:1]] + [*_members(definition, scope, name)]
    return f".. autoclass:: {name}{''.join(made) or '()'}\n\n" + indent("\n\n".join(body), "   ")


def _constant(module: str, name: str) -> str:
    """Or a type alias, wherever it is imported from. Its definition says more than its value."""
    file = module_file(module)
    assert file
    if found := assignment(file, name):
        return found
    text = (stub if (stub := file.with_suffix(".pyi")).is_file() else file).read_text("utf-8")
    imports = re.findall(r"(?m)^from (\S+) import (\([^)]*\)|.*)", text)
    origin = next(origin for origin, names in imports if name in re.findall(r"\w+", names))
    return _constant(resolve_name(origin, module), name)


def _entry(module: ModuleType, name: str) -> str:
    if _is_class(value := getattr(module, name)):
        return _class(value, module.__name__, name)
    if inspect.isfunction(value):
        return f".. autofunction:: {name}{_signature(*_definition(value))}"
    code = indent(_constant(module.__name__, name), " " * 6)
    return f".. py:data:: {name}\n\n   .. code-block:: python\n\n{code}"


def _section(module: ModuleType, names: list[str], heading: str) -> str:
    """A module's docstring is Markdown. Its functions come first."""
    names = sorted(names, key=lambda name: (not inspect.isfunction(getattr(module, name)), name.lower()))
    entries = "\n\n".join([f".. py:module:: {module.__name__}", *(_entry(module, name) for name in names)])
    docstring = EXAMPLE.sub(r"\n\n```python\n\1\n```", inspect.getdoc(module) or "")
    return f"{heading} {module.__name__}\n\n{docstring}\n\n````{{eval-rst}}\n{entries}\n````\n"


def _page(module: ModuleType) -> str:
    inner = {name: value for name in module.__all__ if inspect.ismodule(value := getattr(module, name))}
    sections = [_section(module, [name for name in module.__all__ if name not in inner], "#")]
    for one in inner.values():
        if one.__name__ not in public_modules():
            defined = (getattr(node, "name", "_") for node in parsed(Path(inspect.getfile(one)))[1])
            sections.append(_section(one, [name for name in defined if not name.startswith("_")], "##"))
    return "\n".join(sections)


def reference_pages() -> dict[str, str]:
    return {f"api/{module}": _page(import_module(module)) for module in public_modules()}
