"""The line that ends a run: how its result compares with the last recorded attempt."""


def line() -> str | None:
    return None
