"""Settings checked against a model, with one message that a person can act on."""

import re
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from rlcore.errors import InputError, suggest
from rlcore.validation.models import FOLDER
from rlcore.validation.yaml_files import DECIMAL_COMMA

M = TypeVar("M", bound=BaseModel)

EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "text",
    "path": "the path of a file",
    "list": "a list, as in [a, b]",
    "tuple": "a list, as in [a, b]",
    "dict": "a mapping, as in {key: value}",
    "model": "a mapping, as in {key: value}",
}
BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


def validate(model_class: type[M], data: Any, source: str, folder: Path) -> M:
    """`source` names the file in messages, and relative paths start at `folder`."""
    try:
        return _validated(model_class, data, folder)
    except ValidationError as error:
        raise InputError(f"{source}: {_explain(error.errors(include_url=False), data)}") from None


def complaint(model_class: type[M], data: Any, folder: Path, keys: Container[str]) -> str | None:
    """What is wrong under these keys of the data, if anything."""
    try:
        _validated(model_class, data, folder)
    except ValidationError as error:
        errors = error.errors(include_url=False)
        if errors := [one for one in errors if (path := _path(one, data)) and path[0] in keys]:
            return _explain(errors, data)
    return None


def _validated(model_class: type[M], data: Any, folder: Path) -> M:
    token = FOLDER.set(folder)
    try:
        return model_class.model_validate(data)
    finally:
        FOLDER.reset(token)


def _explain(errors: list[ErrorDetails], data: Any) -> str:
    """Each member of a union complains: report the one that got furthest into the first faulty value."""
    located = [(_path(error, data), error) for error in errors]
    first = located[0][0]
    related = [(path, error) for path, error in located if path[: len(first)] == first]
    path, error = max(related, key=lambda item: (len(item[0]), _insight(item[1])))
    rivals = [other for place, other in related if place == path]
    message = _message(error, rivals, in_list=bool(path) and isinstance(path[-1], int)).strip()
    where = "".join(f"[{part}]" if type(part) is int else f".{part}" for part in path).removeprefix(".")
    ended = message.endswith((".", "?")) or "\n" in message  # a second line quotes the user's code
    return f"{where}{': ' if where else ''}{message}{'' if ended else '.'}"


def _path(error: ErrorDetails, data: Any) -> tuple[int | str, ...]:
    """The steps of pydantic's location that the user wrote: no union tags, no index into a lone value."""
    path: list[int | str] = []
    for part in error["loc"]:
        if isinstance(data, Mapping) and part in data:
            path.append(str(part))
        elif isinstance(data, list | tuple) and isinstance(part, int) and part < len(data):
            path.append(part)
        else:
            continue
        data = data[part]
    if error["type"] == "unknown_key":
        path.append(error["ctx"]["key"])
    elif error["type"] == "missing":
        path.append(error["loc"][-1])
    return tuple(path)


def _insight(error: ErrorDetails) -> int:
    """A complaint about a value's type says less than one about the value."""
    kind = error["type"]
    if kind == "literal_error":
        return 2 if isinstance(error["input"], str) and not _has_comma(error["input"]) else 0
    return 0 if kind == "unknown_key" else 1 if kind.endswith(("_type", "_parsing")) else 3


def _message(error: ErrorDetails, rivals: list[ErrorDetails], in_list: bool) -> str:
    kind, value, context = error["type"], error["input"], error.get("ctx", {})
    if kind == "unknown_key":
        key = context["key"]
        if key.isdigit() and value.get(key, key) is None:
            return f"',{key}' {DECIMAL_COMMA}"
        if ":" in key:
            return "unknown key. Put a space after the colon."
        known = [name for rival in rivals for name in rival.get("ctx", {}).get("known", ())]
        return f"unknown key. {suggest(key, dict.fromkeys(known))}"
    if kind == "missing":
        return "this key is missing. Add it."
    if kind in ("value_error", "assertion_error"):
        return str(context["error"])
    if kind == "union_tag_not_found" and "(" not in context["discriminator"]:
        return f"the key {context['discriminator']} is missing. Add it."
    if kind == "union_tag_invalid":
        return f"'{context['tag']}' is unknown. {suggest(context['tag'], _quoted(context['expected_tags']))}"
    if value is None:
        return "there is no value. Give one, or remove the key."
    if bound := next((name for name in BOUNDS if name in context), None):
        limit = context[bound]
        return (
            f"must be {BOUNDS[bound]} {int(limit) if limit == int(limit) else limit:,}, not {_shown(value)}."
        )
    if kind == "int_parsing_size":
        return "this number is too large. Give a smaller one."
    if kind in ("too_short", "too_long"):
        side, size = (
            ("least", context["min_length"]) if kind == "too_short" else ("most", context["max_length"])
        )
        return (
            f"give at {side} {size:,} {'entry' if size == 1 else 'entries'}, not {context['actual_length']}."
        )
    expected = _expected(error)
    if not expected:
        return error["msg"][0].lower() + error["msg"][1:]
    if isinstance(value, list) and not kind.startswith(("dict", "model")):
        if in_list:
            return "a list stands inside a list. Remove the inner brackets."
        return "this setting cannot be swept, so it takes no list. Give one value."
    if kind.startswith(("int", "float")) and _has_comma(value):
        return (
            f"{_shown(value)} has a comma. Write a decimal comma as a point (0.1), thousands without a "
            "separator (1000), and a list in brackets ([1, 2])."
        )
    options = list(dict.fromkeys(filter(None, map(_expected, rivals))))
    if kind == "literal_error" and isinstance(value, str) and (words := _quoted(" ".join(options))):
        advice = suggest(value, words)
        if len(options) == 1 or advice.endswith("?"):
            return f"{_shown(value)} is unknown. {advice}"
    return f"must be {', or '.join(options)}, not {_shown(value)}."


def _expected(error: ErrorDetails) -> str | None:
    if error["type"] == "literal_error":
        return error["ctx"]["expected"]
    if error["type"].endswith(("_type", "_parsing", "_from_float", "_number")):
        return EXPECTED.get(error["type"].split("_")[0])
    return None


def _has_comma(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[-+]?[\d.]*,[-+\d,. eE]*", value))


def _quoted(text: str) -> list[str]:
    return re.findall(r"'([^']*)'", text)


def _shown(value: Any) -> str:
    if isinstance(value, Mapping | list):
        return "a list" if isinstance(value, list) else "a mapping"
    if getattr(value, "ndim", 0) or callable(value):
        return f"a {type(value).__name__}"
    text = str(value) if len(str(value)) <= 60 else f"{str(value)[:60]}…"
    return f"'{text}'" if isinstance(value, str) else text
