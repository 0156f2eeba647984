"""Validates an edited experiment, without those keys that have no control and no longer fit it."""

import re
from pathlib import Path
from typing import Any

from rlcore.errors import InputError
from rlcore.experiment.settings import Experiment
from rlcore.explore.export import as_yaml
from rlcore.runner.experiments import ValidatedExperiment, analysis_of, prepare, study_of
from rlcore.runner.lookup import GENERAL, ResultCode
from rlcore.validation.yaml_files import parse_yaml

# The start of a message about a key that has no control, and may name a learner or a value that is gone.
UNFITTING = re.compile(r"(?:experiments\.\w+[.:] ?)?(?:(?:claims|numbers)\.[\w-]+|figure\.\w+)(?=[.:])")
# They speak of a study's own tables and views.
OF_A_STUDY = ("study", "book", "figure", "animation", "claims", "numbers")
Fitted = tuple[ValidatedExperiment, dict[str, Any], list[str]]


def _without(data: Any, keys: list[str]) -> Any:
    first, *rest = keys
    if not isinstance(data, dict) or first not in data:
        return data
    return data | {first: _without(data[first], rest)} if rest else {k: data[k] for k in data if k != first}


def _keys_of_study(path: Path, settings: dict[str, Any], message: str) -> list[str]:
    """Without these, a built-in study that refuses its learners or its task runs as a plain experiment."""
    code = ResultCode.find(path.stem, study_of(settings), path.parent)
    if (
        code.study in GENERAL
        or code.folder
        or not issubclass(model := analysis_of(code).settings, Experiment)
    ):
        return []
    own = model.model_fields.keys() - Experiment.model_fields.keys()
    if re.split(r"\W", message)[0] in own:  # these have controls, with which the value can be mended
        return []
    return [key for key in settings if key in OF_A_STUDY or key in own]


def fitted(path: Path, settings: dict[str, Any], preset: str, edited: bool) -> Fitted:
    """With the settings that are left, and notes on the rest. A file's own mistakes are only reported."""
    dropped: list[str] = []
    while True:
        try:
            content = parse_yaml(as_yaml(settings), path)  # the very values that the workflow will read
            validated = prepare(path, preset, content=content)
        except InputError as error:
            if not edited:
                raise
            key = UNFITTING.match(message := str(error).removeprefix(f"{path}: "))
            keys = re.split(r"[.:] ?", key[0]) if key else []
            if keys and (rest := _without(settings, keys)) != settings:
                settings = rest
                dropped.append(".".join(keys))
            elif keys := _keys_of_study(path, settings, message):
                settings = {key: value for key, value in settings.items() if key not in keys}
                dropped += keys
            else:
                raise
        else:
            notes = [f"Left out, since they do not fit these settings: {', '.join(dropped)}."] * bool(dropped)
            return validated, settings, notes + ["This is now a plain experiment."] * ("study" in dropped)
