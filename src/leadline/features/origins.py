"""What each generated feature means, and which original columns it was made from."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from leadline.artifacts.features import Features
from leadline.artifacts.tables import Schema
from leadline.config.recipes import StepSpec
from leadline.core import layout
from leadline.core.files import read_json, write_json
from leadline.core.names import as_list, plain

# By step: patterns of the names that it gives, each with its meaning. The groups `a` and `b` hold
# columns. A meaning may also use the step's arguments, and `{inputs}`, the columns that they name.
PAST = r"(?P<a>.+?)_{}(?:_season\d+)?(?:_by_(?P<b>.+))?"
STATISTIC = "(?P<statistic>mean|median|min|max|std|sum|count)"
MEANINGS: dict[str, dict[str, str]] = {
    "extract": {".+": "the part of {inputs} that matches {pattern}"},
    "split": {".+": "a part of {inputs}"},
    "compute": {".+": "{formula}"},
    "map": {".+": "{inputs}, with its values replaced"},
    "cross": {".+": "the combination of {inputs}"},
    "bins": {".+": "{inputs}, in bins"},
    "link": {".+": "the group of rows that are linked by {inputs}"},
    "group_outcome": {
        ".+_known": "the number of other training rows with the same {inputs}",
        ".+": "the mean target of the other training rows with the same {inputs}",
    },
    "one_hot": {"(?P<a>.+?)=(?P<value>.*)": "whether {a} is {value}"},
    "items": {
        "(?P<a>.+?)=(?P<value>.*)": "whether {a} lists {value}",
        "(?P<a>.+)_items": "the number of items in {a}",
    },
    "index": {"(?P<a>.+)_index": "{a}, with its values numbered"},
    "date_parts": {"(?P<a>.+?)_(?P<part>day_of_year|[a-z]+)": "the {part} of {a}"},
    "count": {"(?P<a>.+)_count": "the number of rows with the same {a}"},
    "aggregate": {
        "(?P<a>.+)_(?P<statistic>[a-z]+)_by_(?P<b>.+)": "the {statistic} of {a} among rows with "
        "the same {b}"
    },
    "target_encode": {"(?P<a>.+)_target.*": "the mean target of training rows with the same {a}"},
    "tfidf": {
        "(?P<a>.+)_length": "the length of {a}",
        r"(?P<a>.+)_topic_(?P<n>\d+)": "SVD component {n} of the TF-IDF of {a}",
    },
    "embed": {
        r"(?P<a>.+)_embedding_(?P<n>\d+)": "dimension {n} of the embedding of {a}",
        "(?P<a>.+)_cosine": "the cosine of the embeddings of {a}",
    },
    "similarity": {
        "(?P<a>.+)_(?P<unit>[a-z]+)_in_(?P<b>.+)": "the share of the {unit} of {a} that {b} has"
    },
    "lags": {
        PAST.format("lag1"): "the latest known {a}",
        PAST.format(r"lag(?P<n>\d+)"): "{a}, {n} known values back",
    },
    "rolling": {
        PAST.format(STATISTIC + "_all"): "the {statistic} of every known {a}",
        PAST.format(STATISTIC + r"(?P<n>\d+)"): "the {statistic} of the latest {n} known {a}",
    },
    "time_since": {PAST.format("since"): "the periods since {a} was last above the limit"},
    "leads": {r"(?P<a>.+)_lead(?P<n>\d+)": "{a}, {n} rows later"},
    "smooth": {
        PAST.format("drift_(?P<term>recent|long)"): "the change in {a} if its {term} trend goes on",
        PAST.format("seasonality(_recent)?"): "the usual seasonal swing of {a}",
        PAST.format("season_noise"): "how irregular the season of {a} is",
        PAST.format(r"smooth(?P<n>[\d.]+)(_recent)?"): "{a} forecast by exponential smoothing "
        "with a half-life of {n}",
    },
    "relative": {
        "(?P<a>.+)_offset": "the simple forecast of {a} that the model corrects",
        "(?P<a>.+)_unit": "the usual change of {a}, by which the correction is scaled",
        "(?P<a>.+)_zero": "how far the simple forecast of {a} is from zero",
        "(?P<a>.+)_noise": "the usual change of {a} as a share of its size",
    },
    "calendar": {
        "horizon": "the periods since the last known target",
        r"season(?P<n>\d+).*": "the place in a season of {n} periods",
    },
    "timeline": {"period": "the row's time, in periods", ".+": "the row's series"},
    "join": {".+": "from the side table {table}"},
    "neighbours": {".+": "from the rows that {table} links to this one"},
    "neighbour_outcome": {".+": "from the targets of the rows that {table} links to this one"},
    "custom": {".+": "made by {use}"},
}
MEANINGS["generate"] = {r"\((?P<a>(?P<formula>.+))\)": "{formula}"}
MEANINGS["generate"] |= MEANINGS["aggregate"] | MEANINGS["count"] | MEANINGS["target_encode"]
NAMING_COLUMNS = ("column", "columns", "by", "keys", "formula", "where")
MAX_TERMS = 2
CALENDAR = "the calendar"


@dataclass
class Origin:
    meaning: str
    sources: list[str]  # Columns of train, or files.


def trace(
    steps: Iterable[tuple[StepSpec, Iterable[str]]], columns: Iterable[str]
) -> dict[str, Origin]:
    """Each step comes with the columns that it added to the original `columns`."""
    origins: dict[str, Origin] = {}
    known = {plain(name): name for name in columns}
    for spec, made in steps:
        [(step, given)] = spec.items()
        arguments = given if isinstance(given, dict) else {"columns": given, "use": given}
        # A step may also write over a column.
        names = dict.fromkeys([*made, *as_list(arguments.get("into"))])
        origins |= {name: origin_of(name, step, arguments, known, origins) for name in names}
        known |= {plain(name): name for name in names}
    return origins


def origin_of(
    name: str,
    step: str,
    arguments: dict[str, Any],
    known: dict[str, str],
    origins: dict[str, Origin],
) -> Origin:
    patterns = MEANINGS.get(step, {}) | {"(?P<a>.*)": f"made by the step {step}"}
    matches = ((re.fullmatch(each, name, re.DOTALL), own) for each, own in patterns.items())
    parts, template = next((match.groupdict(""), own) for match, own in matches if match)
    named = {key: mentioned(parts[key], known) for key in ("a", "b") if key in parts}
    inputs = [column for found in named.values() for column in found]
    for key in () if inputs else NAMING_COLUMNS:
        inputs += [c for text in texts_in(arguments.get(key)) for c in mentioned(text, known)]
    inputs = list(dict.fromkeys(inputs))
    table = Path(next(iter(texts_in(arguments.get("path"))), "")).name
    words: dict[str, str] = {key: " and ".join(found) for key, found in named.items() if found}
    words |= {"inputs": " and ".join(inputs), "table": table}
    meaning = template.format_map(arguments | parts | words)
    if arguments.get("season"):
        meaning += f", by place in a season of {arguments['season']}"
    if parts.get("b") and "{b}" not in template:
        meaning += f", over the rows with the same {words['b']}" if "b" in words else ", overall"
    if "{formula}" in template:
        # A formula says little until its own terms are explained.
        terms = [f"{n} is {origins[n].meaning}" for n in inputs[:MAX_TERMS] if n in origins]
        meaning += f", where {' and '.join(terms)}" if terms and len(terms[0]) < 120 else ""
    if table:
        return Origin(meaning, [table])
    sources = [s for each in inputs for s in (origins[each].sources if each in origins else [each])]
    fallback = CALENDAR if step in ("calendar", "timeline") else str(arguments.get("use", name))
    return Origin(meaning, list(dict.fromkeys(sources)) or [fallback])


def texts_in(value: Any) -> list[str]:
    if isinstance(value, list | dict):
        return [text for each in value for text in texts_in(each)]
    return [value] if isinstance(value, str) else []


def mentioned(text: str, known: dict[str, str]) -> list[str]:
    """The columns that a name or a formula spells. Of two that overlap, the longer counts."""
    if plain(text) in known:
        return [known[plain(text)]]
    tokens = re.findall(r"""(?<!\w)'[^']*'|"[^"]*"|[^\W_]+|.""", text, re.DOTALL)
    found, start = [], 0
    while start < len(tokens):
        spans = ((end, "".join(tokens[start:end])) for end in range(len(tokens), start, -1))
        start, name = next(((e, s) for e, s in spans if plain(s) in known), (start + 1, None))
        found += [known[plain(name)]] if name else []
    return found


def origins_path(recipe: str) -> Path:
    return layout.FEATURES / recipe / "origins.json"


def write_origins(
    recipe: str, specs: list[StepSpec], made: list[list[str]], schema: Schema, features: Features
) -> None:
    """Only those of the features, so that a step which no model sees changes nothing here."""
    targets = [target.name for target in schema.targets]
    origins = trace(zip(specs, made, strict=True), [*schema.columns, *targets])
    used = set(chain(*features.columns.values()))
    # The one-hot columns of a category go by its name.
    used |= {name.partition("=")[0] for name in used}
    write_json(origins_path(recipe), {n: asdict(o) for n, o in origins.items() if n in used})


def read_origins(recipe: str) -> dict[str, Origin]:
    return {name: Origin(**origin) for name, origin in read_json(origins_path(recipe)).items()}
