"""A deck as pandoc's syntax tree, with the results' values put in as text."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import Any

from rlcore.errors import InputError
from rlcore.publish.metadata import Checked, Metadata
from rlcore.publish.slides.programs import pandoc
from rlcore.publish.slides.source import TOKEN, Deck
from rlcore.publish.slides.values import UNKNOWN, Value

Node = dict[str, Any]  # its type is under "t", and its content under "c"
SLIDE_LEVEL = 2  # a heading of level 1 starts a part
# Narrow lines make the dashes under a table's header give its columns' widths.
READER = ("--from=markdown-implicit_figures-auto_identifiers", "--to=json", "--columns=20")
NUMBER = re.compile(r"−?(?:∞|[\d,.]+%?|(?:[\d.]+ × )?10[⁻⁰¹²³⁴-⁹]+)|undefined")
MARKS = {"fails": "[claim fails]", "not tested": "[not tested]"}  # the worse one first


def node(kind: str, content: Any) -> Node:
    return {"t": kind, "c": content}


def words(text: str) -> list[Node]:
    """Text that no format reads as markup."""
    pieces = re.split("( )", re.sub("[\\s\x00-\x1f\x7f\ufffe\uffff]+", " ", text))
    return [{"t": "Space"} if piece == " " else node("Str", piece) for piece in pieces if piece]


def rewritten(tree: Any, change: Callable[[Node], list[Node] | None]) -> Any:
    """A copy in which each node is replaced by those that `change` returns, if it returns any list."""
    if isinstance(tree, dict):
        return {key: rewritten(value, change) for key, value in tree.items()}
    if not isinstance(tree, list):
        return tree
    items: list[Any] = []
    for item in tree:
        changed = change(item) if isinstance(item, dict) and "t" in item else None
        items += [rewritten(item, change)] if changed is None else changed
    return items


def nodes(tree: Any, kind: str) -> Iterator[Node]:
    if isinstance(tree, dict) and tree.get("t") == kind:
        yield tree
    elif isinstance(tree, dict | list):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from nodes(item, kind)


def has_class(block: Node, name: str) -> bool:
    return block["t"] == "Div" and name in block["c"][0][1]


def is_picture(block: Node) -> bool:
    return block["t"] == "Para" and [inline["t"] for inline in block["c"]] == ["Image"]


def slides(blocks: list[Node]) -> list[list[Node]]:
    """Each starts with its heading."""
    found: list[list[Node]] = []
    for block in blocks:
        if not found or (block["t"] == "Header" and block["c"][0] <= SLIDE_LEVEL):
            found.append([])
        found[-1].append(block)
    return found


def _tokens(tree: Any) -> list[int]:
    return [int(number) for number in TOKEN.findall(json.dumps(tree, ensure_ascii=False))]


def _title(slide: list[Node]) -> str:
    return TOKEN.sub("…", " ".join(word["c"] for word in nodes(slide[0], "Str")))


def _shows_nothing(item: Node) -> bool:
    """A comment, or the definition of a macro, which pandoc has applied already."""
    return item["t"] in ("RawBlock", "RawInline") and item["c"][1].startswith(("<!--", r"\newcommand"))


def _formula_problem(part: Any, tree: Node) -> str | None:
    """pandoc would leave one that it cannot read as TeX on the PowerPoint slide."""
    formulas = [node("Math", [one["c"][0], TOKEN.sub("1", one["c"][1])]) for one in nodes(part, "Math")]
    alone = tree | {"meta": {}, "blocks": [node("Para", formulas)]}
    try:
        pandoc("--from=json", "--to=jats", "--fail-if-warnings", text=json.dumps(alone))  # JATS has MathML
    except InputError as error:
        return str(error)
    return None


def _check_markup(slide: list[Node], where: str) -> None:
    """pandoc takes \\alpha outside a formula for LaTeX, and <state> for HTML, and silently drops them."""
    for raw in (*nodes(slide, "RawInline"), *nodes(slide, "RawBlock")):
        language, text = raw["c"][0], raw["c"][1].strip().partition("\n")[0]
        if language == "html":
            raise InputError(f"{where}: {text} would be left out as HTML. For the sign itself, write \\<.")
        if language == "tex":
            raise InputError(
                f"{where}: PowerPoint would leave out {text}. Put a formula between $ signs, write a "
                f"backslash as \\\\, or mark LaTeX for Beamer alone, as in `\\vfill`{{=latex}}."
            )


def _read(deck: Deck) -> Node:
    try:
        tree = json.loads(pandoc(*READER, text=deck.markdown))
    except InputError as error:
        raise InputError(f"{deck.path}: {error}") from None
    if _formula_problem(tree, tree):  # one call finds that there is none
        for slide in slides(tree["blocks"]):
            if problem := _formula_problem(slide, tree):
                raise InputError(f"{deck.path}: slide '{_title(slide)}': {problem}")
        raise InputError(f"{deck.path}: {_formula_problem(tree, tree)}")
    return dict(rewritten(tree, lambda item: [] if _shows_nothing(item) else None))


def parse(deck: Deck) -> Node:
    """Refuses a slide that PowerPoint would split or not show whole, and images that `read_deck` missed."""
    tree = _read(deck)
    for slide in slides(tree["blocks"]):
        if slide[0]["t"] != "Header" or slide[0]["c"][0] > SLIDE_LEVEL:
            raise InputError(f"{deck.path}: start the first slide with a title, as in ## The task.")
        where = f"{deck.path}: slide '{_title(slide)}'"
        _check_markup(slide, where)
        if {"t": "HorizontalRule"} in slide:
            raise InputError(f"{where}: start the next slide with ## and a title, in place of the line.")
        if sum(is_picture(one) or one["t"] == "Table" or has_class(one, "columns") for one in slide) > 1:
            raise InputError(f"{where}: it has room for one picture or table. Use columns, or two slides.")
        if len([*nodes(slide, "Image")]) != sum(map(is_picture, nodes(slide, "Para"))):
            raise InputError(f"{where}: put each picture on a line of its own, between empty lines.")
    numbers = [str(number) for number in range(len(deck.pictures))]
    for image in nodes(tree, "Image"):
        if (address := image["c"][2][0]) not in numbers:
            raise InputError(f"{deck.path}: {address}: write a picture as ![](name).")
    return tree


def _in_formula(text: str) -> str:
    if not (NUMBER.fullmatch(text) or text == UNKNOWN):
        raise InputError(f"'{text}' is not one number, so it cannot stand in a formula. Move it outside.")
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", lambda power: f"^{{{unicodedata.normalize('NFKC', power[0])}}}", text)
    commands = {"−": "-", ",": "{,}", "%": r"\%", "×": r"\times", "∞": r"\infty "}
    return "".join(commands.get(character, character) for character in text)


def _with_values(tree: Any, deck: Deck, values: list[Value]) -> Any:
    placed: set[int] = set()

    def value(token: re.Match[str], printed: Callable[[str], str] = str) -> str:
        placed.add(number := int(token[1]))
        with deck.at(deck.placeholders[number].line):
            return printed(values[number].text) if values[number].text else ""

    def change(item: Node) -> list[Node] | None:
        if item["t"] == "Str" and TOKEN.search(item["c"]):
            return words(TOKEN.sub(value, item["c"]))
        if item["t"] in ("Math", "RawInline", "RawBlock"):
            kind, tex = item["c"]
            return [node(item["t"], [kind, TOKEN.sub(lambda token: value(token, _in_formula), tex)])]
        return None

    filled = rewritten(tree, change)
    for number in sorted({*_tokens(tree)} - placed):
        with deck.at(deck.placeholders[number].line):
            raise InputError("a placeholder works in text and in formulas, and not here.")
    return rewritten(filled, lambda item: [] if item == node("Para", []) else None)


def _claim_notes(claims: list[Checked]) -> list[str]:
    held = ", ".join(claim.id for claim in claims if claim.passed)
    doubts = [
        " ".join(filter(None, [MARKS[claim.verdict], f"{claim.id}:", claim.text, claim.outcome]))
        for claim in claims
        if not claim.passed
    ]
    return doubts + [f"Claims that hold: {held}."] * bool(held)


def _completed(slide: list[Node], claims: list[Checked], captions: list[str]) -> list[Node]:
    """With a mark in its title if a claim does not hold, and its figures' captions in its notes."""
    heading, *blocks = slide
    level, attributes, title = heading["c"]
    marks = [mark for verdict, mark in MARKS.items() if any(claim.verdict == verdict for claim in claims)]
    heading = node("Header", [level, attributes, words(f"{marks[0]} ") + title if marks else title])
    added = [*(f"Figure: {caption}" for caption in captions), *_claim_notes(claims)]
    notes = [paragraph for block in blocks if has_class(block, "notes") for paragraph in block["c"][1]]
    notes += [node("Para", words(text)) for text in added]
    shown = [block for block in blocks if not has_class(block, "notes")]
    return [heading, *shown, *[node("Div", [["", ["notes"], []], notes])] * bool(notes)]


def fill(deck: Deck, values: list[Value], figures: Mapping[str, Metadata]) -> tuple[Node, list[str]]:
    """The whole deck, and a warning for each slide whose claims do not all hold.

    `figures` are by `Picture.drawing`. A picture's address becomes its PNG or JPEG file, and its title its
    alt text.
    """
    tree, warnings, blocks = parse(deck), [], []
    for page, slide in enumerate(slides(tree["blocks"]), 1 + ("title" in tree["meta"])):
        captions = []
        for image in nodes(slide, "Image"):
            picture = deck.pictures[int(image["c"][2][0])]
            if picture.file:
                file, alt = deck.images[picture.file], picture.alt
            else:
                file, alt = f"{picture.drawing}.png", picture.alt or figures[picture.drawing].alt
                captions.append(figures[picture.drawing].caption)
            image["c"][2] = [f"figures/{file}", "".join(word.get("c", " ") for word in words(alt))]
        named = (values[number].claim for number in _tokens(slide))
        claims = list({claim.id: claim for claim in named if claim}.values())
        blocks += _completed(_with_values(slide, deck, values), claims, captions)
        doubts = sorted((claim for claim in claims if not claim.passed), key=lambda claim: claim.verdict)
        for verdict, group in groupby(doubts, lambda claim: claim.verdict):
            ids = ", ".join(claim.id for claim in group)
            warnings.append(f"{MARKS[verdict]} {deck.path.stem}, slide {page} ({_title(slide)}): {ids}")
    return tree | {"meta": _with_values(tree["meta"], deck, values), "blocks": blocks}, warnings
