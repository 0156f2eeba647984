"""What a worker does for the page: the controls, the figure and the downloads of one edited experiment."""

import json
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rlcore.errors import InputError
from rlcore.explore import export
from rlcore.explore.fitting import fitted
from rlcore.explore.form import Form
from rlcore.explore.named_files import awaited_files, named_files, own_code, require_within
from rlcore.pipeline.config import CONFIG_FILE, Config, read_config
from rlcore.pipeline.drawing import images_of
from rlcore.publish.metadata import Checked, read_checked
from rlcore.results.files import figure_name
from rlcore.results.result import MAIN, Result
from rlcore.results.storage import column_types, from_csv, to_csv
from rlcore.runner import figures
from rlcore.runner.claims import judge_all
from rlcore.runner.experiments import SEVERAL, analysis_of, naming, study_of, with_shared_keys
from rlcore.runner.lookup import ResultCode
from rlcore.sources.dependencies import Dependencies, recording
from rlcore.validation.presets import with_preset
from rlcore.validation.yaml_files import read_yaml

KEPT_RESULTS = 4
Tell = Callable[[dict[str, Any]], None]


@dataclass(frozen=True)
class _Computed:
    result: Result
    """As the workflow reads it back from its files."""
    table: bytes
    settings: dict[str, Any]
    notes: list[str]
    dependencies: Dependencies


_recent: dict[tuple[Path, str, str], _Computed] = {}  # so that another view or a download computes nothing


def _form(path: Path, within: Path | None, edits: dict[str, str], config: Config, tell: Tell) -> Form:
    require_within(within, path, [path])
    data = read_yaml(path)
    files = named_files(path, data)
    require_within(within, path, files)
    read = [CONFIG_FILE, *(file for file in files if not file.is_dir()), *own_code(path)]
    tell({"read": list(map(str, [*read, *awaited_files(path, data)]))})
    with naming(str(path)):
        data = with_preset(data, config.preset) | ({} if config.seed is None else {"seed": config.seed})
        code = ResultCode.find(path.stem, study_of(data), path.parent)
        if (analysis := analysis_of(code)).neural:
            raise InputError(f"neural agents take too long to train here. Run: snakemake {path.stem} --cores")
        data = with_shared_keys(data) if code.study == SEVERAL else data
        with code.reporting_mistakes():
            return Form(analysis.settings, data, edits, path.parent)


def _computed(path: Path, form: Form, preset: str, tell: Tell) -> _Computed:
    key = (path, preset, export.as_yaml(form.settings))
    if not (computed := _recent.get(key)) or computed.dependencies.changed():
        validated, settings, notes = fitted(path, form.settings, preset, bool(form.edits))
        tell({"read": [*validated.dependencies.files]})
        accumulators = validated.simulate()
        tell({"doing": "computing"})
        result = validated.compute(accumulators)
        files = {part: to_csv(table) for part, table in result.tables.items()}
        tables = {part: from_csv(files[part], column_types(table)) for part, table in result.tables.items()}
        stored = replace(result, tables=tables, settings=json.loads(json.dumps(result.settings)))
        for file in own_code(path):
            validated.dependencies.add_existence(file)
        computed = _Computed(stored, files[MAIN], settings, notes, validated.dependencies)
    _recent.pop(key, None)
    _recent[key] = computed
    for old in list(_recent)[:-KEPT_RESULTS]:
        del _recent[old]
    return computed


def _file(computed: _Computed, view: str, suffix: str, config: Config) -> dict[str, str]:
    if suffix == "csv":
        name, data = computed.result.name, computed.table
    else:
        name = figure_name(computed.result.name, view)
        data = images_of(computed.result, config.appearance, [*{*config.formats, suffix}], view)[suffix]
    return {"name": f"{name}.{suffix}", "base64": b64encode(data).decode()}


def _figure(result: Result, view: str, config: Config) -> dict[str, Any]:
    caption = figures.describe(result, view)
    return {
        "svg": images_of(result, config.appearance, ["svg"], view)["svg"].decode(),
        "caption": caption.text,
        "alt": caption.alt,
        "view": view,
        "dark": config.theme == "dark",
    }


def _verdict(claim: Checked) -> str:
    """With fewer runs or other learners than the file's, a claim may be neither borne out nor refuted."""
    open_question = claim.note.startswith(("the runs are too few", "cannot be checked"))
    return "undecided" if open_question or claim.passed is None else claim.verdict


def _claims(result: Result) -> list[dict[str, str]]:
    checked = (one for one in read_checked(to_csv(judge_all(result))) if not one.is_number)
    return [{"text": one.text, "verdict": _verdict(one), "outcome": one.outcome} for one in checked]


def perform(
    path: str, within: str | None, edits: dict[str, str], view: str, download: str | None, tell: Tell
) -> None:
    """Tells each piece as soon as it is known. Raises InputError with the workflow's message."""
    file, (config, _) = Path(path), read_config({}, "options")
    with recording() as used:
        try:
            form = _form(file, None if within is None else Path(within), edits, config, tell)
            tell({"controls": form.controls})
            if form.problems:
                raise InputError(f"{path}: {form.problems[0]}")
            computed = _computed(file, form, config.preset, tell)
            tell({"doing": "drawing"})
            result = computed.result
            views = figures.views_of(ResultCode.of(result), result.settings, [*filter(None, result.tables)])
            view = view if view in views else MAIN
            if download:
                tell({"file": _file(computed, view, download, config)})
                return
            shown = _figure(result, view, config) | {
                "views": [{"name": name, "title": one.title} for name, one in views.items()],
                "notes": [*form.notes, *computed.notes],
                "export": export.for_workflow(file, computed.settings, result, config),
            }
            tell({"figure": shown})
            tell({"claims": _claims(result)})
        finally:
            tell({"read": [*used.files, *used.exists]})
