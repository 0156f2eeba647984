"""Where the links of a Markdown page lead in the site."""

import posixpath
from collections.abc import Collection
from urllib.parse import quote

from rlcore.publish.gallery import BOOK_ANCHOR
from rlcore.publish.site.documents import Project, linked_path
from rlcore.publish.site.templating import can_list, render
from rlcore.results.files import GALLERY


def relative(page: str, target: str) -> str:
    """From a page to a file, both given from the top of the site."""
    return posixpath.relpath(f"/{target}", posixpath.dirname(f"/{page}"))


class Links:
    """A linked file is copied into the site. If it is text or a folder, it also gets a page."""

    def __init__(self, project: Project, files: Collection[str], pages: Collection[str]) -> None:
        """`files` and `pages` are those of the gallery."""
        self.project, self.gallery_pages = project, pages
        self.files: dict[str, bytes] = {}
        self.pages: dict[str, str] = {}
        self._copies = {name: name for name in files if project.is_output(name)}
        self._pages = project.pages | {GALLERY.as_posix(): "gallery"}
        for path in sorted(project.linked, key=lambda path: (project.root / path).is_dir()):
            self._add(path)

    def _add(self, path: str) -> None:
        folder = f"source/{self.project.section}"
        page, file = f"{folder}/{path}", self.project.root / path
        if file.is_dir():
            targets = {name: self._target(name) for name in self.project.contents(path)}
            entries = {posixpath.basename(name): relative(page, to) for name, to in targets.items() if to}
            self.pages[page] = render("source.md", path=f"{path}/", entries=entries)
        else:
            copy = self._copies[path] = f"files/{self.project.section}/{path}"
            data = self.files[copy] = file.read_bytes()
            if not can_list(data) or file.suffix in (".svg", ".html", ".pdf"):
                return
            self.pages[page] = render(
                "source.md", path=path, entries=None, data=data, copy=relative(page, copy)
            )
        self._pages[path] = page

    def _target(self, path: str) -> str | None:
        return f"{self._pages[path]}.html" if path in self._pages else self._copies.get(path)

    def resolve(self, source: str, link: str, is_image: bool = False) -> str | None:
        """The address for a link on this page of the project, or None if the site lacks its target."""
        if (path := linked_path(source, link)) is None:
            return link
        target, anchor = self._copies.get(path) if is_image else self._target(path), link.partition("#")[2]
        if path == GALLERY.as_posix() and anchor:
            page = "book" if anchor == BOOK_ANCHOR else f"gallery/{anchor}"
            target, anchor = f"{page}.html" if page in self.gallery_pages else target, ""
        if target is None:
            return None
        return quote(relative(self.project.pages[source], target)) + f"#{anchor}" * bool(anchor)

    def result_shown(self, source: str, link: str) -> str | None:
        """The address of the result that this image is a figure of, if it is one."""
        path = linked_path(source, link) or ""
        page = f"gallery/{posixpath.basename(path).partition('.')[0]}"
        if self.project.is_output(path) and page in self.gallery_pages:
            return quote(relative(self.project.pages[source], f"{page}.html"))
        return None
