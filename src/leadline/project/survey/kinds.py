"""What a column's type does not tell: codes that look like numbers, prose and compound codes."""

import re

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.data.audit.split_detection import TIME_WORDS
from leadline.data.reading.header import name_words

SAMPLED_ROWS = 50_000
# A name that ends in one of these labels things, as in store_id, zipcode or ps_ind_02_cat.
LABEL_WORDS = {"id", "code", "cd", "zip", "zipcode", "postcode", "postal", "type", "class", "cat"}
LABEL_WORDS |= {"category", "group", "region", "district", "state", "store", "dept", "department"}
LABEL_WORDS |= {"item", "product", "sku", "brand", "channel", "branch", "nbr", "country", "city"}
LABEL_WORDS |= {"identifier"}
MEASURE_WORDS = TIME_WORDS | {"years", "months", "weeks", "days", "hours", "minutes", "seconds"}
MEASURE_WORDS |= {"age", "count", "cnt", "n", "num", "number", "total", "sum", "avg", "mean", "per"}
MEASURE_WORDS |= {"amount", "amt", "price", "cost", "income", "salary", "fee", "balance", "score"}
MEASURE_WORDS |= {"area", "size", "weight", "height", "length", "distance", "duration", "qty"}
MAX_ROWS_A_VALUE = 50
FEW_VALUES = 24  # Up to here, a category loses little by forgetting an order.
SEPARATORS = "/_-|:. "
MAX_PARTS = 4


def find_coded_categories(tables: Tables) -> dict[str, str]:
    """Columns of whole numbers whose order means nothing, with the evidence for each."""
    rows = sampled(len(tables.train))
    train, first = tables.train.iloc[rows], tables.schema.targets[0]
    labels = tables.labels[first.name].iloc[rows]
    truth = (labels == labels.mode()[0] if first.task == "multiclass" else labels.rank()).to_numpy()
    found, irregular = {}, []
    for name, kind in tables.schema.columns.items():
        values, words = train[name].dropna(), name_words(name)
        if kind != "number" or [name] == tables.schema.ids or not MEASURE_WORDS.isdisjoint(words):
            continue
        if not (np.isfinite(values) & (values == np.rint(values))).all():
            continue
        counts = values.value_counts()
        if not 2 < len(counts) <= len(values) / 2:
            continue
        known = values.to_numpy(), truth[train[name].notna()].astype(float)
        if words and (words[-1] in LABEL_WORDS or words[0] in ("id", "cat")):
            # Such a name may still count something, as lines_of_code and sales_in_store do.
            if not (has_a_tail(counts) and order_suffices(*known)):
                found[name] = "its name says that its numbers are labels"
        elif is_irregular(counts):
            irregular.append(name)
            if value_beats_order(*known):
                found[name] = "its values tell about the target, and their order does not"
    # In a table of codes, a column that looks like the others is one too.
    if 2 * len(found) >= len(tables.schema.columns):
        found |= {name: "it looks like the other codes" for name in irregular if name not in found}
    return {name: found[name] for name in tables.schema.columns if name in found}


def sampled(rows: int) -> np.ndarray:
    return np.random.default_rng(0).choice(rows, min(rows, SAMPLED_ROWS), replace=False)


def is_irregular(counts: pd.Series) -> bool:
    """Large, seldom round numbers, some far commoner than the next: unlike counts or measures."""
    values, sizes = counts.sort_index().index.to_numpy(), counts.sort_index().to_numpy()
    if len(values) < 10 or np.median(np.repeat(values, sizes)) < 2_200:
        return False
    is_round = np.average(values % 5 == 0, weights=np.sqrt(sizes)) > 0.35
    # Near 1 if neighbouring values are equally likely.
    roughness = np.mean(np.diff(sizes) ** 2 / (sizes[1:] + sizes[:-1]))
    return bool(not is_round and roughness > 3)


def has_a_tail(counts: pd.Series) -> bool:
    """Many values, and the larger ones rare: unlike shops, even if they are numbered by size."""
    low, high = np.array_split(counts.sort_index().to_numpy(), 2)
    return len(counts) > FEW_VALUES and low.sum() > 4 * high.sum()


def value_beats_order(values: np.ndarray, truth: np.ndarray) -> bool:
    (by_value, evidence), (by_order, _) = explained_by_value_and_order(values, truth)
    return evidence > 5 and by_value > 5 * by_order


def order_suffices(values: np.ndarray, truth: np.ndarray) -> bool:
    (by_value, _), (by_order, evidence) = explained_by_value_and_order(values, truth)
    return evidence > 5 and by_order > 0.6 * by_value


def explained_by_value_and_order(
    values: np.ndarray, truth: np.ndarray
) -> tuple[tuple[float, float], tuple[float, float]]:
    # A few common values would otherwise each fill a bin, and pass for an order.
    is_kept = pd.Series(values).groupby(values).cumcount().to_numpy() < MAX_ROWS_A_VALUE
    values, truth = values[is_kept], truth[is_kept]
    bins = np.searchsorted(np.quantile(values, np.linspace(0, 1, 5)[1:-1]), values)
    return explained(values, truth), explained(bins, truth)


def explained(groups: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The adjusted R² of the groups' means, and how many standard errors it lies above 0."""
    members = pd.factorize(groups)[0]
    sizes = np.bincount(members)
    within = np.sum((truth - (np.bincount(members, truth) / sizes)[members]) ** 2)
    if truth.var() == 0:
        return 0.0, 0.0
    adjusted = 1 - within / (len(truth) - len(sizes)) / truth.var(ddof=1)
    return adjusted, adjusted * len(truth) / np.sqrt(2 * len(sizes))


def is_free_text(values: pd.Series) -> bool:
    cells = values.iloc[sampled(len(values))].dropna()
    distinct = cells.drop_duplicates()
    if len(distinct) < max(30, min(0.3 * len(cells), 2_000)):
        return False
    # Chinese and Japanese put no spaces between words.
    words = distinct.str.count(r"\S*[^\W\d]\S*") + distinct.str.count("[\u3040-\u9fff]") / 2
    return bool(words.mean() >= 3)


def find_compound(values: pd.Series) -> tuple[str, int] | None:
    """The separator and number of parts, if some part is shared by different values."""
    distinct = values.iloc[sampled(len(values))].dropna().drop_duplicates()
    if len(distinct) < 20:
        return None
    for separator in SEPARATORS:
        counts = distinct.str.count(re.escape(separator)) + 1
        parts = int(counts.mode()[0])
        if not 2 <= parts <= MAX_PARTS or (counts == parts).mean() < 0.95:
            continue
        levels = distinct[counts == parts].str.split(separator, expand=True, regex=False).nunique()
        if levels.between(2, 0.9 * len(distinct)).any():
            return separator, parts
    return None
