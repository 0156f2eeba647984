"""What is left out of an edited experiment, and the steps that build the rest in the workflow."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from rlcore.errors import InputError
from rlcore.explore.export import for_workflow
from rlcore.explore.fitting import fitted
from rlcore.pipeline.config import read_config
from rlcore.sources.bundled_files import experiment_file
from rlcore.validation.presets import with_preset
from rlcore.validation.yaml_files import read_yaml


def fit(name, edited=True, **changes):
    path = experiment_file(name)
    return fitted(path, with_preset(read_yaml(path), "quick") | changes, "quick", edited)


@pytest.mark.parametrize(
    ("name", "changes"),
    [("short_corridor", {"gamma": 0.9}), ("mountain_car", {"environment": "cliff", "learners": ["sarsa"]})],
)
def test_a_study_that_refuses_an_edit_gives_way_to_a_plain_experiment(name, changes):
    validated, settings, notes = fit(name, **changes)
    assert validated.code.study == "experiment" and changes.items() <= settings.items()
    assert "plain experiment" in notes[-1]
    with pytest.raises(InputError, match="study"):
        fit(name, edited=False, **changes)


@pytest.mark.parametrize("key", ["gamma", "early_episodes"])
def test_a_bad_value_is_not_hidden_by_leaving_the_study_out(key):
    with pytest.raises(InputError, match=f"{key}: must be at least"):
        fit("blackjack_values", **{key: -1})


@pytest.fixture
def steps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("config/experiments").mkdir(parents=True)
    Path("draft").mkdir()
    Path("Snakefile").touch()

    def of(file, **settings):
        result = SimpleNamespace(name=Path(file).stem, folder=None)
        found = for_workflow(Path("draft", file), settings, result, read_config({}, "options")[0])
        return [text for text, _ in found["steps"]]

    return of


def test_only_a_gymnasium_module_has_to_be_copied(steps):
    for file in ("scores.py", "grid.py"):
        Path("draft", file).touch()
    found = steps("mine.yaml", environment="grid:Grid-v0", measure="scores.py:falls")
    assert [step for step in found if "Copy" in step] == ["Copy draft/grid.py into config/experiments/."]


def test_the_yaml_is_saved_where_the_workflow_reads_it(steps):
    assert steps("mine.txt")[0] == "Save the YAML as config/experiments/mine.yaml."
    Path("config/experiments/mine.yml").touch()
    assert steps("mine.yaml")[0].startswith("Save the YAML as config/experiments/mine.yml. It replaces")


@pytest.mark.parametrize("file", ["my try.yaml", "claims.yaml", "all.yaml"])
def test_a_name_that_the_workflow_cannot_build_is_pointed_out(steps, file):
    (step,) = steps(file)
    assert step.startswith(f"Rename draft/{file}")
