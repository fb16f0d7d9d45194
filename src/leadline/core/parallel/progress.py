"""Progress on long stages."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each job. Only a terminal gets a bar; logs stay clean."""
    if not sys.stdout.isatty():
        yield lambda: None
        return
    from rich.progress import MofNCompleteColumn, Progress

    # No refresh thread: workers are forked while the bar is up.
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, transient=True, auto_refresh=False, redirect_stderr=False) as bar:
        task = bar.add_task(f"  {title}", total=total)
        yield lambda: bar.update(task, advance=1, refresh=True)


def tracked(items: Iterable[Item], title: str, total: int) -> Iterator[Item]:
    with progress_bar(title, total) as advance:
        for item in items:
            yield item
            advance()
