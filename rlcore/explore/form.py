"""One walk through an experiment and its schema, which applies the page's edits and lists its controls.

An edit is the text of a control, by its id. It can be a number, a schedule, a label, or one of the choices
that the schema or the file itself offers. So no edit can name a file or a module.
"""

from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from rlcore.errors import InputError, suggest
from rlcore.explore import arrangement
from rlcore.explore.export import as_text
from rlcore.explore.methods import Methods, read_entry
from rlcore.explore.schema import ENVIRONMENT, LEARNER, Json, Setting, setting_of
from rlcore.explore.stops import stops
from rlcore.learners.registry import METHODS
from rlcore.plots.captions import method_name
from rlcore.results.settings import ResultSettings
from rlcore.tasks.environment import Environment
from rlcore.validation.messages import validate
from rlcore.validation.models import Model
from rlcore.validation.yaml_files import parse_yaml

MOST_RUNS = 1000  # at first
MOST_LEARNERS = 24  # that the page can add up to
WITHOUT_CONTROLS = {"study", *ResultSettings.model_fields} - {"seed"}


class _Place(NamedTuple):
    id: str  # of its control. It stays when another learner is removed
    where: str  # as messages name it
    key: str = ""

    def __truediv__(self, key: str) -> "_Place":
        return _Place(f"{self.id}.{key}".lstrip("."), f"{self.where}.{key}".lstrip("."), key)


class _Task(Model):
    environment: Environment


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _are_numbers(value: Any) -> bool:
    return value is None or all(map(_is_number, _listed(value)))


class Form:
    """`settings` has the edits. `problems` lists those that could not be read, and `notes` other changes."""

    def __init__(self, model: type[BaseModel], data: Json, edits: dict[str, str], folder: Path) -> None:
        self.edits, self.folder = edits, folder
        self.problems: list[str] = []
        self.notes: list[str] = []
        self.settings, self.controls = self._mapping(
            setting_of(model), data, _Place("", ""), WITHOUT_CONTROLS
        )

    def _mapping(
        self,
        setting: Setting,
        data: Json,
        place: _Place,
        skipped: Container[str],
        prominent: Container[str] = (),
    ) -> tuple[Json, list[Json]]:
        keys, required = setting.keys_for(data)
        edited = dict(data)
        controls: list[Json] = []
        for key in (key for key in dict.fromkeys([*data, *keys]) if key in keys and key not in skipped):
            if isinstance(data.get(key), list) and (item := keys[key].item) and item.role == LEARNER:
                value, found = self._learners(data[key], place / key, data.get("x"))
            else:
                value, found = self._value(keys[key], data.get(key), place / key, key in required)
            if value is not None:
                edited[key] = value
            elif data.get(key) is not None:
                del edited[key]
            controls += [one | {"given": True} for one in found] if key in prominent else found
        return edited, arrangement.arranged(controls)

    def _value(self, setting: Setting, value: Any, place: _Place, required: bool) -> tuple[Any, list[Json]]:
        """None stands for a key that is absent."""
        first, item = setting.default if value is None else value, setting.item
        control = arrangement.heading(place.key, setting.description) | place._asdict()
        control["given"] = value is not None
        numeric = setting.number or (item and item.number and not setting.words)
        if numeric and (_are_numbers(first) or not setting.takes_free_text()):
            return self._numbers(setting, value, control, required)
        if item and item.words and (isinstance(first, list) or not setting.words):
            return self._several_choices(item.words, value, _listed(first or []), control)
        chosen, controls = self._choice(setting, value, control, required)
        inner = setting.default if chosen is None else chosen
        if setting.role == ENVIRONMENT and isinstance(inner, str):
            inner = self._spelt_out(inner)
        if not isinstance(inner, dict) or (chosen is None and not inner):
            return chosen, controls
        skipped = WITHOUT_CONTROLS | {"seed"} if "title" in setting.keys_for(inner)[0] else ()
        edited, children = self._mapping(setting, inner, place, skipped)
        section = arrangement.section(control, [*controls, *children], setting.role == ENVIRONMENT)
        return chosen if edited == inner else edited, [section] if children else controls

    def _spelt_out(self, environment: str) -> Any:
        with suppress(InputError):
            task = validate(_Task, {"environment": environment}, "", self.folder).environment
            return dict.fromkeys(task.model_fields_set, environment)
        return environment

    def _numbers(self, setting: Setting, value: Any, control: Json, required: bool) -> tuple[Any, list[Json]]:
        """A number, a schedule, or a list of those. One without a default returns to the file's."""
        if control["key"] == "runs" and _is_number(value) and value > MOST_RUNS:
            if control["id"] not in self.edits:
                self.notes.append(
                    f"{control['where']} is lowered from {value:,} to {MOST_RUNS:,}, to be quick."
                )
            value = MOST_RUNS
        first = setting.default if value is None else value
        if (text := self.edits.get(control["id"])) is not None:
            try:
                typed = parse_yaml(f"value: {text}", control["where"])["value"]
                if setting.takes_free_text() and not _are_numbers(typed):
                    raise InputError(f"{control['where']}: must be a number here, not '{text}'.")
                value = value if typed is None and required else typed
            except InputError as error:
                self.problems.append(str(error))
        shown = setting.default if value is None else value
        number = setting.number or (setting.item and setting.item.number) or {}
        firsts = list(filter(_is_number, _listed(first)))
        control |= {
            "kind": "number",
            "text": text or ("" if shown is None else as_text(shown)),
            "items": list(map(as_text, shown)) if isinstance(shown, list) else None,
            "stops": stops(number, firsts, arrangement.is_rate(control["key"])),
        }
        return value, [control]

    def _picked(self, control: Json, options: list[str], text: str) -> bool:
        if text not in options:
            self.problems.append(f"{control['where']}: '{text}' is not on offer. {suggest(text, options)}")
        return text in options

    def _choice(self, setting: Setting, value: Any, control: Json, required: bool) -> tuple[Any, list[Json]]:
        """Among the schema's words, the file's own value, and the default."""
        default = setting.default
        options = {} if value is None else {as_text(value): value}
        if not required:
            options |= {as_text(default): default} if default in setting.words else {"": None}
        if isinstance(value, dict) and not setting.words:
            options = {}
        options = options | {as_text(word): word for word in setting.words}
        shown = as_text(value) if value is not None else as_text(default) if default in setting.words else ""
        if (text := self.edits.get(control["id"], shown)) != shown and self._picked(
            control, [*options], text
        ):
            shown, value = text, options[text]
        listed = [[text, text or "default"] for text in options]
        return value, [control | {"kind": "choice", "text": shown, "options": listed}] * (len(options) > 1)

    def _several_choices(
        self, words: list[Any], value: Any, first: list[Any], control: Json
    ) -> tuple[Any, list[Json]]:
        """The edit has a choice on each line."""
        options, chosen = {as_text(word): word for word in [*first, *words]}, list(map(as_text, first))
        if control["id"] in self.edits:
            chosen = [
                one
                for one in self.edits[control["id"]].splitlines()
                if self._picked(control, [*options], one)
            ]
            value = [options[one] for one in chosen]
        listed = [[text, method_name(text).replace("_", " ")] for text in options]
        return value, [control | {"kind": "choices", "text": "\n".join(chosen), "options": listed}]

    def _learners(self, value: list[Any], place: _Place, x: Any) -> tuple[list[Any], list[Json]]:
        """The edit lists the learners' ids: 2 is the file's third, and 2+1 a copy of it."""
        entries = {str(at): one if isinstance(one, dict) else {"method": one} for at, one in enumerate(value)}
        methods = Methods([*entries.values()], self.folder)
        if not entries or any(str(one.get("method")) not in methods.classes for one in entries.values()):
            return value, []
        ids = (
            self.edits[place.id].split()[: max(MOST_LEARNERS, len(entries))] if place.id in self.edits else []
        )
        ids = [one for one in dict.fromkeys(ids) if one.partition("+")[0] in entries] or [*entries]
        shown: list[Json] = []
        cards = []
        for one in ids:
            own = _Place(f"{place.id}[{one}]", f"{place.where}[{len(shown)}]")
            problems, hidden = len(self.problems), self.edits.get(f"{own.id}.hidden") == "true"
            entry, card = self._learner(entries[one.partition("+")[0]], own, methods, x)
            cards.append(card | {"id": own.id, "number": one, "hidden": hidden})
            if hidden:
                del self.problems[problems:]
                continue
            if self.edits and any(methods.alike(entry, other) for other in shown):
                # As just after a switch; a table must tell them apart.
                entry = entry | {
                    "label": f"{entry.get('label') or methods.names[entry['method']]} {len(cards)}"
                }
            shown.append(entry)
        control = {"kind": "learners", "cards": cards, "room": len(cards) < MOST_LEARNERS} | place._asdict()
        control["discounts"] = any(
            methods.classes[one["method"]].estimates != "differential values"
            for one in shown or entries.values()
        )
        return shown, [*arrangement.shared(cards, place.id), control]

    def _learner(self, entry: Json, place: _Place, methods: Methods, x: Any) -> tuple[Json, Json]:
        fitting = methods.fitting(entry, x)
        choice = arrangement.heading("method", "") | (place / "method")._asdict()
        method = self.edits.get(choice["id"], str(entry["method"]))
        entry = methods.switched(entry, method if self._picked(choice, fitting, method) else entry["method"])
        choice |= {
            "kind": "choice",
            "text": entry["method"],
            "options": [[m, methods.names[m]] for m in fitting],
        }
        kind, read = methods.classes[entry["method"]], read_entry(entry, self.folder)
        # The discount is the experiment's, and ε means nothing beside a fixed behaviour policy.
        idle = {"gamma"} | ({"epsilon"} - read.methods[0].recorded("json").keys() if read else set())
        own = {key: value for key, value in entry.items() if key in kind.model_fields}
        # The settings that a user's rule declares are what it is about.
        declared = set(vars(kind).get("__annotations__", ())) if entry["method"] not in METHODS else set()
        edited, controls = self._mapping(setting_of(kind), own, place, idle - own.keys(), declared)
        entry = {key: value for key, value in entry.items() if key in edited or key not in own} | edited
        label = arrangement.heading("label", "Its name in the figure.") | (place / "label")._asdict()
        label |= {"kind": "text", "text": self.edits.get(label["id"], str(entry.get("label") or ""))}
        if label["id"] in self.edits:
            entry = {key: value for key, value in (entry | {"label": label["text"]}).items() if value != ""}
        return entry, {"method": choice, "children": arrangement.with_label(controls, label)}
