"""rlcore's PowerPoint template: pandoc's own, at the widescreen size, with other layouts and type."""

import re
from xml.dom.minidom import Element, parseString

from rlcore.plots.themes import ON_LIGHT
from rlcore.publish.slides.office_xml import Box, first, pack, place, placeholders, replace_content, unpack
from rlcore.publish.slides.programs import pandoc

TITLE, BODY = Box(0.5, 0.1, 12.33, 1), Box(0.5, 1.2, 12.33, 5.5)
# By layout and placeholder: its box, and its text's size in points, alignment and anchor.
LAYOUTS: dict[str, dict[str, tuple[Box, int, str, str]]] = {
    "Title Slide": {
        "ctrTitle": (Box(1, 1.9, 11.33, 1.8), 48, "ctr", "b"),
        "1": (Box(1, 3.9, 11.33, 2), 26, "ctr", "t"),
    },
    "Title and Content": {"1": (BODY, 26, "l", "ctr")},
    "Section Header": {"title": (Box(0.5, 2.7, 12.33, 1.6), 44, "l", "ctr")},
    "Content with Caption": {
        "title": (TITLE, 30, "l", "ctr"),
        "1": (Box(0.5, 1.1, 12.33, 5.15), 24, "l", "t"),
        "2": (Box(0.5, 6.27, 12.33, 0.95), 24, "ctr", "ctr"),
    },
}
WIDESCREEN = 4 / 3  # pandoc's slides are 10 in wide, and PowerPoint's 13⅓


def _widened(xml: bytes) -> bytes:
    def lengths(tag: re.Match[bytes]) -> bytes:
        return re.sub(rb'"(\d+)"', lambda length: b'"%d"' % round(int(length[1]) * WIDESCREEN), tag[0])

    return re.sub(rb"<(a:off|a:ext|p:sldSz) c?x=[^>]*>", lengths, xml).replace(b' type="screen16x9"', b"")


def _style(shape: Element, box: Box, points: int, alignment: str, anchor: str) -> None:
    place(shape, box)
    first(shape, "a:bodyPr").setAttribute("anchor", anchor)
    spacing = '<a:spcBef><a:spcPts val="0"/></a:spcBef>' * (alignment == "ctr")
    level = f'<a:lvl1pPr algn="{alignment}">{spacing}<a:defRPr sz="{points}00"/></a:lvl1pPr>'
    if first(shape, "p:ph").getAttribute("type") in ("body", "subTitle"):
        level = level.replace(" algn", ' marL="0" indent="0" algn').replace(
            "<a:defRPr", "<a:buNone/><a:defRPr"
        )
    replace_content(first(shape, "a:lstStyle"), level)


def _master(xml: bytes) -> bytes:
    master = parseString(xml)
    shapes = placeholders(master)
    place(shapes["title"], TITLE)
    place(shapes["1"], BODY)
    place(shapes["4"], Box(12.2, 7.1, 0.9, 0.3))  # the slide's number
    first(shapes["4"], "a:defRPr").setAttribute("sz", "1200")
    title = first(first(master, "p:titleStyle"), "a:lvl1pPr")
    title.setAttribute("algn", "l")
    spacing = title.insertBefore(master.createElement("a:lnSpc"), title.firstChild)  # so that two lines fit
    spacing.appendChild(master.createElement("a:spcPct")).setAttribute("val", "85000")
    first(title, "a:defRPr").setAttribute("sz", "3000")
    first(title, "a:defRPr").setAttribute("b", "1")
    first(title, "a:schemeClr").setAttribute("val", "accent1")
    first(first(master, "p:bodyStyle"), "a:spcPct").setAttribute("val", "50000")
    first(first(first(master, "p:otherStyle"), "a:lvl1pPr"), "a:defRPr").setAttribute("sz", "2400")  # tables
    return master.toxml("UTF-8")


def _layout(xml: bytes) -> bytes:
    layout = parseString(xml)
    for index, style in LAYOUTS.get(first(layout, "p:cSld").getAttribute("name"), {}).items():
        _style(placeholders(layout)[index], *style)
    return layout.toxml("UTF-8")


def _with_figures_colours(theme: bytes) -> bytes:
    return re.sub(
        rb'(<a:accent(\d)>\s*<a:srgbClr val=")\w+',
        lambda accent: accent[1] + ON_LIGHT[int(accent[2]) - 1][1:].upper().encode(),
        theme,
    )


def template() -> bytes:
    parts = unpack(pandoc("--print-default-data-file", "reference.pptx"))
    for name, xml in parts.items():
        if re.fullmatch(r"ppt/slideMasters/\w+\.xml", name):
            parts[name] = _master(_widened(xml))
        elif re.fullmatch(r"ppt/slideLayouts/\w+\.xml", name):
            parts[name] = _layout(_widened(xml))
    parts["ppt/presentation.xml"] = _widened(parts["ppt/presentation.xml"])
    parts["ppt/theme/theme1.xml"] = _with_figures_colours(parts["ppt/theme/theme1.xml"])
    return pack(parts)
