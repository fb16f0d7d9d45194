"""Writing a submission in the sample's form."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.artifacts.tables import read_labels
from leadline.core.errors import UserError
from leadline.core.files import atomic
from leadline.data.reading.header import is_nameless, is_saved_index
from leadline.data.reading.ids import ROW_NUMBER, row_numbers
from leadline.data.submission.cells import spell_answer
from leadline.data.submission.form import Slot, default_slots, find_slots
from leadline.data.submission.rows import as_in_sample, is_excerpt, sample_order
from leadline.data.submission.scorable import check_labels
from leadline.metrics.scorer import Scorer

CELLS_AT_ONCE = 2_000_000


@dataclass
class Template:
    """A submission without its answers."""

    header: list[str]
    given: pd.DataFrame  # The ids, and whatever else the sample supplies, in the final order.
    slots: dict[str, Slot]
    order: np.ndarray  # For each line, the row of the answers.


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
    ids that are not the sample's are written in their own order.
    """
    template = lay_out(scorers, ids, sample, match_rows)
    given = pa.Table.from_pandas(template.given, preserve_index=False)
    step = max(CELLS_AT_ONCE // len(template.header), 1)
    with atomic(path) as partial, partial.open("wb") as file:
        file.write(
            as_lines([pa.array(["" if is_nameless(name) else name]) for name in template.header])
        )
        for start in range(0, len(template.order), step):
            block = [answer[template.order[start : start + step]] for answer in answers]
            cells = {name: given[name][start : start + step] for name in template.given}
            for name, slot in template.slots.items():
                scorer, answer = scorers[slot.scorer], block[slot.scorer]
                cells[name] = spell_answer(scorer, answer, slot.class_code, whole_numbers)
            file.write(as_lines([cells[name] for name in template.header]))


def lay_out(
    scorers: list[Scorer], ids: pd.DataFrame, sample: pd.DataFrame, match_rows: bool
) -> Template:
    as_given = np.arange(len(ids))
    if sample.columns.empty:
        slots, ids = default_slots(scorers), ids.rename(columns={ROW_NUMBER: "id"})
        return Template([*ids, *slots], ids, slots, as_given)
    header = list(sample)
    ids = as_in_sample(ids, sample)
    free = [name for name in header if name not in ids]
    if not ids.columns.empty:
        free = [name for name in free if not is_saved_index(name)]
    # With no id to match, the sample may still number its rows, as `ImageId,Label` does.
    is_numbered = ids.columns.empty and len(free) > 1 and sample[free[0]].is_unique
    is_numbered = is_numbered and not sample[free[0]].str.fullmatch(r"\d\.\d+").any()
    slots = find_slots(scorers, free[1:] if is_numbered else free)
    if len(slots) > len(scorers) == 1:
        # A class that train lacks must not keep the sample's share of the probability.
        others = [name for name in free[is_numbered:] if name not in slots]
        shares = [name for name in others if sample[name].str.fullmatch(r"0?\.\d+").all()]
        sample = sample.assign(**dict.fromkeys(shares, "0"))
    if not is_excerpt(sample, len(ids)):
        try:
            return Template(
                header, sample.drop(columns=list(slots)), slots, sample_order(ids, sample)
            )
        except UserError:
            if match_rows:
                raise
    if is_numbered:
        ids = pd.DataFrame({free[0]: row_numbers(len(ids))})
    return Template([name for name in header if name in ids or name in slots], ids, slots, as_given)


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
