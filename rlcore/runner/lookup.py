"""Finds a result's code: in the user's folder beside its experiment file, or else in rlcore.

Modules load by name, which keeps each result out of the others' cache keys.
"""

import ast
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Literal, Self, get_args

from rlcore.errors import InputError, MissingPartError, suggest
from rlcore.sources.digests import PACKAGE, module_file
from rlcore.sources.tracebacks import located
from rlcore.sources.user_modules import user_imports

if TYPE_CHECKING:  # the workflow starts without pandas
    from rlcore.results.result import Result

Role = Literal["analysis", "claims", "figure", "frames", "animation"]
DEFAULT_STUDY = "experiment"
# The studies that run any task. Every other study is a folder of the catalogue.
GENERAL: dict[str, dict[Role, str]] = {
    "experiment": {"analysis": "rlcore.experiment.analysis", "figure": "rlcore.plots.experiment.figure"},
    "experiments": {"analysis": "rlcore.experiment.several", "figure": "rlcore.runner.several_figures"},
    "deep": {"analysis": "rlcore.deep.analysis", "figure": "rlcore.deep.plots.figure"},
}
# The animation of a result that declares none.
MAP_ANIMATION: dict[Role, str] = {
    "frames": "rlcore.experiment.map_frames",
    "animation": "rlcore.plots.experiment.map_animation",
}
DECLARATIONS: dict[Role, tuple[str, str]] = {
    "analysis": ("ANALYSIS", "ANALYSIS = Analysis(Settings, compute)"),
    "claims": ("claim", "a function under @claim(...)"),
    "figure": ("FIGURE", "FIGURE = View(draw, caption)"),
    "frames": ("FRAMES", "FRAMES = Frames(compute)"),
    "animation": ("ANIMATION", "ANIMATION = Animation(draw, caption)"),
}
USER_PACKAGE = "rlcore_user_result"  # a folder's own name could be a library's


def study_names() -> list[str]:
    return sorted([*GENERAL, *(path.parent.name for path in PACKAGE.glob("catalogue/*/analysis.py"))])


@dataclass(frozen=True)
class ResultCode:
    """Each file of the user's folder replaces the study's file of that role."""

    name: str
    study: str = DEFAULT_STUDY
    folder: Path | None = None  # the user's

    @classmethod
    def find(cls, name: str, study: object, beside: Path | None) -> Self:
        """`beside` is the experiment file's folder. There, a folder is named like the file or its `study`."""
        study, known = str(study), study_names()
        names = [name] if study in known else [study]
        for folder in (beside / one for one in names) if beside else ():
            if any((folder / f"{role}.py").is_file() for role in get_args(Role)):
                return cls(name, study if study in known else DEFAULT_STUDY, folder)
        if study not in known:
            raise InputError(f"study: '{study}' is unknown. {suggest(study, known)}")
        return cls(name, study)

    @classmethod
    def of(cls, result: "Result") -> Self:
        if result.folder and not result.folder.is_dir():
            raise InputError(
                f"{result.folder}: the folder with the code of {result.name} is missing. Restore it."
            )
        return cls(result.name, result.study, result.folder)

    def own_file(self, role: Role) -> Path | None:
        return file if self.folder and (file := self.folder / f"{role}.py").is_file() else None

    def built_in_module(self, role: Role) -> str | None:
        """The module of rlcore that has this role, if one does. Claims go by the result's name."""
        if self.own_file(role) or (role == "claims" and self.own_file("analysis")):
            return None
        if role == "claims":
            return name if module_file(name := f"rlcore.catalogue.{self.name}.claims") else None
        if role in MAP_ANIMATION:
            if module_file(name := f"rlcore.catalogue.{self.study}.{role}"):
                return name
            return None if self.declares_animation else MAP_ANIMATION[role]
        return GENERAL[self.study][role] if self.study in GENERAL else f"rlcore.catalogue.{self.study}.{role}"

    @property
    def declares_animation(self) -> bool:
        return bool(self.own_file("animation") or module_file(f"rlcore.catalogue.{self.study}.animation"))

    def named_figure(self) -> str | None:
        """The module that adapts the general figure to the built-in experiment of this name, if one does."""
        name = f"rlcore.catalogue.{self.name}.figure"
        general = self.study == DEFAULT_STUDY and not self.folder and self.name not in study_names()
        return name if general and module_file(name) else None

    def load(self, role: Role) -> ModuleType | None:
        """A user's file is executed afresh, and an enclosing `recording` learns what it read."""
        if not (file := self.own_file(role)):
            return import_module(name) if (name := self.built_in_module(role)) else None
        package = ModuleSpec(USER_PACKAGE, None, is_package=True)
        package.submodule_search_locations = [str(file.parent.absolute())]
        with user_imports(file.parent.parent), self.reporting_mistakes():
            _require_declaration(file, role)
            sys.modules[USER_PACKAGE] = module_from_spec(package)
            return import_module(f"{USER_PACKAGE}.{role}")

    @contextmanager
    def reporting_mistakes(self) -> Iterator[None]:
        """An error that passes through the user's files becomes an InputError at their line."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            files = {str(file.absolute()) for file in self.folder.rglob("*.py")} if self.folder else set()
            if message := located(error, files):
                raise InputError(message) from None
            if isinstance(error, MissingPartError):  # stored before this figure needed that table
                raise InputError(f"{error.args[0]}. This figure needs it: build the result again.") from None
            raise


def _require_declaration(file: Path, role: Role) -> None:
    """Before it is executed, since it may be an unrelated script in a folder of the same name."""
    name, example = DECLARATIONS[role]
    nodes = ast.walk(ast.parse(file.read_bytes(), str(file.absolute())))
    mentioned = {getattr(node, key, None) for node in nodes for key in ("id", "name", "attr")}
    if not (name in mentioned or (role == "claims" and "Comparison" in mentioned)):
        raise InputError(
            f"{file}: it is in a result's folder, but declares no {role}. Add {example}; or, if it has "
            "nothing to do with the experiment of that name, rename the folder."
        )
