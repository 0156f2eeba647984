"""The controls, the edits and the YAML, without a server."""

from pathlib import Path

import pytest

from rlcore.errors import InputError
from rlcore.experiment.settings import Experiment
from rlcore.explore.export import as_yaml
from rlcore.explore.form import Form
from rlcore.explore.stops import stops
from rlcore.runner.experiments import analysis_of, prepare, study_of, with_shared_keys
from rlcore.runner.lookup import ResultCode
from rlcore.sources.bundled_files import BUNDLED, experiment_files
from rlcore.validation.presets import with_preset
from rlcore.validation.yaml_files import parse_yaml, read_yaml

CLIFF = """\
environment: cliff
learners:
  - {method: sarsa, alpha: 0.5, n: 2, label: mine}
  - q_learning
runs: 5000
"""
RULE = """\
from rlcore.rules import rule

@rule(settings={"bonus": 1.5, "depth": 3, "eager": False})
def optimist(q, step, settings):
    q[step.state, step.action] += settings.alpha * settings.bonus
"""


def form_of(text, edits=None, folder=Path()):
    return Form(Experiment, parse_yaml(text, "test"), edits or {}, folder)


def flattened(nodes):
    for node in nodes:
        yield node
        yield from flattened(
            [*filter(None, [node.get("method")]), *node.get("cards", node.get("children", []))]
        )


def controls(form):
    return {node["id"]: node for node in flattened(form.controls)}


def test_every_built_in_result_has_sliders_and_keeps_its_settings():
    def lowered(value):
        if not isinstance(value, dict):
            return value
        return {key: min(one, 1000) if key == "runs" else lowered(one) for key, one in value.items()}

    for name, path in experiment_files(BUNDLED).items():
        data = with_shared_keys(with_preset(read_yaml(path), "default"))
        if study_of(data) != "deep":
            model = analysis_of(ResultCode.find(name, study_of(data), None)).settings
            form = Form(model, data, {}, path.parent)
            assert parse_yaml(as_yaml(form.settings), name) == lowered(data), name
            assert not form.problems
            assert any(len(node.get("stops", ())) > 5 for node in flattened(form.controls)), name


def test_the_familiar_settings_come_first_with_their_ranges():
    form = form_of(CLIFF)
    assert [node["symbol"] for node in form.controls[:3]] == ["α", "ε", "γ"]
    assert form.controls[0]["targets"] == ["learners[0].alpha", "learners[1].alpha"]
    found = controls(form)
    assert (found["gamma"]["stops"][0], found["gamma"]["stops"][-1]) == (0, 1)
    assert found["learners[0].n"]["stops"][:3] == [1, 2, 3]
    assert "learners[1].n" not in found
    assert found["learners[1].epsilon"]["help"] == "The probability of a uniformly random action."
    assert form.settings["runs"] == 1000
    assert "5,000" in form.notes[0]


def test_a_slider_keeps_within_open_bounds_and_stops_at_the_first_value():
    found = stops({"type": "number", "exclusiveMinimum": 0, "maximum": 1, "lt": 1}, [0.123], rate=True)
    assert 0 < min(found) < 0.01 and 0.5 < max(found) < 1 and 0.123 in found


def test_edits_reach_numbers_sweeps_schedules_and_the_task():
    edits = {
        "learners[0].alpha": "[0.1, 1/N]",
        "learners[0].n": "",
        "runs": "3000",
        "environment.slip": "0.2",
    }
    settings = form_of(CLIFF, edits | {"measure": "steps"}).settings
    assert settings == {
        "environment": {"name": "cliff", "slip": 0.2},
        "learners": [{"method": "sarsa", "alpha": [0.1, "1/N"], "label": "mine"}, {"method": "q_learning"}],
        "runs": 3000,
        "measure": "steps",
    }


def test_learners_are_switched_added_hidden_and_removed():
    def learners(edits):
        return form_of(CLIFF, edits).settings["learners"]

    offered = dict(controls(form_of(CLIFF))["learners[0].method"]["options"])
    assert {"double_q", "sarsa_lambda"} <= offered.keys() and not {
        "td",
        "differential_sarsa",
    } & offered.keys()
    assert learners({"learners[0].method": "double_q"})[0] == {"method": "double_q", "alpha": 0.5}
    assert (
        learners({"learners[0].hidden": "true"}) == learners({"learners": "1"}) == [{"method": "q_learning"}]
    )
    assert learners({"learners": "1 1+a"})[1] == {"method": "q_learning", "label": "Q-learning 2"}
    assert controls(form_of(CLIFF, {"learners": "1"}))["learners[1].alpha"]["where"] == "learners[0].alpha"


@pytest.mark.parametrize("first", ["{method: sarsa, n: 1}", "{method: sarsa, n: [1, 2]}"])
def test_a_switch_to_a_learner_that_is_there_already_is_told_apart(first):
    form = form_of(f"environment: cliff\nlearners: [{first}, q_learning]", {"learners[1].method": "sarsa"})
    assert form.settings["learners"][1] == {"method": "sarsa", "label": "Sarsa 2"}


def test_a_label_is_in_sight_once_it_is_given():
    found = controls(form_of(CLIFF))
    assert found["learners[0]"]["children"][0]["id"] == "learners[0].label"
    assert "learners[1].label" not in [node["id"] for node in found["learners[1]"]["children"]]


def test_the_slider_of_all_starts_near_mixed_values_and_reaches_each():
    shared = form_of(CLIFF.replace("q_learning", "{method: q_learning, alpha: 0.000123}")).controls[0]
    assert (shared["text"], shared["near"]) == ("", "0.5")
    assert 0.000123 in shared["stops"]


def test_an_emptied_box_without_a_default_returns_to_the_file():
    model = analysis_of(ResultCode.find("td_vs_mc", "td_vs_mc", None)).settings
    form = Form(model, {"runs": 7}, {"runs": ""}, Path())
    assert (form.settings["runs"], controls(form)["runs"]["text"]) == (7, "7")


def test_a_rule_of_ones_own_gets_controls(tmp_path):
    (tmp_path / "rule.py").write_text(RULE)
    form = form_of("environment: cliff\nlearners: [rule.py, sarsa]", {"learners[0].bonus": "2"}, tmp_path)
    found = controls(form)
    assert form.settings["learners"][0] == {"method": "rule.py", "bonus": 2}
    assert "learners[0].depth" in [node["id"] for node in found["learners[0]"]["children"]]
    assert all(stop == int(stop) for stop in found["learners[0].depth"]["stops"])
    assert dict(found["learners[0].eager"]["options"]).keys() == {"true", "false"}
    assert dict(found["learners[1].method"]["options"])["rule.py"] == "optimist"


def test_a_bad_value_is_left_for_the_usual_validation():
    with pytest.raises(InputError, match=r"learners\[0\].alpha: '0,5' has a comma"):
        prepare(form_of(CLIFF, {"learners[0].alpha": "0,5"}).settings)
    assert "gamma: line 1: broken YAML" in form_of(CLIFF, {"gamma": "[1, }"}).problems[0]


@pytest.mark.parametrize(
    "text", ["007", "1e3", "null", "", "<<", ".inf", "a: b #c", "'\"\\", "x\ny", " é ", "- [", "true"]
)
def test_text_stays_text_in_the_yaml(text):
    settings = {"title": text, "learners": [{"label": text}], "letters": {text or "x": None}}
    assert parse_yaml(as_yaml(settings), "test") == settings


def test_the_yaml_is_tidy_and_keeps_the_spelling_of_numbers():
    text = "title: 007\nenvironment: {name: cliff, slip: 1e-2}\nlearners:\n  - {method: td, n: [1, 2]}\n"
    assert as_yaml(parse_yaml(text, "test")) == text
