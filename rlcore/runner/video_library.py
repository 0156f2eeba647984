"""The optional library that writes MP4 files."""

from importlib.util import find_spec

from rlcore.errors import InputError


def require_pyav() -> None:
    if not find_spec("av"):
        raise InputError("An animation's MP4 file needs PyAV. Install it with: pip install av")
