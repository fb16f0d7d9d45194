"""Which of the sample's columns takes which answer."""

import re
from dataclasses import dataclass

from leadline.core.errors import UserError, listing
from leadline.core.names import match_column, plain
from leadline.metrics.scorer import Scorer


@dataclass(frozen=True)
class Slot:
    """A column's content: a target's whole answer, or the probability of one of its classes."""

    scorer: int
    class_code: int | None = None


def default_slots(scorers: list[Scorer]) -> dict[str, Slot]:
    """The columns of a submission that has no sample to follow."""
    slots = {}
    for index, scorer in enumerate(scorers):
        if not needs_class_columns(scorer):
            slots[scorer.target.name] = Slot(index)
            continue
        for code, name in enumerate(scorer.target.classes):
            slots[f"{scorer.target.name}_{name}"] = Slot(index, code)
    return slots


def needs_class_columns(scorer: Scorer) -> bool:
    return scorer.takes == "probability" and scorer.target.width > 1


def find_slots(scorers: list[Scorer], columns: list[str]) -> dict[str, Slot]:
    """Give every target its place among the sample's columns, which exclude the ids."""
    slots: dict[str, Slot] = {}
    unplaced = []
    for index, scorer in enumerate(scorers):
        free = [column for column in columns if column not in slots]
        target = scorer.target
        named = match_column(target.name, free)
        by_class = class_columns(target.name, target.classes, free)
        # The target y may have a class Y, but the targets y_0 and y_1 are not classes.
        is_class = len(scorers) == 1 and named in (by_class or ())
        if named and not is_class and not needs_class_columns(scorer):
            slots[named] = Slot(index)
        elif by_class:
            if scorer.takes != "probability":
                raise UserError(
                    f"The sample submission has a column for each class ({listing(by_class, 4)}), "
                    f"but {scorer.metric_name} scores no probabilities. Set metric to the "
                    "competition's, such as logloss."
                )
            slots |= {column: Slot(index, code) for code, column in enumerate(by_class)}
        elif needs_class_columns(scorer):
            raise UserError(
                f"{scorer.metric_name} scores a probability for each class of '{target.name}' "
                f"({listing(target.classes, 6)}), but the sample submission's columns are "
                f"{listing(columns, 6)}. Correct metric, data.target or data.sample."
            )
        else:
            unplaced.append(index)
    free = [column for column in columns if column not in slots]
    return slots | (place_unnamed(scorers, unplaced, free) if unplaced else {})


def place_unnamed(scorers: list[Scorer], unplaced: list[int], free: list[str]) -> dict[str, Slot]:
    """Place targets whose column has another name, as `Prediction` for `revenue`."""
    names = [scorers[index].target.name for index in unplaced]
    if len(unplaced) == len(free) == 1:
        scorer = scorers[unplaced[0]]
        # A column named after one of two classes asks for that class, even if it is the first.
        is_first = scorer.takes == "probability" and plain(free[0]) == plain(
            scorer.target.classes[0]
        )
        return {free[0]: Slot(unplaced[0], 0 if is_first and not free[0].isdigit() else None)}
    columns = [only_column_holding(name, free) for name in names]
    if None in columns or len(set(columns)) < len(columns):
        raise UserError(
            f"The sample submission has {listing(free) or 'no column'} beside the ids, which does "
            f"not match the target {listing(names)}. Correct data.target, data.id or data.sample."
        )
    return {str(column): Slot(index) for column, index in zip(columns, unplaced, strict=True)}


def words(name: str) -> str:
    """A name as its words, whatever joins them, between spaces. `1.0` counts as `1`."""
    whole = re.sub(r"(?<=\d)\.0+$", "", plain(name))
    return " ".join(["", *re.findall(r"(?:(?<![^\W_])-)?[^\W_]+", whole), ""])


def only_column_holding(name: str, columns: list[str]) -> str | None:
    holding = [column for column in columns if words(name) in words(column)]
    return holding[0] if len(holding) == 1 else None


def class_columns(target: str, classes: list[str], columns: list[str]) -> list[str] | None:
    """The column of each class, if every class has one: `C`, or `Status_C`, `classC`, `C_prob`."""
    if not 0 < len(classes) <= len(columns):
        return None
    for spell in (str, plain, words):
        spelled = {spell(column).strip(): column for column in columns}
        names = [spell(name).strip() for name in classes]
        # Whatever surrounds the first class's name must surround the others' too.
        frames = [
            (column[: found.start()], column[found.end() :])
            for column in spelled
            for found in re.finditer(re.escape(names[0]), column)
        ]
        frames.sort(key=lambda frame: (plain(target) not in plain("".join(frame)), len(frame[0])))
        for before, after in frames:
            wanted = [before + name + after for name in names]
            if len(set(wanted)) == len(wanted) and all(name in spelled for name in wanted):
                return [spelled[name] for name in wanted]
    return None
