"""What a survey decided, in lines to print and comments for params.yaml."""

from collections import Counter
from pathlib import Path

from leadline.artifacts.tables import Tables
from leadline.core.errors import listing
from leadline.core.names import as_list, match_column
from leadline.data.submission.writing import Template
from leadline.metrics.scorer import Scorer
from leadline.project.survey.result import Survey


def announce(
    found: Survey, tables: Tables, template: Template, scorer: Scorer, unused: list[str]
) -> None:
    data = found.data
    classes = f" ({listing(scorer.target.classes, 6)})" if scorer.target.classes else ""
    found.reasons["data.task"] = (
        f"{found.class_count} classes" if classes else "the metric scores continuous values"
    )
    if found.whole_numbers:
        found.reasons["submit.whole_numbers"] = "train and the sample hold whole numbers"
    copied = [name for name in list(template.given)[1:] if not match_column(name, as_list(data.id))]
    lines = {
        "Files": describe_files(found),
        "Other files, which a join step can add": listing(unused, 6),
        "Id": listing(as_list(data.id)) or "none, so rows go by their order",
        "Target": f"{listing(as_list(data.target))}, {data.task}{classes}",
        "Submission": f"{listing(template.header, 5)}; {describe_answer(found, template, scorer)}",
        "In the sample, but not predicted": listing(copied),
        **describe_columns(found, tables),
        "Validation": describe_validation(found),
    }
    found.decisions = [f"{subject}: {line}" for subject, line in lines.items() if line]


def describe_files(found: Survey) -> str:
    data = found.data
    files = [
        f"{Path(data.train).name} to train on ({found.train_rows:,} rows)",
        *([f"{Path(data.labels).name} for its labels"] if data.labels else []),
        f"{Path(data.test).name} to predict ({found.test_rows:,} rows)",
        f"{Path(data.sample).name} as the sample" if data.sample else "no sample",
    ]
    return ", ".join(files)


def describe_columns(found: Survey, tables: Tables) -> dict[str, str]:
    read_as, stated = tables.schema.columns, found.data.columns
    types = Counter(
        kind
        for name, kind in found.columns.items()
        if [name] != tables.schema.ids or kind == "date"
    )
    return {
        "Columns": ", ".join(f"{count} {kind}" for kind, count in types.most_common()),
        "Categories coded as numbers": listing(
            name for name, kind in stated.items() if (read_as[name], kind) == ("number", "category")
        ),
        "Free text": listing(name for name, kind in stated.items() if kind == "text"),
        "Mixed cells": "; ".join(
            f"{name} is a {kind} ({found.reasons[f'data.columns.{name}']})"
            for name, kind in stated.items()
            if kind == read_as[name]
        ),
        "Compound codes": listing(found.codes),
        "Left out, as only train has them": listing(n for n in tables.train if n not in read_as),
    }


def describe_validation(found: Survey) -> str:
    section = found.validation
    part = "the first part of " if "pattern" in section else ""
    by = f" by {part}{section['column']}" if "column" in section else ""
    within = f" within {section['within']}" if "within" in section else ""
    return f"{section['scheme']}{by}{within} ({found.reasons['validation.scheme']})"


def describe_answer(found: Survey, template: Template, scorer: Scorer) -> str:
    if scorer.takes == "value":
        return "whole numbers" if found.whole_numbers else "continuous values"
    if scorer.takes == "ranking":
        return f"the top {scorer.metric_name.partition('@')[2]} labels in one cell"
    if scorer.takes == "label":
        return "labels as train spells them"
    code = next(slot.class_code for slot in template.slots.values() if slot.scorer == 0)
    if sum(slot.scorer == 0 for slot in template.slots.values()) > 1:
        return "a probability for each class"
    return f"the probability of {scorer.target.classes[1 if code is None else code]}"
