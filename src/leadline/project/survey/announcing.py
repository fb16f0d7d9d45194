"""What a survey decided, in lines to print and comments for params.yaml."""

from collections import Counter
from pathlib import Path

from leadline.artifacts.tables import Tables
from leadline.config.metric import metric_of
from leadline.core.errors import listing
from leadline.core.names import Names, as_list, match_column
from leadline.core.text import counted
from leadline.data.reading.header import is_unlabelled
from leadline.data.submission.cells import spell_classes
from leadline.data.submission.template import Template
from leadline.metrics.scorer import Scorer
from leadline.project.survey.result import Survey


def announce(
    found: Survey,
    tables: Tables,
    template: Template,
    scorers: list[Scorer],
    left_behind: dict[str, str],
) -> None:
    data, classes = found.data, scorers[0].target.classes
    found.reasons["data.task"] = (
        f"{found.class_count} classes" if classes else "the metric scores continuous values"
    )
    if found.whole_numbers:
        found.reasons["submit.whole_numbers"] = "train and the sample hold whole numbers"
    filled = [*template.slots, *(template.header if template.value_column else [])]
    copied = [
        n for n in template.header[1:] if n not in filled and not match_column(n, as_list(data.id))
    ]
    header = (
        "no header" if all(map(is_unlabelled, template.header)) else listing(template.header, 5)
    )
    kept_rows = int((template.order < 0).sum())
    left_alone = f"{kept_rows:,}, left as they are" if kept_rows else ""
    lines = {
        "Files": describe_files(found),
        "No header, so columns go by position": listing(data.no_header),
        "Not copied": listing((f"{name} ({why})" for name, why in left_behind.items()), 6),
        "Other files, which a join step can add": listing(found.side_tables.unused, 6),
        "Id": listing(as_list(data.id)) or "none, so rows go by their order",
        "Target": describe_target(found, tables),
        "Weights": data.weight,
        "The metric also reads": listing(scorers[0].metric.columns),
        "Submission": f"{header}; {describe_answer(found, template, scorers)}",
        "In the sample, but not predicted": listing(
            name for name in copied if not is_unlabelled(name)
        ),
        "The sample also lists train's rows": left_alone,
        **describe_columns(found, tables),
        "Validation": describe_validation(found),
    }
    found.decisions = [f"{subject}: {line}" for subject, line in lines.items() if line]
    found.decisions += found.side_tables.decisions


def describe_files(found: Survey) -> str:
    def named(paths: Names | None) -> str:
        return " + ".join(Path(path).name for path in as_list(paths))

    data = found.data
    marks = [f"{name} is {value}" for name, value in data.test_flag.items()]
    test = named(data.test) or f"its rows where {marks[0] if marks else 'the target is blank'}"
    files = [
        f"{named(data.train)} to train on ({counted(found.train_rows, 'row')})",
        *([f"{named(data.labels)} for its labels"] if data.labels else []),
        f"{test} to predict ({counted(found.test_rows, 'row')})",
        f"{named(data.sample)} as the sample" if data.sample else "no sample",
    ]
    return ", ".join(files)


def describe_target(found: Survey, tables: Tables) -> str:
    data, targets = found.data, tables.schema.targets
    names = listing(as_list(data.target))
    if data.label_separator:
        labels = listing((target.classes[1] for target in targets), 6)
        return f"{names}, which lists labels between {data.label_separator!r} ({labels})"
    if data.one_hot:
        return f"{names}, the one-hot columns of one {data.task} target"
    details = listing(targets[0].classes, 6) or tables.schema.spelling["units"].get(names)
    details = f"the quantiles {listing(data.quantiles)}" if data.quantiles else details
    return f"{names}, {data.task} ({details})" if details else f"{names}, {data.task}"


def describe_columns(found: Survey, tables: Tables) -> dict[str, str]:
    metric = metric_of(found.metric)
    read_as, units = tables.schema.columns, tables.schema.spelling["units"]
    reasons = {name: found.reasons.get(f"data.columns.{name}") for name in read_as}
    decided = {name: found.columns[name] for name, reason in reasons.items() if reason}
    types = Counter(
        kind
        for name, kind in found.columns.items()
        if [name] != tables.schema.ids or kind == "date"
    )
    return {
        "Columns": ", ".join(f"{count} {kind}" for kind, count in types.most_common()),
        "Categories coded as numbers": listing(
            name
            for name, kind in decided.items()
            if (read_as[name], kind) == ("number", "category")
        ),
        "Free text": listing(name for name, kind in decided.items() if kind == "text"),
        "Quantities": listing(f"{name} ({reasons[name]})" for name in decided if name in units),
        "Mixed cells": "; ".join(
            f"{name} is a {kind} ({reasons[name]})"
            for name, kind in decided.items()
            if kind == read_as[name] and name not in units
        ),
        "Lists of items": listing(f"{name} ({mark!r})" for name, mark in found.lists.items()),
        "Compound codes": listing(found.codes),
        "Left out, as only train has them": listing(
            n for n in tables.train if n not in (*read_as, *metric.columns, metric.by)
        ),
    }


def describe_validation(found: Survey) -> str:
    section = found.validation
    part = "the first part of " if "pattern" in section else ""
    by = f" by {part}{section['column']}" if "column" in section else ""
    within = f" within {listing(as_list(section['within']))}" if "within" in section else ""
    if "series" in section:
        within += f", a series for each {listing(as_list(section['series']))}"
    return f"{section['scheme']}{by}{within} ({found.reasons['validation.scheme']})"


def describe_answer(found: Survey, template: Template, scorers: list[Scorer]) -> str:
    scorer, slots = scorers[0], {n: slot for n, slot in template.slots.items() if slot.scorer == 0}
    slot, classes = next(iter(slots.values())), scorer.target.classes
    name = next((name for name, each in slots.items() if each.holds != "probability"), "")
    spelled = spell_classes(scorer.target, template.shown.get(name, set()))
    pairs = zip(spelled, classes, strict=True)
    respelled = listing(f"{ours} for {theirs}" for ours, theirs in pairs if spelled != classes)
    if template.value_column:
        return f"a row for each id and each of {listing(template.slots, 5)}"
    if slot.holds == "list":
        return "the labels that apply, in one cell"
    if slot.holds != "answer":
        places = listing((f"the {each.holds} in {column}" for column, each in slots.items()), 4)
        return f"{places} ({respelled})" if respelled else places
    if scorer.takes == "value":
        return "whole numbers" if found.whole_numbers else "continuous values"
    if scorer.takes == "ranking":
        return f"the top {min(scorer.metric.argument or 1, len(classes)):g} labels in one cell"
    if len(slots) > 1:
        return (
            "a probability for each class" if scorer.takes == "probability" else "1 for the class"
        )
    if scorer.takes == "probability":
        code = 1 if slot.class_code is None else slot.class_code
        return f"the probability of {'each label' if scorer.target.separator else classes[code]}"
    if scorer.target.separator:
        return "1 for each label that applies"
    return respelled or "labels as train spells them"
