"""Runs pandoc and pdflatex."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from rlcore.errors import InputError

OLDEST_PANDOC = (2, 17)
INSTALL_PANDOC = (
    "Install it with apt install pandoc, brew install pandoc or conda install -c conda-forge pandoc, "
    "or from https://pandoc.org/installing.html."
)
FIXED_DATE = {"SOURCE_DATE_EPOCH": "315532800"}  # 1980, the first that a zip file can hold


@cache
def pandoc_version() -> str:
    """Raises InputError unless a recent enough pandoc is on the PATH."""
    needed = f"slides need pandoc {'.'.join(map(str, OLDEST_PANDOC))} or later"
    if not shutil.which("pandoc"):
        raise InputError(f"{needed}, and there is none on the PATH. {INSTALL_PANDOC}")
    version = (re.search(r"\d+(\.\d+)+", pandoc("--version").decode()) or ["0"])[0]
    if tuple(map(int, version.split("."))) < OLDEST_PANDOC:
        raise InputError(f"{needed}, and {shutil.which('pandoc')} is {version}. {INSTALL_PANDOC}")
    return version


def pandoc(*arguments: str, text: str = "", folder: Path | None = None) -> bytes:
    done = subprocess.run(
        ["pandoc", *arguments],
        input=text.encode(),
        capture_output=True,
        cwd=folder,
        env=os.environ | FIXED_DATE,
    )
    if done.returncode:
        raise InputError(f"pandoc says: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def require_pdflatex() -> None:
    if not shutil.which("pdflatex"):
        raise InputError(
            "a deck's PDF needs pdflatex with Beamer, and there is none on the PATH. Install TeX Live, "
            "as with apt install texlive-latex-recommended texlive-pictures lmodern. "
            "While no PDF has been built, the target slides needs only pandoc."
        )


def pdflatex(tex: Path) -> bytes:
    """Twice, for the bookmarks and the number of slides. What it prints goes to the job's log."""
    with TemporaryDirectory() as folder:
        options = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-jobname=deck"]
        without_id = f"\\pdftrailerid{{}}\\input{{./{tex.name}}}"  # the id would depend on the folder
        for _ in range(2):
            done = subprocess.run(
                ["pdflatex", *options, f"-output-directory={folder}", without_id],
                cwd=tex.parent,
                env=os.environ | FIXED_DATE,
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
            print(said := done.stdout.decode(errors="replace"))
            if done.returncode:
                problem = " ".join(re.findall(r"(?m)^(?:! (?! ==>).*|l\.\d+.*)", said))
                raise InputError(
                    f"{tex}: pdflatex says: {problem} Correct the Markdown, or install what is missing."
                )
        return Path(folder, "deck.pdf").read_bytes()
