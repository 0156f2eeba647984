"""The Markdown pages that the site shows, and the files that they link to. The plan reads this too."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf
from pathlib import Path
from urllib.parse import unquote

from rlcore.results.files import GALLERY
from rlcore.sources.bundled_files import BUNDLED
from rlcore.sources.digests import PACKAGE
from rlcore.validation.text import read_text

README, DOCS = "README.md", "docs"
METHODS_PAGE = BUNDLED / DOCS / "methods.md"
CODE = re.compile(r"(?ms)^ *(`{3,}|~{3,}).*?^ *\1|`[^`\n]*`")
HTML_LINK = re.compile(r"""<(?:a|img|video|source)\b[^<>]*?\b(?:src|href)=["']([^"']+)""")
LINK = re.compile(rf"(?m)(?:\]\(|^ *\[[^\]]+\]:)\s*(?:<([^>]+)>|([^)\s]+))|{HTML_LINK.pattern}")
PAGE_BYTES = 10_000_000
TITLE = re.compile(r"(?m)^# +(.+)|^(.+)\n=+ *$")
MOST_LISTED = 200  # files of a linked folder


def without_blocks(page: str) -> str:
    """A comment in a block of code looks like a heading."""
    return CODE.sub(lambda code: "" if code[1] else code[0], page)


def linked_path(page: str, link: str) -> str | None:
    """From the project's folder. None for an address elsewhere."""
    if re.match(r"[a-zA-Z][\w+.-]*:|//", link):
        return None
    path = unquote(re.split("[#?]", link)[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), path)).lstrip("/") if path else page


@dataclass(frozen=True)
class Project:
    """A folder with a README and docs/: the user's, or rlcore's. Paths are from that folder."""

    root: Path
    section: str  # the site's folder for its pages
    has_home: bool  # its README is the home page
    results: Collection[str]  # their tables and figures are published with them

    def read(self, page: str) -> str:
        return read_text(self.root / page, PAGE_BYTES) if (self.root / page).is_file() else ""

    def _links(self, page: str) -> Iterator[str]:
        links = ("".join(groups) for groups in LINK.findall(CODE.sub("", self.read(page))))
        return filter(None, (linked_path(page, link) for link in links))

    @cached_property
    def pages(self) -> dict[str, str]:
        """Sphinx's name for each page, in the order in which the README's last links name them."""
        found = {path.relative_to(self.root).as_posix() for path in (self.root / DOCS).rglob("*.[mM][dD]")}
        order = {path: place for place, path in enumerate(self._links(README))}
        listed = sorted(filter(self._is_public, found - {GALLERY.as_posix()}))
        listed.sort(key=lambda path: order.get(path, inf))
        pages = {path: self.section + path[len(DOCS) : -len(".md")] for path in listed}
        return {README: "index"} | pages if self.has_home else pages

    def _is_public(self, path: str) -> bool:
        """Nothing hidden is published, and nothing from outside the folder."""
        return not any(part.startswith(".") for part in path.split("/")) and (self.root / path).exists()

    def is_output(self, path: str) -> bool:
        folder, _, name = path.partition("/")
        return folder in ("figures", "results") and name.rpartition("/")[2].partition(".")[0] in self.results

    def contents(self, folder: str) -> list[str]:
        paths = (f"{folder}/{path.name}" for path in sorted((self.root / folder).iterdir()) if path.is_file())
        return [path for path in paths if self._is_public(path) and not self.is_output(path)][:MOST_LISTED]

    @cached_property
    def linked(self) -> list[str]:
        """The other files and folders that the pages link to, and the files in those folders."""
        paths = {path for page in self.pages for path in self._links(page) if self._is_public(path)}
        paths = {path for path in paths if path.partition("/")[0] != "site"}  # not the site itself
        paths.update(*[self.contents(path) for path in paths if (self.root / path).is_dir()])
        paths -= {*self.pages, README, GALLERY.as_posix()}
        return sorted(path for path in paths if not self.is_output(path))

    @property
    def title(self) -> str:
        heading = TITLE.search(without_blocks(self.read(README)))
        plain = re.sub(r"!\[.*|\]\(.*?\)|[\[*`]", "", heading[1] or heading[2]).strip() if heading else ""
        return plain or self.root.resolve().name


def projects(results: Collection[str]) -> list[Project]:
    """The working folder first. In a checkout of rlcore, that is the only one."""
    if BUNDLED.samefile(Path()):
        return [Project(Path(), "manual", True, results)]
    return [Project(Path(), DOCS, True, results), Project(BUNDLED, "manual", False, results)]


def method_anchors() -> dict[str, str]:
    """Where the manual has each method's equation. A heading there lists the methods that it covers."""
    headings = re.findall(r"(?m)^### (.+)", METHODS_PAGE.read_text("utf-8"))
    return {name: heading.replace(", ", "-") for heading in headings for name in heading.split(", ")}


def public_modules() -> list[str]:
    """Those of the API reference."""
    packages = sorted(f"rlcore.{stub.parent.name}" for stub in PACKAGE.glob("*/__init__.pyi"))
    return ["rlcore", "rlcore.rules", *packages]
