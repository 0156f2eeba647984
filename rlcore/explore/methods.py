"""A learner's method: its settings, and the methods that can take its place."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from rlcore.errors import InputError
from rlcore.experiment.learner_entries import Learner, LearnerEntry
from rlcore.learners.method import Method, Prediction
from rlcore.learners.registry import METHODS, method_class
from rlcore.plots.captions import method_name
from rlcore.validation.messages import validate
from rlcore.validation.models import Model

# A method that lacks one of these would answer another question.
ESSENTIAL = {"features", "behaviour"}


class _One(Model):
    learner: Learner


def read_entry(entry: dict[str, Any], folder: Path) -> LearnerEntry | None:
    """None for a mistake, which the experiment's own validation then explains."""
    with suppress(InputError):
        return validate(_One, {"learner": entry}, "", folder).learner
    return None


class Methods:
    """The built-in methods, and the user's rules that an experiment's learners name."""

    def __init__(self, entries: list[dict[str, Any]], folder: Path) -> None:
        self.folder = folder
        self.classes: dict[str, type[Method]] = {}
        self.names: dict[str, str] = {}
        for method in dict.fromkeys(str(entry.get("method")) for entry in entries):
            if method not in METHODS and (read := read_entry({"method": method}, folder)):
                self.classes[method], self.names[method] = type(read.methods[0]), read.name
        self.classes |= {method: method_class(method) for method in METHODS}
        self.names |= {method: method_name(method) for method in METHODS}

    def fitting(self, entry: dict[str, Any], x: Any) -> list[str]:
        """Those that predict if it predicts, or else control. `x` is the setting on the figure's axis."""
        present = self.classes[entry["method"]]
        needed = (ESSENTIAL | {str(x)}) & entry.keys()
        return [
            method
            for method, kind in self.classes.items()
            if kind is present
            or (
                issubclass(kind, Prediction) == issubclass(present, Prediction)
                and kind.estimates in ("values", present.estimates)
                and needed <= kind.model_fields.keys()
            )
        ]

    def alike(self, one: dict[str, Any], other: dict[str, Any]) -> bool:
        """Whether two entries share a learner, whichever defaults they spell out."""
        if any(one.get(key) != other.get(key) for key in ("method", "label")):
            return False
        reads = (read_entry(entry, self.folder) for entry in (one, other))
        ones, others = (read.methods if read else () for read in reads)
        settings = {repr(method.recorded("json")) for method in ones}
        return any(repr(method.recorded("json")) in settings for method in others)

    def switched(self, entry: dict[str, Any], method: str) -> dict[str, Any]:
        """With the settings that the new method has too, and without the old one's label."""
        if method == entry["method"]:
            return entry
        kept = {key: value for key, value in entry.items() if key in self.classes[method].model_fields}
        return {"method": method} | kept
