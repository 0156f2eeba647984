"""A deck's placeholders. tests/teaching/test_slides.py has all that needs pandoc."""

import re
from zipfile import ZipFile

import pandas as pd
import pytest

from rlcore.errors import InputError
from rlcore.publish.slides import values
from rlcore.publish.slides.source import DECKS, TOKEN, deck_files, read_deck
from rlcore.results import MAIN, Measured, Result, above, claim, named_number
from rlcore.results.claims import judge
from rlcore.results.selectors import TableLayout
from rlcore.results.storage import to_csv
from rlcore.sources.bundled_files import BUNDLED, experiment_files

TABLE = pd.DataFrame({"method": ["sarsa", "sarsa", "td"], "n": [1, 2, 1], "value": [-1234.56, 0.2679, 3]})
SETTINGS = {
    "runs": 5000,
    "shown": {"n": 2},
    "n": [1, 2, 4],
    "unset": None,
    "learners": [{"method": "sarsa", "label": "Ours", "alpha": [0.5]}, {"method": "td", "alpha": [0.125]}],
}
RESULT = Result("walk", {MAIN: TABLE}, SETTINGS)
STATED = {
    "holds": claim("It is positive.")(lambda _: above(Measured(23.3712, 0.1))),
    "fails": claim("It is over 5.")(lambda _: above(3, 5)),
    "gap": named_number()(lambda _: Measured(1.23456, 0.02)),
}


@pytest.fixture
def deck(tmp_path):
    def read(text):
        (path := tmp_path / "talk.md").write_text(f"## A slide\n\n{text}\n", encoding="utf-8")
        return read_deck(path)

    return read


def filled(deck):
    claims = {"walk": to_csv(judge(STATED, RESULT))}
    return values.values_of(deck, {"walk": SETTINGS}, {"walk": RESULT}, claims)


@pytest.mark.parametrize(
    ("placeholder", "printed"),
    [
        ("setting walk.runs", "5,000"),
        ("setting walk.n", "1, 2 and 4"),
        ("setting walk.n.last", "4"),
        ("setting walk.learners.0.label", "Ours"),
        ("setting walk.learners.Ours.alpha", "0.5"),
        ("setting walk.learners.td.alpha | .1%", "12.5%"),
        ("cell walk method: sarsa, n: 1", "−1,235"),
        ("cell walk method: sarsa, n: 1 | .1f", "−1,234.6"),
        ("cell walk method: sarsa, n: $shown.n | .0%", "27%"),
        ("cell walk method: td, column: n", "1"),
        ("measured walk.holds", "23.37"),
        ("measured walk.holds | .3f", "23.371"),
        ("tolerance walk.holds", "0.5"),
        ("expected walk.fails", "5"),
        ("measured walk.gap", "1.235"),
        ("low walk.gap", "1.195"),  # 1.96 standard errors below
        ("measured walk.dropped", "?"),
    ],
)
def test_a_placeholder_prints_its_value(deck, placeholder, printed):
    assert [value.text for value in filled(deck(f"{{{{ {placeholder} }}}}"))] == [printed]


def test_a_slide_rests_on_the_claims_that_it_lists_or_quotes(deck):
    text = "{{ claims walk.holds .fails .dropped }} {{ measured walk.fails }} {{ measured walk.gap }}"
    verdicts = [value.claim and value.claim.verdict for value in filled(deck(text))]
    assert verdicts == ["holds", "fails", "not tested", "fails", None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ mesured walk.holds }}", "Did you mean 'measured'?"),
        ("{{walk.holds}}", "cannot start with 'walk.holds'"),
        ("{{ measured holds }}", "write a result, a dot and a name"),
        ("{{ measured walk.holds\n}}", "must end with }}"),
        ("{{ measured walk.holds | 2 }}", "'2' is no format"),
        ("{{ low walk.holds }}", "has no value for low"),
        ("{{ claims walk.gap }}", "is a named number"),
        ("{{ setting walk.rnus }}", "Did you mean 'runs'?"),
        ("{{ setting walk.shown }}", "Add one of: n."),
        ("{{ setting walk.runs.first }}", "is one value"),
        ("{{ setting walk.unset }}", "does not set it"),
        ("{{ setting walk.learners.0.label | .1f }}", "'Ours' is no number"),
        ("{{ cell walk method: sarsa }}", "it matches 2 rows"),
        ("{{ cell walk method: sarza }}", "Did you mean 'sarsa'?"),
        ("{{ cell walk n: $n }}", "Give one value, not a list"),
        ("{{ cell walk n: [1 }}", "is no selector"),
        ("![](photo.png)", "there is no file"),
        ("![](drawings/map.svg)", "neither a figure"),
        ("![](walk){width=3in}", "takes only zoom"),
        ("![](walk){zoom=10%}", "takes only zoom"),
    ],
)
def test_a_mistake_is_refused_with_its_line(deck, text, message):
    with pytest.raises(InputError, match=rf"talk\.md: line 3: .*{re.escape(message)}"):
        filled(deck(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ claims walk.hold }}", "Did you mean 'holds'?"),
        ("{{ cell walk part: best }}", "has no table 'best'"),
        ("{{ cell walk method: td, n: 2 }}", "no row of the main table"),
        ("{{ setting walk.rnus }}", "Did you mean 'runs'?"),
    ],
)
def test_names_and_rows_are_checked_without_any_result(deck, text, message):
    layout = TableLayout(TABLE[["method", "n"]], ["value"])
    with pytest.raises(InputError, match=re.escape(message)):
        values.check(deck(text).placeholders[0], SETTINGS, lambda: STATED, [MAIN], lambda part: layout)


def test_tex_code_and_comments_are_left_alone(deck):
    text = "$\\frac{{a}}{{b + c}}$ `{{ cell x }}` <!-- ![](old)\n{{ gone }} -->"
    text += "\n\n```\n![](shown) {{ as typed }}\n```"
    read = deck(text)
    assert text in read.markdown
    assert (read.placeholders, read.pictures) == ([], [])


def test_a_placeholder_can_stand_in_braces_of_tex(deck):
    assert "$x^{#}$" in TOKEN.sub("#", deck("$x^{{{ setting walk.runs }}}$").markdown)


def test_a_zoomed_figure_has_files_of_its_own(deck):
    read = deck("![](walk.task)\n\n![](walk.task){zoom=80%}")
    assert [(one.result, one.drawing) for one in read.figures] == [
        ("walk", "walk.task"),
        ("walk", "walk.task@80"),
    ]


@pytest.mark.parametrize("path", deck_files(BUNDLED / DECKS).values(), ids=lambda path: path.stem)
def test_the_built_in_decks_name_built_in_results(path):
    read = read_deck(path)
    assert read.figures
    assert {one.result for one in (*read.figures, *read.placeholders)} <= experiment_files(BUNDLED).keys()


def test_no_break_spaces_in_markup_are_spaces_and_those_in_text_stay(deck):
    clean = "## Next\n\n- It takes {{ setting walk.runs | .1f }} runs, or 5\xa0s."
    typed = "##\xa0Next\n\n-\xa0It takes {{\xa0setting\xa0walk.runs\xa0|\xa0.1f\xa0}} runs, or 5\xa0s."
    expected, found = deck(clean), deck(typed)
    assert (found.markdown, found.placeholders) == (expected.markdown, expected.placeholders)
    assert "5\xa0s" in found.markdown


@pytest.mark.parametrize("head", ["---\n{}\n---", "--- \n{} \n--- ", "\n---\n{}\n..."])
def test_front_matter_is_found_wherever_pandoc_finds_it(tmp_path, head):
    (path := tmp_path / "talk.md").write_text(head.format("reference-doc: ours.pptx") + "\n\n## A slide\n")
    ZipFile(tmp_path / "ours.pptx", "w").close()
    assert read_deck(path).template == tmp_path / "ours.pptx"


@pytest.mark.parametrize("text", ["", " \n\n"])
def test_an_empty_deck_is_refused(tmp_path, text):
    (path := tmp_path / "talk.md").write_text(text)
    with pytest.raises(InputError, match=r"talk\.md: the deck is empty"):
        read_deck(path)
