"""The target `animations`, run by the real Snakemake in a user's folder."""

import json
import re
import shutil
import subprocess
import sys

import av
import pytest
from PIL import Image
from workflows import ROOT, SMALL, WALK, Folder

import rlcore

ANIMATION = """\
from functools import partial

from rlcore.plots import Animation, Caption, Frame, Scene, new_figure

def draw(result, frames):
    figure, (ax,) = new_figure(height=1)
    ax.set(xlim=(0, 5), ylim=(0, 30))
    column = frames.table.iloc[:, 0]
    return Scene(figure, [Frame(partial(ax.plot, column[: n + 1], "o"), f"n = {n}") for n in column.index])

ANIMATION = Animation(draw, lambda result, frames: Caption(f"{len(frames.table)} frames.", "Dots."))
"""
FRAMES = """\
from rlcore.experiment import Frames
from rlcore.results import MAIN

FRAMES = Frames(lambda settings, result: {MAIN: result.table[:2], "rest": result.table[2:]}, parts=["rest"])
"""


@pytest.fixture
def squares(tmp_path):
    folder = Folder(tmp_path / "my course").add_squares("squares")
    folder.write("config/experiments/squares/animation.py", ANIMATION)
    return folder


def rules_run(folder, *arguments):
    folder.run(*arguments)
    log = max(folder.path.glob(".snakemake/log/*")).read_text()
    return set(re.findall(r"Finished jobid: \d+ \(Rule: (table|figure|frames|animation)\)", log))


def animation_files(folder):
    return sorted(folder.contents("figures/**/*.gif", "figures/**/*.mp4", "results/frames/*.*"))


def test_a_users_map_needs_one_key_and_the_default_build_ignores_it(tmp_path):
    folder = Folder(tmp_path, asked=SMALL + "animation: true\n", plain=SMALL, walk=WALK)
    assert not re.search(r"rule (frames|animation)", folder.run("-n"))
    assert "Animations are in figures/." in folder.run("animations")
    assert sorted(folder.contents("figures/*.*")) == ["figures/asked.gif", "figures/asked.mp4"]
    gif = Image.open(folder / "figures/asked.gif")
    with av.open(folder / "figures/asked.mp4") as video:
        assert next(video.decode(video=0)).to_image().size == (2 * gif.width, 2 * gif.height)
    assert gif.n_frames == rlcore.load(folder / "results/frames/asked.csv")["cells"]["episode"].nunique()
    assert (
        "the mean of 40 runs"
        in json.loads((folder / "figures/.work/animations/asked.json").read_text())["caption"]
    )
    assert "Nothing to be done" in folder.run("animations")
    assert "rule animation:" in folder.run("figures/plain.gif", "-n")
    refusal = folder.run("figures/walk.gif", fails=True)
    assert "walk.yaml: animation: only a map has an animation" in refusal
    assert not (folder / "results/walk.csv").exists()
    folder.edit("config/experiments/asked.yaml", "animation: true", "animation: false")
    assert "no experiment has an animation" in folder.run("animations", fails=True)


def test_an_animation_that_the_settings_do_not_suit_is_left_out_unless_it_is_asked_for(tmp_path):
    folder = Folder(tmp_path, "td_vs_mc", "baird")
    folder.edit("config/experiments/td_vs_mc.yaml", "\nstates: 5", "\nstates: 19")
    for target in ("animations", "site"):
        said = folder.run(target, "-n")
        assert "The animation of td_vs_mc is left out" in said
        assert "baird.gif" in said and "td_vs_mc.gif" not in said
    assert "2 to 9 states" in folder.run("figures/td_vs_mc.gif", fails=True)
    folder.edit("config/experiments/td_vs_mc.yaml", "\nstates:", "\nanimation: true\nstates:")
    assert "2 to 9 states" in folder.run("animations", fails=True)


def test_each_change_repeats_only_what_reads_it_and_leaves_nothing_stale(squares):
    assert rules_run(squares, "animations") == {"table", "frames", "animation"}
    squares.edit("config/experiments/squares/animation.py", '"n = ', '"n is ')
    assert rules_run(squares, "animations") == {"animation"}
    squares.write("config/experiments/squares/frames.py", FRAMES)
    assert rules_run(squares, "animations") == {"frames", "animation"}
    assert Image.open(squares / "figures/squares.gif").n_frames == 2
    assert rules_run(squares, "animations", "--config", "theme=dark") == {"animation"}
    built = animation_files(squares)
    squares.write("config/experiments/squares.yaml", "last: 3\nfigure: {xlabel: n}\n")
    assert rules_run(squares, "squares") == {"figure"} and animation_files(squares) == built
    squares.edit("config/experiments/squares.yaml", "last: 3", "last: 4")
    assert "its animation was removed" in squares.run("squares")
    assert animation_files(squares) == []


def test_rlcore_run_and_deleting_all_output(squares):
    def rlcore_run():
        command = [sys.executable, "-c", "from rlcore.cli import main; main()", "run", "squares"]
        return subprocess.run(command, cwd=squares.path, check=True, capture_output=True, text=True).stdout

    squares.write("config/experiments/squares/frames.py", FRAMES)
    squares.run("animations")
    assert "removed" not in rlcore_run() and len(animation_files(squares)) == 5
    squares.run("--delete-all-output")
    assert animation_files(squares) == []
    squares.run("animations")
    squares.edit("config/experiments/squares.yaml", "last: 3", "last: 4")
    assert "its animation was removed" in rlcore_run() and animation_files(squares) == []


def test_a_users_own_gif_is_neither_replaced_nor_removed(squares):
    squares.write("figures/squares.gif", "mine")
    assert "rlcore has no record of writing it" in squares.run("animations", fails=True)
    squares.run("results/squares.csv")
    assert (squares / "figures/squares.gif").read_text() == "mine"


def test_a_committed_gif_is_recorded_verified_and_left_alone_in_a_clone(squares):
    squares.write(".gitignore", "figures/*\n!figures/*.png\n!figures/squares.gif\n")
    squares.run("accept")
    for made in (".snakemake", "results", "figures/.work"):
        shutil.rmtree(squares / made)
    for path in squares.path.glob("figures/*.*"):
        if path.name not in ("squares.png", "squares.gif"):
            path.unlink()
    # As if another platform had drawn it.
    gif, record = squares / "figures/squares.gif", squares / "tests/record/squares.animation.json"
    before = rlcore.sources.digests.file_digest(gif)
    gif.write_bytes(committed := gif.read_bytes() + b"\0")
    record.write_text(record.read_text().replace(before, rlcore.sources.digests.file_digest(gif)))
    assert "squares.gif" not in squares.run("verify")
    squares.run("animations")
    assert gif.read_bytes() == committed and (squares / "figures/squares.mp4").exists()
    squares.edit("config/experiments/squares/animation.py", '"n = ', '"n is ')
    assert "figures/squares.gif: out of date" in squares.run("verify", fails=True)
    squares.run("accept")
    assert gif.read_bytes() != committed
    squares.edit("config/experiments/squares/animation.py", "def draw", "# The same pixels.\ndef draw")
    squares.run("verify")
    squares.edit("config/experiments/squares.yaml", "last: 3", "last: 4")
    assert "squares.gif is committed, and so was kept" in squares.run("results/squares.csv")
    assert animation_files(squares) == ["figures/squares.gif"]


def test_without_pyav_the_target_says_what_to_install(squares, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['av'] = None\n")
    env = {"PYTHONPATH": f"{tmp_path}:{ROOT}"}
    assert "pip install av" in squares.run("animations", fails=True, env=env)
    assert not (squares / "results/squares.csv").exists()


def test_the_manuals_example_plays_in_a_notebook_and_a_browser(tmp_path, page):
    manual = (ROOT / "docs/own-result.md").read_text() + (ROOT / "docs/animations.md").read_text()
    for name, text in re.findall(
        r"```\w+\n# config/experiments/(exploration_cost\S+)\n(.*?)```", manual, re.S
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    made = rlcore.animate(tmp_path / "exploration_cost.yaml")
    made.save(tmp_path / "cost.mp4")
    (tmp_path / "page.html").write_text(
        f'<meta charset="utf-8">{made._repr_html_()}<video src="cost.mp4"></video>'
    )
    page.goto((tmp_path / "page.html").as_uri())
    page.wait_for_function("document.querySelector('video').readyState >= 2")
    assert page.evaluate("document.querySelector('video').videoWidth") == 1920
    assert page.evaluate("document.querySelector('video').duration") == pytest.approx(1.5 + 3 * 0.8 + 4)
    assert page.evaluate("document.querySelector('img').naturalWidth") == 960
    assert page.get_attribute("img", "alt") == made.caption.alt
    with pytest.raises(rlcore.InputError, match=r"name a \.gif or \.mp4 file"):
        made.save(tmp_path / "cost.avi")
