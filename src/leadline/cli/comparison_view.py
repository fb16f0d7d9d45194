"""What `leadline compare` prints."""

import math
from collections.abc import Iterator

from click import style

from leadline.cli.columns import COLOURS, aligned, shortened, wrapped
from leadline.core.text import counted
from leadline.experiments.comparison import Comparison
from leadline.experiments.predictions import PredictionChanges
from leadline.experiments.significance import Finding, places_for
from leadline.experiments.snapshot import Snapshot

ADVICE = "Restore one of them, give it the other's data, validation and metric, and run it again."


def comparison_lines(found: Comparison) -> Iterator[str]:
    old, new = found.old, found.new
    title = new.results.heading if old.results.heading == new.results.heading else "CV score"
    rows = [
        ["", title, "public", "private", "submitted", ""],
        side_row(old, new),
        side_row(new, old),
    ]
    heading, *lines = (line.rstrip() for line in aligned(rows))
    yield from (style(heading, bold=True), *lines, "")
    if found.finding:
        yield from finding_lines(found, found.finding)
    else:
        yield style(f"Not comparable: {found.obstacle}.", fg=COLOURS["not comparable"], bold=True)
        yield wrapped(ADVICE, "  ")
    yield from ("", style("What changed", bold=True))
    unchanged = "Nothing in params, code or data." if old.params and new.params else "Unknown."
    yield from (wrapped(line, "  ") for line in list(map(str, found.changes)) or [unchanged])
    if found.predictions:
        yield from ("", style("Test predictions", bold=True))
        yield from (wrapped(line, "  ") for line in prediction_lines(found.predictions))
    if found.leaderboard_noise:
        yield from ("", style("Leaderboard", bold=True))
        yield from (
            wrapped(line, "  ") for line in leaderboard_lines(found, found.leaderboard_noise)
        )
    for remark in found.remarks:
        yield from ("", wrapped(remark))


def side_row(side: Snapshot, other: Snapshot) -> list[str]:
    boards, results = side.attempt.leaderboard if side.attempt else {}, side.results
    metric = "" if results.heading == other.results.heading else f" {results.metric}"
    return [
        shortened(side.name, 30),
        results.with_error + metric,
        *(str(boards.get(board, "")) for board in ("public", "private")),
        results.submitted,
        shortened(side.attempt.subject, 40) if side.attempt else "",
    ]


def finding_lines(found: Comparison, finding: Finding) -> Iterator[str]:
    difference, interval = finding.figures(found.new.results)
    old, new = found.old.name, found.new.name
    if finding.verdict == "within noise":
        sentence = f"Within noise: validation cannot tell {new} from {old}."
    else:
        verb = "beats" if finding.verdict == "better" else "loses to"
        sentence = f"{finding.verdict.capitalize()}: {new} {verb} {old}, beyond noise."
    yield style(sentence, fg=COLOURS[finding.verdict], bold=True)
    if not finding.wins + finding.losses:
        yield f"  They score the same{' in every fold' if finding.ties > 1 else ''}."
        return
    p_value = f"p = {finding.p_value:.2g}" if finding.p_value >= 0.001 else "p < 0.001"
    yield wrapped(f"Difference {difference}, {interval}, {p_value}", "  ")
    if finding.wins + finding.ties + finding.losses > 1:
        ahead = counted(finding.wins, "fold")
        yield f"  Ahead in {ahead}, level in {finding.ties}, behind in {finding.losses}"
    yield style(wrapped(finding.method.capitalize(), "  "), dim=True)


def prediction_lines(changes: PredictionChanges) -> Iterator[str]:
    if not changes.changed:
        yield f"All {changes.rows:,} rows are the same, so the leaderboard's scores will be too."
        return
    percent = 100 * changes.changed / changes.rows
    yield f"{changes.changed:,} of {changes.rows:,} rows changed ({percent:.3g}%)"
    for switch in changes.switches:
        rows = counted(switch["rows"], "row")
        yield f"{switch['column']}: {switch['old']} → {switch['new']} in {rows}"
    if shift := changes.shift:
        alike = "" if shift.correlation is None else f"; correlation {shift.correlation:.5f}"
        yield f"By {amount(shift.mean)} on average and {amount(shift.largest)} at most{alike}"
    which = "Moved most" if shift else "Ids" if changes.changed == len(changes.ids) else "First ids"
    yield f"{which}: {', '.join(changes.ids)}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def leaderboard_lines(found: Comparison, noise: float) -> Iterator[str]:
    results, on_a_fifth = found.new.results, noise * math.sqrt(5)
    places = places_for(results, noise)
    yield (
        f"Chance alone gives a gap of up to ±{noise:,.{places}f} on all {results.test_rows:,} test "
        f"rows, and ±{on_a_fifth:,.{places}f} on a fifth of them"
    )
    old, new = (side.attempt.leaderboard if side.attempt else {} for side in (found.old, found.new))
    for board in sorted(old.keys() & new.keys(), reverse=True):
        gap = new[board] - old[board]
        if abs(gap) <= noise:
            size = "within chance"
        elif abs(gap) > on_a_fifth:
            size = "more than chance"
        else:
            size = f"more than chance if that board has over {(noise / gap) ** 2:.0%} of the rows"
        yield f"The {board} gap of {gap:+,.{places}f} is {size}"
