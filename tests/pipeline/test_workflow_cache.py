"""Each change reruns what depends on it, and nothing else."""

import shutil

import pandas as pd
import pytest
from workflows import ROOT, SMALL, WALK, Folder

import rlcore


def all_jobs(name):
    return {f"{name}.table", f"{name}.claims", f"{name}.figure"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each test leaves it fully built."""
    walk = WALK.replace("alpha", "n: 2, alpha")  # one-step TD does not use the window, which a test edits
    folder = Folder(tmp_path_factory.mktemp("a folder"), "td_update", own_code=True, small=SMALL, walk=walk)
    folder.write("config/config.yaml", "formats: [png]\n")
    assert folder.jobs() == all_jobs("small") | all_jobs("walk") | all_jobs("td_update")
    return folder


def test_a_second_run_does_nothing(folder):
    assert "Nothing to be done" in folder.run()


def test_the_workflow_and_python_give_the_same_table(folder):
    stored = pd.read_csv(folder / "results/walk.csv")
    pd.testing.assert_frame_equal(stored, rlcore.run(folder / "config/experiments/walk.yaml"), rtol=1e-11)


def test_a_setting_reruns_its_result_alone_and_a_comment_nothing(folder):
    folder.edit("config/experiments/small.yaml", "runs: 40", "runs: 41")
    folder.edit("config/experiments/walk.yaml", "runs: 40", "runs: 40  # enough")
    assert folder.jobs() == all_jobs("small")
    assert set(pd.read_csv(folder / "results/small.csv").runs) == {41}


def test_a_change_is_seen_without_snakemakes_metadata(folder):
    shutil.rmtree(folder / ".snakemake")
    folder.edit("config/experiments/small.yaml", "episodes: 30", "episodes: 31")
    assert folder.jobs("results/small.csv") == {"small.table"}
    assert folder.jobs() == {"small.claims", "small.figure"}


def test_a_helper_in_another_file_recompiles_its_users_only(folder):
    before = folder.contents("results/small.csv")
    folder.edit("rlcore/learners/one_step.py", "best_value(q[step.next_state]),", "0.0,")
    assert folder.jobs() == all_jobs("small")
    assert folder.contents("results/small.csv") != before
    before = folder.contents("results/walk.csv")
    folder.edit(
        "rlcore/learners/buffers/window.py",
        "recent.ratios *= ratio",
        "recent.ratios *= ratio\n    entry.decay /= 2",
    )
    assert folder.jobs() >= all_jobs("walk")  # every experiment imports the window, for users' rules
    assert folder.contents("results/walk.csv") != before


def test_drawing_code_only_redraws_and_claims_never_simulate(folder):
    with (folder / "rlcore/plots/experiment/figure.py").open("a") as file:
        file.write("# changed\n")
    with (folder / "rlcore/catalogue/td_update/claims.py").open("a") as file:
        file.write("# changed\n")
    assert folder.jobs() == {"small.figure", "walk.figure", "td_update.claims"}


def test_a_missing_edited_or_corrupt_file_is_rebuilt(folder):
    before = folder.contents()
    (folder / "results/small.exact.csv").unlink()
    folder.edit("results/walk.csv", ",40,0,0", ",41,0,0")
    (folder / "figures/td_update.png").write_bytes(b"")
    assert {"small.table", "walk.table", "td_update.figure"} <= folder.jobs()
    assert folder.contents() == before


def test_variants_leave_the_default_files_alone(folder):
    before = folder.contents()
    assert folder.jobs("walk", "--config", "theme=slides") == {"walk.figure"}
    assert folder.jobs("walk", "--config", "seed=7", "preset=quick", "width=4") == all_jobs("walk")
    assert (folder / "figures/slides/walk.png").is_file()
    assert (folder / "figures/quick/seed-7/width-4.0/walk.png").is_file()
    assert (folder / "results/quick/seed-7/walk.csv").read_bytes() != before["results/walk.csv"]
    assert folder.contents() == before
    assert "Nothing to be done" in folder.run()


def test_editing_a_transition_table_reruns_what_uses_it(tmp_path):
    """Maps, rules and their imports are edited in test_sequences.py."""
    rows = "state,action,next_state,probability,reward,terminated\na,go,b,1,7,true\n"
    folder = Folder(tmp_path, small=SMALL, mdp=SMALL.replace("cliff", "{table: mdp.csv}"))
    folder.write("config/experiments/mdp.csv", rows)
    folder.run("results/mdp.csv", "results/small.csv")
    folder.edit("config/experiments/mdp.csv", "7", "8")
    assert folder.jobs("results/mdp.csv", "results/small.csv") == {"mdp.table"}
    assert set(pd.read_csv(folder / "results/mdp.csv")["mean"]) == {8}


def test_cores_and_shards_change_no_byte(tmp_path):
    extras = "per_run: true\ncompare: true\nfigure: policy\n"
    contents = []
    for cores, shards in [(1, 1), (2, 7)]:
        folder = Folder(tmp_path / str(shards), walk=WALK + extras)
        ran = folder.jobs("--config", f"shards={shards}", cores=cores)
        assert len([name for name in ran if "shard" in name]) == (shards if shards > 1 else 0)
        contents.append(folder.contents())
    assert contents[0] == contents[1]


def test_a_built_in_result_copied_out_is_watched_file_by_file(tmp_path):
    folder, own = Folder(tmp_path), "config/experiments/mine"
    shutil.copytree(ROOT / "rlcore/catalogue/td_update", folder / own)
    settings = (ROOT / "config/experiments/td_update.yaml").read_text(encoding="utf-8")
    folder.write(f"{own}.yaml", settings.replace("study: td_update", "study: mine"))

    def append(file, text):
        with (folder / own / file).open("a") as source:
            source.write(text)

    append("shade.py", "SHADE = 'red'\n")
    append(
        "figure.py",
        "from dataclasses import replace\nfrom .shade import SHADE\n"
        "def shaded(result, draw=FIGURE.draw):\n"
        "    (figure := draw(result)).set_facecolor(SHADE)\n"
        "    return figure\n"
        "FIGURE = replace(FIGURE, draw=shaded)\n",
    )
    assert folder.jobs("accept") == all_jobs("mine")
    assert (folder / "results/mine.csv").read_bytes() == (ROOT / "tests/record/td_update.csv").read_bytes()

    folder.edit(f"{own}/shade.py", "red", "blue")
    assert "figures/mine.png: out of date" in folder.run("verify", fails=True)
    assert folder.jobs() == {"mine.figure"}
    append(
        "claims.py", "from rlcore.results import above\nwrong = claim('It is.')(lambda result: above(0, 1))\n"
    )
    assert "Claim failed: mine.wrong" in folder.run()
    assert folder.ran() == {"mine.claims"}
    folder.add_squares("other")
    assert "Claim failed: mine.wrong" in folder.run() and "mine.claims" not in folder.ran()
    assert "claim failed: mine.wrong" in folder.run("verify", fails=True)
    append("analysis.py", "# changed\n")
    assert folder.jobs() == all_jobs("mine")
