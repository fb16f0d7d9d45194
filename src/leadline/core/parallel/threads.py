"""Threads, for NumPy's work on independent pieces of an array."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Piece = TypeVar("Piece")
Output = TypeVar("Output")


def in_threads(
    function: Callable[[Piece], Output], pieces: Iterable[Piece], threads: int
) -> list[Output]:
    if threads == 1:
        return list(map(function, pieces))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, pieces))


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
