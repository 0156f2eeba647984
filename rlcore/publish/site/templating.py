"""Fills the templates, which are Markdown with some HTML. Whatever is put into one stays text."""

import re
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from rlcore.plots.captions import count

LANGUAGES = {".py": "python", ".smk": "python", ".yaml": "yaml", ".yml": "yaml", ".tex": "latex"}
LONGEST_LISTING = 100_000  # bytes


def _text(value: object) -> str:
    """Character references are text in Markdown, in HTML and in an attribute alike."""
    if isinstance(value, Markup):
        return value
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", " ".join(str(value).split()))


def _code(text: str, language: str = "text") -> Markup:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return Markup(f"{fence}{language}\n{text.rstrip()}\n{fence}")


def _listing(data: bytes, name: str) -> Markup:
    return _code(data.decode("utf-8-sig"), LANGUAGES.get(Path(name).suffix, "text"))


def can_list(data: bytes) -> bool:
    """Whether a file is text, and short enough to show."""
    return len(data) <= LONGEST_LISTING and not re.search("[\0\ufffd]", data.decode("utf-8", "replace"))


def _size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(round(size / 1e3), 1)} kB"


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    finalize=_text,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters |= {
    "code": _code,
    "listing": _listing,
    "size": _size,
    "counted": count,
    "url": lambda path: Markup(quote(path)),
}
_ENVIRONMENT.tests["listable"] = can_list


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values) + "\n"
