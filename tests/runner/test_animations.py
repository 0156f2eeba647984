import pytest

import rlcore
from rlcore.runner.experiments import prepare

CLIFF = {"environment": "cliff", "learners": ["sarsa"], "runs": 10**6, "episodes": 10**4}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"environment": "blackjack"}, "animation: only a map has an animation without code"),
        ({"episodes": 1}, "animation: one episode makes only one frame"),
        ({"learners": ["reinforce"]}, "animation: reinforce learns action preferences"),
        ({"animation": "yes please"}, "animation: write true, false or"),
        ({"animation": {"run": 1}}, r"animation.*Did you mean 'runs'\?"),
        ({"animation": {"runs": 0}}, "animation.runs: "),
        ({"experiments": {"a": {}}}, "animation: only a single experiment"),
        ({"experiments": {"a": {"animation": True}}}, "animation belongs to the whole file"),
    ],
)
def test_what_cannot_be_animated_is_refused_before_any_work(changes, message):
    with pytest.raises(rlcore.InputError, match=message):
        rlcore.animate(CLIFF | changes)


def test_a_map_past_the_limit_is_refused(tmp_path):
    (tmp_path / "wide.txt").write_text("S" + "." * 100 + "G")
    with pytest.raises(rlcore.InputError, match="1 × 102 cells, and an animation's limit is 2,500"):
        rlcore.animate(CLIFF | {"environment": {"map": tmp_path / "wide.txt"}})


@pytest.mark.parametrize(("typed", "read"), [("true", True), ("False", False), ("{runs: 2}", {"runs": 2})])
def test_the_key_is_read_from_a_file(tmp_path, typed, read):
    (path := tmp_path / "mine.yaml").write_text(
        f"environment: cliff\nlearners: [sarsa]\nanimation: {typed}\n"
    )
    assert prepare(path, "default").settings.model_dump(mode="json")["animation"] == read
