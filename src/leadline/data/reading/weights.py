"""Row weights: a column, or a formula over the columns and targets."""

import re

import numpy as np
import pandas as pd

from leadline.core.errors import UserError
from leadline.data.columns import is_number, is_text
from leadline.data.formula import calculate
from leadline.data.reading.cells import name_rows
from leadline.data.reading.words import NO_AND_YES
from leadline.metrics.target import Target

# Where labels.parquet holds weights that a formula made.
FORMULA_WEIGHT = "(weight)"


def is_formula(setting: str) -> bool:
    """For a setting that names no column: whether it is more than a mistyped name."""
    return bool(re.search(r"[-+*/<>=(`^?]| if ", setting))


def calculate_weights(
    formula: str, rows: pd.DataFrame, targets: list[Target], labels: pd.DataFrame
) -> np.ndarray:
    for target in targets:
        values = labels[target.name].to_numpy()
        spelled = pd.Series(target.spell(values), dtype="str") if target.classes else values
        rows = rows.assign(
            **{target.name if target.classes else target.column or target.name: spelled}
        )
    used = [name for name in rows if name.casefold() in formula.casefold()]
    # The reader spells every truth as True or False.
    spelled_out = re.sub(r"""(?i)(['"])(true|false)\1""", lambda word: word[0].title(), formula)
    rows = rows.assign(**{name: as_numbers(rows[name], spelled_out) for name in used})
    try:
        weights = calculate(spelled_out, rows)
    except UserError as error:
        raise UserError(f"data.weight: {error}") from error
    is_wrong = weights.isna().to_numpy() | (not is_number(weights))
    if is_wrong.any():
        raise UserError(
            f"data.weight is '{formula}', which gives no number for {name_rows(is_wrong)}. "
            "Write a formula that always does, such as: 1 if missing(x) else x"
        )
    return weights.to_numpy(np.float64)


def as_numbers(values: pd.Series, formula: str) -> pd.Series:
    """Truths and digits are categories to the reader, but `5 if holiday else 1` should work."""
    quoted = re.findall(r"""['"]([^'"]*)['"]""", formula)
    if not is_text(values.dtype) or values.isin(quoted).any():
        return values
    digits = {word: str(place % 2) for place, word in enumerate(NO_AND_YES)}
    numbers = pd.to_numeric(values.str.lower().replace(digits), errors="coerce")
    is_code = values.str.match(r"0\d").any()
    return values if is_code or numbers.count() < values.count() else numbers.astype(float)


def check_weights(weights: np.ndarray, name: str, place: object) -> None:
    if (is_negative := weights < 0).any() or not weights.any():
        where = name_rows(is_negative) if is_negative.any() else "every row"
        raise UserError(
            f"{place} has a weight '{name}' that is not positive in {where}. "
            "Correct it, or remove data.weight."
        )


def check_formula(weights: np.ndarray, formula: str, place: object) -> None:
    check_weights(weights, formula, place)
    if weights.min() == weights.max():
        raise UserError(
            f"data.weight is '{formula}', which gives every row of {place} the weight "
            f"{weights[0]:g}. Correct its condition, or remove data.weight."
        )
