"""Cells that list items: `a|b`, `a, b`, `['a', 'b']`."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.data.reading.cells import Column, as_mask

# Of those that fit, the first is taken: items may hold the later ones.
SEPARATORS = ("|", ";", ",", "，", "、", "\n", "/", "+", "&", " ")
BRACKETED = r"(?s)^(?:\[(.*)\]|\((.*)\)|\{(.*)\})$"
MAX_SPACED_ITEMS = 200


def split_items(cells: pd.Series, separator: str) -> pd.Series:
    """An item a line, under the position of its cell."""
    text = pa.chunked_array([pa.array(cells, pa.large_string(), from_pandas=True)]).combine_chunks()
    lists = pc.split_pattern(pc.replace_substring_regex(text, BRACKETED, r"\1\2\3"), separator)
    items = pc.utf8_trim(pc.list_flatten(lists), " \t\r\n'\"").to_pandas()
    items.index = pc.list_parent_indices(lists).to_numpy()
    return items[items != ""]


def find_separator(cells: pd.Series) -> str | None:
    """The separator of a column whose cells are combinations of a few recurring items."""
    distinct = cells.dropna().drop_duplicates()
    if len(distinct) < 2:
        return None
    is_bracketed = distinct.str.fullmatch(BRACKETED).mean() > 0.9
    for separator in SEPARATORS:
        if distinct.str.contains(separator, regex=False).mean() < 0.2:
            continue
        items = split_items(distinct, separator)
        if items.nunique() < 0.8 * len(items) and (is_bracketed or are_lists(items, separator)):
            return separator
    return None


def are_lists(items: pd.Series, separator: str) -> bool:
    """Lists differ in length, and an item may come anywhere, unlike the parts of a code."""
    counts, lengths = items.value_counts(), items.index.value_counts()
    if counts[counts >= 3].sum() < 0.6 * len(items):
        return False
    moves = items.groupby(level=0).cumcount().groupby(items.to_numpy()).nunique() > 1
    repeats = pd.MultiIndex.from_arrays([items.index, items]).duplicated().any()
    # Prose has many words, and repeats them.
    if separator == " " and (repeats or len(counts) >= min(MAX_SPACED_ITEMS, len(lengths))):
        return False
    vary = lengths.value_counts(normalize=True).iloc[0] < 0.9
    are_top_few = lengths.min() > 2 and not repeats and not items.str.isdecimal().any()
    return bool((vary or are_top_few) and counts[moves].sum() > 0.3 * len(items))


def are_listed_numbers(text: Column) -> bool:
    """Whether cells such as `1,10` are choices. As decimals, `1,10` and `1,1` would be one."""
    cells = pc.unique(text)
    if not as_mask(pc.match_substring_regex(cells, r"^\d+(?:, ?\d+)*$")).all():
        return False
    lists = [re.split(", ?", cell) for cell in cells.to_pylist() if "," in cell]
    later = [item for items in lists for item in items[1:]]
    are_thousands = all(len(items[-1]) == 3 for items in lists)
    if are_thousands or any(len(item) > 1 and item.startswith("0") for item in later):
        return False
    pairs = {(int(items[0]), items[1]) for items in lists if len(items) == 2}
    return bool(
        sum(len(items) > 2 for items in lists) > 0.02 * len(lists)
        or as_mask(pc.match_substring(cells, ", ")).any()
        or any((first, second + "0") in pairs for first, second in pairs)
        # Forms list choices in order.
        or (
            len({second for _, second in pairs}) > 2
            and all(0 < a < int(b) for a, b in pairs)
            and len(pairs) > 5
        )
    )
