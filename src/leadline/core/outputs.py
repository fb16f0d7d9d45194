"""Files that a command is told to write."""

from pathlib import Path

from leadline.core import layout
from leadline.core.errors import UserError


def refuse_to_replace_input(out: Path, *given: Path) -> None:
    if any(out.is_relative_to(own.resolve()) for own in (*given, layout.RAW, layout.PARAMS)):
        raise UserError(f"Writing {out} would replace or change the input. Choose another --out.")
