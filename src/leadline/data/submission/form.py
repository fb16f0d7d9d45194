"""Which of the sample's columns takes which answer."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from leadline.core.errors import UserError, listing
from leadline.core.names import match_column, plain
from leadline.data.reading.header import is_unlabelled
from leadline.data.reading.labels import ONE_HOT
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import Target

PROBABILITY_WORDS = r"(?i)prob|auc|loss|score|conf|brier|gini|likel|chance|risk|^p\d?$"
LABEL_WORDS = r"(?i)label|class$|f1|accuracy"
SHARE = r"0?[.,]\d+|[01]([.,]0*)?|\d(\.\d+)?e-\d+"
# Some of the cells of each of the sample's columns.
Shown = dict[str, set[str]]


@dataclass(frozen=True)
class Slot:
    """What a column holds of a target's prediction.

    `answer` is what the metric takes. With `class_code`, it is that class's probability, or 1
    where that class is the label. A `list` names every binary target whose label is positive.
    """

    scorer: int
    class_code: int | None = None
    holds: Literal["answer", "label", "probability", "list"] = "answer"


def default_slots(scorers: list[Scorer]) -> dict[str, Slot]:
    """The columns of a submission that has no sample to follow."""
    first = scorers[0].target
    if first.separator and scorers[0].takes == "label":
        return {str(first.column): Slot(0, holds="list")}
    slots: dict[str, Slot] = {}
    for index, scorer in enumerate(scorers):
        target = scorer.target
        if target.column == ONE_HOT:
            slots |= {name: Slot(index, code) for code, name in enumerate(target.classes)}
        elif needs_class_columns(scorer):
            slots |= {f"{target.name}_{c}": Slot(index, at) for at, c in enumerate(target.classes)}
        else:
            slots[label_of(target)] = Slot(index)
    return slots


def needs_class_columns(scorer: Scorer) -> bool:
    return scorer.takes == "probability" and scorer.target.width > 1


def label_of(target: Target) -> str:
    """What a binary target is called among others."""
    return target.classes[1] if target.separator else target.name


def find_slots(scorers: list[Scorer], shown: Shown) -> dict[str, Slot]:
    """Give every target its place among the sample's columns, which exclude the ids."""
    columns = list(shown)
    if len(scorers) > len(columns) == 1 and all(s.target.task == "binary" for s in scorers):
        return {columns[0]: Slot(0, holds="list")}
    if all(map(is_unlabelled, columns)) and len(columns) == len(usual := default_slots(scorers)):
        return dict(zip(columns, usual.values(), strict=True))
    is_one_class_target = len(scorers) == 1 and scorers[0].target.classifies
    if is_one_class_target and (both := label_and_probability(scorers[0].target, shown)):
        return both
    slots: dict[str, Slot] = {}
    unplaced = []
    for index, scorer in enumerate(scorers):
        free = [column for column in columns if column not in slots]
        target = scorer.target
        named = match_column(label_of(target), free)
        by_class = columns_of_classes(target, free)
        # The target y may have a class Y, but the targets y_0 and y_1 are not classes.
        is_class = len(scorers) == 1 and named in (by_class or ())
        if named and not is_class and not needs_class_columns(scorer):
            slots[named] = Slot(index)
        elif by_class:
            if scorer.takes != "probability" and target.column != ONE_HOT:
                raise UserError(
                    f"The sample submission has a column for each class ({listing(by_class, 4)}), "
                    f"but {scorer.metric_name} scores no probabilities. Give the competition's "
                    "metric, such as logloss."
                )
            slots |= {column: Slot(index, code) for code, column in enumerate(by_class)}
        elif needs_class_columns(scorer):
            raise UserError(
                f"{scorer.metric_name} scores a probability for each class of '{target.name}' "
                f"({listing(target.classes, 6)}), but the sample submission's columns are "
                f"{listing(columns, 6)}. Give a metric of labels, such as accuracy, correct "
                "data.target, or remove data.sample."
            )
        else:
            unplaced.append(index)
    free = [column for column in columns if column not in slots]
    return slots | (place_unnamed(scorers, unplaced, free) if unplaced else {})


def columns_of_classes(target: Target, columns: list[str]) -> list[str] | None:
    found = class_columns(target.name, target.classes, columns)
    return found or class_columns(target.name, bare_classes(target), columns)


def bare_classes(target: Target) -> list[str]:
    """The one-hot columns `pet_cat` and `pet_dog` stand for cat and dog."""
    if target.column != ONE_HOT:
        return target.classes
    return [name.removeprefix(target.name).lstrip("_-. =") for name in target.classes]


def label_and_probability(target: Target, shown: Shown) -> dict[str, Slot] | None:
    """A column for the label, beside one for its probability or one for each class's."""
    by_class = columns_of_classes(target, list(shown)) or []
    others = [name for name in shown if name not in by_class]

    def fit(name: str, pattern: str) -> bool:
        return all(re.fullmatch(pattern, cell) for cell in shown[name])

    def leaning(name: str) -> int:
        """Above 0 for a probability, and below for a label."""
        is_label = plain(name) == plain(target.name) or re.search(LABEL_WORDS, name)
        # A placeholder such as 0.5.
        is_fraction = len(shown[name]) == 1 and fit(name, SHARE) and not fit(name, r"[01](\.0*)?")
        return len(re.findall(PROBABILITY_WORDS, name)) - bool(is_label) + 2 * is_fraction

    if by_class and len(others) == 1 and leaning(others[0]) < 0:
        slots = {name: Slot(0, code, "probability") for code, name in enumerate(by_class)}
        return {others[0]: Slot(0, holds="label")} | slots
    if by_class or len(others) != 2:
        return None
    label, probability = sorted(others, key=leaning)
    # Beside the target's own column, another may be something that the sample supplies.
    if plain(label) == plain(target.name):
        is_pair = leaning(probability) > 0
    elif plain(probability) == plain(target.name):
        is_pair = leaning(label) < 0 or words(target.name) in words(label)
    else:
        is_pair = leaning(probability) > leaning(label)
    if not (is_pair and fit(probability, SHARE)):
        return None
    code = 0 if names_first_class(probability, target) else None
    return {label: Slot(0, holds="label"), probability: Slot(0, code, "probability")}


def names_first_class(column: str, target: Target) -> bool:
    """A column named after one of two classes asks for that class, even if it is the first."""
    if len(target.classes) != 2 or column.isdigit():
        return False
    others = re.sub(
        rf" (p|prob\w*|{re.escape(words(target.name).strip())})(?= )", "", words(column)
    )
    return others == words(target.classes[0])


def place_unnamed(scorers: list[Scorer], unplaced: list[int], free: list[str]) -> dict[str, Slot]:
    """Place targets whose column has another name, as `Prediction` for `revenue`."""
    targets = [scorers[index].target for index in unplaced]
    if len(unplaced) == len(free) == 1:
        is_first = scorers[unplaced[0]].takes == "probability"
        is_first = is_first and names_first_class(free[0], targets[0])
        return {free[0]: Slot(unplaced[0], 0 if is_first else None)}
    if targets[0].quantile:
        columns = quantile_columns(targets, free)
    else:
        columns = [only_column_holding(label_of(target), free) for target in targets]
    if None in columns or len(set(columns)) < len(columns):
        raise UserError(
            f"The sample submission has {listing(free) or 'no column'} beside the ids, which does "
            f"not match the target {listing(target.name for target in targets)}. Correct "
            "data.target or data.id, or remove data.sample."
        )
    return {str(column): Slot(index) for column, index in zip(columns, unplaced, strict=True)}


def quantile_in(name: str, targets: Collection[str] = ()) -> float | None:
    """The quantile that a name such as `q0.1`, `p10`, `q_025` or `97.5%` stands for.

    Among such names, that of one of the `targets` stands for its median.
    """
    if "median" in name.lower() or match_column(name, targets):
        return 0.5
    if not (found := re.search(r"(\d*\.?\d+)\D*$", re.sub(r"(?<!\d)0[_p](?=\d)", "0.", name))):
        return None
    digits, value = found[1], float(found[1])
    if value >= 1 or "%" in name:
        value /= 1_000 if len(digits) == 3 and digits.isdecimal() else 100
    return round(value, 9) if 0 < value < 1 else None


def quantile_columns(targets: list[Target], free: list[str]) -> list[str | None]:
    """Columns by the quantiles in their names, or else in order, as with `lower, upper`."""
    columns = []
    for target in targets:
        fitting = [
            name for name in free if quantile_in(name, [str(target.column)]) == target.quantile
        ]
        is_alone = len(fitting) == 1
        columns.append(fitting[0] if is_alone else only_column_holding(str(target.column), fitting))
    if None in columns and len(free) == len(targets) == len({t.quantile for t in targets}):
        lower, upper = re.compile("(?i)lo|min"), re.compile("(?i)up|hi|max")

        def place(name: str) -> tuple[int, float]:
            return bool(upper.search(name)) - bool(lower.search(name)), quantile_in(name) or 0

        return [*sorted(free, key=place)]
    return columns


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
