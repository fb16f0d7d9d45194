"""The side tables' steps, placed among a preset's own."""

from dataclasses import replace
from math import sqrt

from leadline.config.data import ColumnType
from leadline.config.recipes import StepSpec
from leadline.project.survey.result import Survey

Commented = list[tuple[StepSpec, str]]
MIN_KEPT, MAX_KEPT = 30, 100


def aggregates_kept(found: Survey) -> int:
    """More rows can tell more aggregates apart from noise."""
    return min(max(10 * round(0.07 * sqrt(found.train_rows)), MIN_KEPT), MAX_KEPT)


def widened(found: Survey) -> Survey:
    """The survey as if train held the joined columns, so that presets treat them like its own."""
    side = found.side_tables
    made = [name for names in side.aggregates.values() for name in names]
    numbers: dict[str, ColumnType] = dict.fromkeys(made[: aggregates_kept(found)], "number")
    columns = found.columns | side.columns | numbers
    return replace(found, columns=columns, levels=found.levels | side.levels)


def selection(found: Survey) -> Commented:
    aggregates, kept = found.side_tables.aggregates, aggregates_kept(found)
    if sum(map(len, aggregates.values())) <= kept:
        return []
    arguments = {"columns": [f"{prefix}*" for prefix in aggregates], "k": kept}
    return [({"select_by_gain": arguments}, "The most useful aggregates, in each fold.")]


def around(found: Survey, steps: Commented) -> Commented:
    """Steps that read labels run for each fold, and so do all after them. They come late."""
    side = found.side_tables
    late = side.label_steps + selection(found)
    # The keys must still be there.
    place = next((i for i, (step, _) in enumerate(steps) if "drop" in step), len(steps))
    return [*side.steps, *steps[:place], *late, *steps[place:]]
