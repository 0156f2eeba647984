"""What a deck's placeholders stand for."""

import csv
import io
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from rlcore.errors import InputError, suggest
from rlcore.plots import captions
from rlcore.publish.metadata import INTERVAL, Checked, read_checked
from rlcore.publish.slides.source import Deck, Placeholder
from rlcore.results.claim_settings import NumberSettings, Selector
from rlcore.results.quantities import read_quantity
from rlcore.results.result import Result
from rlcore.results.selectors import SelectorError, TableLayout, find_column, find_part, find_row
from rlcore.validation.yaml_files import parse_yaml

UNKNOWN = "?"  # stands for the number of a claim that was not tested
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Value:
    text: str = ""
    claim: Checked | None = None
    """The claim that the slide rests on by naming this."""


def _setting(settings: Settings, path: str) -> Any:
    """A list's item goes by its place from 0, and a learner also by its method or label."""
    found: Any = settings
    for key in path.split("."):
        if isinstance(found, list):
            items = {str(place): item for place, item in enumerate(found)} | {"last": (found or [None])[-1]}
            for column in ("method", "label"):
                names = [item.get(column) if isinstance(item, dict) else None for item in found]
                items |= {n: item for n, item in zip(names, found, strict=True) if n and names.count(n) == 1}
            found = items
        if not isinstance(found, Mapping):
            raise InputError(f"{path}: the setting before '{key}' is one value. Remove .{key}.")
        if key not in found:
            raise InputError(f"{path}: there is no setting '{key}'. {suggest(key, found)}")
        found = found[key]
    found = found[0] if isinstance(found, list) and len(found) == 1 else found
    for item in found if isinstance(found, list) else [found]:
        if isinstance(item, Mapping):
            raise InputError(f"{path}: it holds further settings. Add one of: {', '.join(item)}.")
    if found is None:
        raise InputError(f"{path}: the experiment does not set it.")
    return found


def _selector(text: str, settings: Settings) -> Selector:
    """`$path` stands for a setting's value, so that the row follows it."""
    try:
        given = parse_yaml(f"{{{text}}}", "")
    except InputError:
        raise InputError(f"'{text}' is no selector. Write as in method: sarsa, span: last.") from None
    for key, value in given.items():
        if isinstance(value, str) and value.startswith("$"):
            given[key] = _setting(settings, value[1:])
    try:
        return NumberSettings(of=given).of
    except ValueError as error:
        raise InputError(f"{error.errors()[0]['ctx']['error']}.") from None  # type: ignore[attr-defined]


def _formatted(number: Any, format: str) -> str:
    if isinstance(number, bool) or not isinstance(number, int | float):
        raise InputError(f"'{number}' is no number, so it cannot take the format {format}. Remove that.")
    share = format.endswith("%")
    return captions.number(number * (100 if share else 1), decimals=int(format[1])) + "%" * share


def _printed_setting(one: Placeholder, settings: Settings) -> str:
    found = _setting(settings, one.key)
    items = found if isinstance(found, list) else [found]
    return captions.listing(_formatted(item, one.format) if one.format else item for item in items)


def check(
    one: Placeholder,
    settings: Settings,
    stated: Callable[[], Collection[str]],
    parts: Collection[str],
    layout: Callable[[str], TableLayout | None],
) -> None:
    """Refuses what is known to be wrong before any run. `stated` gives the claims and named numbers."""
    if one.kind == "setting":
        _printed_setting(one, settings)
    elif one.kind == "cell":
        try:
            part, wanted = find_part(selector := _selector(one.key, settings), parts)
            if table := layout(part):
                find_row(table, wanted, part)
                find_column(table, selector, part)
        except SelectorError as error:
            raise InputError(f"{one.result}: {error}") from None
    elif one.key not in (known := stated()):
        advice = suggest(one.key, known) if known else "It has none."
        raise InputError(f"{one.result} has no claim or number '{one.key}'. {advice}")


def _cell(one: Placeholder, result: Result, settings: Settings) -> Value:
    try:
        number = read_quantity(result, {"of": _selector(one.key, settings)}).value
    except SelectorError as error:
        raise InputError(f"{one.result}: {str(error).removeprefix('of: ')}") from None
    return Value(_formatted(number, one.format) if one.format else captions.number(number))


def _of_claim(one: Placeholder, table: bytes) -> Value:
    id = f"{one.result}.{one.key}"
    rows = zip(read_checked(table), csv.DictReader(io.StringIO(table.decode(), newline="")), strict=True)
    # Built-in claims are dropped when their experiment gets another task or other methods.
    dropped = Checked(id, "", "", "", "", "", None, "it is about another task or other methods")
    claim, row = next((pair for pair in rows if pair[0].id == id), (dropped, {}))
    if one.kind == "claims":
        if claim.is_number:
            raise InputError(f"{id} is a named number, which is not tested. Name a claim.")
        return Value(claim=claim)
    if not row.get("measured"):
        return Value(UNKNOWN, claim)
    if not (raw := row[INTERVAL.get(one.kind, one.kind)]):
        raise InputError(f"{id} has no value for {one.kind}. Use measured, or a cell of its table.")
    printed = (vars(claim) | claim.interval)[one.kind]
    return Value(
        _formatted(float(raw), one.format) if one.format else printed, None if claim.is_number else claim
    )


def values_of(
    deck: Deck, settings: Mapping[str, Settings], results: Mapping[str, Result], claims: Mapping[str, bytes]
) -> list[Value]:
    """One for each placeholder. The mappings are by result; `claims` has its table of checked claims."""
    values = []
    for one in deck.placeholders:
        with deck.at(one.line):
            if one.kind == "setting":
                values.append(Value(_printed_setting(one, settings[one.result])))
            elif one.kind == "cell":
                values.append(_cell(one, results[one.result], settings[one.result]))
            else:
                values.append(_of_claim(one, claims[one.result]))
    return values
