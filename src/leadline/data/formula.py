"""Formulas over columns: Python's syntax for arithmetic and conditions, never `eval`."""

import ast
import inspect
import operator
import re
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from leadline.core.errors import UserError, suggest
from leadline.core.text import counted
from leadline.data.columns import as_text, column_of, is_date, is_number, standardised

DAY = pd.Timedelta(days=1)
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.And: operator.and_,
    ast.Or: operator.or_,
}
MIRRORED: dict[type, type] = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}


def rounded(values: pd.Series, places: pd.Series | None = None) -> pd.Series:
    if places is not None and (places.nunique(dropna=False) > 1 or places.iloc[0] % 1):
        raise TypeError("`round` takes one whole number of decimal places")
    return np.round(values, 0 if places is None else int(places.iloc[0]))


def logarithm(values: pd.Series, base: pd.Series | float = np.e) -> pd.Series:
    return np.log(values) / np.log(base)


def unary(function: np.ufunc) -> Callable[[pd.Series], pd.Series]:
    """NumPy would take a second argument as the place to write to."""
    return lambda values: function(values)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: unary(getattr(np, name)) for name in ("abs", "cos", "exp", "floor", "sin", "sqrt")},
    "log": logarithm,
    "log1p": unary(np.log1p),
    "round": rounded,
    "min": lambda first, *others: reduce(np.fmin, others, first),
    "max": lambda first, *others: reduce(np.fmax, others, first),
    "missing": lambda values: values.isna(),
    "length": lambda values: as_text(values).str.len(),
    "lower": lambda values: as_text(values).str.lower(),
    "text": as_text,
}


def call(name: str, arguments: list[pd.Series]) -> pd.Series:
    if name not in FUNCTIONS:
        advice = "Write `a if condition else b`." if name == "where" else suggest(name, FUNCTIONS)
        raise UserError(f"there is no function '{name}'. {advice}")
    try:
        inspect.signature(FUNCTIONS[name]).bind(*arguments)
    except TypeError as error:
        raise UserError(
            f"the function '{name}' does not take {counted(len(arguments), 'argument')}. "
            "Only round, log, min and max take more than one."
        ) from error
    return FUNCTIONS[name](*arguments)


def is_true(values: pd.Series) -> pd.Series:
    if not is_number(values):
        raise TypeError("text is neither true nor false")
    return values.notna() & (values != 0)


def rows_where(condition: str | None, rows: pd.DataFrame) -> np.ndarray:
    if condition is None:
        return np.ones(len(rows), dtype=bool)
    return calculate(f"1 if ({condition}) else 0", rows).to_numpy(bool)


def calculate(formula: str, rows: pd.DataFrame) -> pd.Series:
    """A missing value gives a missing result in arithmetic, and equals nothing."""
    quoted: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        name = f"__column_{len(quoted)}"
        quoted[name] = match[1]
        return name

    def value_of(node: ast.expr) -> pd.Series:
        return standardised(evaluate(node))

    def evaluate(node: ast.expr) -> pd.Series:
        match node:
            case ast.Name(name):
                return column_of(rows, quoted.get(name, name))
            case ast.Constant(value) if isinstance(value, str | int | float | None):
                return pd.Series(np.nan if value is None else value, rows.index)
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                result = OPERATORS[type(op)](value_of(left), value_of(right))
                return result / DAY if pd.api.types.is_timedelta64_dtype(result) else result
            case ast.UnaryOp(ast.USub(), operand):
                return -value_of(operand)
            case ast.UnaryOp(ast.Not(), operand):
                return ~is_true(value_of(operand))
            case ast.BoolOp(op, values):
                return reduce(OPERATORS[type(op)], (is_true(value_of(each)) for each in values))
            case ast.Compare(left, [ast.In()], [ast.List(options) | ast.Tuple(options)]):
                matches = (compare(ast.Eq(), left, option) for option in options)
                return reduce(operator.or_, matches)
            case ast.Compare(left, [ast.NotIn()], options):
                return ~evaluate(ast.Compare(left, [ast.In()], options))
            case ast.Compare(left, ops, others) if all(type(op) in OPERATORS for op in ops):
                return reduce(operator.and_, map(compare, ops, [left, *others], others))
            case ast.IfExp(test, body, otherwise):
                first, second = value_of(body), value_of(otherwise)
                if is_number(first) != is_number(second):
                    first, second = as_text(first), as_text(second)
                return first.where(is_true(value_of(test)), second)
            case ast.Call(ast.Name(name), arguments, []):
                return call(name, [value_of(argument) for argument in arguments])
        raise TypeError(f"`{ast.unparse(node)}` is not part of the language")

    def compare(op: ast.cmpop, left: ast.expr, right: ast.expr) -> pd.Series:
        first, second = value_of(left), value_of(right)
        if is_number(first) != is_number(second):
            if not isinstance(op, ast.Eq | ast.NotEq):
                raise TypeError("it orders text against a number")
            first, second = as_text(first), as_text(second)
        if is_date(second):  # pandas reads text as a date only on the right.
            return OPERATORS[MIRRORED.get(type(op), type(op))](second, first)
        return OPERATORS[type(op)](first, second)

    try:
        tree = ast.parse(re.sub("`([^`]*)`", stand_in, formula).strip(), mode="eval")
        with np.errstate(all="ignore"):
            return value_of(tree.body)
    except (RecursionError, MemoryError) as error:
        raise UserError(
            f"the formula '{formula[:60]}...' has too many terms. Split it into formulas of up to "
            "200 each."
        ) from error
    except (SyntaxError, TypeError) as error:
        raise UserError(
            f"the formula '{formula}' cannot be calculated: {error}. Write it as in "
            "\"5 if kind == 'holiday' and `unit price` > 2 else x ** 2\", with text in quotes and "
            "names with spaces in backticks."
        ) from error
