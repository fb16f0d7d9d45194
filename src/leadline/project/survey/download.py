"""A download's tables, each read at most once."""

import filecmp
import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from leadline.core import layout
from leadline.core.errors import UserError, suggest
from leadline.core.names import plain
from leadline.data.reading.cells import Cells
from leadline.data.reading.formats import read_cells
from leadline.data.reading.header import is_saved_index, name_words

# Of copies of one table, the first format here is read.
PREFERRED = [".csv", ".tsv", ".parquet"]
# More files than this for one role are records of their own, such as a file for each signal.
MAX_CANDIDATES = 30


@dataclass
class Download:
    """Files go by their path under data/raw."""

    source: Path
    raw: Path
    names: list[str]
    encoding: str | None = None
    # Where the user has said so. In other files the first rows decide.
    has_header: dict[str, bool] = field(default_factory=dict)
    read_so_far: dict[str, Cells] = field(default_factory=dict)

    def cells(self, name: str) -> Cells:
        if name not in self.read_so_far:
            try:
                cells = read_cells(self.raw / name, self.encoding, self.has_header.get(name))
            except UserError as error:
                # The workspace is removed on failure, so the message names the user's own file.
                raise UserError(str(error).replace(str(self.raw), str(self.source))) from error
            self.read_so_far[name] = replace(cells, path=self.source / name)
        return self.read_so_far[name]

    def hand_over(self, path: Path) -> Cells:
        """Cells for ingestion, which uses them up. `path` is as params.yaml gives it."""
        name = path.relative_to(layout.RAW).as_posix()
        cells = self.cells(name)
        del self.read_so_far[name]
        return cells

    def readable(self, names: list[str]) -> list[str]:
        """Those that are tables. A download also holds descriptions and other prose."""
        if len(names) > MAX_CANDIDATES:
            return []
        tables = []
        for name in names:
            try:
                if self.cells(name).columns:
                    tables.append(name)
            except UserError:
                continue
        return tables

    def columns(self, name: str) -> set[str]:
        return {plain(column) for column in self.cells(name).columns if not is_saved_index(column)}

    def named(self, given: str, option: str) -> list[str]:
        """The files that an option names: by their path in the download, or as the shell sees it.

        A folder or a pattern with `*` names the parts of a table.
        """
        path, outside = Path(given).as_posix(), Path(given).resolve()
        exact = [n for n in self.names if n == path or (self.source / n).resolve() == outside]
        parts = [
            name
            for name in self.distinct()
            if fnmatchcase(name, path)
            or outside in (self.source / name).resolve().parents
            or Path(path) in Path(name).parents
        ]
        alike = [name for name in self.names if Path(name).name == Path(given).name]
        found = exact[:1] or (parts if option != "--sample" else [])
        if not found and len(alike) != 1:
            raise UserError(
                f"{option} is '{given}', but {self.source} has no such table. "
                + suggest(given, self.names)
            )
        return in_order(found or alike)

    def distinct(self) -> list[str]:
        """The names, without copies such as train.csv.zip beside train.csv."""

        def preference(name: str) -> tuple[int, int]:
            ending = Path(name).suffix.lower()
            return [*PREFERRED, ending].index(ending), len(name)

        kept: dict[tuple[Path, str], str] = {}
        by_size: dict[int, list[Path]] = {}
        for name in sorted(self.names, key=preference):
            # The same files often lie both in a zip and beside it.
            file = self.raw / name
            alike = by_size.setdefault(file.stat().st_size, [])
            if not any(filecmp.cmp(file, other, shallow=False) for other in alike[:3]):
                kept.setdefault((file.parent, stem(name).lower()), name)
                alike.append(file)
        return sorted(kept.values())


def stem(name: str) -> str:
    packed = Path(name).suffix.lower() in (".zip", ".gz", ".bz2", ".xz")
    path = Path(Path(name).stem if packed else name)
    return path.name if path.suffix in (".train", ".test") else path.stem


def in_order(names: list[str]) -> list[str]:
    """part_2 comes before part_10."""
    return sorted(names, key=lambda name: (len(name), name))


def differ_only_in_digits(names: list[str]) -> bool:
    return len({re.sub(r"\d+", "", name) for name in names}) == 1


def file_words(name: str) -> list[str]:
    return name_words(f"{Path(name).parent} {stem(name)}")
