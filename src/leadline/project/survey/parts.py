"""Files that are parts of one table, as train_1.csv and train_2.csv are."""

import pandas as pd

from leadline.data.reading.formats import text_frame
from leadline.project.survey.download import Download, file_words, in_order

# Files that share more of their rows are versions or samples of one table, not its parts.
MAX_SHARED = 0.2
COMPARED_COLUMNS = 4
NOT_PARTS = {"v", "version", "old", "new", "fold", "sample", "small", "original", "extra"}


def find_parts(download: Download, names: list[str], rows: int | None) -> dict[str, list[str]]:
    """Each table's files, under the first one's name. `rows` is its length, if known."""
    alike: dict[frozenset[str], list[str]] = {}
    for name in in_order(names):
        columns = frozenset(download.columns(name))
        if not download.cells(name).has_header:
            columns = next((known for known in alike if len(known) == len(columns)), columns)
        alike.setdefault(columns, []).append(name)
    tables = {}
    for group in alike.values():
        is_whole = any(download.cells(name).rows == rows for name in group)
        if len(group) > 1 and not is_whole and are_parts(download, group):
            tables[group[0]] = group
        else:
            tables |= {name: [name] for name in group}
    return tables


def are_parts(download: Download, names: list[str]) -> bool:
    words = [file_words(name) for name in names]
    # Beside a plain train.csv, train_more.csv is something else.
    is_plain = not any(map(str.isdigit, names[0])) and all(
        set(words[0]) < set(each) for each in words[1:]
    )
    if is_plain or any(NOT_PARTS.intersection(each) for each in words):
        return False
    frames = [
        text_frame(cells, list(cells.columns)[:COMPARED_COLUMNS]).drop_duplicates()
        for cells in map(download.cells, names)
    ]
    # Columns with few values cannot tell rows apart, and then the names must do.
    if 2 * len(frames[0]) < download.cells(names[0]).rows:
        return len(set(map(tuple, words))) == 1
    shared = pd.concat([frame.set_axis(frames[0].columns, axis=1) for frame in frames]).duplicated()
    return bool(shared.sum() <= MAX_SHARED * min(map(len, frames)))
