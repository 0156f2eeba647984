"""An experiment's table as series: one for each setting, against time or a swept setting."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from rlcore.errors import InputError
from rlcore.plots.experiment.measures import PlottedMeasure, measure_of
from rlcore.plots.experiment.quantiles import QuantileBand
from rlcore.plots.experiment.settings import PlottedSettings
from rlcore.results.figure_names import short_name
from rlcore.results.figure_settings import GROUPING
from rlcore.results.result import Result
from rlcore.validation.columns import QUANTILE

T = TypeVar("T")
Setting = dict[str, Any]
LEARNER = ("method", "label")
MEASURE = "measure"
TIMES = ("episode", "step")
NOT_SETTINGS = (*TIMES, "mean", "ci_low", "ci_high", "runs", "truncated", "diverged")


@dataclass(frozen=True, eq=False)
class Series:
    """The rows of a table that share these values of the settings."""

    setting: Setting
    rows: pd.DataFrame

    @property
    def learner(self) -> tuple[Any, ...]:
        return values_of(self.setting, LEARNER)


def plain(cell: Any) -> Any:
    """A cell as None, a number or text. A column that mixes numbers with schedules holds both as text."""
    if pd.isna(cell):
        return None
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    try:
        return float(cell) if isfinite(float(cell)) else str(cell)
    except (TypeError, ValueError):
        return str(cell)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def values_of(setting: Setting, keys: Iterable[str]) -> tuple[Any, ...]:
    return tuple(setting.get(key) for key in keys)


def distinct(settings: Iterable[Setting], key: str) -> list[Any]:
    return [value for value in dict.fromkeys(one.get(key) for one in settings) if value is not None]


def split(table: pd.DataFrame, keys: Sequence[str]) -> list[Series]:
    """The table's rows for each setting of those keys that it has, in the table's order."""
    keys = [key for key in keys if key in table]
    if not keys:
        return [Series({}, table)] if len(table) else []
    found = []
    for cells, rows in table.groupby(keys, sort=False, dropna=False):
        pairs = zip(keys, cells, strict=True)
        setting = {
            k: str(cell) if k in (*LEARNER, MEASURE) and pd.notna(cell) else plain(cell) for k, cell in pairs
        }
        found.append(Series(setting, rows))
    return found


def spaced(items: Sequence[T], most: int) -> list[T]:
    """At most so many, evenly spaced, with the first and the last."""
    return [
        items[i] for i in np.unique(np.linspace(0, len(items) - 1, min(most, len(items))).round()).astype(int)
    ]


class PlottedExperiment:
    """What a result holds. Its table may be a selection of rows, and its settings may be missing."""

    def __init__(self, result: Result, decides: bool = True) -> None:
        """`decides` is False for a measure that the best settings were not chosen by."""
        self.decides = decides
        self.result, self.settings = result, PlottedSettings.model_validate(result.settings)
        self.band = self._band()
        self.table = self._estimates(result.table)
        before = list(self.table.columns[: list(self.table.columns).index("mean")])
        self.keys = [key for key in before if key not in NOT_SETTINGS and not re.match(QUANTILE, str(key))]
        self.time = next((key for key in TIMES if key in self.table and self.table[key].notna().any()), None)
        self.conditions = split(self.table, self.keys)
        self.x = self._x()
        self.series = split(self.table, [key for key in self.keys if key != self.x])
        self.measures = self._measures()
        self.measure_name = self.measures[0] if len(self.measures) == 1 else None
        self.measure = self._measure_of(self.measure_name)

    @cached_property
    def _recorded_measures(self) -> dict[str | None, Any]:
        return {short_name(one): one for one in _listed(self.settings.measure) if one}

    def _measure_of(self, name: str | None) -> PlottedMeasure:
        recorded = self._recorded_measures.get(name)
        return measure_of(name, recorded.get("better", "") if isinstance(recorded, dict) else "")

    def _band(self) -> QuantileBand | None:
        """None where means are drawn."""
        estimator, table = self.settings.figure.estimator, self.result.table
        if estimator == "median" and "median" not in table:
            raise InputError("estimator: the table has no medians. Add quantiles: true to the experiment.")
        medians = estimator != "mean" and "median" in table and self.settings.figure.kind != "policy"
        return QuantileBand.of(table) if medians else None

    def _estimates(self, table: pd.DataFrame) -> pd.DataFrame:
        return self.band.as_estimate(table) if self.band and "median" in table else table

    def _measures(self) -> list[str | None]:
        if MEASURE in self.keys:
            return distinct((condition.setting for condition in self.conditions), MEASURE)
        named = _listed(self.settings.measure)
        return [short_name(named[0]) if len(named) == 1 and named[0] else None]

    @cached_property
    def by_measure(self) -> dict[str | None, "PlottedExperiment"]:
        """The experiment that each measure would be alone. Rows keep their index."""
        if len(self.measures) == 1 and MEASURE not in self.keys:
            return {self.measure_name: self}
        listed = self._recorded_measures or self.measures
        deciding = next((name for name in listed if self._measure_of(name).direction), None)
        found = {}
        for name in self.measures:
            tables = {
                part: table[table[MEASURE] == name].drop(columns=MEASURE) if MEASURE in table else table
                for part, table in self.result.tables.items()
            }
            settings = self.result.settings | {MEASURE: self._recorded_measures.get(name, name)}
            found[name] = PlottedExperiment(
                replace(self.result, tables=tables, settings=settings), name == deciding
            )
        return found

    def measured_in(self, series: Iterable[Series]) -> list[tuple["PlottedExperiment", list[Series]]]:
        """These series, sorted by the experiment of their measure."""
        groups: dict[str | None, list[Series]] = {}
        for one in series:
            setting = {key: value for key, value in one.setting.items() if key != MEASURE}
            groups.setdefault(one.setting.get(MEASURE, self.measure_name), []).append(
                Series(setting, one.rows)
            )
        return [(self.by_measure[name], members) for name, members in groups.items()]

    @property
    def estimator(self) -> str:
        return "median" if self.band else "mean"

    @property
    def over_time(self) -> bool:
        return self.x in TIMES

    @property
    def budget(self) -> tuple[int, str] | None:
        """How long a run is, in episodes or in steps."""
        episodes, steps = self.settings.episodes, self.settings.steps
        return (episodes, "episode") if episodes else (steps, "step") if steps else None

    def _x(self) -> str | None:
        """None where no line could be drawn, so that each setting is one point."""
        if self.time and self.table[self.time].nunique() > 1:
            return self.time
        sizes = {
            key: len(distinct((condition.setting for condition in self.conditions), key))
            for key in self.swept
        }
        if self.settings.x in sizes:
            return str(self.settings.x)
        grouping = [getattr(self.settings.figure, key) for key in GROUPING]
        sizes = {key: size for key, size in sizes.items() if key not in grouping}
        numeric = [key for key in sizes if pd.api.types.is_numeric_dtype(self.table[key]) and sizes[key] > 2]
        return max(reversed(numeric), key=lambda key: sizes[key], default=None)

    @cached_property
    def swept(self) -> list[str]:
        """The settings that vary within one learner, and the chosen x if it varies at all."""
        seen: dict[tuple[Any, ...], set[Any]] = {}
        for condition in self.conditions:
            for key, value in condition.setting.items():
                owner = None if key == self.settings.x else condition.learner
                seen.setdefault((key, owner), set()).add(value)
        varying = {key for (key, _), values in seen.items() if len(values) > 1}
        return [key for key in self.keys if key in varying and key not in (*LEARNER, MEASURE)]

    @cached_property
    def task_keys(self) -> list[str]:
        """The columns that change the task, and so the exact values."""
        options = self.settings.environment
        swept = [key for key, value in options.items() if isinstance(value, list)]
        columns = {f"task_{key}" if f"task_{key}" in self.keys else key for key in swept}
        return [key for key in self.keys if key == "gamma" or key in columns]

    @cached_property
    def shared(self) -> Setting:
        """The settings that are the same wherever they apply."""
        found = {
            key: distinct((condition.setting for condition in self.conditions), key) for key in self.keys
        }
        same = {key: values[0] for key, values in found.items() if len(values) == 1}
        same = {key: value for key, value in same.items() if key not in (*LEARNER, MEASURE)}
        # The defaults that matter most have no column, unless a learner sets them.
        learners = self.settings.learners
        exploring = [one for one in learners if not any(_listed(one.get("behaviour")))]
        methods = distinct((condition.setting for condition in self.conditions), "method")
        discount = [] if methods == ["differential_sarsa"] else [{"gamma": self.settings.gamma}]
        sources = {"alpha": learners, "epsilon": exploring, "gamma": discount}
        for key, owners in sources.items():
            values = [value for one in owners for value in _listed(one.get(key)) if value is not None]
            if key not in self.keys and values and all(value == values[0] for value in values):
                same |= {key: values[0]} if isinstance(values[0], int | float | str) else {}
        return same

    @cached_property
    def rounding_error(self) -> float:
        """How far an exact solver's values may be off, at the scale of this table's."""
        sizes = np.abs(self.table["mean"].to_numpy(float))
        return 1e-10 * float(min(sizes[np.isfinite(sizes)].max(initial=0) or 1, 1))

    @property
    def truncated_share(self) -> float:
        """Of all episodes; 0 where their number is unknown."""
        episodes = self.total("runs") * (self.settings.episodes or 0)
        return self.total("truncated") / episodes if episodes else 0

    def part(self, name: str) -> list[Series]:
        """A further table's rows for each setting that the main table still has."""
        table = self.result.tables.get(name, pd.DataFrame())
        table = self._estimates(table) if name == "summary" else table
        keys = [key for key in self.keys if key in table]
        present = {values_of(condition.setting, keys) for condition in self.conditions}
        return [one for one in split(table, keys) if values_of(one.setting, keys) in present]

    def total(self, column: str) -> int:
        """Of `runs`, `truncated` or `diverged`, which each of a setting's rows and measures repeats."""
        return self._totals.get(column, 0)

    @cached_property
    def _totals(self) -> dict[str, int]:
        return {
            column: max(
                int(pd.Series([condition.rows[column].iat[0] for condition in one.conditions]).sum())
                for one in self.by_measure.values()
            )
            for column in ("runs", "truncated", "diverged")
            if column in self.table
        }
