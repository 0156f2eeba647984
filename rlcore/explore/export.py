"""The settings on screen as an experiment file, and how to have the workflow build it."""

import os
import shlex
from pathlib import Path
from typing import Any

import yaml

from rlcore.explore.named_files import PROSE, gymnasium_modules, named_file
from rlcore.pipeline.config import Config, read_config
from rlcore.pipeline.plan import RULES, TARGETS, name_problem
from rlcore.results.files import table_path
from rlcore.results.result import MAIN, Result
from rlcore.runner.lookup import DEFAULT_STUDY
from rlcore.sources.bundled_files import BUNDLED, EXPERIMENTS
from rlcore.validation.yaml_files import DECIMAL, MERGE, NOT_FINITE, NULLS, PLAIN, TEXT

WIDTH = 110
# Their entries stand one to a line, as in the built-in files.
BLOCKS = {"learners", "experiments", "claims", "numbers"}


class _Writer(yaml.SafeDumper):
    """The inverse of rlcore's reader: a number keeps its spelling, and text that looks like one is quoted."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is not yaml.ScalarNode or not implicit[0]:
            return super().resolve(kind, value, implicit)
        if value in NULLS or DECIMAL.fullmatch(value) or NOT_FINITE.fullmatch(value):
            return PLAIN
        return MERGE if value == "<<" else TEXT

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _node(value: Any, keys: tuple[str, ...] = (), inline: bool = False) -> yaml.Node:
    if not isinstance(value, dict | list):
        return yaml.ScalarNode(
            TEXT if isinstance(value, str) else PLAIN, "null" if value is None else str(value)
        )
    inline = inline or (
        bool(keys) and keys[-1] not in BLOCKS and keys[-2:-1] not in [("experiments",), ("claims",)]
    )
    if isinstance(value, list):
        items = [_node(item, (*keys, ""), inline) for item in value]
        return yaml.SequenceNode(_Writer.DEFAULT_SEQUENCE_TAG, items, flow_style=inline)
    pairs = [(_node(key), _node(item, (*keys, key), inline)) for key, item in value.items()]
    return yaml.MappingNode(_Writer.DEFAULT_MAPPING_TAG, pairs, flow_style=inline)


def as_yaml(settings: dict[str, Any]) -> str:
    return yaml.serialize(_node(settings), Dumper=_Writer, allow_unicode=True, width=WIDTH)


def as_text(value: Any) -> str:
    """On one line, as it is typed after its key."""
    listed = yaml.serialize(_node([value], inline=True), Dumper=_Writer, allow_unicode=True, width=2**30)
    return listed.strip()[1:-1]


def _from_experiments(path: Path) -> str:
    return Path(os.path.relpath(path.parent.resolve() / path.name, EXPERIMENTS.resolve())).as_posix()


def _moved(value: Any, folder: Path) -> Any:
    """With its relative paths starting at the workflow's experiments, and not at `folder`."""
    if isinstance(value, dict):
        return {key: item if key in PROSE else _moved(item, folder) for key, item in value.items()}
    if isinstance(value, list):
        return [_moved(item, folder) for item in value]
    if isinstance(value, str) and not value.startswith(("/", "~")) and (found := named_file(value, folder)):
        return _from_experiments(found[0]) + found[1]
    return value


def _target(path: Path) -> Path:
    """The workflow reads only these suffixes, and refuses two files of one name."""
    same = [file for file in sorted(EXPERIMENTS.glob("*")) if file.stem == path.stem]
    present = (file for file in same if file.suffix.lower() in (".yaml", ".yml"))
    return next(present, EXPERIMENTS / f"{path.stem}.yaml")


def _refusal(name: str) -> str | None:
    return f"'{name}' is a target of its own" if name in (*TARGETS, *RULES) else name_problem(name)


def for_workflow(path: Path, settings: dict[str, Any], result: Result, config: Config) -> dict[str, Any]:
    """The file's name and text, and the steps that build the same tables and figures from it."""
    target, to_copy = _target(path), []
    in_workflow = Path("Snakefile").is_file()
    # `rlcore init` copies the files that the built-in experiments name.
    homes = [EXPERIMENTS] if in_workflow else [EXPERIMENTS, BUNDLED / EXPERIMENTS]
    if path.parent.resolve() not in map(Path.resolve, homes):
        to_copy = gymnasium_modules(settings, path.parent, functions=False)
        settings = _moved(settings, path.parent)
        if result.folder and result.study == DEFAULT_STUDY:
            settings |= {"study": _from_experiments(result.folder)}
        elif result.folder:
            to_copy.append(result.folder)
    # A seed in config.yaml would replace the file's.
    overrides = {} if config.seed is None else {"seed": result.settings["seed"]}
    launcher = ["./run"] * Path("run").is_file()
    command = [*launcher, "snakemake", result.name, "--cores", "all"]
    command += [word for key, value in overrides.items() for word in ("--config", f"{key}={value}")]
    table = table_path(read_config(overrides, "options")[1].results, result.name, MAIN)
    replaced = " It replaces the file that is there, with its comments and presets." * target.exists()
    steps = [("Make the present folder a workflow folder:", "rlcore init .")] * (not in_workflow)
    steps += [(f"Copy {one} into {EXPERIMENTS}/.", "") for one in to_copy]
    steps += [(f"Save the YAML as {target}.{replaced}", "")]
    steps += [(f"Build {table} and its figures:", shlex.join(command))]
    if refusal := _refusal(result.name):
        steps = [(f"Rename {path}, and open it again. In the workflow, {refusal}.", "")]
    return {"name": target.name, "yaml": as_yaml(settings), "steps": steps}
