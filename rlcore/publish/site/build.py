"""Gathers the site's pages, and has Sphinx make HTML of them."""

import io
import os
import re
import shutil
from collections.abc import Mapping
from html import escape
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from rlcore.publish.metadata import Metadata
from rlcore.publish.site.documents import TITLE, Project, without_blocks
from rlcore.publish.site.extension import extend
from rlcore.publish.site.gallery_pages import GalleryPages
from rlcore.publish.site.links import Links
from rlcore.publish.site.reference import reference_pages
from rlcore.publish.site.templating import render
from rlcore.results.files import atomic_write
from rlcore.sources.digests import digest

STATIC = Path(__file__).with_name("static")
STAMP = "finished"  # the key of the last build, and then its warnings
SETTINGS = {
    "extensions": ["myst_parser", "sphinx.ext.autodoc"],
    "smartquotes": False,
    "default_role": "literal",
    "highlight_language": "python",
    "suppress_warnings": ["myst.header", "myst.strikethrough"],
    # Markdown as GitHub reads it. In "$5 or $10", the dollar signs are text.
    "myst_enable_extensions": ["alert", "dollarmath", "html_image", "strikethrough", "tasklist"],
    "myst_dmath_allow_space": False,
    "myst_dmath_allow_digits": False,
    "myst_fence_as_directive": {"math"},
    "myst_heading_anchors": 6,
    "myst_all_links_external": True,  # the extension resolves them
    "autodoc_inherit_docstrings": False,
    "add_module_names": False,
    "toc_object_entries_show_parents": "hide",
    "python_maximum_signature_line_length": 80,
    "html_theme": "furo",
    "html_theme_options": {"top_of_page_buttons": []},
    "html_static_path": [str(STATIC)],
    "html_css_files": ["rlcore.css"],
    "html_js_files": ["rlcore.js"],
    "html_favicon": str(STATIC / "icon.svg"),
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_domain_indices": False,
    "html_use_index": False,
}


def _with_title(text: str, path: str) -> str:
    """Sphinx lists no page that lacks one."""
    has_heading = re.search(r"(?m)^#+ |^===", without_blocks(text))
    return text if has_heading else f"{render('title.md', title=Path(path).stem)}\n{text}"


def _stage(sources: Mapping[str, str], work: Path, key: str) -> None:
    """While `key` stays the same, Sphinx reads only the pages that have changed or that it warned of."""
    try:
        stamp, warnings = (work / STAMP).read_text("utf-8").split("\n", 1)
    except (OSError, ValueError):
        stamp = warnings = ""
    if work.exists() and stamp != key:
        shutil.rmtree(work)
    (work / STAMP).unlink(missing_ok=True)  # an interrupted build is not resumed
    for name, text in sources.items():
        path = work / "source" / f"{name}.md"
        if not path.is_file() or path.read_bytes() != text.encode() or f"{name}.md" in warnings:
            atomic_write(path, text.encode())


def _run_sphinx(work: Path, title: str, written: Mapping[str, tuple[Links, str]]) -> str:
    """Returns its warnings, with paths from the folder of sources."""
    source, warnings = (work / "source").resolve(), io.StringIO()
    settings = SETTINGS | {"project": escape(title), "html_title": escape(title)}
    with patch_docutils(), docutils_namespace():
        app = Sphinx(source, None, work / "html", work / "doctrees", "html", settings, None, warnings)
        extend(app, written)
        app.build()
    return re.sub(r"\x1b\[[\d;]*m", "", warnings.getvalue()).replace(f"{source}{os.sep}", "")


def _in_users_terms(warning: str, written: Mapping[str, tuple[Links, str]]) -> str:
    """The home page has more lines than the README."""
    name, _, rest = warning.partition(".md:")
    rest = re.sub(r"^\d+:", "", rest) if name == "index" else rest
    return f"{written[name][1]}:{rest}" if name in written else warning


def build_site(
    results: list[Metadata],
    result_pages: Mapping[str, str],
    files: Mapping[str, bytes],
    projects: list[Project],
    work: Path,
    code_key: str,
) -> tuple[dict[str, bytes], list[str]]:
    """All the site's files, and Sphinx's warnings. `code_key` covers this code and the docstrings."""
    reference, gallery = reference_pages(), GalleryPages(results, files)
    pages = {f"gallery/{name}": page for name, page in result_pages.items()}
    pages |= gallery.pages(projects, list(reference))
    written, files = {}, dict(files)
    for links in [Links(project, files, set(pages)) for project in projects]:
        for path, name in links.project.pages.items():
            pages.setdefault(name, _with_title(links.project.read(path), path))
            written[name] = links, path
        pages |= links.pages
        files |= links.files
    pages |= reference
    # Every page has the others' titles in its sidebar, and its links depend on which files there are.
    titles = [(name, TITLE.findall(without_blocks(page)) or page) for name, page in pages.items()]
    order = [card.page for topic in gallery.topics for card in topic.cards]
    _stage(pages, work, key := digest(code_key, projects[0].title, repr([titles, order, sorted(files)])))
    warnings = _run_sphinx(work, projects[0].title, written)
    atomic_write(work / STAMP, f"{key}\n{warnings}".encode())
    built = filter(Path.is_file, (html := work / "html").rglob("[!.]*"))
    files |= {file.relative_to(html).as_posix(): file.read_bytes() for file in built}
    files[".nojekyll"] = b""  # or GitHub Pages leaves out _static/, when it publishes from a branch
    return files, [_in_users_terms(line, written) for line in warnings.splitlines()]
