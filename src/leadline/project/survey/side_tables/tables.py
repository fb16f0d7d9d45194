"""A download's other tables, with train's and test's twins stacked."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.names import Names, plain
from leadline.data.reading.cells import loose
from leadline.data.reading.more_rows import convert_side_table
from leadline.features.relational.reading import stack_parts
from leadline.features.relational.time_columns import sampled
from leadline.project.survey.download import Download, stem

SPLIT_WORDS = re.compile(r"train(ing)?|test(ing)?|(?<![a-z])(val|valid|validation|part)(?![a-z])")


@dataclass(eq=False)
class OtherTable:
    title: str  # What its files' names share.
    files: list[str]  # Under data/raw.
    rows: pd.DataFrame
    all_titles: list[str]  # Those of the whole download.

    @property
    def path(self) -> Names:
        paths = [(layout.RAW / name).as_posix() for name in self.files]
        return paths if len(paths) > 1 else paths[0]

    @property
    def name(self) -> str:
        return " and ".join(self.files)

    def arguments(self, pairs: dict[str, str]) -> dict[str, Any]:
        """A step's `path` and `by`, as briefly as they can be written."""
        names = list(pairs)
        by = pairs if names != list(pairs.values()) else names[0] if len(names) == 1 else names
        return {"path": self.path, "by": by}

    @cached_property
    def sample(self) -> pd.DataFrame:
        return sampled(self.rows)

    def uniqueness(self, key: list[str], at_least: float = 0) -> float:
        """Distinct keys over distinct rows. Under `at_least`, the first rows' figure will do."""
        head = self.rows.head(len(self.sample))
        distinct = head.drop_duplicates()
        share = 1 - distinct.duplicated(key).mean()
        if share < at_least or len(head) == len(self.rows):
            return share
        distinct = self.rows if len(distinct) == len(head) else self.rows.drop_duplicates()
        return 1 - distinct.duplicated(key).mean()


def title_of(name: str) -> str:
    """`prevloans` for both trainprevloans.csv and testprevloans.csv."""
    return "_".join(re.findall(r"[^\W\d_]+", SPLIT_WORDS.sub("_", stem(name).lower())))


def gather_tables(download: Download, names: list[str], main: Tables) -> list[OtherTable]:
    own = set(map(plain, main.schema.columns)) - set(map(plain, main.schema.ids))
    targets = {plain(target.name) for target in main.schema.targets}
    twins: dict[tuple[str, frozenset[str]], list[str]] = {}
    for name in download.readable(names):
        columns = download.columns(name)
        holds_more_rows = (
            targets <= columns
            and own <= columns
            and len(columns) <= len(main.train.columns) + len(targets)
        )
        # Beside a file of labels, train.csv and test.csv may hold each id's history.
        title = title_of(name) or ("rows" if targets.isdisjoint(columns) else "")
        if title and not holds_more_rows:
            twins.setdefault((title, frozenset(map(loose, columns))), []).append(name)
    tables: list[OtherTable] = []
    for (title, _), files in twins.items():
        files.sort(key=lambda name: ("test" in Path(name).as_posix().lower(), name))
        try:
            parts = {
                n: convert_side_table(download.hand_over(layout.RAW / n), main.schema)
                for n in files
            }
            rows = stack_parts(parts)
        except UserError:
            continue  # It is listed as unused, and a join step will say what is wrong with it.
        while title in [table.title for table in tables]:
            title += "_more"
        tables.append(OtherTable(title, files, rows, [each for each, _ in twins]))
    return tables
