"""Snakemake's usual options do what a Snakemake user expects."""

import csv
import os
import shutil
import time
import zipfile

import pytest
from workflows import ROOT, Folder

from rlcore.cli import main
from rlcore.results import ownership

TABLE = "results/sq.csv"
EVERY_JOB = {"sq.table", "sq.claims", "sq.figure", "sq.again.figure"}


@pytest.fixture(scope="module")
def accepted(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("options") / "folder").add_squares("sq")
    folder.first_output = folder.run("accept")
    shutil.copytree(folder.path, folder.path.with_name("backup"))
    return folder


@pytest.fixture
def folder(accepted):
    """Put back as it was built. It keeps its path, for which the experiment's description is cached."""
    shutil.rmtree(accepted.path)
    shutil.copytree(accepted.path.with_name("backup"), accepted.path)
    return accepted


def change_setting(folder):
    folder.write("config/experiments/sq.yaml", "last: 4\n")


def outdated(folder):
    return {name for name, data in folder.contents("figures/**/*.tex").items() if b"older than" in data}


def snapshot(folder):
    paths = (path for path in folder.path.rglob("*") if ".snakemake" not in path.parts)
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in paths}


def test_a_build_prints_a_line_a_result_and_logs_the_rest(accepted):
    assert accepted.first_output.count("%]") == accepted.first_output.count("[100%] sq\n") == 1
    assert "Claims: 1 hold, 0 failed" in accepted.first_output
    assert "figures in figures/" in accepted.first_output
    assert "jobid" not in accepted.first_output
    assert accepted.ran() == EVERY_JOB


def test_a_view_has_its_own_files_and_report_entry(folder):
    assert r"\label{fig:sq.again}" in (folder / "figures/sq.again.tex").read_text()
    assert "| `sq` | `again` | 1 |" in (folder / "docs/gallery.md").read_text()
    folder.run("--report", "report.html")
    report = (folder / "report.html").read_text()
    assert all(text in report for text in ("Once more", "Up to 3", "The total is positive"))
    with zipfile.ZipFile(folder / "figures.zip", "w") as archive:  # it refuses dates before 1980
        for path in (folder / "figures").rglob("*"):
            archive.write(path)


def test_a_former_view_is_removed_and_a_users_file_is_not(folder):
    shutil.copy(folder / "figures/sq.png", folder / "figures/sq.mine.png")
    folder.edit("config/experiments/sq/figure.py", '"again"', '"other"')
    folder.run("sq")
    assert {name.split(".")[1] for name in folder.contents("figures/sq.*.*")} == {"other", "mine"}


def test_options_that_read_change_nothing(folder):
    (folder / "figures/sq.pdf").write_bytes(b"damaged")
    before = snapshot(folder)
    planned = folder.run("-n")
    assert "rule figure:" in planned
    assert "rule table:" not in planned
    assert "update pending" in folder.run("--summary")
    assert "name: sq" in folder.run("--dag")
    assert snapshot(folder) == before


@pytest.mark.parametrize(
    ("arguments", "jobs"),
    [
        (["sq", "-R", "table"], EVERY_JOB),
        (["sq", "-R", "sq"], set()),
        (["-f", TABLE], {"sq.table"}),
        (["-F", "--until", "claims"], {"sq.table", "sq.claims"}),
    ],
)
def test_forcing(folder, arguments, jobs):
    before = folder.contents()
    output = folder.run(*arguments)
    assert ("snakemake sq -R table" in output) == (not jobs)
    assert ("[100%] sq" in output) == bool(jobs)
    assert folder.ran() == jobs
    assert folder.contents() == before


def test_one_job_means_one_core_and_verbose_shows_every_job(folder):
    output = folder.run("-j", "1", "--verbose", "-f", TABLE, cores=None)
    assert "Provided cores: 1 " in output
    assert "rule table:" in output


def test_touch_is_believed_by_all_but_verify(folder):
    change_setting(folder)
    folder.run("--touch")
    assert "Nothing to be done" in folder.run()
    images = folder.contents("figures/*.png")
    for other in ("slides", "quick"):  # another theme shows the same tables, and another preset does not
        ownership.write(folder / f"figures/{other}/sq.tex", b"a figure", "sq")
    assert "sq.csv drifted" in folder.run("verify", fails=True)
    assert folder.contents("figures/*.png") == images
    assert outdated(folder) == {"figures/sq.tex", "figures/sq.again.tex", "figures/slides/sq.tex"}


def test_a_further_table_is_a_target_and_damage_is_seen_without_metadata(folder):
    before = folder.contents()
    shutil.rmtree(folder / ".snakemake")
    folder.write("results/sq.total.csv", "total\n0\n")
    assert folder.jobs("results/sq.total.csv") == {"sq.table"}
    assert folder.contents() == before


def test_delete_all_output(folder):
    folder.write("results/sq.notes.csv", "mine")
    folder.write("figures/sq.svg", "edited")
    before = folder.contents()
    assert "figures/sq.svg: you may have edited it" in folder.run("--delete-all-output", fails=True)
    assert folder.contents() == before
    (folder / "figures/sq.svg").unlink()
    folder.run("--delete-all-output")
    assert list(folder.contents("results/*.*", "figures/*.*", "docs/*.md")) == ["results/sq.notes.csv"]


@pytest.mark.parametrize("target", ["sq", "figures/sq.pdf", None])
def test_no_old_number_is_left_for_a_paper(folder, monkeypatch, target):
    macros = folder / "figures/claims.tex"
    assert "{14}" in macros.read_text()
    change_setting(folder)
    if target:
        folder.run(target)
    else:
        monkeypatch.chdir(folder.path)
        main(["run", "sq"])
        assert (folder / "figures/sq.again.pdf").read_bytes() == (folder / "figures/sq.pdf").read_bytes()
    assert "Up to 4" in (folder / "figures/sq.tex").read_text()
    assert "{14}" not in macros.read_text()
    assert ("{30}" in macros.read_text()) == (target != "figures/sq.pdf")  # that one checks no claim
    rows = csv.DictReader((folder / "results/claims.csv").read_text().splitlines())
    assert [float(row["measured"]) for row in rows] == [30] * (target != "figures/sq.pdf")
    assert outdated(folder) == ({"figures/sq.again.tex"} if target == "figures/sq.pdf" else set())


def test_a_folder_dated_in_the_future_builds_or_stops_before_deleting(folder):
    before, later = folder.contents(), time.time() + 7200
    shutil.rmtree(folder / ".snakemake")
    for path in folder.path.rglob("*"):
        os.utime(path, (later, later))
    (folder / "figures/sq.pdf").unlink()
    folder.run("sq")
    assert folder.contents() == before
    folder.write("figures/sq.again.tex", "damaged")
    os.utime(folder / "figures/sq.again.tex", (later, later))
    assert "dated in the future" in folder.run("sq", fails=True)


def test_other_formats_leave_the_committed_files_alone(folder):
    committed = folder.contents("figures/sq.png", "docs/gallery.md")
    folder.write("pdf.yaml", "formats: [pdf]\n")
    folder.run("--configfile", "pdf.yaml")
    assert "(sq.pdf)" in (folder / "figures/gallery.md").read_text()
    assert folder.contents("figures/sq.png", "docs/gallery.md") == committed
    assert "Verified." in folder.run("verify")


def test_a_failed_job_leaves_no_old_figure_and_others_keep_going(folder):
    change_setting(folder)
    folder.edit("config/experiments/sq/figure.py", "FIGURE = View(draw", "FIGURE = View(lambda result: 1 / 0")
    assert "ZeroDivisionError" in folder.run("--keep-going", fails=True)
    assert folder.ran() == EVERY_JOB - {"sq.figure"}
    assert list(folder.contents("figures/sq.???")) == ["figures/sq.png"]


def test_a_broken_experiment_or_a_file_in_the_way_stops_only_its_own_targets(folder):
    folder.write("config/experiments/bad.yaml", "environment: cliff\nlearners: [{method: sarsa, alhpa: 1}]\n")
    folder.write("results/bad.csv", "an earlier table")
    for target in ("all", "results/bad.csv"):
        output = folder.run(target, fails=True)
        assert all(words in output for words in ("experiments/bad.yaml", "alhpa", "Did you mean 'alpha'"))
    folder.add_squares("blocked").write("figures/blocked.tex", "mine")
    assert "figures/blocked.tex: rlcore has no record" in folder.run("blocked", fails=True)
    assert folder.jobs("sq", "results/blocked.csv") == {"blocked.table"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sqq"], "Did you mean 'sq'"),
        (["figures/sq.agian.pdf"], "Did you mean 'again'"),
        (["--config", "presett=quick"], "Did you mean 'preset'"),
        (["verify", "--directory", "empty"], "there are no experiments"),
        (["verify_deep"], "there are no experiments"),
    ],
)
def test_a_mistake_is_named(folder, arguments, words):
    assert words in folder.run(*arguments, fails=True)


def test_a_record_of_the_first_release_needs_only_accept(folder):
    (folder / "docs/metadata/sq.json").rename(folder / "tests/record/sq.card.json")
    before = (folder / "docs/gallery.md").read_bytes()
    folder.write("config/config.yaml", "# nothing but a comment\n")
    folder.run("accept")
    assert not (folder / "tests/record/sq.card.json").exists()
    assert (folder / "docs/metadata/sq.json").is_file()
    assert (folder / "docs/gallery.md").read_bytes() == before


def test_the_gallery_shows_a_neural_result_without_training_or_reading_the_tests(folder):
    shutil.rmtree(folder / "tests")
    for name in ("config/experiments/rainbow.yaml", "docs/metadata/rainbow.json"):
        shutil.copy(ROOT / name, folder / name)
    assert folder.jobs() == set()
    assert "figures/rainbow.png" in (folder / "docs/gallery.md").read_text()
    assert "rainbow." in (folder / "figures/claims.tex").read_text()
