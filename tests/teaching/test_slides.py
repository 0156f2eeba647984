"""Builds decks with the real workflow, pandoc and pdflatex, and reads what they wrote."""

import re
import shutil
import subprocess
import zipfile
from dataclasses import dataclass
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader
from workflows import ROOT, SMALL, Folder

DECKS = ["prediction_and_control", "n_step_off_policy"]
HOSTILE = r"*a* $x$ \input{no} <b>&amp; 100% #_^~ -- `c` [l](u) {{ setting x.y }} α ± −"
TALK = """\
---
title: Up to {{ setting squares.last }}
---

## The total

![](squares)

The total is {{ cell squares part: total, column: total }}.

::: notes
{{ claims squares.total }}
:::

## The update

$$V = {{ cell td_update column: new_value }}$$

Then $V_t$ has moved.

## A photograph

![My dog](my dog.jpg)
"""


@dataclass
class Slide:
    xml: ElementTree.Element
    notes: str

    def shapes(self):
        return ["".join(shape.itertext()) for shape in self.xml.iterfind(".//{*}sp")]

    @property
    def title(self):
        return self.shapes()[0]

    @property
    def text(self):
        return " ".join(self.shapes())

    @property
    def alt(self):
        return [picture.get("descr") for picture in self.xml.iterfind(".//{*}pic//{*}cNvPr")]


def slides_of(pptx):
    with zipfile.ZipFile(pptx) as archive:
        count = sum(bool(re.fullmatch(r"ppt/slides/slide\d+\.xml", name)) for name in archive.namelist())
        slides = []
        for number in range(1, count + 1):
            links = archive.read(f"ppt/slides/_rels/slide{number}.xml.rels").decode()
            notes = (archive.read(f"ppt/{name}") for name in re.findall(r'notesSlides/[^"]+', links))
            bodies = (shape for xml in notes for shape in ElementTree.fromstring(xml).iterfind(".//{*}sp"))
            spoken = (one for one in bodies if one.find(".//{*}ph[@type='body']") is not None)
            xml = ElementTree.fromstring(archive.read(f"ppt/slides/slide{number}.xml"))
            slides.append(Slide(xml, "".join(text for one in spoken for text in one.itertext())))
        return slides


def source_of(deck):
    """Each slide's Markdown."""
    return re.split(r"(?m)^##? ", (ROOT / f"config/slides/{deck}.md").read_text("utf-8"))[1:]


def build(folder, *arguments):
    """The rules whose jobs ran, each with its wildcard."""
    folder.run(*arguments)
    log = max(folder.path.glob(".snakemake/log/*")).read_text("utf-8")
    return set(re.findall(r"rule (table|slide_figure|deck|figure):\n(?: .*\n)*? +wildcards: \w+=(.*)", log))


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("lessons") / "a course")
    shutil.copytree(ROOT / "config", folder / "config", dirs_exist_ok=True)
    if (ROOT / "results").is_dir():  # only for speed: what is out of date is computed again
        shutil.copytree(ROOT / "results", folder / "results")
    folder.run("slides", *(f"slides/{deck}.pdf" for deck in DECKS))
    return folder


@pytest.mark.parametrize("deck", DECKS)
def test_each_slide_is_whole_and_has_notes_and_claims_that_hold(lessons, deck):
    _, *slides = slides_of(lessons / f"slides/{deck}.pptx")
    sources = source_of(deck)
    assert [one.title for one in slides] == [text.partition("\n")[0].replace("'", "’") for text in sources]
    for slide, source in zip(slides, sources, strict=True):
        assert len(slide.notes) > 40, slide.title
        assert not re.search(r"[{}$\\\ue000]", slide.text + slide.notes), slide.title
        assert ("Claims that hold" in slide.notes) == bool(re.search("{{ (claims|measured)", source))
        assert len(slide.xml.findall(".//{*}oMathPara")) == source.count("$$") // 2, slide.title
        assert len(slide.alt) == source.count("![]")
        assert all(len(alt) > 20 and ".png" not in alt for alt in slide.alt), slide.title


@pytest.mark.parametrize("deck", DECKS)
def test_shapes_stay_on_a_wide_slide_and_figures_fill_it(lessons, deck):
    with zipfile.ZipFile(lessons / f"slides/{deck}.pptx") as archive:
        size = ElementTree.fromstring(archive.read("ppt/presentation.xml")).find("{*}sldSz")
    width, height = int(size.get("cx")), int(size.get("cy"))
    assert width / height == 16 / 9
    for slide in slides_of(lessons / f"slides/{deck}.pptx"):
        for corner, extent in (frame[:2] for frame in slide.xml.iterfind(".//{*}xfrm")):
            assert 0 <= int(corner.get("x")) <= width - int(extent.get("cx")), slide.title
            assert 0 <= int(corner.get("y")) <= height - int(extent.get("cy")), slide.title
        for extent in slide.xml.iterfind(".//{*}pic//{*}xfrm/{*}ext"):
            assert int(extent.get("cx")) > 0.8 * width, slide.title
        # Other programs drop the text of a box that also has an equation.
        for shape in slide.xml.iterfind(".//{*}AlternateContent//{*}sp"):
            assert shape.find(".//{*}p/{*}r") is None, slide.title


@pytest.mark.parametrize("deck", DECKS)
def test_the_beamer_file_compiles_alone_and_its_frames_and_notes_fit(lessons, deck, tmp_path):
    shutil.copytree(lessons / "slides", tmp_path / "moved")
    with_notes = rf"\PassOptionsToClass{{notes=show}}{{beamer}}\input{{{deck}}}"
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-jobname=notes", with_notes]
    subprocess.run(command, cwd=tmp_path / "moved", check=True, capture_output=True)
    log = (tmp_path / "moved/notes.log").read_text("latin-1")
    assert not re.findall(r"(?m)^(?:Overfull|Missing character).*", log)
    slides = len(source_of(deck))
    assert len(PdfReader(tmp_path / "moved/notes.pdf").pages) == 1 + 2 * slides
    pages = PdfReader(lessons / f"slides/{deck}.pdf").pages
    assert len(pages) == 1 + slides
    assert pages[0].mediabox.width / pages[0].mediabox.height == pytest.approx(16 / 9, rel=1e-3)


def test_the_lessons_quote_the_right_numbers(lessons):
    first, second = (
        " ".join(one.text for one in slides_of(lessons / f"slides/{deck}.pptx")) for deck in DECKS
    )
    assert "a TD error of 4.2 moves the estimate from 5 to 5.42" in first
    assert f"we lose {1 - 0.925**4:.0%} of the 4-step returns, and {1 - 0.925**8:.0%} of the 8-step" in second
    late = pd.read_csv(lessons / "results/cliff_returns.summary.csv").query("span == 'last'")
    assert f"returns −{-late.set_index('method')['mean']['sarsa']:.1f} for Sarsa" in first


def test_a_changed_setting_rebuilds_only_what_follows(lessons):
    assert build(lessons, "slides") == set()
    lessons.edit("config/experiments/td_update.yaml", "alpha: 0.1", "alpha: 0.5")
    try:
        rebuilt = build(lessons, "slides")
        assert rebuilt == {("table", "td_update"), ("slide_figure", "td_update"), ("deck", DECKS[0])}
        assert any("from 5 to 7.1" in one.text for one in slides_of(lessons / f"slides/{DECKS[0]}.pptx"))
        assert "7.1" in (lessons / f"slides/{DECKS[0]}.tex").read_text("utf-8")
    finally:
        lessons.edit("config/experiments/td_update.yaml", "alpha: 0.5", "alpha: 0.1")
        lessons.run("slides")


@pytest.fixture
def talk(tmp_path):
    folder = Folder(tmp_path / "my talk", "td_update", "rainbow", mine=SMALL).add_squares("squares")
    folder.write("config/slides/talk.md", TALK)
    Image.new("RGB", (300, 200), "brown").save(folder / "config/slides/my dog.jpg")
    return folder


def test_a_deck_of_ones_own_builds_only_what_it_names_and_repeats_its_bytes(talk):
    assert build(talk, "slides/talk.pdf") == {
        ("table", "squares"),
        ("table", "td_update"),
        ("slide_figure", "squares"),
        ("deck", "talk"),
    }
    title, total, update, photograph = slides_of(talk / "slides/talk.pptx")
    assert (title.title, total.alt, photograph.alt) == ("Up to 3", ["A curve."], ["My dog"])
    assert "The total is 14." in total.text
    assert total.notes == "Figure: Up to 3.Claims that hold: squares.total."
    assert "".join(update.xml.find(".//{*}oMathPara").itertext()) == "V=5.42"
    before = talk.contents("slides/*.*", "slides/figures/*.*")
    shutil.rmtree(talk / "slides")
    talk.run("slides/talk.pdf")
    assert talk.contents("slides/*.*", "slides/figures/*.*") == before
    talk.edit("config/slides/talk.md", "has moved", "`\\fbox{for Beamer}`{=latex}")
    talk.run("slides")
    assert "for Beamer" in "".join(page.extract_text() for page in PdfReader(talk / "slides/talk.pdf").pages)


def test_a_slide_whose_claim_fails_is_marked_and_reported(talk):
    talk.edit("config/experiments/squares.yaml", "last: 3", "last: 0")
    assert "[claim fails] talk, slide 2 (The total): squares.total" in talk.run("slides")
    _, total, update, _ = slides_of(talk / "slides/talk.pptx")
    assert (total.title, update.title) == ("[claim fails] The total", "The update")
    assert "The total is positive. Measured 0; must be above 0." in total.notes
    assert "claim fails" in (talk / "slides/talk.tex").read_text("utf-8")


def test_an_edited_deck_is_kept_and_a_file_of_the_users_is_never_replaced(talk):
    talk.write("slides/talk.pptx", "mine")
    assert "no record of writing it" in talk.run("slides", fails=True)
    (talk / "slides/talk.pptx").unlink()
    talk.run("slides")
    (talk / "slides/talk.pptx").write_bytes(edited := (talk / "slides/talk.pptx").read_bytes() + b"edited")
    talk.edit("config/slides/talk.md", "has moved", "moved")
    (copy,) = re.findall(r"A copy is kept as (\S+)\.\n", talk.run("slides"))
    assert (talk / copy).read_bytes() == edited


def test_users_text_stays_text(talk):
    talk.write(
        "config/experiments/squares.yaml", f"last: 3\ntopic: '{HOSTILE}'\nfigure: {{caption: '{HOSTILE}'}}\n"
    )
    talk.edit("config/experiments/squares/figure.py", '"A curve."', repr(HOSTILE))
    talk.write(
        "config/slides/talk.md",
        "## {{ setting squares.topic }}\n\n![](squares)\n\n## Next\n\n{{ setting squares.topic }}\n",
    )
    talk.run("slides/talk.pdf")
    first, second = slides_of(talk / "slides/talk.pptx")
    assert (first.title, first.alt, first.notes) == (HOSTILE, [HOSTILE], f"Figure: {HOSTILE}")
    assert HOSTILE in second.text
    printed = "".join(PdfReader(talk / "slides/talk.pdf").pages[1].extract_text().split())
    for piece in ("*a*$x$\\input{no}<b>&amp;100%#", "--", "[l](u){{settingx.y}}α±−"):
        assert piece in printed


def test_a_template_and_a_theme_of_ones_own_are_used(talk):
    talk.run("slides")
    with (
        zipfile.ZipFile(talk / "slides/talk.pptx") as built,
        zipfile.ZipFile(talk / "config/slides/ours.pptx", "w") as own,
    ):
        for name in built.namelist():
            own.writestr(name, built.read(name).replace(b'typeface="Calibri"', b'typeface="Georgia"'))
    talk.edit("config/slides/talk.md", "title:", "reference-doc: ours.pptx\ntheme: Madrid\ntitle:")
    talk.run("slides/talk.pdf")
    with zipfile.ZipFile(talk / "slides/talk.pptx") as archive:
        assert b"Georgia" in archive.read("ppt/theme/theme1.xml")
    assert [one.title for one in slides_of(talk / "slides/talk.pptx")][1:] == [
        "The total",
        "The update",
        "A photograph",
    ]
    tex = (talk / "slides/talk.tex").read_text("utf-8")
    assert "{Madrid}" in tex
    assert "rlcoreblue" not in tex


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("![](sqares)", "line 3: there is no result 'sqares'. Did you mean 'squares'?"),
        ("![](squares.agian)", "line 3: squares has no view 'agian'. Did you mean 'again'?"),
        ("![](baird)", "line 3: it needs experiments that config/experiments lacks: baird."),
        ("![](rainbow)", "line 3: rainbow trains neural agents"),
        ("{{ claims squares.totl }}", "line 3: squares has no claim or number 'totl'. Did you mean 'total'?"),
        ("{{ cell mine method: q_learning, episode: 31 }}", "line 3: mine: episode: no row"),
        ("![](squares)\n\n![](td_update)", "slide 'Wrong': it has room for one picture"),
        ("$$\\alpah + 1$$", "slide 'Wrong': pandoc says: [WARNING] Could not convert TeX math \\alpah + 1"),
        ("A step size \\alpha.", "slide 'Wrong': PowerPoint would leave out \\alpha."),
        ("The tuple <state action>.", "slide 'Wrong': <state action> would be left out as HTML."),
        ("![photo][p]\n\n[p]: elsewhere.png", "elsewhere.png: write a picture as"),
    ],
)
def test_a_mistake_is_refused_before_any_work(talk, text, message):
    talk.write("config/slides/talk.md", f"## Wrong\n\n{text}\n")
    assert f"config/slides/talk.md: {message}" in talk.run("slides", fails=True)
    assert not (talk / "results").exists()


def test_a_missing_or_old_pandoc_stops_only_the_slides(talk, tmp_path):
    (programs := tmp_path / "bin").mkdir()
    for name in ("bash", "which"):  # Snakemake and its plugins need these
        (programs / name).symlink_to(shutil.which(name))
    path = {"PATH": str(programs)}
    assert re.search("none on the PATH.*apt install pandoc", talk.run("slides", fails=True, env=path))
    (programs / "pandoc").write_text("#!/bin/sh\necho pandoc 2.9.2\n")
    (programs / "pandoc").chmod(0o755)
    assert re.search(r"2\.17 or later.* is 2\.9\.2", talk.run("slides", fails=True, env=path))
    assert not (talk / "results").exists()
    talk.run("results/squares.csv", env=path)
