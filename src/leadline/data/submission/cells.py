"""Answers as the text of a submission's cells."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leadline.core.errors import UserError
from leadline.data.reading.items import SEPARATORS, WEAK_SEPARATORS
from leadline.data.submission.form import Slot, bare_classes, label_of
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import Target, by_class

SIGNIFICANT_DIGITS = 9
BRACKETS = {"[": "]", "(": ")", "{": "}"}
# Ways to spell two classes, the negative one first.
PAIRS = [["0", "1"], ["0.0", "1.0"], ["False", "True"], ["No", "Yes"], ["N", "Y"]]
PAIRS += [[case(word) for word in pair] for pair in PAIRS[2:] for case in (str.lower, str.upper)]


def spell_classes(target: Target, shown: set[str]) -> list[str]:
    """The classes as train spells them, unless the sample's cells show another spelling."""
    if target.separator:
        return PAIRS[0]
    classes = target.classes
    if not shown or not shown.isdisjoint(classes):
        return classes
    for case in (str, str.lower, str.upper, str.title):
        spelled = list(map(case, bare_classes(target)))
        if shown <= set(spelled) and len(set(spelled)) == len(classes):
            return spelled
    if all(re.fullmatch(r"-?\d+\.0+", name) for name in classes) and all(map(str.isdecimal, shown)):
        return [name.partition(".")[0] for name in classes]
    are_numbers = all(re.fullmatch(r"-?[\d.]+", name) for name in classes)
    codes = [str(code) for code in range(len(classes))]
    if len(classes) > 2:
        # A sample of zeros alone may be a placeholder.
        return codes if len(shown) > 1 and shown <= set(codes) and not are_numbers else classes
    pair = next((pair for pair in PAIRS if shown <= set(pair)), classes)
    # Beside labels such as 1 and 2, so is a sample's 0. And `No` says nothing of cats and dogs.
    fits = not are_numbers if pair in PAIRS[:2] else classes in PAIRS
    return pair if fits else classes


@dataclass
class Answers:
    """Some rows' answers and, for a sample that wants more than the metric does, predictions."""

    scorers: list[Scorer]
    answers: list[np.ndarray]
    prediction: np.ndarray | None
    whole_numbers: bool

    def spell(self, slot: Slot, shown: set[str]) -> pa.Array:
        """A column's cells. `shown` are some that the sample has in it."""
        scorer, answer = self.scorers[slot.scorer], self.answers[slot.scorer]
        if slot.holds == "list":
            return self.spell_list(shown)
        if scorer.takes == "value":
            return spell_whole(answer) if self.whole_numbers else spell_rounded(answer)
        if slot.holds == "probability" or (slot.holds, scorer.takes) == ("answer", "probability"):
            shares = answer if scorer.takes == "probability" else self.prediction
            assert shares is not None, "a probability beside a label needs the prediction"
            if slot.class_code is None and scorer.target.width > 1:
                return spell_rounded(shares[np.arange(len(shares)), self.labels(slot.scorer)])
            code = 1 if slot.class_code is None else slot.class_code
            return spell_rounded(by_class(shares)[:, code])
        if slot.class_code is not None:
            return spell_whole(self.labels(slot.scorer) == slot.class_code)
        classes = pa.array(spell_classes(scorer.target, shown), pa.string())
        if scorer.takes == "ranking" and slot.holds == "answer":
            return pc.binary_join_element_wise(*map(classes.take, answer.T.astype(int)), " ")
        return classes.take(self.labels(slot.scorer))

    def labels(self, index: int) -> np.ndarray:
        answer = self.answers[index]
        if self.scorers[index].takes == "probability":
            return by_class(answer).argmax(axis=1)
        return answer.reshape(len(answer), -1)[:, 0].astype(np.intp)

    def spell_list(self, shown: set[str]) -> pa.Array:
        """The positive labels, with the brackets, quotes and separator that the sample has."""
        names = [label_of(scorer.target) for scorer in self.scorers]
        longest = max(sorted(shown), key=len, default="")
        opening = longest[0] if longest.startswith(tuple(BRACKETS)) else ""
        quote = next((mark for mark in "'\"" if longest[len(opening) :].startswith(mark)), "")
        between = re.sub("|".join(map(re.escape, sorted(names, key=len)[::-1])), "", longest)
        usual = self.scorers[0].target.separator or (", " if opening else " ")
        between = between.strip("[](){}").replace(quote, "")
        marks = (mark for mark in SEPARATORS + WEAK_SEPARATORS if mark in between)
        separator = next(marks, usual.strip("'"))
        separator += " " if f"{separator} " in between and separator[-1] != " " else ""
        closing = BRACKETS.get(opening, "")
        quoted = np.array([f"{quote}{name}{quote}" for name in names], dtype=object)
        positive = np.stack([self.labels(index) == 1 for index in range(len(names))], axis=1)
        return pa.array(
            [opening + separator.join(quoted[row]) + closing for row in positive], pa.string()
        )


def finite_and_ordered(scorers: list[Scorer], answers: list[np.ndarray]) -> list[np.ndarray]:
    """Answers that are finite, with each column's quantiles in order. Sorting never costs score."""
    for scorer, answer in zip(scorers, answers, strict=True):
        if not np.isfinite(answer).all():
            raise UserError(
                f"Some predictions of '{scorer.target.name}' are not finite, so they cannot be "
                "submitted. Correct the model that gives them, or set submit.model to another."
            )
    answers = list(answers)
    for column in {scorer.target.column for scorer in scorers if scorer.target.quantile}:
        places = [at for at, scorer in enumerate(scorers) if scorer.target.column == column]
        for at, values in zip(places, np.sort([answers[at] for at in places], axis=0), strict=True):
            answers[at] = values
    return answers


def spell_whole(values: np.ndarray) -> pa.Array:
    whole = np.rint(values.astype(np.float64))
    fits = np.abs(whole).max(initial=0) < 2**63
    return pa.array(whole.astype(np.int64) if fits else whole).cast(pa.string())


def spell_rounded(values: np.ndarray) -> pa.Array:
    """Rounding hides the last bits, which may differ between machines. Whole digits all stay."""
    values = values.astype(np.float64)
    magnitude = np.floor(np.log10(np.abs(values), where=values != 0, out=np.zeros_like(values)))
    scale = 10.0 ** np.clip(SIGNIFICANT_DIGITS - 1 - magnitude, 0, 300)
    # Adding zero turns -0 into 0.
    return pa.array(np.rint(values * scale) / scale + 0.0).cast(pa.string())
