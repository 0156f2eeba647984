"""The animations' tables agree with the compiled driver and with algebra, and their frames can be read."""

from functools import cache
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import rlcore
from rlcore.plots import inspection
from rlcore.plots.appearance import Appearance
from rlcore.results import rows
from rlcore.runner.animations import Movie

NAMES = ["cliff_paths", "td_vs_mc", "td_lambda", "ratio_window", "baird"]
MAZE = "S..#.\n.#...\n..C.G\n"
RULE = """\
from rlcore.rules import best_value, rule

@rule(target="greedy")
def mine(q, step, settings):
    s, a = step.state, step.action
    q[s, a] += settings.alpha * (step.reward + step.discount * best_value(q[step.next_state]) - q[s, a])
"""


@cache
def movie(name):
    return rlcore.animate(name, preset="quick", cores=1, progress=False)


def first_run_table(environment, learner, **keys):
    """What the compiled driver has learned in the first run."""
    spec = {"environment": environment, "learners": [learner], "runs": 1, "per_run": ["tables"]}
    return rlcore.compute(spec | keys, cores=1)["run_tables"]["value"].to_numpy()


@pytest.mark.parametrize("unit", ["episode", "step"])
def test_a_maps_frame_is_what_a_shorter_experiment_ends_with(tmp_path, unit):
    (tmp_path / "maze.txt").write_text(MAZE)
    (tmp_path / "rule.py").write_text(RULE)
    spec = {
        "environment": {"map": tmp_path / "maze.txt", "slip": 0.2, "wind": {"by_column": [0, 0, 1, 0, 0]}},
        "learners": ["sarsa", "double_q", {"method": str(tmp_path / "rule.py"), "label": "$mine"}],
        "gamma": 0.9,
        "runs": 150,
        "seed": 3,
    }
    made = rlcore.animate(spec | {f"{unit}s": 300}, cores=1)
    cells = made.frames["cells"]
    assert np.allclose(made.frames.table["mean"], made.result.table["mean"])
    for time in cells[unit].unique()[[0, 30, -1]]:
        shorter = rlcore.compute(spec | {f"{unit}s": int(time), "figure": "policy"}, cores=1)
        frame = cells[cells[unit] == time]
        assert np.allclose(frame["value"], shorter["values"]["mean"], rtol=1e-10)
        for action, shares in shorter["policy"].groupby("action"):
            assert np.allclose(frame[f"greedy_{action}"], shares["share"])
    assert "$mine" in made.caption.text
    with made.staged() as (stage, frames), stage.showing(frames[-1]):
        assert inspection.problems(stage.figure) == []


def test_one_run_of_a_map_is_the_first_and_says_so():
    learner, keys = {"method": "q_learning", "alpha": 0.5}, {"episodes": 60, "seed": 5}
    made = rlcore.animate({"environment": "cliff", "learners": [learner], "animation": {"runs": 1}} | keys)
    best = first_run_table("cliff", learner, **keys).reshape(-1, 4).max(axis=1)
    assert np.array_equal(rows(made.frames["cells"], episode=60)["value"], best)
    assert "the first run of seed 5" in made.caption.text


def test_a_learner_that_diverges_is_marked_and_leaves_the_others_their_shades(tmp_path):
    (tmp_path / "rule.py").write_text(RULE.replace("settings.alpha", "5"))
    spec = {"environment": "cliff", "learners": ["sarsa", {"method": str(tmp_path / "rule.py")}]}
    with rlcore.animate(spec | {"runs": 4, "episodes": 30}, cores=1).staged() as (stage, frames):
        sound, diverged, *_ = stage.figure.axes
        with stage.showing(frames[-1]):
            marked = [any("diverged" in text.get_text() for text in ax.texts) for ax in (sound, diverged)]
        assert marked == [False, True]
        assert np.abs(stage.figure.axes[-1].get_xlim()).max() < 100


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("td_vs_mc", {"states": 2}),
        ("td_vs_mc", {"states": 9}),
        ("ratio_window", {"timeline_n": 1}),
        ("baird", {"alpha": 1, "sweeps": 5000}),
        ("cliff_paths", {"episodes": 2}),
    ],
)
def test_an_animation_is_drawn_at_the_ends_of_its_settings(name, changes):
    made = rlcore.animate(movie(name).result.settings | {"study": name} | changes, cores=1)
    assert "undefined" not in made.caption.text
    with made.staged() as (stage, frames), stage.showing(frames[-1]):
        assert inspection.problems(stage.figure) == []


def test_the_cliffs_last_paths_are_the_figures():
    made = movie("cliff_paths")
    for method in ("sarsa", "q_learning"):
        last = rows(made.frames["paths"], method=method, episode=500)[["row", "column"]]
        assert np.array_equal(last, rows(made.result["paths"], path=method)[["row", "column"]])
    assert made.caption.text.startswith("Q-learning finds the shortest path")


def test_the_cliff_states_no_conclusion_that_its_settings_do_not_bear_out():
    settings = movie("cliff_paths").result.settings | {"study": "cliff_paths", "epsilon": 0}
    assert "safer" not in rlcore.animate(settings, cores=1).caption.text


def test_td_updates_at_every_step_and_monte_carlo_at_the_end():
    table, walk = movie("td_vs_mc").frames.table, {"name": "random_walk", "states": 5, "left_reward": 0}
    td, mc = rows(table, method="td"), rows(table, method="mc")
    assert np.array_equal(td["update_time"], td["time"])
    assert np.array_equal(mc["update_time"], mc.groupby("episode")["time"].transform("max"))
    assert np.allclose(td["estimate_after"] - td["estimate"], td["alpha"] * (td["target"] - td["estimate"]))
    assert np.array_equal(mc["target"], mc.groupby("episode")["reward"].transform("sum"))
    for steps, own in ((td, {"method": "td"}), (mc, {"method": "mc", "visits": "every"})):
        values = first_run_table(walk, own | {"alpha": steps["alpha"].iloc[0], "initial": 0.5}, episodes=99)
        first_visits = rows(steps, episode=100).drop_duplicates("state")
        assert np.allclose(first_visits["estimate"], values[first_visits["state"] - 1])


def test_traces_fade_and_carry_the_td_error():
    frames = movie("td_lambda").frames
    table, (lam, alpha) = frames.table, frames["exact"].iloc[0][["lam", "alpha"]]
    for _, episode in table.groupby("episode"):
        trace = np.zeros(19)
        for _, step in episode.groupby("time"):
            trace = lam * trace + (step["state"] == step["visited"]).to_numpy()
            assert np.allclose(step["trace"], trace)
            assert np.allclose(step["value"] - step["value_before"], alpha * step["td_error"] * trace)
    for column, decay in (("value", lam), ("one_step_value", 0)):
        learner = {"method": "td_lambda", "lam": decay, "alpha": alpha}
        compiled = first_run_table({"name": "random_walk", "states": 19}, learner, episodes=2)
        assert np.allclose(table[column].tail(19), compiled)
    assert np.allclose(frames["exact"]["value"], np.arange(-9, 10) / 10)


def test_each_windows_ratio_scales_its_update():
    made = movie("ratio_window")
    table, settings = made.frames.table, made.result.settings
    actions, q, visits = table["action"].tolist(), {"work": 0.0, "rest": 0.0}, {"work": 0, "rest": 0}
    for time, step in table.dropna().iterrows():
        window = actions[time + 1 : time + 4]
        assert step["window_ratio"] == 8 * (window == ["work"] * 3)
        target = table["reward"][time : time + 3] @ 0.9 ** np.arange(3) + 0.9**3 * q[window[-1]]
        visits[actions[time]] += 1
        alpha = 0.01 * 8001 / (8000 + visits[actions[time]])
        assert step["change"] == pytest.approx(alpha * step["window_ratio"] * (target - q[actions[time]]))
        q[actions[time]] += step["change"]
    learner = {"method": "sarsa", "n": 3} | {key: settings[key] for key in ("policy", "behaviour")}
    learner["alpha"] = {"by": "visit", "start": 0.01, "delay": 8000}
    compiled = first_run_table(settings["environment"], learner, gamma=0.9, steps=len(table) - 1)
    assert np.allclose(compiled, [q["work"], q["rest"]])


def test_bairds_weights_follow_the_semi_gradient_update():
    table = movie("baird").frames.table
    features = np.column_stack([np.diag([2] * 6 + [1]), [1] * 6 + [2]])
    w = np.array([1, 1, 1, 1, 1, 1, 10, 1.0])
    for step in table[1:].itertuples():
        x = features[step.state - 1]
        w += 0.01 * 7 * (step.action == "solid") * (0.99 * features[6] @ w - x @ w) * x
        assert step.w8 == pytest.approx(w[7])
    assert np.allclose(table.filter(regex=r"^v\d").iloc[-1], features @ w)
    learner = {"method": "semi_gradient_td", "alpha": 0.01, "features": "baird"}
    learner |= {"initial_weights": {"vector": [1, 1, 1, 1, 1, 1, 10, 1]}, "policy": {"actions": {"solid": 1}}}
    learner |= {"behaviour": {"actions": {"dashed": 6 / 7, "solid": 1 / 7}}}
    assert np.allclose(first_run_table("baird", learner, gamma=0.99, steps=1000), features @ w)


@pytest.mark.parametrize("theme", ["paper", "slides", "dark"])
@pytest.mark.parametrize("name", NAMES)
def test_frames_are_legible_keep_their_limits_and_match_a_full_redraw(name, theme):
    made = Movie(movie(name).result, movie(name).frames, Appearance(theme=theme))
    with made.staged() as (stage, frames):
        figure, seen = stage.figure, []
        limits = [ax.axis() for ax in figure.axes]
        assert theme != "slides" or figure.get_figheight() <= 6.75
        for frame in (frames[0], frames[len(frames) // 3], frames[-1]):
            with stage.showing(frame):
                seen.append(pixels := stage.pixels())
                figure.savefig(whole := BytesIO(), format="rgba", dpi=figure.dpi)
                assert pixels.shape[1] == 1920 and len(pixels) % 4 == 0
                redrawn = np.frombuffer(whole.getbuffer(), np.uint8)[-pixels.size :]
                assert (redrawn != pixels.ravel()).mean() < 1e-3  # ticks may now lie under a marker
                assert inspection.problems(figure) == []
            assert [ax.axis() for ax in figure.axes] == limits
    assert not np.array_equal(seen[0], seen[1]) and not np.array_equal(seen[1], seen[2])


def test_the_largest_map_with_the_most_settings_is_under_the_size_limit(tmp_path):
    (tmp_path / "big.txt").write_text("\n".join(["S" + "." * 49, *["." * 50] * 48, "." * 49 + "G"]))
    learners = [{"method": "sarsa", "alpha": [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]}]
    spec = {"environment": {"map": tmp_path / "big.txt"}, "learners": learners, "runs": 1, "episodes": 2000}
    rlcore.animate(spec, cores=1).save(tmp_path / "big.gif", tmp_path / "big.mp4")
    assert all(100_000 < (tmp_path / f"big.{kind}").stat().st_size < 5e6 for kind in ("gif", "mp4"))
    assert Image.open(tmp_path / "big.gif").n_frames > 20
