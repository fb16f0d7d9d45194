"""The `data` section for a download: what the options say, and the rest worked out."""

from typing import Any

from pydantic import ValidationError

from leadline.config.built_in_metrics import Metric
from leadline.config.data import Data
from leadline.config.messages import explain
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.names import Names, as_list
from leadline.data.reading import sources
from leadline.data.reading.cells import Cells
from leadline.project.survey import keys, one_file, scoring
from leadline.project.survey.download import Download
from leadline.project.survey.options import Options
from leadline.project.survey.positions import find_absent
from leadline.project.survey.roles import Files

PASSED_ON = ["encoding", "classes", "one_hot", "label_separator", "quantiles", "weight", "columns"]
PASSED_ON += ["decimal", "date_order", "test_flag"]


def find_settings(download: Download, files: Files, metric: Metric, options: Options) -> Data:
    names = {role: as_list(given) for role, given in vars(files).items() if given}
    tables = {role: sources.stack([*map(download.cells, each)]) for role, each in names.items()}
    no_header = [role for role, cells in tables.items() if not cells.has_header]
    train, labels, sample = tables["train"], tables.get("labels"), tables.get("sample")
    sources.name_unheaded(labels, sample)
    if labels and labels.rows > train.rows:
        labels = sources.widened(labels, train, as_list(options.target))
    targets = keys.given_columns(as_list(options.target), labels or train, "--target")
    flag: dict[str, Any] = {}
    if test := tables.get("test"):
        test.rename_like(train.columns)
        if not (labels or (train.has_header and test.has_header)):
            targets = targets or find_absent(train, test)
        sources.name_by_position(train, test, [] if labels else targets)
    else:
        flag, targets = one_file.find_split(train, sample, dict(options.test_flag), targets)
        train, test = sources.split(train, flag, targets)
    labelled: Cells = labels or train
    others = [*as_list(options.weight), *as_list(metric.by), *metric.columns]
    if metric.reads_events:
        others += filter(scoring.is_named_as_event, labelled.columns)
    targets = targets or keys.find_targets(labelled, test, sample, others)
    ids = keys.given_columns(as_list(options.id), test, "--id")
    ids = ids or keys.find_ids(train, test, sample, labels, targets)
    paths = {
        role: one_or_all([(layout.RAW / n).as_posix() for n in each])
        for role, each in names.items()
    }
    found = paths | {"test_flag": flag, "no_header": no_header}
    found |= {"id": one_or_all(ids), "target": one_or_all(targets)}
    found |= scoring.find_task(metric, labelled, targets, sample, options)
    return as_data(found | {key: given for key in PASSED_ON if (given := getattr(options, key))})


def one_or_all(names: list[str]) -> Names:
    return names[0] if len(names) == 1 else names


def as_data(settings: dict[str, Any]) -> Data:
    needed = {key: value for key, value in settings.items() if value}
    try:
        return Data(**needed)
    except ValidationError as error:
        said = explain(error, needed, "data")
        raise UserError(said.replace("data, ", "data.", 1).removeprefix("data: ")) from error
