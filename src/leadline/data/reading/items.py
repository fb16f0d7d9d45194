"""Cells that list items: `a|b`, `a, b`, `['a', 'b']`."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.data.reading.cells import Column, as_mask

# Of those that fit, the first is taken: items may hold the later ones.
SEPARATORS = ["}, {", "|", ";", ",", "，", "、", "\t", "' '", "\n", "][", "><"]
SEPARATORS += ["•", "·", "/", " - ", "+", "&"]
# These also part the words of a phrase or the fields of a code.
WEAK_SEPARATORS = [" and ", ":", "#", "~", "^", ">", "\\", "_", "-", " "]
# R writes c(...), and Python an empty set as set().
BRACKETED = r"(?s)^(?:\[(.*)\]|(?:c|set)?\((.*)\)|\{(.*)\}|<(.*)>)$"
MAX_WEAKLY_PARTED_ITEMS = 200
MAX_CHOICE = 40


def split_items(cells: pd.Series, separator: str) -> pd.Series:
    """An item a line, under the position of its cell."""
    text = pa.chunked_array([pa.array(cells, pa.large_string(), from_pandas=True)]).combine_chunks()
    bare = pc.replace_substring_regex(text, BRACKETED, r"\1\2\3\4")
    # NumPy wraps a long array's text.
    lists = pc.split_pattern(pc.replace_substring(bare, "'\n '", "' '"), separator)
    items = pc.utf8_trim(pc.list_flatten(lists), " \t\r\n'\"{}").to_pandas()
    items.index = pc.list_parent_indices(lists).to_numpy()
    return items[items != ""]


def find_separator(cells: pd.Series) -> str | None:
    """The separator of a column whose cells are combinations of a few recurring items."""
    distinct = cells.dropna().drop_duplicates()
    if len(distinct) < 2:
        return None
    is_bracketed = distinct.str.fullmatch(BRACKETED).mean() > 0.9
    for separator in SEPARATORS + WEAK_SEPARATORS:
        if distinct.str.contains(separator, regex=False).mean() < 0.2:
            continue
        items = split_items(distinct, separator)
        # Pairs in brackets are points or ranges, whose order matters.
        is_list = is_bracketed and len(items) != 2 * len(distinct)
        if items.nunique() < 0.8 * len(items) and (is_list or are_lists(items, separator)):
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
    is_wordy = repeats or len(counts) >= min(MAX_WEAKLY_PARTED_ITEMS, len(lengths))
    if is_wordy and separator in WEAK_SEPARATORS:
        return False
    vary = lengths.value_counts(normalize=True).iloc[0] < 0.9
    are_top_few = lengths.min() > 2 and not repeats and not items.str.isdecimal().any()
    return bool((vary or are_top_few) and counts[moves].sum() > 0.3 * len(items))


def are_listed_numbers(text: Column) -> bool:
    """Whether cells such as `1,10` are choices. As decimals, `1,10` and `1,1` would be one."""
    cells = pc.unique(text)
    separator = ", ?" if as_mask(pc.match_substring(cells, ",")).any() else " "
    if not as_mask(pc.match_substring_regex(cells, rf"^\d+(?:{separator}\d+)*$")).all():
        return False
    lists = [re.split(separator, cell) for cell in cells.to_pylist()]
    firsts, lists = {items[0] for items in lists}, [items for items in lists if len(items) > 1]
    later = {item for items in lists for item in items[1:]}
    if not lists or any(len(item) > 1 and item.startswith("0") for item in later):
        return False
    if all(len(items[-1]) == 3 for items in lists):
        # Groups of thousands are seldom the same few numbers again and again.
        return len(later) < len(lists) / 3 and len(later & firsts) > 0.8 * len(later)
    has_spaces = as_mask(pc.match_substring(cells, " ")).any()
    if has_spaces or sum(len(items) > 2 for items in lists) > 0.02 * len(lists):
        return True
    if max(map(int, later)) > MAX_CHOICE:
        return False
    # Decimals that are written 1,1 would not be written 1,10. And forms list choices in order.
    has_idle_zero = min(map(len, later)) == 1 and any(re.fullmatch(r"\d0", item) for item in later)
    are_ordered = all(0 < int(items[0]) < int(items[1]) for items in lists)
    return has_idle_zero or (
        are_ordered and min(len(later), len({items[0] for items in lists})) > 2
    )
