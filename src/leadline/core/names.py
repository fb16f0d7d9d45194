"""Finding columns by the names that users type."""

from collections.abc import Collection

from leadline.core.errors import UserError, suggest

Names = str | list[str]


def as_list(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or [])


def plain(name: str) -> str:
    """A name without its letter case and stray spaces."""
    return " ".join(name.split()).casefold()


def match_column(name: str, columns: Collection[str]) -> str | None:
    """The column of this name, or else the only one that differs just in case or spaces."""
    if name in columns:
        return name
    alike = [column for column in columns if plain(column) == plain(name)]
    return alike[0] if len(alike) == 1 else None


def find_column(name: str, columns: Collection[str], setting: str, table: object) -> str:
    """The column that a setting names, or an error that names the nearest one."""
    if (column := match_column(name, columns)) is None:
        raise UserError(
            f"params.yaml sets {setting} to '{name}', but {table} has no such column. "
            + suggest(name, columns)
        )
    return column
