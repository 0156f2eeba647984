"""The parts of the site that need no browser: its files, its sources and the Pages workflow."""

import sys
from types import SimpleNamespace

import pytest
import yaml

from rlcore.cli.starter import PAGES, start_folder
from rlcore.errors import InputError
from rlcore.learners.registry import METHODS
from rlcore.pipeline.website import SitePlan
from rlcore.publish.site import published as publishing
from rlcore.publish.site.documents import Project, method_anchors
from rlcore.publish.site.learners import learners_of
from rlcore.publish.site.published import Published
from rlcore.runner.experiments import prepare


@pytest.fixture
def published(tmp_path):
    site = Published(tmp_path / "site", tmp_path / "list.json")
    site.replace({"index.html": b"1", "old/a.html": b"1", "edited.html": b"1"})
    return site


def contents(site):
    return {path.name: path.read_bytes() for path in site.folder.rglob("*") if path.is_file()}


def test_only_unchanged_pages_of_ours_are_removed(published):
    assert published.is_intact()
    (published.folder / "edited.html").write_bytes(b"mine")
    assert not published.is_intact()
    published.replace({"index.html": b"2"})
    assert contents(published) == {"index.html": b"2", "edited.html": b"mine"}
    assert not (published.folder / "old").exists()


@pytest.mark.parametrize(("mine", "wanted"), [("new", "new"), ("edited.html",) * 2, ("new", "new/a.html")])
def test_a_file_in_the_way_stops_it_before_anything_is_written(published, mine, wanted):
    (published.folder / mine).write_bytes(b"mine")
    before = contents(published)
    with pytest.raises(InputError, match=f"site/{mine}: rlcore has no record"):
        published.replace({"index.html": b"2", wanted: b"2"})
    assert contents(published) == before


def test_an_interrupted_update_can_be_followed_by_another(published, monkeypatch):
    def write(path, data, write=publishing.atomic_write):
        if path.name == "edited.html":
            raise KeyboardInterrupt
        write(path, data)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(publishing, "atomic_write", write)
        published.replace({"index.html": b"2", "new.html": b"2", "edited.html": b"2"})
    assert not published.is_intact()
    published.replace({"index.html": b"3", "edited.html": b"3"})
    assert contents(published) == {"index.html": b"3", "edited.html": b"3"}


def test_only_files_that_a_page_really_links_to_are_published(tmp_path):
    for name in ("data/a.csv", "data/.key", "in_code.txt", "figures/mine.png", "docs/a.md", "docs/b.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    links = "[b](docs/b.md) [a](docs/a.md#x) [d](data/) `[c](in_code.txt)` ![m](figures/mine.png) [up](..)"
    (tmp_path / "README.md").write_text(links)
    project = Project(tmp_path, "docs", True, ["mine"])
    assert list(project.pages.values()) == ["index", "docs/b", "docs/a"]
    assert project.linked == ["data", "data/a.csv"]


def test_a_learner_shows_the_rule_that_its_settings_choose():
    learners = [{"method": "sarsa", "n": [1, 4]}]
    one, several = learners_of(prepare({"environment": "cliff", "learners": learners}))
    assert (one.file, several.file) == ("rlcore/learners/one_step.py", "rlcore/learners/sarsa.py")
    assert "def n_step_sarsa(" in several.code and "def ratio(" in several.code
    assert "expected" not in one.code + several.code


def test_the_manual_has_a_section_for_every_method():
    assert method_anchors().keys() == METHODS.keys()


def test_without_sphinx_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "sphinx", None)
    folders = SimpleNamespace(figures=tmp_path)
    plan = SimpleNamespace(folders=folders, located=folders, jobs={}, job=lambda *job: job[-1]())
    with pytest.raises(SystemExit, match="pip install av sphinx"):
        SitePlan(plan, None).website()


def test_a_new_folder_publishes_only_when_asked(tmp_path):
    start_folder(tmp_path)
    workflow = yaml.safe_load((tmp_path / PAGES).read_bytes())
    assert list(workflow[True]) == ["workflow_dispatch"]  # YAML reads the key `on` as True
    commands = [step["run"] for step in workflow["jobs"]["build"]["steps"] if "run" in step]
    assert commands == ["pip install -r requirements.txt", "snakemake site --cores all"]
