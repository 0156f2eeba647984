"""`rlcore run` and `rlcore solve`: one result or one solution, without Snakemake."""

from pathlib import Path
from typing import Any

from rlcore import api
from rlcore.errors import InputError
from rlcore.exact.solution import Solution
from rlcore.pipeline.animation_files import FORMATS, remove_outdated
from rlcore.pipeline.config import Config, Folders, read_config
from rlcore.pipeline.locks import lock
from rlcore.pipeline.summaries import refresh_claims_table, refresh_macros, replacing_tables
from rlcore.publish.metadata import Checked, read_checked
from rlcore.results import ownership
from rlcore.results.files import figure_name, provenance_path, table_path
from rlcore.results.result import MAIN, Result
from rlcore.results.storage import read_result, to_csv, write_result
from rlcore.runner.claims import check_own_file, judge_all
from rlcore.runner.experiments import naming, prepare
from rlcore.runner.provenance import provenance_of
from rlcore.sources.bundled_files import experiment_file, experiment_files
from rlcore.sources.garbage import collect_seldom
from rlcore.tasks.environment import Environment
from rlcore.tasks.registration import own_environments
from rlcore.validation.messages import validate
from rlcore.validation.models import Model, Unit
from rlcore.validation.yaml_files import parse_yaml, read_yaml


def build(file: str, out: Path, cores: int | None, debug: bool, **overrides: Any) -> str:
    """Writes the files that the workflow would, and returns what to tell the user."""
    collect_seldom()
    config, folders = read_config(
        {key: value for key, value in overrides.items() if value is not None}, "options"
    )
    path, results, figures = experiment_file(file), out / folders.results, out / folders.figures
    with api.resources(path.stem, cores, True, debug):
        validated = prepare(path, config.preset, config.seed)
        name, provenance = validated.name, provenance_of(validated)
        _check_name(path, out)
        check_own_file(validated.code, validated.settings.stated.names)
        from rlcore.runner.figures import views_of  # slow to load, and bad input never gets here

        settings = validated.settings.model_dump(mode="json", warnings=False)
        stems = [figure_name(name, view) for view in views_of(validated.code, settings, validated.parts)]
        tables = [table_path(results, name, part) for part in (MAIN, *validated.parts)]
        images = [figures / f"{stem}.{suffix}" for stem in stems for suffix in config.formats]
        wanted = [*tables, provenance_path(results, name), *images]
        outputs = ownership.Outputs(results, figures, out)
        outputs.check(dict.fromkeys(wanted, path), ", or choose another folder with --out")
        figures.mkdir(parents=True, exist_ok=True)
        held = lock(out, name)
        try:
            notes = outputs.adopt([*wanted, *(figures / f"{stem}.tex" for stem in stems)])
            with replacing_tables(out, results, name):
                write_result(validated.compute(), results, provenance, path)
            notes += remove_outdated(out, results, name)
            result = read_result(tables[0])
            claims, drawn = _publish(result, config, folders, out, validated.analysis.neural)
        finally:
            held.release()
    shown = next((result.tables[part] for part in ("best", "summary") if part in result.tables), result.table)
    notes += _verdicts(claims)
    written = [f"Wrote {file}" for file in (*tables, *drawn)]
    return "\n".join([shown.to_string(index=False, max_rows=30), "", *notes, *written])


def _verdicts(checked: list[Checked]) -> list[str]:
    """Failed claims come last, where they are seen."""
    words = {True: "holds", None: "not tested", False: "failed"}
    claims = [one for one in checked if not one.is_number]
    numbers = [f"Number {one.as_number}" for one in checked if one.is_number]
    return numbers + [
        f"Claim {word}: {one}" for verdict, word in words.items() for one in claims if one.passed is verdict
    ]


def _publish(
    result: Result, config: Config, folders: Folders, out: Path, deep: bool
) -> tuple[list[Checked], list[Path]]:
    """Draws every view. The captions and claims of an earlier build would describe the old tables."""
    from rlcore.pipeline import drawing
    from rlcore.publish.latex import snippet
    from rlcore.runner.figures import views

    figures, claims = out / folders.figures, b""
    files: dict[Path, bytes] = {}
    earlier = ownership.written(figures, result.name)
    try:
        claims = to_csv(judge_all(result))
        for view in views(result):
            stem = figure_name(result.name, view)
            files |= drawing.draw(result, view, config.appearance, figures, out)
            if (latex := figures / f"{stem}.tex") in earlier:
                images = drawing.image_paths(folders.figures, stem, config.formats)
                files[latex] = snippet(drawing.metadata_of(result, view, images)).encode()
    except BaseException:
        for stale in earlier:  # they show the tables that were just replaced
            if stale.suffix[1:] not in FORMATS:  # `remove_outdated` has judged those
                ownership.remove(stale)
        raise
    finally:
        refresh_macros(figures / "claims.tex", result.name, lambda: claims)
        if (table := table_path(out / folders.results, "claims", "deep" * deep)).exists():
            refresh_claims_table(table, result.name, lambda: claims)
    for file, data in files.items():
        ownership.write(file, data, result.name)
    drawing.remove_former_views(result, figures)
    return read_checked(claims), list(files)


def _check_name(path: Path, out: Path) -> None:
    """In a workflow folder, a result's files belong to the experiment of that name, built or not."""
    other = experiment_files(out).get(path.stem)
    if other and not other.samefile(path):
        raise InputError(
            f"{path}: its files would replace those of {other}. "
            "Rename it, or choose another folder with --out."
        )


class _Problem(Model):
    environment: Environment
    gamma: Unit = 1


def solution(task: str, gamma: float | None, epsilon: float, average_reward: bool = False) -> Solution:
    given = {} if gamma is None else {"gamma": gamma}
    given = {"gamma": 1.0} | given if average_reward else given  # in place of the file's discount
    if task.lstrip().startswith("{"):
        data, folder = {"environment": parse_yaml(task, "task")}, Path()
    elif Path(task).suffix.lower() in (".yaml", ".yml"):
        data, folder = read_yaml(task), Path(task).parent
        if "environment" not in data:
            raise InputError(f"{task}: it has no key 'environment'. Name a plain experiment, or a task.")
    else:
        return api.solve(task, given.get("gamma", 1), epsilon, average_reward=average_reward)
    wanted = {key: data[key] for key in _Problem.model_fields if key in data} | given
    problem = validate(_Problem, wanted, task, folder)
    with naming(task), own_environments(wanted, folder):
        return api.solve(problem.environment.task(), problem.gamma, epsilon, average_reward=average_reward)
