"""The names of a result's files, and how a file is written."""

import json
import os
import re
import threading
from pathlib import Path
from typing import Any

RECORD = Path("tests/record")
RECORDED_IMAGES = {"png": "figure", "gif": "animation"}  # the kinds that may be committed, by suffix
METADATA = Path("docs/metadata")
GALLERY = Path("docs/gallery.md")
FRAMES = "frames"  # in a folder of results, the tables behind the animations
WORK = ".work"  # in a folder of outputs, what only rlcore reads
DRAFTS = ".*.rlcore.part"
CLAIM_COLUMNS = ["id", "result", "claim", "expected", "measured", "tolerance", "passed", "relation", "note"]
# A result's own file of checked claims also has its named numbers, and what their macros need.
CHECKED_COLUMNS = [*CLAIM_COLUMNS, "error", "ci_low", "ci_high", "decimals"]
NUMBER = "number"  # the relation of a named number
# A spreadsheet runs text that begins like this. An apostrophe stops it, and is taken off again on reading.
FORMULA = r"^('*\s*[=+\-@\t\r])(?!\d+(?:\.\d+)?$)"
ESCAPED_FORMULA = re.compile("^'" + FORMULA[1:])


def unescaped(cell: str) -> str:
    """A CSV file's cell, as its text was typed."""
    return ESCAPED_FORMULA.sub(r"\1", cell)


def table_path(folder: Path, name: str, part: str = "") -> Path:
    return folder / (f"{name}.{part}.csv" if part else f"{name}.csv")


def provenance_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.provenance.json"


def provenance_bytes(provenance: dict[str, Any]) -> bytes:
    return f"{json.dumps(provenance, indent=1, ensure_ascii=False)}\n".encode()


def figure_name(name: str, view: str) -> str:
    """The stem of a figure's files."""
    return f"{name}.{view}" if view else name


def atomic_write(path: Path, data: bytes) -> None:
    """A file appears complete or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_native_id()}.rlcore.part")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
