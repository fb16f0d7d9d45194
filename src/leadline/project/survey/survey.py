"""From a downloaded folder or zip to the settings that run it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from leadline.artifacts.tables import Tables
from leadline.config.built_in_metrics import Metric
from leadline.config.data import ColumnType, Data
from leadline.config.metric import metric_of
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.names import find_column
from leadline.data.reading.ingestion import ingest
from leadline.data.reading.items import find_separator
from leadline.data.submission.scorable import check_labels
from leadline.data.submission.template import lay_out
from leadline.metrics.scorer import Scorer
from leadline.project.survey import kinds, scoring
from leadline.project.survey.announcing import announce
from leadline.project.survey.download import Download
from leadline.project.survey.metric import choose_metric
from leadline.project.survey.options import Options, naming_options
from leadline.project.survey.panel import Panel
from leadline.project.survey.queries import find_queries
from leadline.project.survey.result import Survey
from leadline.project.survey.roles import find_files
from leadline.project.survey.screening import screen
from leadline.project.survey.settings import as_data, find_settings
from leadline.project.survey.side_tables.finding import find_side_tables
from leadline.project.survey.unpacking import bring_in, is_one_table
from leadline.project.survey.validation import choose_scheme

SAMPLED_TEXTS = 300


@naming_options()
def survey(source: Path, workspace: Path, metric: str, **given: Any) -> Survey:
    """Fill `workspace`'s data/raw from `source`, and work out whatever the `Options` leave open."""
    options, raw = Options(**given), workspace / layout.RAW
    setting = choose_metric(metric, options, [Path.cwd(), source], workspace)
    scored_by = metric_of(setting)
    # These are needed to read the files, so they are checked first.
    early = {"encoding": options.encoding, "test_flag": options.test_flag}
    as_data({"train": "-", "target": "-", "task": "binary"} | early)
    names = [file.relative_to(raw).as_posix() for file in bring_in(source, raw)]
    download = Download(
        source.parent if is_one_table(source) else source, raw, names, options.encoding
    )
    files = find_files(download, options)
    data = find_settings(download, files, scored_by, options)
    others, left_behind = screen(download, files.used)

    ingested = ingest(data, download.hand_over, settles=True)
    tables = ingested.tables
    if scored_by.reads_events and not scored_by.columns and (event := scoring.find_event(tables)):
        setting = choose_metric(metric, replace(options, metric_column=[event]), [], workspace)
        scored_by = metric_of(setting)
    check_metric(scored_by, data, tables)
    scorers = [Scorer(each, setting) for each in tables.schema.targets]
    check_labels(scorers, tables.labels)
    template = lay_out(scorers, tables.test_ids, ingested.sample, match_rows=True)

    lists = find_lists(tables)
    types, why = refine_types(tables, ingested.settled, [*lists, *data.columns])
    stated = {
        name: "mixed" if name in tables.schema.spelling["mixed"] else types[name] for name in why
    }
    validation, why_validation, panel = choose_validation(tables, scored_by)
    reasons = {f"data.columns.{name}": reason for name, reason in why.items()}
    if data.classes and not options.classes:
        reasons["data.classes"] = "the second is the positive one"
    categories = [name for name, kind in types.items() if kind == "category" and name not in lists]
    answers = ingested.sample.filter(items=[template.value_column, *template.slots])
    found = Survey(
        data=as_data(data.given() | {"columns": stated | data.columns}),
        metric=setting,
        validation=validation,
        whole_numbers=scoring.wants_whole_numbers(scored_by, tables, answers),
        train_rows=len(tables.train),
        test_rows=len(tables.test),
        class_count=max(len(each.classes) for each in tables.schema.targets),
        long_tailed=scoring.is_long_tailed(scored_by, tables),
        columns=types,
        levels={name: tables.train[name].nunique() for name in categories},
        codes=find_codes(tables, categories),
        reasons=reasons | {"validation.scheme": why_validation},
        panel=panel,
        lists=lists,
        texts={name: some_texts(tables, name) for name, kind in types.items() if kind == "text"},
        target_count=len(scorers),
        pretrained=options.pretrained,
        side_tables=find_side_tables(download, others, tables, validation),
    )
    announce(found, tables, template, scorers, left_behind)
    return found


def check_metric(metric: Metric, data: Data, tables: Tables) -> None:
    if metric.needs_weights and not data.weight:
        raise UserError(f"{metric.name} needs weights. Give a column or a formula with --weight.")
    known = [*tables.train, *tables.labels]
    for option, names in {"--metric-by": [metric.by], "--metric-column": metric.columns}.items():
        for name in filter(None, names):
            find_column(name, known, option, "train")


def choose_validation(tables: Tables, metric: Metric) -> tuple[dict[str, Any], str, Panel | None]:
    """The scheme that mirrors test, or where nothing shows one, that which the metric needs."""
    validation, why, panel = choose_scheme(tables)
    if metric.reads_series and validation["scheme"] != "time":
        raise UserError(
            f"{metric.name} scores forecasts, but nothing shows that test lies in the future. Give "
            "--metric mae or rmse, or --columns NAME=date if a column of times was missed."
        )
    if "column" in validation or metric.by is None:
        return validation, why, panel
    if metric.formula_for_queries:
        why = "the metric ranks whole groups"
    elif are_new_groups(metric.by, tables):
        why = "the metric scores whole groups, and test's are new"
    else:
        return validation, why, panel
    scheme = "stratified_group" if tables.schema.targets[0].classes else "group"
    return {"scheme": scheme, "column": metric.by}, why, None


def are_new_groups(column: str, tables: Tables) -> bool:
    if column not in tables.train:
        return False
    return column not in tables.test or tables.test[column].isin(tables.train[column]).mean() < 0.5


def find_lists(tables: Tables) -> dict[str, str]:
    words = [name for name, kind in tables.schema.columns.items() if kind == "category"]
    rows = kinds.sampled(len(tables.train))
    found = {
        n: find_separator(tables.train[n].iloc[rows]) for n in words if n not in tables.schema.ids
    }
    return {name: separator for name, separator in found.items() if separator}


def some_texts(tables: Tables, name: str) -> list[str]:
    cells = tables.train[name].dropna()
    return cells.iloc[kinds.sampled(len(cells))[:SAMPLED_TEXTS]].tolist()


def refine_types(
    tables: Tables, settled: dict[str, str], decided: list[str]
) -> tuple[dict[str, ColumnType], dict[str, str]]:
    """Every column's type, and the reason for each that data.columns must state."""
    types, why = dict(tables.schema.columns), dict(settled)
    added = tables.schema.spelling["mixed"].values()
    for name, reason in kinds.find_coded_categories(tables).items():
        if name not in (*decided, *settled):
            types[name], why[name] = "category", reason
    words = [
        name
        for name, kind in tables.schema.columns.items()
        if kind == "category" and name not in (*tables.schema.ids, *decided, *added)
    ]
    for name in words:
        if kinds.is_free_text(tables.train[name]):
            types[name], why[name] = "text", "its cells are phrases, and few repeat"
    texts = [name for name, kind in types.items() if kind == "text"]
    categories = [name for name in words if name not in texts]
    for name, reason in find_queries(tables.train, categories, texts).items():
        types[name], why[name] = "text", reason
    return types, {name: why[name] for name in types if name in why}


def find_codes(tables: Tables, categories: list[str]) -> dict[str, tuple[str, int]]:
    words = [name for name in categories if tables.schema.columns[name] == "category"]
    return {name: found for name in words if (found := kinds.find_compound(tables.train[name]))}
