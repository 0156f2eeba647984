"""Finds a result's claims and named numbers, and checks them."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from rlcore.errors import InputError
from rlcore.results.claims import Claim, NamedNumber, judge
from rlcore.results.file_claims import file_claims
from rlcore.results.files import CLAIM_COLUMNS, NUMBER
from rlcore.results.result import Result
from rlcore.results.subject import Subject
from rlcore.runner.lookup import ResultCode


def _members(code: ResultCode) -> dict[str, Any]:
    return vars(module) if (module := code.load("claims")) else {}


def _stated(members: dict[str, Any]) -> dict[str, Claim | NamedNumber]:
    return {name: one for name, one in members.items() if isinstance(one, Claim | NamedNumber)}


def stated_names(code: ResultCode, in_file: Iterable[str]) -> list[str]:
    """Of all the claims and numbers that a result may have. They are known before any table is computed."""
    return [*_stated(_members(code)), *in_file]


def claims_of(result: Result) -> dict[str, Claim | NamedNumber]:
    """Those in Python, by name. A result that only shares its name with a built-in one has none."""
    code = ResultCode.of(result)
    members = _members(code)
    if not (code.own_file("claims") or members.get("SUBJECT", Subject(result.name)).describes(result)):
        return {}
    return _stated(members)


def _refuse_shared_names(code: ResultCode, in_python: Iterable[str], in_file: Iterable[str]) -> None:
    if shared := sorted({*in_python} & {*in_file}):
        raise InputError(
            f"{code.name}: '{shared[0]}' is a name both in the experiment file and in "
            f"{code.own_file('claims') or 'the built-in claims'}. Rename one, since it is their id."
        )


def check_own_file(code: ResultCode, in_file: Iterable[str]) -> None:
    """Refuses the mistakes in a user's `claims.py` that show before any work."""
    if code.own_file("claims"):
        _refuse_shared_names(code, _stated(_members(code)), in_file)


def judge_all(result: Result) -> pd.DataFrame:
    """A row for each claim and each named number, with the columns that their macros need."""
    in_python, in_file = claims_of(result), file_claims(result)
    _refuse_shared_names(ResultCode.of(result), in_python, in_file)
    return judge(in_python | in_file, result)


def check(result: Result) -> pd.DataFrame:
    """A row for each of the result's claims. `passed` is empty for one that was not tested."""
    judged = judge_all(result)
    return judged.loc[judged["relation"] != NUMBER, CLAIM_COLUMNS].reset_index(drop=True)


def numbers(result: Result) -> pd.DataFrame:
    """A row for each named number, and for the number that each claim of the experiment file is about."""
    judged = judge_all(result).rename(columns={"measured": "value"})
    kept = (judged["relation"] == NUMBER) | judged["error"].notna()
    return judged.loc[kept, ["id", "value", "error", "ci_low", "ci_high"]].reset_index(drop=True)
