"""What a survey decided, in lines to print and comments for params.yaml."""

from collections import Counter
from pathlib import Path

from leadline.core.errors import listing
from leadline.core.names import as_list
from leadline.store.tables import Tables
from leadline.submission.writing import Sheet
from leadline.survey.result import Survey
from leadline.task.goal import Goal


def announce(found: Survey, tables: Tables, sheet: Sheet, goal: Goal) -> None:
    data, reasons = found.data, found.reasons
    files = [
        f"train {Path(data.train).name} ({found.train_rows:,} rows)",
        f"test {Path(data.test).name} ({found.test_rows:,} rows)",
        *([f"labels {Path(data.labels).name}"] if data.labels else []),
        f"sample {Path(data.sample).name}" if data.sample else "no sample",
    ]
    classes = f" ({listing(goal.target.classes, 6)})" if goal.target.classes else ""
    reasons["data.task"] = (
        f"{found.class_count} classes" if classes else "the metric scores amounts"
    )
    if found.whole_numbers:
        reasons["submit.whole_numbers"] = "train and the sample hold whole numbers"
    types = Counter(
        kind
        for name, kind in found.columns.items()
        if [name] != tables.schema.ids or kind == "date"
    )
    split = [
        f"{word} {found.validation[key]}"
        for word, key in (("by", "column"), ("within", "within"))
        if key in found.validation
    ]
    lines = {
        "Files": ", ".join(files),
        "Id": listing(as_list(data.id)) or "none, so rows go by their order",
        "Target": f"{listing(as_list(data.target))}, {data.task}{classes}",
        "Submission": f"{listing(sheet.header, 5)}; {describe_answer(found, sheet, goal)}",
        "Columns": ", ".join(f"{count} {kind}" for kind, count in types.most_common()),
        "Coded as numbers": listing(
            name
            for name, kind in data.columns.items()
            if kind == "category" and tables.schema.columns[name] == "number"
        ),
        "Free text": listing(name for name, kind in data.columns.items() if kind == "text"),
        "Mixed cells": "; ".join(
            f"{name} is a {kind} ({reasons[f'data.columns.{name}']})"
            for name, kind in data.columns.items()
            if kind == tables.schema.columns[name]
        ),
        "Compound codes": listing(found.codes),
        "Left out, as only train has them": listing(
            n for n in tables.train if n not in found.columns
        ),
        "Validation": f"{' '.join([found.validation['scheme'], *split])} ({reasons['validation.scheme']})",
    }
    found.decisions = [f"{subject}: {line}" for subject, line in lines.items() if line]


def describe_answer(found: Survey, sheet: Sheet, goal: Goal) -> str:
    if goal.takes == "value":
        return "whole numbers" if found.whole_numbers else "amounts"
    if goal.takes == "ranking":
        return f"the top {goal.metric_name.partition('@')[2]} labels in one cell"
    if goal.takes == "label":
        return "labels as train spells them"
    code = next(slot.class_code for slot in sheet.slots.values() if slot.goal == 0)
    if sum(slot.goal == 0 for slot in sheet.slots.values()) > 1:
        return "a probability for each class"
    return f"the probability of {goal.target.classes[1 if code is None else code]}"
