import copy
import json
import pickle
from typing import Annotated, Literal

import pytest
from pydantic import Field, PlainValidator

from rlcore.errors import InputError
from rlcore.results.settings import ResultSettings
from rlcore.validation.messages import validate
from rlcore.validation.models import Count, Model, Sweep, Unit
from rlcore.validation.yaml_files import read_yaml


class Decay(Model):
    halflife: Count


class Harmonic(Model):
    power: Unit


class Learner(Model):
    alpha: Sweep[Unit | Literal["average"] | Decay | Harmonic] = Field(default=[0.1])
    epsilon: Sweep[Unit] = Field(default=[0.1])
    trace: Literal["accumulating", "replacing"] = "replacing"


class Settings(ResultSettings):
    learners: list[Annotated[Learner, PlainValidator(lambda data: Learner.model_validate(data))]] = Field(
        default=[]
    )
    episodes: Count = 1
    gamma: Unit = 1
    online: bool = False


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_yaml(tmp_path / "a.yaml")

    return read


@pytest.fixture
def settings(read, tmp_path):
    return lambda text: validate(Settings, read(text), "a.yaml", tmp_path)


@pytest.mark.parametrize(
    "text", ["007", "1.50", "NA", "2024-01-01", "true", "No", "1e3", "+1", "0x1F", "12:30", ".inf"]
)
def test_text_stays_as_typed(settings, text):
    assert settings(f"title: {text}").title == text


def test_numbers_and_flags(settings):
    found = settings("\ufeffepisodes: 010\r\ngamma: 1e-3\r\nseed: 1e3\r\nonline: TRUE\r\ntitle: ~\r\n")
    assert (found.episodes, found.gamma, found.seed, found.online, found.title) == (
        10,
        0.001,
        1000,
        True,
        None,
    )
    assert (type(found.episodes), type(found.gamma)) == (int, float)


def test_data_can_be_copied_and_dumped(read):
    data = read("a: [007, 1.50]")
    for twin in copy.deepcopy(data), pickle.loads(pickle.dumps(data)):
        assert [str(value) for value in twin["a"]] == ["007", "1.50"]
    assert json.dumps(data) == '{"a": [7, 1.5]}'


def test_aliases_and_merges(read):
    data = read("---\na: &base {x: 1, y: 2}\nb: {y: 3, <<: *base}\nc: {<<: *base, x: 4}\nd: *base\n---\n")
    assert data == {
        "a": {"x": 1, "y": 2},
        "b": {"x": 1, "y": 3},
        "c": {"x": 4, "y": 2},
        "d": {"x": 1, "y": 2},
    }
    assert data["a"] is not data["d"]


ALIAS_BOMB = "a0: &a0 [1]\n" + "".join(f"a{k + 1}: &a{k + 1} [{f'*a{k}, ' * 9}]\n" for k in range(15))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "line 3: 'a' is given twice, first on line 1"),
        ("a:\n  - {b: 1, 'b': 2}", "line 2: 'b' is given twice"),
        ("a: {b: 0,1, c: 0,1}", "line 1: ',1' looks like a decimal comma"),
        ("a: 1\nb: [0,1, 0,5]", "line 2: '0,1' looks like a decimal comma"),
        ("a: [1, 2\nb: 3", "line 2: broken YAML.*from line 1"),
        ("a: 1\ntitle: Sarsa: a study", "line 2: broken YAML.*put quotes"),
        ("a:\n\tb: 1", "line 2: it is indented with a tab"),
        ("a:\u00a01\nb: 2", "line 2: broken YAML, with a no-break space"),
        ("# nothing\n", "line 1: the file is empty"),
        ("```yaml\na: 1\n```", "line 1: this is a fence from Markdown"),
        ("a: {<<: 1}", "line 1: broken YAML: expected a mapping"),
        ("- a", "line 1: this is no mapping"),
        ("a: 1\n---\nb: 2", "line 3: a second document"),
        ("a: 1\nb: \0", "line 2: there is a control character"),
        ("a: &x [*x]", "line 1: no finished value above is marked &x"),
        ("a: !!python/name:len", "line 1: the tag"),
        ("[a]: 1", "line 1: a key must be plain text"),
        ("a: 1\nb: é".encode("cp1252"), "line 2: this is not UTF-8"),
        pytest.param("a: " + "[" * 100_000, "line 1: nesting is past the limit", id="deep"),
        pytest.param(ALIAS_BOMB, r"line \d: .*past the limit of 200,000 values", id="aliases"),
        pytest.param(
            f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 1000}]", "line 2: .*past the limit", id="long aliases"
        ),
        pytest.param("#" * 1_000_001, "its 1,000,001 bytes are past the limit", id="large"),
    ],
)
def test_bad_files(read, text, message):
    with pytest.raises(InputError, match=f"a.yaml: {message}"):
        read(text)


def test_lists_without_spaces_are_lists(read):
    assert read("a: [0,1]\nb: [0.1,0.5, 1]\nc: [1,2,4, 8]") == {
        "a": [0, 1],
        "b": [0.1, 0.5, 1],
        "c": [1, 2, 4, 8],
    }


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"none.yaml: No such file"):
        read_yaml(tmp_path / "none.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("episods: 3", "episods: unknown key. Did you mean 'episodes'?"),
        ("episodes: 0", "episodes: must be at least 1, not 0."),
        ("episodes: 2.5", "episodes: must be a whole number, not 2.5."),
        ("episodes: 1e30", "episodes: this number is too large"),
        ("episodes: true", "episodes: must be a whole number, not 'true'."),
        ("episodes:", "episodes: there is no value."),
        ("episodes: 10,000", "episodes: '10,000' has a comma."),
        ("gamma: 0,9", "gamma: '0,9' has a comma."),
        ("gamma: .nan", "gamma: must be"),
        ("gamma: [0.9, 1]", "gamma: this setting cannot be swept"),
        ("online: maybe", "online: must be true or false, not 'maybe'."),
        ("learners: {epsilon: 1}", "learners: must be a list"),
        ("learners: [{}, {}, {epsilon: 1.5}]", "learners[2].epsilon: must be at most 1, not 1.5."),
        ("learners: [{epsilon: [0, -1]}]", "learners[0].epsilon[1]: must be at least 0, not -1."),
        ("learners: [{epsilon: []}]", "learners[0].epsilon: the list is empty"),
        ("learners: [{epsilon: [[0, 1]]}]", "learners[0].epsilon[0]: a list stands inside a list."),
        ("learners: [{epsilon: 0,1}]", "learners[0].1: ',1' looks like a decimal comma."),
        ("learners: [{epsilon:0.1}]", "learners[0].epsilon:0.1: unknown key. Put a space after the colon."),
        ("learners: [{Epsilon: 1}]", "learners[0].Epsilon: unknown key. Did you mean 'epsilon'?"),
        (
            "learners: [{trace: replace}]",
            "learners[0].trace: 'replace' is unknown. Did you mean 'replacing'?",
        ),
        ("learners: [{alpha: 2}]", "learners[0].alpha: must be at most 1, not 2."),
        ("learners: [{alpha: averge}]", "learners[0].alpha: 'averge' is unknown. Did you mean 'average'?"),
        ("learners: [{alpha: {powr: 1}}]", "learners[0].alpha.powr: unknown key. Did you mean 'power'?"),
        ("learners: [{alpha: {power: 3}}]", "learners[0].alpha.power: must be at most 1, not 3."),
        ("learners: [{alpha: {}}]", "learners[0].alpha.halflife: this key is missing."),
    ],
)
def test_bad_settings(settings, text, message):
    with pytest.raises(InputError) as caught:
        settings(text)
    assert str(caught.value).startswith(f"a.yaml: {message}")
