"""A user's claims and numbers in the table of claims, LaTeX, the gallery, the report and `verify`."""

import csv
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from docutils.core import publish_doctree
from pypdf import PdfReader

from rlcore.errors import InputError
from rlcore.pipeline import summaries
from rlcore.pipeline.verify import verify
from rlcore.publish import gallery, report
from rlcore.publish.metadata import Metadata, read_checked
from rlcore.results.files import CLAIM_COLUMNS
from rlcore.results.result import MAIN, Result
from rlcore.results.storage import to_csv
from rlcore.runner.claims import judge_all

SAYS = '=1+1 <b>5%</b> | *a* $x$ \\input{y} "q"'
# The standard error is 0.198397 / t(100) = 0.1.
TABLE = pd.DataFrame(
    {"n": [1], "mean": 1234.5678, "ci_low": 1234.369403, "ci_high": 1234.766197, "runs": 101}
)
STATED = {
    "claims": {"near": {"says": SAYS, "of": {}, "equals": 1234, "within": 1}},
    "numbers": {"plain": {"of": {}}, "round": {"of": {}, "decimals": 0}, "n": {"of": {"column": "n"}}},
}


@pytest.fixture
def checked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(stated=STATED, preset="default"):
        Path("own.csv").write_bytes(to_csv(judge_all(Result("a_b", {MAIN: TABLE}, stated, preset=preset))))
        return [Path("own.csv")]

    return write


def test_the_table_of_claims_has_no_numbers_and_no_formula(checked):
    summaries.write_claims_table(checked(), "claims.csv")
    with Path("claims.csv").open(newline="", encoding="utf-8") as file:
        header, row = csv.reader(file)
    assert (header, row[:3], len(row)) == (CLAIM_COLUMNS, ["a_b.near", "a_b", f"'{SAYS}"], len(header))


def test_the_gallery_counts_the_claim_and_the_report_shows_it_as_typed(checked):
    main = Metadata("a_b", "Title", "Topic", "Caption.", "Alt.", [], {"png": "a_b.png"})
    (about,) = summaries.whole_results([main], read_checked(checked()[0].read_bytes()))
    assert Metadata.from_json(about.to_json()) == about
    page = gallery.gallery([about], Path("gallery.md"))
    assert "1 result and 1 claim." in page
    assert about.numbers[0].as_number == "a_b.plain: 1,234.57 (95% interval 1,234.37 to 1,234.77)"
    failed = replace(about, claims=[replace(about.claims[0], passed=False)])
    assert "| 1, **1 failed** |" in gallery.gallery([failed], Path("gallery.md"))
    provenance = {"preset": "quick", "seed": 0, "code": "ab", "libraries": {}, "settings": STATED}
    shown = publish_doctree(report.report_caption(about, provenance)).astext()
    assert f"Holds: {SAYS} Measured 1,234.57" in shown and "a_b.n: 1\n" in shown


def test_few_decimals_do_not_round_a_standard_error_to_zero(checked):
    (rounded,) = (one for one in read_checked(checked()[0].read_bytes()) if one.id == "a_b.round")
    assert (rounded.measured, rounded.interval["error"]) == ("1,235", "0.1")


def compiled(body):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    Path("paper.tex").write_text(
        rf"\documentclass{{article}}\input{{claims}}\begin{{document}}{body}\end{{document}}"
    )
    run = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper.tex"], capture_output=True, text=True
    )
    return run.stdout if run.returncode else "".join(PdfReader("paper.pdf").pages[0].extract_text().split())


def test_macros(checked):
    summaries.write_macros(checked(), "claims.tex")
    body = r"\measured{a_b.near};\expected{a_b.near};\rlcorelow{a_b.near};\measured{a_b.round};"
    body += r"\measured{a_b.n};\rlcoreerror{a_b.plain};\rlcorehigh{a_b.plain};"
    assert compiled(body).startswith("1,234.57;1,234;1,234.37;1,235;1;0.10;1,234.77;")
    assert r"a_b.n has no value for \rlcoreexpected" in compiled(r"x\expected{a_b.n}")


def test_a_paper_compiles_at_the_quick_preset_without_the_rows(checked):
    lacking = {"of": {"n": 2}, "quick": False}
    stated = {"claims": {"c": lacking | {"says": "So.", "above": 0}}, "numbers": {"n": lacking}}
    summaries.write_macros(checked(stated, "quick"), "claims.tex")
    assert compiled(r"\rlcorelow{a_b.c};\measured{a_b.n};").startswith("undefined;undefined;")


def verified(claims):
    summaries.write_claims_table(claims, "results/full/claims.csv")
    folders = {"results": "results/full", "figures": "figures/full", "gallery": "gallery.md"}
    folders |= {"slides": "slides/full", "site": "site/full"}
    return verify(["a_b"], [], False, ".", folders, {})


def test_verify_without_a_claim_reports_no_success(checked):
    said = verified(checked({"numbers": STATED["numbers"]}))
    assert "Claims: there are none" in said and "Verified" not in said and "0 of 0" not in said
    assert verified(checked()).startswith("Claims: 1 of 1 hold.")


@pytest.mark.parametrize(
    "stated", [{"claims": {"x": {"says": "So.", "of": {}, "below": 0}}}, {"numbers": {"x": {"of": {"n": 2}}}}]
)
def test_verify_fails_on_a_failed_claim_or_a_missing_number(stated, checked):
    with pytest.raises(InputError, match=r"claim failed: a_b\.x"):
        verified(checked(stated))
