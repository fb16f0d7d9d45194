"""Every check, with what it found in plain words. No check changes the data."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.core.errors import listing
from leadline.core.text import counted
from leadline.data.audit.adversarial import Shift, find_shift
from leadline.data.audit.duplicates import Duplicates
from leadline.data.audit.leaks import find_leaks
from leadline.data.audit.sampling import feature_columns
from leadline.data.audit.split_detection import Future, Grouping, find_future, find_groups
from leadline.validation.folds import Folds

Finding = dict[str, Any]
# Rows agree in fewer columns than this by chance.
MIN_COMPARED_COLUMNS = 3


class Audit(NamedTuple):
    findings: list[Finding]
    adversarial_auc: float | None


def run_audit(tables: Tables, folds: Folds, copies: Duplicates) -> Audit:
    names = feature_columns(tables)
    future = find_future(tables)
    groups = None if future else find_groups(tables)
    explained = [found.column for found in (future, groups) if found]
    difference = find_shift(tables, [name for name in names if name not in explained])
    findings = [
        *leaks(tables, names, copies),
        *(in_future(future, folds) if future else ()),
        *(in_groups(groups, tables.train, folds) if groups else ()),
        *(shift(difference) if difference else ()),
        *duplicates(copies, folds),
        *rare_classes(tables, folds),
        *only_in_train(tables),
    ]
    return Audit(findings, round(difference.auc, 3) if difference else None)


def finding(check: str, message: str, columns: list[str]) -> Finding:
    return {"check": check, "message": message, "columns": columns}


def quoted(names: list[str]) -> str:
    return listing((f"'{name}'" for name in names), 5)


def leaks(tables: Tables, names: list[str], copies: Duplicates) -> Iterator[Finding]:
    for target, columns in find_leaks(tables, names, np.flatnonzero(~copies.is_copy)).items():
        subject = quoted(columns) + (" each give" if len(columns) > 1 else " gives")
        advice = "If test's values were not known before the target, drop it in the recipe."
        yield finding("leak", f"{subject} '{target}' away almost exactly. {advice}", columns)


def in_future(future: Future, folds: Folds) -> Iterator[Finding]:
    fact = f"Test lies in the future of train by '{future.column}'"
    if future.is_interleaved:
        fact = f"Test takes whole days of '{future.column}' that train lacks"
    elif future.within:
        fact += f", within each '{future.within}'"
    if folds.times is not None:
        advice = "Validation runs forward in time to match."
    else:
        advice = "Random folds make the CV score optimistic: set validation.scheme to time."
    yield finding("future", f"{fact}. {advice}", [*filter(None, (future.column, future.within))])


def in_groups(grouping: Grouping, train: pd.DataFrame, folds: Folds) -> Iterator[Finding]:
    name, groups = grouping.column, grouping.of(train[grouping.column])
    folds_of_group = pd.Series(folds.assignment[0]).groupby(groups.to_numpy()).nunique()
    if (folds_of_group == 1).all():
        advice = "Validation keeps those groups whole to match."
    else:
        advice = "Splitting them makes the CV score optimistic: set validation.scheme to group"
        advice += f", with the pattern '{grouping.pattern}'." if grouping.pattern else "."
    what = "first parts" if grouping.pattern else "values"
    yield finding("groups", f"Test's {what} of '{name}' are new to train. {advice}", [name])


def shift(found: Shift) -> Iterator[Finding]:
    if found.columns:
        message = (
            f"Adversarial validation tells train from test (AUC {found.auc:.2f}), mostly by "
            f"{quoted(found.columns)}. The leaderboard may differ from the CV score."
        )
        yield finding("shift", message, found.columns)


def duplicates(found: Duplicates, folds: Folds) -> Iterator[Finding]:
    if found.compared_columns < MIN_COMPARED_COLUMNS:
        return
    sentences = []
    if repeats := found.is_copy.sum():
        conflicts = f", {found.conflicts:,} with another label" if found.conflicts else ""
        sentences.append(f"Train has {counted(repeats, 'duplicate row')}{conflicts}.")
        if (folds.assignment == folds.assignment[:, found.originals]).all():
            sentences.append("Copies stay in one fold.")
    if found.in_test:
        sentences.append(f"Test has {counted(found.in_test, 'row')} that train has too.")
    if sentences:
        yield finding("duplicates", " ".join(sentences), [])


def rare_classes(tables: Tables, folds: Folds) -> Iterator[Finding]:
    fold_count = int(folds.assignment.max()) + 1
    for target in tables.schema.targets:
        if not target.classes:
            continue
        codes = tables.labels[target.name].to_numpy(np.intp)
        sizes = zip(target.classes, np.bincount(codes, minlength=len(target.classes)), strict=True)
        if rare := [
            f"'{name}' ({counted(size, 'row')})" for name, size in sizes if size < fold_count
        ]:
            message = (
                f"'{target.name}' has classes with fewer rows than the {fold_count} folds: "
                f"{listing(rare, 5)}. They can be predicted, but some folds lack them."
            )
            yield finding("rare_class", message, [target.name])


def only_in_train(tables: Tables) -> Iterator[Finding]:
    if names := [name for name in tables.train if name not in tables.schema.columns]:
        message = f"Only train has {quoted(names)}, which models therefore leave out."
        yield finding("only_in_train", message, names)
