"""Reads a deck's Markdown, and finds the figures, numbers and claims that it names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from zipfile import is_zipfile

from rlcore.errors import InputError, suggest
from rlcore.sources.digests import digest, file_digest
from rlcore.validation import limits
from rlcore.validation.text import read_text
from rlcore.validation.yaml_files import parse_yaml

DECKS = Path("config/slides")
OF_A_CLAIM = ("measured", "expected", "tolerance", "error", "low", "high")  # as the LaTeX macros
KINDS = (*OF_A_CLAIM, "setting", "cell", "claims")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")  # both PowerPoint and pdflatex read these
ZOOMS = range(50, 201)  # per cent

# pandoc reads a token in place of each placeholder, so no value is ever read as Markdown.
TOKEN = re.compile("\ue000(\\d+)\ue001")
NAMED = re.compile(
    r"(?s:<!--.*?-->|^(?P<fence>```+|~~~+).*?^(?P=fence))|`[^`\n]+`"  # comments and code stay as they are
    r"|\{\{(?= |[a-z]{3,}[ .]|\w+_\w+\.)(?P<placeholder>.*?)(?P<end>\}\}|$)"  # TeX has {{ too
    r"|!\[(?P<alt>[^\]]*)\]\((?P<target>[^)\n]*)\)(?:\{(?P<options>[^}\n]*)\})?",
    re.MULTILINE,
)
FRONT_MATTER = re.compile(r"\A\s*^--- *\n(?! *\n).*?\n(?=(---|\.\.\.) *$)", re.DOTALL | re.MULTILINE)
# Where a Mac types # or { with the Option key, the space beside it often comes out as a no-break space.
STRAY_SPACE = re.compile(r"^(#+|[-*+]|:::+)\xa0|\{\{.*?(\}\}|$)", re.MULTILINE)


@dataclass(frozen=True)
class Placeholder:
    line: int
    kind: str
    result: str
    key: str
    """A claim's name, a setting's path or a selector."""
    format: str = ""


@dataclass(frozen=True)
class Picture:
    """A result's figure, or an image file of the user's."""

    line: int
    alt: str
    figure: str = ""
    zoom: int = 100
    file: Path | None = None

    @property
    def result(self) -> str:
        return self.figure.partition(".")[0]

    @property
    def drawing(self) -> str:
        """The stem of the figure's files."""
        return self.figure + f"@{self.zoom}" * (self.zoom != 100)


@dataclass
class Deck:
    path: Path
    markdown: str = ""
    """With a token for each placeholder, and the number of each picture as its address."""
    placeholders: list[Placeholder] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    template: Path | None = None

    @property
    def figures(self) -> list[Picture]:
        return [picture for picture in self.pictures if picture.figure]

    @property
    def images(self) -> dict[Path, str]:
        """The user's image files, each with the name of its copy among the figures."""
        files = dict.fromkeys(picture.file for picture in self.pictures if picture.file)
        return {file: f"{self.path.stem}.image-{i}{file.suffix.lower()}" for i, file in enumerate(files, 1)}

    @cached_property
    def digests(self) -> list[str]:
        """Of the text as it was read, and of the user's other files."""
        text = digest(self.markdown, repr(self.placeholders), repr(self.pictures))
        return [text, *(file_digest(path) for path in (self.template, *self.images) if path)]

    def results(self, *kinds: str) -> list[str]:
        """Those that placeholders of these kinds name."""
        return sorted({one.result for one in self.placeholders if one.kind in kinds})

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Put the file and the line before an error's message."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}: line {line}: {error}") from None


def deck_files(folder: Path = DECKS) -> dict[str, Path]:
    """By name. Hidden files, such as editors leave behind, do not count."""
    return {path.stem: path for path in sorted(folder.glob("[!.]*.[mM][dD]"))}


def read_deck(path: Path) -> Deck:
    if not re.fullmatch(r"\w[\w-]*", path.stem):
        raise InputError(f"{path}: a deck's name takes letters, digits, _ and - only. Rename the file.")
    deck, text = Deck(path), re.sub("[\ue000\ue001]", "", read_text(path, limits.SETTINGS_BYTES))
    if not text.strip():
        raise InputError(
            f"{path}: the deck is empty. Start a slide with ## and its title, or remove the file."
        )
    text = STRAY_SPACE.sub(lambda found: found[0].replace("\xa0", " "), text)

    def replace(found: re.Match[str]) -> str:
        if found["placeholder"] is None and found["target"] is None:
            return found[0]
        with deck.at(line := text.count("\n", 0, found.start()) + 1):
            if found["target"] is not None:
                deck.pictures.append(_picture(line, found, path.parent))
                return f"![]({len(deck.pictures) - 1})"
            if not found["end"]:
                raise InputError("a placeholder must end with }} on the line where it starts.")
            first = len(deck.placeholders)
            deck.placeholders += _placeholders(line, found["placeholder"])
            return "".join(f"\ue000{number}\ue001" for number in range(first, len(deck.placeholders)))

    deck.markdown = NAMED.sub(replace, text)
    if "reference-doc" in (head := (FRONT_MATTER.match(deck.markdown) or [""])[0]):
        name = parse_yaml(head, path).get("reference-doc")
        deck.template = path.parent / str(name) if name else None
        if deck.template and not is_zipfile(deck.template):
            raise InputError(f"{path}: reference-doc: {deck.template} is no PowerPoint file. Check the path.")
    return deck


def _placeholders(line: int, text: str) -> list[Placeholder]:
    """One, unless it lists several claims."""
    text, format = (
        found.groups() if (found := re.fullmatch(r"(.*)\|([^'\"]*)", text)) else (text, "")  # | may be quoted
    )
    (kind, _, rest), format = text.strip().partition(" "), format.strip()
    if kind not in KINDS:
        raise InputError(f"a placeholder cannot start with '{kind}'. {suggest(kind, KINDS)}")
    if not re.fullmatch(r"(\.\d[f%])?", format):
        raise InputError(f"'{format}' is no format. Write .2f for two decimals, or .0% for a percentage.")
    if kind == "cell":
        result, _, selector = rest.strip().partition(" ")
        return [Placeholder(line, kind, result, selector.strip(), format)]
    found_all: list[Placeholder] = []
    for name in (rest.split() if kind == "claims" else None) or [rest.strip()]:
        result, _, key = name.partition(".")
        if not result and found_all:  # .name belongs to the result before it
            result = found_all[-1].result
        if not (result and key):
            example = "td_update.alpha" if kind == "setting" else "cliff_returns.sarsa_earns_more"
            raise InputError(f"write a result, a dot and a name, as in {{{{ {kind} {example} }}}}.")
        found_all.append(Placeholder(line, kind, result, key, format))
    return found_all


def _picture(line: int, found: re.Match[str], folder: Path) -> Picture:
    target, alt, options = found["target"].strip().strip("<>"), found["alt"], (found["options"] or "").strip()
    if target.lower().endswith(IMAGE_SUFFIXES):
        if not (folder / target).is_file():
            raise InputError(f"there is no file {folder / target}. For a figure, give its name alone.")
        if options:
            raise InputError(f"{{{options}}}: an image file fills its place, and takes no options.")
        return Picture(line, alt, file=folder / target)
    if not re.fullmatch(r"[\w-]+(\.\w+)?", target):
        raise InputError(f"'{target}' is neither a figure, such as cliff_paths.task, nor a PNG or JPEG file.")
    zoom = re.fullmatch(r"zoom=(\d{1,3})%", options or "zoom=100%")
    if not zoom or int(zoom[1]) not in ZOOMS:
        raise InputError(f"{{{options}}}: a figure takes only zoom, from {{zoom=50%}} to {{zoom=200%}}.")
    return Picture(line, alt, target, int(zoom[1]))
