"""Gives each displayed equation of a PowerPoint slide a text box of its own, of about its own size.

LibreOffice shows no equation that shares a box with text, and stretches any other to fill its box.
PowerPoint sets the equation at its type size whatever the box, so an estimate of the size is enough.
"""

import re
from itertools import groupby
from math import ceil
from typing import Any
from xml.dom.minidom import Element

from rlcore.publish.slides.office_xml import Box, first, place, replace_content

POINTS = 30  # of an equation, unless it would be too wide
LINE, GAP, CHARACTERS_AN_INCH = 0.44, 0.2, 6.4  # of the template's text, in inches
SCRIPT = 0.62  # of the type size
WIDTHS = {"=+−-←→≥≤<>≠≈×⋯": 0.9, "()[]|∣,.;:′' il\u2009\u2006\u2005": 0.3}  # in em; any other has 0.56


def is_equation(paragraph: Element) -> bool:
    return bool(paragraph.getElementsByTagName("m:oMathPara")) and not paragraph.getElementsByTagName("a:t")


def _size(part: Any) -> tuple[float, float]:
    """The width and height, in em, of a part of an equation."""
    if part.nodeType == part.TEXT_NODE:
        return sum(next((w for some, w in WIDTHS.items() if one in some), 0.56) for one in part.data), 1.15
    tag, sizes = part.tagName, [_size(child) for child in part.childNodes]
    widths, heights = [0.0, *(width for width, _ in sizes)], [0.0, *(height for _, height in sizes)]
    if tag in ("m:sub", "m:sup", "m:lim"):
        return SCRIPT * sum(widths), SCRIPT * max(heights)
    if tag in ("m:f", "m:limLow", "m:limUpp", "m:eqArr", "m:m"):  # their parts are stacked
        return max(widths), sum(heights)
    if tag == "m:t" and part.firstChild and part.firstChild.data == "\u200b":  # a limit that is left out
        return 0, 0
    if tag == "m:nary":  # properties, the two limits, and what follows the sign
        return max(1.1, *widths[:-1]) + widths[-1], max(1.1 + sum(heights[:-1]), heights[-1])
    if tag in ("m:sSub", "m:sSup", "m:sSubSup"):
        return sum(widths), max(heights) + 0.15
    return sum(widths) + 0.7 * (tag == "m:d"), max(heights) + 0.08 * (tag == "m:d")


def _text_height(paragraph: Element, width: float) -> float:
    characters = len(re.sub("<[^>]*>", "", paragraph.toxml()))
    return GAP + LINE * ceil(characters / (CHARACTERS_AN_INCH * width))


def _correct_symbols(shape: Element) -> None:
    # pandoc 2 puts this out of the schema's order, and LibreOffice then closes every bracket with ")".
    for brackets in shape.getElementsByTagName("m:dPr"):
        for separator in brackets.getElementsByTagName("m:sepChr"):
            if not separator.getAttribute("m:val"):
                brackets.removeChild(separator)
    for accent in shape.getElementsByTagName("m:chr"):
        if accent.getAttribute("m:val") == "‾":  # for \bar, Office's own is the combining overline
            accent.setAttribute("m:val", "\u0305")


def _set_equation(shape: Element, room: Box) -> None:
    _correct_symbols(shape)
    width, height = _size(first(shape, "m:oMathPara"))
    points = min(POINTS, int(72 * room.width / (1.1 * width)))  # PowerPoint's font runs wider
    width, height = width * points / 72, height * points / 72
    place(shape, Box(room.x + (room.width - width) / 2, room.y + (room.height - height) / 2, width, height))
    first(shape, "a:bodyPr").setAttribute("wrap", "none")
    replace_content(first(shape, "a:bodyPr"), "<a:noAutofit/>")
    replace_content(
        first(shape, "a:lstStyle"), f'<a:lvl1pPr algn="ctr"><a:defRPr sz="{points}00"/></a:lvl1pPr>'
    )


def separate(body: Any, box: Box) -> None:
    """Replaces the shape with a stack of shapes, in the middle of the box that it had."""
    wrapper, paragraphs = body.parentNode.parentNode, list(body.getElementsByTagName("a:p"))
    groups = [list(group) for _, group in groupby(paragraphs, lambda one: is_equation(one) and id(one))]
    heights = [
        2 * GAP + _size(first(group[0], "m:oMathPara"))[1] * POINTS / 72
        if is_equation(group[0])
        else sum(_text_height(paragraph, box.width) for paragraph in group)
        for group in groups
    ]
    scale = min(1.15, box.height / sum(heights))
    top = box.y + (box.height - scale * sum(heights)) / 2
    for paragraph in paragraphs:
        first(body, "p:txBody").removeChild(paragraph)
    for group, height in zip(groups, heights, strict=True):
        # Only a shape with an equation needs the wrapper that asks for PowerPoint 2010.
        copy = (wrapper if any(one.getElementsByTagName("a14:m") for one in group) else body).cloneNode(True)
        for paragraph in group:
            first(copy, "p:txBody").appendChild(paragraph)
        first(copy, "a:bodyPr").setAttribute("anchor", "ctr")
        (_set_equation if is_equation(group[0]) else place)(copy, box._replace(y=top, height=height * scale))
        wrapper.parentNode.insertBefore(copy, wrapper)
        top += height * scale
    wrapper.parentNode.removeChild(wrapper)
