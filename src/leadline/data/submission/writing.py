"""Writing a submission in the sample's form."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.artifacts.tables import read_labels
from leadline.core.files import atomic
from leadline.data.reading.header import is_nameless, is_unlabelled
from leadline.data.submission.cells import Answers, finite_and_ordered
from leadline.data.submission.scorable import check_labels
from leadline.data.submission.template import Template, lay_out
from leadline.metrics.scorer import Scorer

CELLS_AT_ONCE = 2_000_000


def check_sample(
    scorers: list[Scorer],
    test_ids: pd.DataFrame,
    sample: pd.DataFrame,
    labels: pd.DataFrame | None = None,
) -> None:
    """Raise what scoring or `write_submission` would, before anything is trained.

    `labels` are train's, by default those that ingest stored.
    """
    check_labels(scorers, read_labels() if labels is None else labels)
    lay_out(scorers, test_ids, sample, match_rows=True)


def write_submission(
    path: Path,
    scorers: list[Scorer],
    answers: list[np.ndarray],
    ids: pd.DataFrame,
    sample: pd.DataFrame,
    whole_numbers: bool,
    match_rows: bool = True,
    prediction: np.ndarray | None = None,
) -> None:
    """Write each target's answers, which are in the order of `ids`.

    A sample with no columns gives the ids and a column for each target. Without `match_rows`,
    ids that are not the sample's are written in their own order. `prediction` is what the answers
    were made from, for a sample that wants a probability beside a label.
    """
    template, answers = (
        lay_out(scorers, ids, sample, match_rows),
        finite_and_ordered(scorers, answers),
    )
    header = template.header
    step = max(CELLS_AT_ONCE // max(len(header), len(template.slots)), 1)
    with atomic(path) as partial, partial.open("wb") as file:
        if not all(map(is_unlabelled, header)):
            file.write(as_lines([pa.array(["" if is_nameless(name) else name]) for name in header]))
        for start in range(0, len(template.order), step):
            lines = slice(start, start + step)
            rows = template.order[lines]
            predicted = None if prediction is None else prediction[rows]
            block = Answers(scorers, [each[rows] for each in answers], predicted, whole_numbers)
            file.write(as_lines(fill(template, lines, block)))


def fill(template: Template, lines: slice, answers: Answers) -> list[pa.Array]:
    """The columns of some lines, whose answers are given."""

    def given(name: str) -> pa.Array:
        return pa.array(template.given[name].iloc[lines]).cast(pa.string())

    cells = {
        name: answers.spell(slot, template.shown.get(name, set()))
        for name, slot in template.slots.items()
    }
    if template.picks is not None:
        cells = {str(template.value_column): pc.choose(template.picks[lines], *cells.values())}
    if (stays := template.order[lines] < 0).any():
        cells = {name: pc.if_else(stays, given(name), column) for name, column in cells.items()}
    return [cells[name] if name in cells else given(name) for name in template.header]


def as_lines(columns: list[pa.Array]) -> bytes:
    """CSV lines. Arrow's own writer quotes all text or none, and samples quote only as needed."""
    cells = pc.binary_join_element_wise(
        *(quoted(cells.cast(pa.string())) for cells in columns), ","
    )
    return ("\n".join(cells.to_pylist()) + "\n").encode()


def quoted(cells: pa.Array) -> pa.Array:
    needs_quotes = pc.match_substring_regex(cells, '[",\r\n]')
    if not pc.any(needs_quotes).as_py():
        return cells
    wrapped = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, wrapped, cells)
