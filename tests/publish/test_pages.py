"""The gallery, the LaTeX files and the report's captions."""

import re
import shutil
import subprocess
import unicodedata
from dataclasses import replace
from pathlib import Path

import jinja2
import pytest
from docutils.core import publish_doctree
from matplotlib.figure import Figure
from pypdf import PdfReader
from snakemake.io import apply_wildcards

from rlcore.plots import captions
from rlcore.publish import gallery, latex, report
from rlcore.publish.metadata import Metadata, read_claims

ROOT = Path(__file__).parents[2]
NASTY = '$ _ % < & # { } ~ ^ \\ ü "q" [x] ρ̄ 10⁻⁹'


def claim(relation, expected, measured, tolerance):
    header = "id,claim,expected,measured,tolerance,passed,relation,note\n"
    row = f"a_b.c_d,Some text.,{expected!r},{measured!r},{tolerance!r},True,{relation},\n"
    return read_claims((header + row).encode())[0]


def metadata(name, title="Title", topic="Control", claims=(), **more):
    return Metadata(name, title, topic, title, title, list(claims), {"pdf": f"{name}.pdf"}, **more)


@pytest.fixture(scope="module")
def recorded():
    results = [Metadata.from_json(path.read_bytes()) for path in (ROOT / "docs/metadata").glob("*.json")]
    assert results
    return results


@pytest.mark.parametrize("noise", [0, 3e-16, 1e-12, -1e-12])
@pytest.mark.parametrize(
    ("numbers", "measured", "test"),
    [
        (("equals", 0, 0, 1e-12), "0", "0, to rounding"),
        (("equals", 2 / 3, 0.66571, 0.00492), "0.6657", "0.6667 ± 0.0049"),
        (("equals", 0.1, 0.125, 0.5), "0.12", "0.1 ± 0.5"),
        (("below", 1 + 1e-9, 1, 0), "1", "at most 1"),
        (("above", 1e-9, 0.08, 0), "0.08", "above 10⁻⁹"),
        (("above", 0, 23.184, 0.68), "23.18", "above 0 by more than 0.68"),
    ],
)
def test_a_claims_numbers_print_alike_on_every_processor(numbers, measured, test, noise):
    relation, expected, *rest = numbers
    printed = claim(relation, expected, rest[0] + noise, rest[1] + abs(noise))
    assert (printed.measured, printed.test) == (measured, test)


@pytest.mark.parametrize("noise", [0, 3e-16, 1e-12, -1e-12])
def test_a_captions_numbers_do_too(noise):
    assert captions.number(noise) == "0"
    assert captions.number(0.125 + noise, 2) == "0.12"
    assert captions.percent(1 + noise) == "100%"
    assert captions.value(1e-12) == "10⁻¹²"


def test_the_gallery_is_in_reading_order_with_own_results_last():
    results = [
        metadata("a", topic="Mine"),
        metadata("b"),
        metadata("cliff_paths", order=2),
        metadata("cliff_returns", order=1),
    ]
    page = gallery.gallery(results, Path("gallery.md"))
    assert re.findall('id="(.*?)"', page) == ["cliff_returns", "cliff_paths", "b", "a"]


def test_recorded_text_leaves_only_accented_letters_to_latex(recorded):
    written = [
        latex.claim_macros([one for about in recorded for one in about.claims]),
        *map(latex.snippet, recorded),
    ]
    written += [latex.text(one.text) for about in recorded for one in about.claims]
    left = {letter for letter in "".join(written) if not letter.isascii()}
    accented = re.compile("LATIN (SMALL|CAPITAL) LETTER . WITH")
    assert {letter for letter in left if not accented.match(unicodedata.name(letter))} == set()


def test_the_sample_paper_names_recorded_claims_and_figures(recorded):
    paper = (ROOT / "docs/examples/paper.tex").read_text()
    ids = {one.id for about in recorded for one in about.claims}
    assert set() < set(re.findall(r"\\measured\{(.*?)\}", paper)) <= ids
    assert set(re.findall(r"figures/(\w+)\.tex", paper)) <= {"claims", *(about.name for about in recorded)}


def compiled(folder, preamble, body, check=True):
    """pdflatex's log."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{graphicx}}{preamble}\begin{{document}}{body}\end{{document}}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    subprocess.run(command, cwd=folder, capture_output=True, check=check)
    return (folder / "paper.log").read_text(encoding="latin-1")


def printed(folder):
    return "".join(PdfReader(folder / "paper.pdf").pages[0].extract_text().split())


def test_a_wide_figure_with_a_nasty_title_compiles_and_fits(tmp_path):
    symbols = "ϵ ϕ ϑ ϱ ≫ ≪ ∼ ≃ ≐ ∀ ⊂ ⇒ ↦ ⟨x⟩ ⌊n⌋ ℓ₂ 𝔼 ℝⁿ 𝒮 𝟙 𝜋 ᾱ ṽ ẋ V̂ ∅ ⅓ µ ° ™ \u200b\x00"
    about = metadata("a_b", f"{NASTY} {symbols}", claims=[claim("equals", 1024, 1024, 0.5)])
    Figure(figsize=(12, 3)).savefig(tmp_path / "a_b.pdf")
    for _ in range(2):  # the list of figures is read on the second pass
        body = rf"\listoffigures $\measured{{a_b.c_d}}$\par{latex.snippet(about)}"
        assert "Overfull" not in compiled(tmp_path, latex.claim_macros(about.claims), body)
    assert "1,024" in printed(tmp_path)


def test_a_figure_compiles_without_the_macros_unless_it_is_outdated(tmp_path):
    Figure().savefig(tmp_path / "a_b.pdf")
    current = latex.snippet(metadata("a_b", "Old")).encode()
    (tmp_path / "figure.tex").write_bytes(current)
    compiled(tmp_path, "", r"Text\input{figure}")
    assert "Figure1" in printed(tmp_path)
    (tmp_path / "figure.tex").write_bytes(outdated := latex.outdated_snippet(current, "a_b"))
    log = compiled(tmp_path, "", r"Text\input{figure}", check=False)
    assert "! Package rlcore Error: The figure a_b is older than its table." in log
    assert "Figure1" not in printed(tmp_path)
    assert latex.outdated_snippet(outdated, "a_b") == outdated


def test_every_translated_character_compiles(tmp_path):
    """One whose command no loaded package defines reaches LaTeX as typed, and LaTeX names it."""
    characters = map(chr, [*range(33, 0x3100), *range(0x1D400, 0x1D800)])
    written = {c: latex.text(c) for c in characters if latex.text(c) != unicodedata.normalize("NFC", c)}
    body = "".join(f"\\typeout{{@{ord(c)}@}}\nx{command}\\par\n" for c, command in written.items())
    log = re.split(r"^@(\d+)@$", compiled(tmp_path, r"\usepackage{amssymb}", body, check=False), flags=re.M)
    reports = {chr(int(code)): said for code, said in zip(log[1::2], log[2::2], strict=True)}
    assert reports.keys() == written.keys()
    failed = {c for c, said in reports.items() if re.search("^! |Missing char|invalid in math", said, re.M)}
    assert {c for c in failed if rf"\else{{}}{c}\fi" not in written[c]} == set()
    assert len(failed) < 40 < 1500 < len(written)
    assert not failed & set("≲≜⩽□∄")


@pytest.mark.parametrize("place", ["OWN OURS", "OURS OWN", "OURS OWN OURS"])
def test_a_papers_own_macros_keep_their_meaning(tmp_path, place):
    ours = latex.claim_macros([claim("equals", 7, 8, 2)])
    own = r"\newcommand{\expected}[1]{E(#1)}\newcommand{\claimtolerance}{tiny}"
    body = (
        r"\expected{X};\claimtolerance;\measured{a_b.c_d};\rlcoreexpected{a_b.c_d};\rlcoretolerance{a_b.c_d};"
    )
    compiled(tmp_path, place.replace("OWN", own).replace("OURS", ours), body)
    assert printed(tmp_path).startswith("E(X);tiny;8;7;2;")


def test_the_macros_may_be_read_in_the_body(tmp_path):
    ours = latex.claim_macros([claim("equals", 7, 8, 2)])
    compiled(tmp_path, r"\newcommand{\measured}{mine}", ours + r"\measured;\expected{a_b.c_d};")
    assert printed(tmp_path).startswith("mine;7;")


@pytest.mark.parametrize("topic", ["{a}", "{{ 1 + 1 }} {% x %}", "</script>", "_a: b", "`a"])
def test_a_topic_stays_text_in_the_report(topic):
    name = report.category(topic)
    assert name.replace("\N{WORD JOINER}", "") == topic
    assert jinja2.Template(apply_wildcards(name, {})).render() == name
    assert "</" not in name
    assert publish_doctree(f".. _{name}: target").astext() == ""


def test_the_report_lists_claims_and_settings():
    settings = {"seed": 0, "learners": [{"method": "sarsa", "alpha": [0.1, 0.5], "n": [1]}], "state": None}
    provenance = {"preset": "quick", "seed": 0, "code": "ab", "libraries": {}, "settings": settings}
    caption = report.report_caption(metadata("a", NASTY, claims=[claim("above", 0, 2, 0)]), provenance)
    shown = publish_doctree(caption).astext()
    assert shown.startswith(NASTY)
    assert "Holds: Some text. Measured 2; must be above 0." in shown
    assert shown.endswith("learners: {method: sarsa, alpha: [0.1, 0.5], n: 1}")


def test_a_view_has_its_own_label_and_is_listed_without_its_image():
    view = replace(metadata("a", "The *task*", view="task"), images={"png": "figures/a.task.png"})
    assert r"\label{fig:a.task}" in latex.snippet(view)
    page = gallery.gallery([metadata("a", views=[view])], Path("gallery.md"))
    assert "| `a` | `task` |" in page and "a.task.png" not in page


def test_replacing_a_results_macros_gives_the_file_of_a_full_build():
    a, ab, b = (replace(claim("equals", 7, 8, 2), id=f"{name}.c") for name in ("a", "a-b", "b"))
    new = replace(ab, measured="9")
    assert latex.with_claims_replaced(latex.claim_macros([b, ab, a]), "a-b", [new]) == latex.claim_macros(
        [a, new, b]
    )
    assert latex.with_claims_replaced(latex.claim_macros([a, ab]), "a", []) == latex.claim_macros([ab])
