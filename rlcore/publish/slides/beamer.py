"""Writes a deck as a Beamer file that pdflatex compiles."""

import json
import re
from pathlib import Path

from rlcore.publish import latex
from rlcore.publish.slides.document import SLIDE_LEVEL, Node, has_class, is_picture, node, rewritten, slides
from rlcore.publish.slides.programs import pandoc

PREAMBLE, STYLE = (Path(__file__).with_name(name) for name in ("preamble.tex", "style.tex"))
DEFAULTS = {
    "aspectratio": {"t": "MetaString", "c": "169"},
    "fontsize": {"t": "MetaString", "c": "12pt"},
    "section-titles": {"t": "MetaBool", "c": False},  # pandoc's own have no notes
}
# pandoc escapes ASCII, quotation marks and dashes, and leaves to the font the rest, which pdflatex lacks.
SYMBOL = re.compile(r"(.[\u0300-\u036f\u20d7]+|[^\x00-\x7f\xa0‘’“”–—…])")


def _raw(kind: str, tex: str) -> Node:
    return node(kind, ["latex", tex])


def _for_pdflatex(item: Node) -> list[Node] | None:
    if item["t"] == "Str":
        pieces = enumerate(SYMBOL.split(item["c"]))
        return [
            _raw("RawInline", latex.text(one)) if odd % 2 else node("Str", one) for odd, one in pieces if one
        ]
    if item["t"] in ("Math", "RawInline", "RawBlock"):
        kind, tex = item["c"]
        return [node(item["t"], [kind, SYMBOL.sub(lambda symbol: latex.text(symbol[0]), tex)])]
    if is_picture(item):
        file, alt = item["c"][0]["c"][2]
        file = file if ".image-" in file else file.removesuffix("png") + "pdf"
        return [_raw("RawBlock", f"\\rlcorefigure{{{file}}}{{{latex.text(alt)}}}")]
    return None


def _frame(slide: list[Node]) -> list[Node]:
    heading, *blocks = slide
    if heading["c"][0] < SLIDE_LEVEL:
        untitled = node("Header", [SLIDE_LEVEL, ["", ["c"], []], []])
        return [heading, untitled, _raw("RawBlock", r"\sectionpage"), *blocks]
    if not (pictures := [*filter(is_picture, blocks)]):
        return slide
    text = [block for block in blocks if not (is_picture(block) or has_class(block, "notes"))]
    conclusion = [
        _raw("RawBlock", r"\begin{rlcoreconclusion}"),
        *text,
        _raw("RawBlock", r"\end{rlcoreconclusion}"),
    ]
    return [heading, *pictures, *conclusion, *(block for block in blocks if has_class(block, "notes"))]


def beamer(tree: Node) -> bytes:
    """A deck that names a Beamer `theme` gets that in place of rlcore's style."""
    framed = tree | {"blocks": [block for slide in slides(tree["blocks"]) for block in _frame(slide)]}
    tree = rewritten(framed, _for_pdflatex)
    ours = [PREAMBLE, *[STYLE] * ("theme" not in tree["meta"])]
    includes = [node("MetaBlocks", [_raw("RawBlock", path.read_text("utf-8"))]) for path in ours]
    if own := tree["meta"].get("header-includes"):
        includes += own["c"] if own["t"] == "MetaList" else [own]
    tree["meta"] = DEFAULTS | tree["meta"] | {"header-includes": node("MetaList", includes)}
    return pandoc("-f", "json", "-t", "beamer", "-s", f"--slide-level={SLIDE_LEVEL}", text=json.dumps(tree))
