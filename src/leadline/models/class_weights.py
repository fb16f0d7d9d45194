"""Matching the keys of a `class_weight` argument to the target's classes."""

from collections.abc import Sequence
from typing import Any

from leadline.core.errors import UserError, suggest
from leadline.core.names import plain


def label_key(label: object) -> float | str:
    """The same for 1, 1.0 and true, since YAML and a table may spell a label differently."""
    text = plain(str(label))
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text


def weights_by_code(
    weights: dict[Any, float] | list[float], names: Sequence[str]
) -> dict[int, float]:
    """By position in `names`. Where no label is a number, a number can only mean that position."""
    if isinstance(weights, list):
        if len(weights) != len(names):
            raise UserError(f"there are {len(names)} classes. Give as many class weights.")
        return dict(enumerate(weights))
    codes = {label_key(name): code for code, name in enumerate(names)}
    if all(isinstance(key, str) for key in codes):
        codes |= {code: code for code in range(len(names))}
    by_code = {}
    for label, weight in weights.items():
        code = names.index(label) if label in names else codes.get(label_key(label))
        if code is None:
            raise UserError(
                f"class_weight has the key '{label}', which is no label of the target. "
                + suggest(label, names)
            )
        by_code[code] = weight
    return by_code
