"""From a downloaded folder or zip to the settings that run it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from leadline.artifacts.tables import Tables
from leadline.config.data import ColumnType, Data
from leadline.config.messages import explain
from leadline.config.metric import traits_of
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.names import as_list
from leadline.data.reading.ingestion import ingest
from leadline.data.submission.scorable import check_labels
from leadline.data.submission.writing import lay_out
from leadline.metrics.scorer import Scorer
from leadline.project.survey import keys, kinds, scoring
from leadline.project.survey.announcing import announce
from leadline.project.survey.download import Download
from leadline.project.survey.result import Survey
from leadline.project.survey.roles import find_files, role_by_name
from leadline.project.survey.unpacking import bring_in
from leadline.project.survey.validation import find_validation


def survey(
    source: Path,
    workspace: Path,
    metric: scoring.Metric,
    target: Sequence[str] = (),
    *,
    id: Sequence[str] = (),
    task: str | None = None,
    train: str | None = None,
    test: str | None = None,
    sample: str | None = None,
    labels: str | None = None,
    weight: str | None = None,
    classes: Sequence[str] = (),
    decimal: str | None = None,
    date_order: str | None = None,
    pretrained: bool = False,
) -> Survey:
    """Fill `workspace`'s data/raw from `source`, and work out whatever the options leave open.

    Each argument is the option of `leadline init` that errors name.
    """
    try:
        traits_of(metric)
    except ValueError as error:
        raise UserError(f"--metric: {error}") from error
    raw = workspace / layout.RAW
    names = [file.relative_to(raw).as_posix() for file in bring_in(source, raw)]
    download = Download(source, raw, names)
    given = {"train": train, "test": test, "sample": sample, "labels": labels}
    settings = find_settings(download, given, metric, as_names(target), as_names(id), task)
    extras = {
        "weight": weight,
        "classes": list(classes),
        "decimal": decimal,
        "date_order": date_order,
    }
    data = as_data(settings | {key: value for key, value in extras.items() if value})

    ingested = ingest(data, download.hand_over, settles=True)
    tables = ingested.tables
    scorers = [Scorer(each, metric) for each in tables.schema.targets]
    check_labels(scorers, tables.labels)
    template = lay_out(scorers, tables.test_ids, ingested.sample, match_rows=True)

    types, why = refine_types(tables, ingested.settled)
    validation, why_validation = find_validation(tables)
    answers = ingested.sample.filter(items=list(template.slots))
    reasons = {f"data.columns.{name}": reason for name, reason in why.items()}
    if data.classes and not classes:
        reasons["data.classes"] = "the second is the positive one"
    found = Survey(
        data=as_data(data.given() | {"columns": {name: types[name] for name in why}}),
        metric=metric,
        validation=validation,
        whole_numbers=scoring.wants_whole_numbers(metric, tables, answers),
        train_rows=len(tables.train),
        test_rows=len(tables.test),
        class_count=max(len(each.classes) for each in tables.schema.targets),
        long_tailed=scoring.is_long_tailed(metric, tables),
        columns=types,
        levels={n: tables.train[n].nunique() for n, kind in types.items() if kind == "category"},
        codes=find_codes(tables, types),
        reasons=reasons | {"validation.scheme": why_validation},
        target_count=len(scorers),
        pretrained=pretrained,
    )
    announce(found, tables, template, scorers[0], other_tables(download, data))
    return found


def as_names(names: Sequence[str] | None) -> list[str]:
    return as_list(names if isinstance(names, str) else list(names or ()))


def as_data(settings: dict[str, Any]) -> Data:
    needed = {key: value for key, value in settings.items() if value}
    try:
        return Data(**needed)
    except ValidationError as error:
        raise UserError(explain(error, needed, "leadline init")) from error


def find_settings(
    download: Download,
    given: dict[str, str | None],
    metric: scoring.Metric,
    targets: list[str],
    ids: list[str],
    task: str | None,
) -> dict[str, Any]:
    files = find_files(download, given, targets)
    test, labelled = download.cells(files.test), download.cells(files.labels or files.train)
    test.rename_like(download.cells(files.train).columns)
    sample = download.cells(files.sample) if files.sample else None
    targets = keys.given_columns(targets, labelled, "--target")
    targets = targets or keys.find_targets(labelled, test, sample)
    ids = keys.given_columns(ids, test, "--id")
    ids = ids or keys.find_ids(test, sample, labelled if files.labels else None, targets)
    paths = {role: (layout.RAW / name).as_posix() for role, name in vars(files).items() if name}
    task = scoring.find_task(metric, labelled, targets, task)
    return paths | {
        "id": ids[0] if len(ids) == 1 else ids,
        "target": targets[0] if len(targets) == 1 else targets,
        "task": task,
        "classes": scoring.order_two_classes(labelled, targets) if task == "binary" else None,
    }


def other_tables(download: Download, data: Data) -> list[str]:
    used = (data.train, data.test, data.sample, data.labels)
    return [
        name
        for name in download.distinct()
        if (layout.RAW / name).as_posix() not in used
        and role_by_name(name) not in ("notes", "sample")
    ]


def refine_types(
    tables: Tables, settled: dict[str, str]
) -> tuple[dict[str, ColumnType], dict[str, str]]:
    """Every column's type, and the reason for each that data.columns must state."""
    types, why = dict(tables.schema.columns), dict(settled)
    for name, reason in kinds.find_coded_categories(tables).items():
        types[name], why[name] = "category", reason
    for name, kind in tables.schema.columns.items():
        is_words = kind == "category" and name not in tables.schema.ids
        if is_words and kinds.is_free_text(tables.train[name]):
            types[name], why[name] = "text", "its cells are phrases, and few repeat"
    return types, {name: why[name] for name in types if name in why}


def find_codes(tables: Tables, types: dict[str, ColumnType]) -> dict[str, tuple[str, int]]:
    words = [n for n, kind in tables.schema.columns.items() if kind == types[n] == "category"]
    return {name: found for name in words if (found := kinds.find_compound(tables.train[name]))}
