"""What Sphinx needs to show pages that were written for GitHub, without a network."""

import re
from collections.abc import Mapping
from functools import partial
from html import escape, unescape
from typing import Any

from docutils import nodes
from pygments.lexers import PythonLexer, TextLexer
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

from rlcore.publish.site.documents import HTML_LINK
from rlcore.publish.site.equations import typeset
from rlcore.publish.site.links import Links
from rlcore.publish.site.reference import with_sections

ARROWS = re.compile(r"\w+( & \w+)*( --> \w+( & \w+)*)+")
logger = getLogger(__name__)


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def _keep_anchors(document: nodes.document) -> None:
    """Docutils and GitHub make different anchors from a heading."""
    for section in document.findall(nodes.section):
        if (slug := section.get("slug")) and slug not in document.ids:
            section["ids"].append(slug)
            document.ids[slug] = section


def _resolve_links(document: nodes.document, links: Links, source: str) -> None:
    """Only the folder's own pages give warnings: a user may have deleted a result that the manual shows."""
    typed = links.project.read(source)

    def resolved(link: str, node: nodes.Element, is_image: bool = False) -> str | None:
        address = link if link.startswith("#") else links.resolve(source, link, is_image)
        if not address and links.project.has_home:
            logger.warning("the site has nothing for the link to %s", link, location=node)
        return address

    def in_html(raw: nodes.raw, tag: re.Match[str]) -> str:
        if tag[0] not in typed:  # the home page has generated links too
            return tag[0]
        address = resolved(unescape(tag[1]), raw, is_image=not tag[0].startswith("<a"))
        return tag[0].removesuffix(tag[1]) + escape(address or "#")

    for raw in list(document.findall(nodes.raw)):
        raw[:] = [nodes.Text(HTML_LINK.sub(partial(in_html, raw), raw.astext()))]
    for link in list(document.findall(nodes.reference)):
        if "refuri" not in link:
            continue
        if address := resolved(link["refuri"], link):
            link["refuri"] = address
        else:
            link.replace_self(nodes.inline("", "", *link.children))
    for image in list(document.findall(nodes.image)):
        uri, alt = image["uri"], image.get("alt", "")
        address = resolved(uri, image, is_image=True)
        width = f' width="{escape(image["width"])}"' if "width" in image else ""
        shown = f'<img src="{escape(address or "")}" alt="{escape(alt)}"{width} loading="lazy">'
        leads_to = links.result_shown(source, uri)
        if uri.lower().endswith(".mp4"):
            shown, leads_to = f'<video src="{escape(address or "")}" controls{width}></video>', None
        if "//" in (address or "//") and not uri.startswith("data:"):  # it is missing, or on another host
            shown, leads_to = escape(alt or uri), leads_to or address
        if leads_to and not isinstance(image.parent, nodes.reference):
            shown = f'<a href="{escape(leads_to)}">{shown}</a>'
        image.replace_self(_html(shown))


def _flowchart(source: str) -> str | None:
    """Mermaid's arrows as rows of boxes. None for a diagram that has anything else."""
    head, *lines = [line.strip() for line in source.strip().split("\n")]
    if not (head.startswith(("flowchart", "graph")) and all(map(ARROWS.fullmatch, lines))):
        return None
    rows = (
        '<b aria-label="leads to">→</b>'.join(
            "<span>" + "".join(f"<code>{name}</code>" for name in side.split(" & ")) + "</span>"
            for side in line.split(" --> ")
        )
        for line in lines
    )
    return '<div class="flowchart">' + "".join(f"<p>{row}</p>" for row in rows) + "</div>"


def _show_diagrams(document: nodes.document) -> None:
    for block in list(document.findall(nodes.literal_block)):
        if block.get("language") == "mermaid" and (chart := _flowchart(block.astext())):
            block.parent.replace(block, _html(chart))


def _typeset_equations(document: nodes.document) -> None:
    glyphs: set[str] = set()
    for node in list(document.findall(lambda node: isinstance(node, nodes.math | nodes.math_block))):
        inline, tex = isinstance(node, nodes.math), node.astext().strip("` \n")  # GitHub's $`…`$
        try:
            svg = typeset(tex, inline, glyphs)
        except Exception as error:  # the converters' errors have no common class
            logger.warning("cannot typeset %s (%s)", tex, type(error).__name__, location=node)
            svg = f"<code>{escape(tex)}</code>"
        tag = "span" if inline else "div"
        assert node.parent
        node.parent.replace(node, _html(f'<{tag} class="tex">{svg}</{tag}>'))


def _tidy_reference(document: nodes.document) -> None:
    for reference in document.findall(addnodes.pending_xref):
        reference.attributes.pop("refspecific", None)  # or pathlib's Path would lead to rlcore.exact's
    for text in list(document.findall(nodes.Text)):
        if text == " -- ":  # after a parameter's name, since smart quotes are off
            text.parent.replace(text, nodes.Text(" – "))


def _docstring(app: Sphinx, kind: str, name: str, value: Any, options: Any, lines: list[str]) -> None:
    lines[:] = with_sections("\n".join(lines)).split("\n")


def extend(app: Sphinx, written: Mapping[str, tuple[Links, str]]) -> None:
    """`written` has the project and path of each page that is not generated, by its name in Sphinx."""

    def adapt(app: Sphinx, document: nodes.document) -> None:
        if app.env.docname in written:
            _resolve_links(document, *written[app.env.docname])
        else:  # a search for a word should not find every result whose code has it
            for block in document.findall(nodes.literal_block):
                block["classes"].append("no-search")
        if app.env.docname.startswith("api/"):
            _tidy_reference(document)
        _keep_anchors(document)
        _show_diagrams(document)
        _typeset_equations(document)

    app.connect("doctree-read", adapt, priority=100)  # before Sphinx looks for the images
    app.connect("autodoc-process-docstring", _docstring)
    app.add_lexer("snakemake", PythonLexer)
    for language in ("csv", "mermaid"):
        app.add_lexer(language, TextLexer)
