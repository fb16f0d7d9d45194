"""The largest input that is accepted. docs/input.md states the same figures."""

from collections.abc import Iterable
from pathlib import Path

from leadline.core.errors import UserError

GIB = 2**30
MAX_TABLE_BYTES = 8 * GIB
MAX_WORKBOOK_BYTES = 1 * GIB
MAX_DOWNLOAD_BYTES = 32 * GIB
MAX_FILES = 1_000
MAX_COLUMNS = 20_000
MAX_CLASSES = 1_000
MAX_LISTED_LABELS = 250


def check_size(place: Path | str, sizes: Iterable[int], limit: int) -> None:
    if sum(sizes) > limit:
        raise UserError(
            f"{place} holds more than {limit / GIB:g} GiB unpacked, which is leadline's limit. "
            "Use a part of it: fewer files, rows or columns."
        )
