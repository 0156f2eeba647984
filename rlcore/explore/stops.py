"""The values at which a slider stops: round numbers, within a setting's range and near its first value."""

from collections.abc import Sequence
from math import ceil, floor, inf, log10
from typing import Any

MANTISSAS = (1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)
# The keyword's second spelling is pydantic's, for a bound that narrows another.
BOUNDS = {
    ("minimum", "ge"): lambda value, bound: value >= bound,
    ("exclusiveMinimum", "gt"): lambda value, bound: value > bound,
    ("maximum", "le"): lambda value, bound: value <= bound,
    ("exclusiveMaximum", "lt"): lambda value, bound: value < bound,
}


def _logarithmic(low: float, high: float) -> list[float]:
    decades = range(floor(log10(low)), ceil(log10(high)) + 1)
    values = (float(f"{mantissa}e{decade}") for decade in decades for mantissa in MANTISSAS)
    return [value for value in values if low <= value <= high]


def _linear(low: float, high: float) -> list[float]:
    step = 10.0 ** floor(log10((high - low) / 40))
    return [float(f"{place * step:.12g}") for place in range(ceil(low / step), floor(high / step) + 1)]


def stops(number: dict[str, Any], firsts: Sequence[float], rate: bool) -> list[float]:
    """`number` is a JSON Schema. A `rate`, such as α, matters by its order of magnitude."""
    low = max(number.get(key, -inf) for key in ("minimum", "ge", "exclusiveMinimum", "gt"))
    high = min(number.get(key, inf) for key in ("maximum", "le", "exclusiveMaximum", "lt"))
    firsts = [value for value in firsts if value == 0 or 1e-100 < abs(value) < 1e100]
    sizes = [abs(value) for value in firsts if value] or [1]
    if number["type"] == "integer" and low >= 0:
        whole = [*range(21), *filter(float.is_integer, _logarithmic(20, max(100, 10 * max(sizes))))]
        values = [*range(int(low), int(high) + 1)] if high - low <= 64 else whole
    elif low >= 0 and high <= 1 and not rate:
        values = [*_linear(0, 1), 0.995, 0.999]
    elif low >= 0:
        values = [
            0,
            *_logarithmic(min(sizes) / (10 if min(sizes) < 0.1 else 100), min(high, 100 * max(sizes))),
        ]
    else:
        reach = 2 * max(1, *sizes) if number["type"] == "number" else 2 * max(10, *sizes)
        values = [one for one in _linear(-reach, reach) if number["type"] == "number" or one.is_integer()]
    tests = [(test, number[key]) for keys, test in BOUNDS.items() for key in keys if key in number]
    return sorted(value for value in {*values, *firsts} if all(test(value, bound) for test, bound in tests))
