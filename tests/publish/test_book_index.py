"""The key `book`, from the experiment file to the gallery's index and `rlcore list`."""

import re
from pathlib import Path

import pytest
import yaml

import rlcore
from rlcore.cli import main
from rlcore.errors import InputError
from rlcore.pipeline.drawing import metadata_of
from rlcore.pipeline.summaries import whole_results
from rlcore.publish.gallery import gallery
from rlcore.publish.metadata import Metadata
from rlcore.results.book import book_views

ONE = {"environment": "cliff", "learners": [{"method": "sarsa"}], "episodes": 3, "runs": 2}
BOOK = {"Figure 12.10": "main", "Example 6.6": "second", "Figure 12.3": "second", "Figure 6.5": "main"}
FILE = {"title": "Both", "book": BOOK, "experiments": {"first": ONE, "second": ONE | {"title": "Later"}}}


def test_the_index_is_in_the_books_order_and_names_each_view():
    result = rlcore.compute(FILE)
    figures = [metadata_of(result, view, {"png": "a.png"}) for view in ("", "second")]
    stored = [Metadata.from_json(one.to_json()) for one in figures]
    page = gallery(whole_results(stored, []), Path("gallery.md"))
    assert re.findall(r"\| (\w+ [\d.]+) \| \[(\w+)\]\(#experiment\) \| `(.*)` \|", page) == [
        ("Figure 6.5", "Both", "experiment"),
        ("Example 6.6", "Later", "experiment.second"),
        ("Figure 12.3", "Later", "experiment.second"),
        ("Figure 12.10", "Both", "experiment"),
    ]
    assert '<a id="experiment"></a>[Both](a.png) | `experiment` | `second` | 0 |' in page


def test_the_list_shows_the_numbers(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("config/experiments").mkdir(parents=True)
    Path("config/experiments/mine.yaml").write_text(yaml.safe_dump(FILE))
    main(["list"])
    assert "Both [Figure 6.5, Example 6.6, Figure 12.3, Figure 12.10]\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("book", "message"),
    [
        ({"Figure 6.3": "mian"}, r"mine.yaml: book.Figure 6.3: there is no view 'mian'.*main"),
        ({"Fig. 6.3": "main"}, r"mine.yaml: book: 'Fig. 6.3' is not one of the book's numbers"),
    ],
)
def test_a_wrong_entry_is_refused_before_any_work(tmp_path, book, message):
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(ONE | {"book": book}))
    with pytest.raises(SystemExit, match=message):
        main(["run", str(tmp_path / "mine.yaml"), "--out", str(tmp_path)])
    assert not (tmp_path / "results").exists()


def test_one_of_several_experiments_cannot_have_the_key():
    with pytest.raises(InputError, match="book belongs to the whole file"):
        rlcore.compute({"experiments": {"first": ONE | {"book": BOOK}}})


def test_a_users_own_setting_of_that_name_is_no_entry():
    assert book_views({"book": "Ulysses"}) == book_views({"book": {"pages": "730"}}) == {}
