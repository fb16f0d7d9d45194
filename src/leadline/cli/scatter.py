"""A scatter plot in text, whose marks are short labels."""

import click

WIDTH, HEIGHT = 56, 12
MAX_LABELS = 30


def scatter(points: list[tuple[float, float, str]], places: int, bold: set[str]) -> list[str]:
    """A label starts at its point, or is a dot where it has no room. Bold ones cover dots."""
    xs, ys, _ = zip(*points, strict=True)
    grid = [[" "] * (WIDTH + max(len(label) for *_, label in points) + 1) for _ in range(HEIGHT)]
    cells = [
        (HEIGHT - 1 - step(y, ys, HEIGHT), step(x, xs, WIDTH), label) for x, y, label in points
    ]
    for row, column, _ in cells:
        grid[row][column] = "·"
    for row, column, label in cells:
        line, end = grid[row], column + len(label)
        covered = "".join(line[max(column - 1, 0) : end + 1]).replace(" ", "")
        has_room = covered == "·" and len(points) <= MAX_LABELS
        if has_room or (label in bold and set(covered) == {"·"}):
            line[column:end] = [
                click.style(c, fg="green", bold=True) if label in bold else c for c in label
            ]
    ticks = {0: f"{max(ys):,.{places}f}", HEIGHT - 1: f"{min(ys):,.{places}f}"}
    margin = max(map(len, ticks.values()))
    lines = [
        f"{ticks.get(row, ''):>{margin}} {'┤' if row in ticks else '│'} {''.join(line)}".rstrip()
        for row, line in enumerate(grid)
    ]
    left, right = f"{min(xs):,.{places}f}", f"{max(xs):,.{places}f}"
    return [
        f"{'public':>{margin}}",
        *lines,
        f"{'':{margin}} └─┬{'─' * (WIDTH - 2)}┬─",
        f"{'':{margin}}   {left}{'CV score':^{WIDTH - len(left) - len(right)}}{right}",
    ]


def step(value: float, values: tuple[float, ...], steps: int) -> int:
    low, high = min(values), max(values)
    return round((value - low) / (high - low) * (steps - 1)) if high > low else steps // 2
