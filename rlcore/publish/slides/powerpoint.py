"""Writes a deck as a PowerPoint file, and mends what pandoc has no option for."""

import json
import posixpath
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.dom.minidom import Document, Element, parseString

from rlcore.publish.slides import equations, office_xml
from rlcore.publish.slides.document import SLIDE_LEVEL, Node, has_class, is_picture, node, slides, words
from rlcore.publish.slides.office_xml import Parts, box_of, first, placeholders, replace_content
from rlcore.publish.slides.programs import pandoc
from rlcore.publish.slides.template import template

INLINE_MATH = Path(__file__).with_name("inline_math.lua")
BODY = "1"  # the index of a layout's main placeholder
PAUSE = node("Para", words(". . ."))  # which only Beamer makes
TALLEST_ROW = 0.85  # inches
SLIDE_NUMBER = (
    '<a:p><a:fld id="{C5EF2332-01BF-834F-8236-50238282D533}" type="slidenum"><a:t>‹#›</a:t></a:fld></a:p>'
)


def _text_first(slide: list[Node]) -> list[Node]:
    """pandoc starts a new slide at any text that follows a picture or a table."""
    shown = (block for block in slide if block != PAUSE)
    return sorted(shown, key=lambda one: (has_class(one, "notes"), is_picture(one) or one["t"] == "Table"))


def _related(parts: Parts, name: str, kind: str) -> str:
    """A slide's layout, or a layout's master."""
    folder, file = posixpath.split(name)
    links = parseString(parts[f"{folder}/_rels/{file}.rels"]).getElementsByTagName("Relationship")
    target = next(link.getAttribute("Target") for link in links if link.getAttribute("Type").endswith(kind))
    return posixpath.normpath(posixpath.join(folder, target)).lstrip("/")


def _spread_rows(table: Element) -> None:
    """pandoc leaves the rows as low as their text, at the top of the table's place."""
    corner, size, rows = first(table, "a:off"), first(table, "a:ext"), table.getElementsByTagName("a:tr")
    room = int(size.getAttribute("cy"))
    height = min(round(TALLEST_ROW * office_xml.INCH), room // len(rows))
    corner.setAttribute("y", str(int(corner.getAttribute("y")) + (room - height * len(rows)) // 2))
    size.setAttribute("cy", str(height * len(rows)))
    for row in rows:
        row.setAttribute("h", str(height))
    for cell in table.getElementsByTagName("a:tc"):
        if not cell.getElementsByTagName("a:tcPr"):
            cell.appendChild(Document().createElement("a:tcPr"))
        first(cell, "a:tcPr").setAttribute("anchor", "ctr")


def _add_number(slide: Document, layout: Document) -> None:
    def numbers(part: Document) -> list[Element]:
        return [
            one for one in placeholders(part).values() if first(one, "p:ph").getAttribute("type") == "sldNum"
        ]

    for shape in [] if numbers(slide) else numbers(layout):
        copy = slide.importNode(shape, True)
        replace_content(first(copy, "p:txBody"), f"<a:bodyPr/><a:lstStyle/>{SLIDE_NUMBER}")
        first(slide, "p:spTree").appendChild(copy)


def _mended(parts: Parts, name: str) -> bytes:
    layout_name = _related(parts, name, "slideLayout")
    slide, layout = parseString(parts[name]), parseString(parts[layout_name])
    shapes = placeholders(slide)
    if BODY in shapes and any(map(equations.is_equation, shapes[BODY].getElementsByTagName("a:p"))):
        master = parseString(parts[_related(parts, layout_name, "slideMaster")])
        inherited = (box_of(own[BODY]) for own in map(placeholders, (slide, layout, master)) if BODY in own)
        if box := next(filter(None, inherited), None):
            equations.separate(shapes[BODY], box)
    for table in slide.getElementsByTagName("p:graphicFrame"):
        _spread_rows(table)
    if "ctrTitle" not in shapes:
        _add_number(slide, layout)
    for number, properties in enumerate(slide.getElementsByTagName("p:cNvPr"), 1):
        properties.setAttribute("id", str(number))
        if alt := properties.getAttribute("descr"):  # pandoc ends it with the file's name
            properties.setAttribute("descr", re.sub(r"\s*figures/\S+$", "", alt))
    return slide.toxml("UTF-8")


def powerpoint(tree: Node, folder: Path, own_template: Path | None = None) -> bytes:
    """The pictures' addresses start from `folder`."""
    ordered = tree | {"blocks": [block for slide in slides(tree["blocks"]) for block in _text_first(slide)]}
    with TemporaryDirectory() as scratch:
        reference = Path(scratch, "reference.pptx")
        reference.write_bytes(own_template.read_bytes() if own_template else template())
        options = [
            f"--reference-doc={reference}",
            f"--lua-filter={INLINE_MATH}",
            f"--slide-level={SLIDE_LEVEL}",
        ]
        written = pandoc(
            "-f", "json", "-t", "pptx", "-o", "-", *options, text=json.dumps(ordered), folder=folder
        )
    parts = office_xml.unpack(written)
    for name in parts:
        if re.fullmatch(r"ppt/slides/\w+\.xml", name):
            parts[name] = _mended(parts, name)
    return office_xml.pack(parts)
