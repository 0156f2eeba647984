"""Typesets TeX as SVG while the site is built, so that a page needs no script and no maths font."""

from xml.etree import ElementTree

import ziamath

SIZE = 20  # SVG units
SCALE = 1.12  # of the text's size: STIX has smaller letters than the text's font


def typeset(tex: str, inline: bool, glyphs: set[str]) -> str:
    """`glyphs` are the outlines that earlier equations on the page have defined. It gains the new ones."""
    svg = ziamath.Latex(tex, size=SIZE, inline=inline, color="currentColor").svgxml()
    for symbol in svg.findall("symbol"):
        if symbol.attrib["id"] in glyphs:
            svg.remove(symbol)
        glyphs.add(symbol.attrib["id"])
    _, top, width, height = (float(number) * SCALE / SIZE for number in svg.attrib["viewBox"].split())
    # The baseline is at y = 0.
    style = f"--width:{width:.3f}em;vertical-align:{-top - height:.3f}em"
    svg.attrib |= {"style": style, "role": "img", "aria-label": tex}
    return ElementTree.tostring(svg, encoding="unicode")
