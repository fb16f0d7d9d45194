"""Aligned text for the terminal. Rich's tables would take a second over 500 attempts."""

import shutil
import textwrap
from collections.abc import Collection

import click
from rich.cells import cell_len, set_cell_size

from leadline.experiments.attempt import printable

COLOURS = {"better": "green", "worse": "red", "within noise": "yellow", "not comparable": "magenta"}
MAX_PROSE_WIDTH = 100


def screen_width() -> int:
    return shutil.get_terminal_size((120, 24)).columns


def width_of(text: str) -> int:
    return cell_len(click.unstyle(text))


def shortened(text: str, width: int) -> str:
    text = printable(text)
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def aligned(rows: list[list[str]], right: Collection[int] = ()) -> list[str]:
    """Lines of equal width. A column that is empty below its heading is left out."""
    sizes = [list(map(width_of, row)) for row in rows]
    widths = {
        i: max(column) for i, column in enumerate(zip(*sizes, strict=True)) if any(column[1:])
    }
    lines = []
    for row, size in zip(rows, sizes, strict=True):
        gaps = {i: " " * (width - size[i]) for i, width in widths.items()}
        lines.append(
            "  ".join(gaps[i] + row[i] if i in right else row[i] + gaps[i] for i in widths)
        )
    return lines


def wrapped(text: str, indent: str = "") -> str:
    width = min(screen_width(), MAX_PROSE_WIDTH)
    hanging = f"{indent}  " if indent else ""
    return textwrap.fill(
        printable(text),
        width,
        initial_indent=indent,
        subsequent_indent=hanging,
        break_on_hyphens=False,
        break_long_words=False,
    )
