"""Reads and changes the XML files inside a PowerPoint file."""

import zipfile
from io import BytesIO
from typing import NamedTuple
from xml.dom.minidom import Document, Element, parseString

INCH = 914_400  # in PowerPoint's unit
Parts = dict[str, bytes]


class Box(NamedTuple):
    """In inches, from the top left."""

    x: float
    y: float
    width: float
    height: float


def unpack(pptx: bytes) -> Parts:
    with zipfile.ZipFile(BytesIO(pptx)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(parts: Parts) -> bytes:
    """Without dates, so that the same parts are the same bytes."""
    with zipfile.ZipFile(file := BytesIO(), "w") as archive:
        for name, data in parts.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def first(parent: Document | Element, tag: str) -> Element:
    return parent.getElementsByTagName(tag)[0]


def replace_content(parent: Element, xml: str) -> None:
    parent.childNodes.clear()
    for child in list(first(parseString(f'<all xmlns:a="a">{xml}</all>'), "all").childNodes):
        parent.appendChild(child)


def placeholders(part: Document) -> dict[str, Element]:
    """The shapes, by their index; a title, which has none, by its type."""
    shapes = (shape for shape in part.getElementsByTagName("p:sp") if shape.getElementsByTagName("p:ph"))
    return {
        (mark := first(shape, "p:ph")).getAttribute("idx") or mark.getAttribute("type"): shape
        for shape in shapes
    }


def box_of(shape: Element) -> Box | None:
    """None if it takes its place from its layout or master."""
    if not (frames := shape.getElementsByTagName("a:xfrm")):
        return None
    corner, size = first(frames[0], "a:off"), first(frames[0], "a:ext")
    numbers = (*map(corner.getAttribute, ("x", "y")), *map(size.getAttribute, ("cx", "cy")))
    return Box(*(int(number) / INCH for number in numbers))


def place(shape: Element, box: Box) -> None:
    x, y, width, height = (round(length * INCH) for length in box)
    frame = f'<a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
    replace_content(first(shape, "p:spPr"), f'{frame}<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>')
