"""Answers as the text of a submission's cells."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leadline.core.errors import UserError
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import by_class

SIGNIFICANT_DIGITS = 9


def spell_answer(
    scorer: Scorer, answer: np.ndarray, class_code: int | None, whole_numbers: bool
) -> pa.Array:
    if not np.isfinite(answer).all():
        raise UserError(
            f"Some predictions of '{scorer.target.name}' are not finite, so they cannot be "
            "submitted. Correct the model that gives them, or set submit.model to another."
        )
    if scorer.takes == "value":
        return spell_whole(answer) if whole_numbers else spell_rounded(answer)
    if scorer.takes == "probability":
        if answer.shape[1] == 1:
            answer = by_class(answer)
        return spell_rounded(answer[:, 1 if class_code is None else class_code])
    classes = pa.array(scorer.target.classes, pa.string())
    if scorer.takes == "label":
        return classes.take(answer.astype(np.intp))
    return pc.binary_join_element_wise(*(classes.take(rank) for rank in answer.T.astype(int)), " ")


def spell_whole(values: np.ndarray) -> pa.Array:
    whole = np.rint(values)
    fits = np.abs(whole).max(initial=0) < 2**63
    return pa.array(whole.astype(np.int64) if fits else whole).cast(pa.string())


def spell_rounded(values: np.ndarray) -> pa.Array:
    """Rounding hides the last bits, which may differ between machines. Whole digits all stay."""
    values = values.astype(np.float64)
    magnitude = np.floor(np.log10(np.abs(values), where=values != 0, out=np.zeros_like(values)))
    scale = 10.0 ** np.clip(SIGNIFICANT_DIGITS - 1 - magnitude, 0, 300)
    # Adding zero turns -0 into 0.
    return pa.array(np.rint(values * scale) / scale + 0.0).cast(pa.string())
