"""A download whose train and test rows share one table."""

import re

import numpy as np
import pyarrow.compute as pc

from leadline.core.errors import UserError, listing
from leadline.core.names import match_column, plain
from leadline.data.reading.cells import Cells, probe
from leadline.data.reading.header import name_words
from leadline.data.reading.sources import are_blank, folded
from leadline.project.survey.keys import TARGET_NAMES

TEST, TRAIN = r"test(ing)?([-_ ]?(set|data))?", r"train(ing)?([-_ ]?(set|data))?"
FILLER_WORDS = {"is", "in", "flag", "set", "row", "data"}
# So many blanks at the end of a column, and none before, are test's rows.
MIN_APPENDED_ROWS = 10


def find_split(
    cells: Cells, sample: Cells | None, flag: dict[str, str], targets: list[str]
) -> tuple[dict[str, str], list[str]]:
    """The flag of test's rows if there is one, and the targets as far as that shows them."""
    if flag := flag or find_flag(cells):
        marked = match_column(next(iter(flag)), cells.columns) or ""
        is_target = plain(marked) in TARGET_NAMES or (
            sample and match_column(marked, sample.columns)
        )
        return flag, targets or ([marked] if is_target else [])
    targets = targets or find_blank_targets(cells, sample)
    is_test = np.all([are_blank(cells.columns[name]) for name in targets], axis=0)
    # A flag under any other name would reach the models, with a value in test that is new to them.
    for name, column in cells.columns.items():
        if name not in targets and not column.null_count and len(pc.unique(column)) == 2:
            sides = [pc.unique(folded(column.filter(rows))) for rows in (is_test, ~is_test)]
            if list(map(len, sides)) == [1, 1] and sides[0].null_count == 0:
                return {name: sides[0][0].as_py()}, targets
    return {}, targets


def find_flag(cells: Cells) -> dict[str, str]:
    """The column that marks test's rows, with its value in them: `split: test`, `is_train: 0`."""
    for name, column in cells.columns.items():
        if len(pc.unique(probe(column))) > 3:
            continue
        values = pc.unique(folded(pc.unique(column))).drop_null().to_pylist()
        tests = [value for value in values if re.fullmatch(TEST, value)]
        if len(tests) == 1 and any(re.fullmatch(TRAIN, value) for value in values):
            return {name: tests[0]}
        word = " ".join(word for word in name_words(name) if word not in FILLER_WORDS)
        is_truth = sorted(values) in (["0", "1"], ["false", "true"], ["no", "yes"], ["n", "y"])
        if is_truth and re.fullmatch(f"{TEST}|{TRAIN}", word):
            return {name: max(values) if word.startswith("test") else min(values)}
    return {}


def find_blank_targets(cells: Cells, sample: Cells | None) -> list[str]:
    """The columns that are blank in test's rows."""
    blanks = {name: int(are_blank(column).sum()) for name, column in cells.columns.items()}
    gappy = [name for name, count in blanks.items() if 0 < count < cells.rows]
    if sample and (named := [name for name in gappy if match_column(name, sample.columns)]):
        return named
    if sample and len(fitting := [name for name in gappy if blanks[name] == sample.rows]) == 1:
        return fitting
    if len(usual := [name for name in gappy if plain(name) in TARGET_NAMES]) == 1:
        return usual
    last = [name for name in gappy if are_blank(cells.columns[name])[-blanks[name] :].all()]
    if len(last) == 1 and blanks[last[0]] >= MIN_APPENDED_ROWS:
        return last
    advice = (
        f"give --target if they are those with no {' or '.join(gappy[:5])}, or " if gappy else ""
    )
    raise UserError(
        f"There is no test file, and nothing shows which rows of {cells.path} are test's. Name "
        f"the file with --test, or {advice}mark them with --test-flag COLUMN=VALUE. Its columns "
        f"are {listing(cells.columns)}."
    )
