"""What users type stays text: in tables, spreadsheets, pages and LaTeX."""

import csv

import matplotlib.style  # noqa: F401  # an old version logs warnings when first imported, which caplog would see
import pandas as pd
import pytest
from docutils.core import publish_doctree

import rlcore
from rlcore.plots import glyphs
from rlcore.plots.appearance import Appearance
from rlcore.plots.figures import new_figure
from rlcore.plots.inspection import problems
from rlcore.plots.rendering import compose
from rlcore.publish import gallery, latex, report
from rlcore.results.storage import write_result

LABELS = [
    "NA",
    "007",
    "1e3",
    "$x_1$ 5% <b>",
    "=1+1",
    "+a",
    "-a",
    "@a",
    "'=a",
    " =a",
    "-1",
    'a,b\n"c"',
    "true",
]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    learners = [{"method": "q_learning", "label": label} for label in LABELS]
    result = rlcore.compute({"environment": "cliff", "learners": learners, "episodes": 1, "runs": 2})
    write_result(result, folder := tmp_path_factory.mktemp("stored"), {})
    return result, folder / "experiment.csv"


def test_labels_come_back_as_typed(stored):
    result, path = stored
    assert list(result.table.label) == LABELS
    for part, table in rlcore.load(path).tables.items():
        pd.testing.assert_frame_equal(table, result[part], rtol=1e-11)


def test_no_cell_is_a_formula_and_numbers_stay_numbers(stored):
    with stored[1].open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["label"] for row in rows][4:11] == ["'=1+1", "'+a", "'-a", "'@a", "''=a", "' =a", "-1"]
    assert all(float(row["mean"]) < 0 for row in rows)


def test_an_edited_table_is_named_and_never_drawn(tmp_path, stored):
    write_result(stored[0], tmp_path, {})
    (tmp_path / "experiment.exact.csv").write_text("policy,epsilon,value\noptimal,,0\n")
    with pytest.raises(rlcore.InputError, match=r"experiment\.exact\.csv: it is missing, or was changed"):
        rlcore.plot(tmp_path / "experiment.csv")


def test_markdown():
    assert gallery.text("1. a_b *c* <i> [x](y) | $z$ &amp;") == (
        r"1\. a\_b \*c\* &lt;i&gt; \[x\](y) \| \$z\$ &amp;amp;"
    )


def test_latex():
    assert latex.text(r"5% a_b $\input{x}$ --") == r"5\% a\_b \$\textbackslash{}input\{x\}\$ -{}-"
    assert latex.text("ε ρ̄ x₁") == r"\ensuremath{\varepsilon} \ensuremath{\bar{\rho}} x\ensuremath{{}_{1}}"


@pytest.mark.parametrize(
    ("typed", "command"),
    {
        "ϵ": "epsilon",
        "ϕ": "phi",
        "φ": "varphi",
        "≫": "gg",
        "∼": "sim",
        "𝜋": "pi",
        "ᾱ": r"bar{\alpha}",
    }.items(),
)
def test_latex_symbols(typed, command):
    assert latex.text(typed) == rf"\ensuremath{{\{command}}}"


def test_latex_leaves_a_languages_letters_to_the_document():
    assert latex.text("é ł «Обрыв» 崖") == "é ł «Обрыв» 崖"


def titled(title, label):
    learners = [{"method": "q_learning", "label": label}, {"method": "q_learning", "alpha": [0.2, 0.5]}]
    spec = {"title": title, "environment": "cliff", "learners": learners, "episodes": 3, "runs": 2}
    return rlcore.compute(spec)


@pytest.mark.filterwarnings("error:.*[Gg]lyph")
@pytest.mark.parametrize(("title", "label"), [("崖歩き", "a"), ("a", "崖歩き")])
def test_text_that_the_font_lacks_is_refused_in_one_message(title, label, caplog):
    with pytest.raises(rlcore.InputError, match=r"STIXGeneral cannot draw '崖' in .*崖歩き.*Set font"):
        rlcore.plot(titled(title, label))
    assert caplog.text == ""


def test_the_font_that_the_message_suggests_draws_the_text():
    def draw():
        figure, (ax,) = new_figure()
        ax.set_title(r"Ժայռ, $\alpha$ = 1")  # beside a formula, there is no fallback to DejaVu Sans
        return figure

    with pytest.raises(rlcore.InputError, match="such as") as refusal:
        glyphs.require(compose(draw), "a")
    figure = compose(draw, Appearance(font=str(refusal.value).split("'")[-2]))
    glyphs.require(figure, "a")
    assert problems(figure) == []


def test_text_that_a_fallback_font_has_is_drawn():
    assert problems(rlcore.plot(titled("Обрыв Ժայռ ϵ ≫ ∼ $1", "ü"))) == []


def test_the_report_reads_no_markup():
    typed = ".. raw:: html {{ 1 + 1 }} {% x %} *a* `b`_ <script>"
    assert publish_doctree(report.text(typed)).astext() == typed
