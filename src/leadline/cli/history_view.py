"""What `leadline history` prints."""

from collections.abc import Iterator
from datetime import datetime

from click import style

from leadline.api.history import AttemptHistory
from leadline.cli.columns import (
    COLOURS,
    aligned,
    screen_width,
    shortened,
    width_of,
    wrapped,
)
from leadline.cli.scatter import scatter
from leadline.experiments.attempt import Attempt
from leadline.experiments.ledger import Ledger
from leadline.experiments.significance import places_for
from leadline.experiments.tracking import MIN_SCORES, Tracking, merit, public, track

MAX_CHANGES = 3
MIN_MESSAGE_WIDTH = 36
TRACKS = {
    "closely": "Validation tracks the leaderboard closely.",
    "loosely": "Validation tracks the leaderboard, but loosely.",
    "poorly": "Validation does not track the leaderboard. Either it leaks or splits the rows "
    "unlike the test set, or these attempts differ by less than the leaderboard's noise.",
    "too early to tell": "It is too early to tell whether validation tracks the leaderboard.",
}


def history_lines(history: AttemptHistory) -> Iterator[str]:
    ledger = history.ledger
    if not ledger.attempts:
        yield f"No attempts yet. {ledger.choices()}"
        return
    yield from table(ledger, history.base)
    if tracking := track(ledger.attempts):
        yield from tracking_lines(tracking, ledger)
    else:
        yield ""
        yield wrapped(
            f"Once {MIN_SCORES} different submissions on the same folds have a score, from "
            "`leadline score`, this shows how well validation tracks the leaderboard."
        )


def table(ledger: Ledger, base: Attempt | None) -> Iterator[str]:
    attempts = ledger.attempts
    latest = attempts[-1].results
    best = max((a for a in attempts if not a.results.obstacle(latest)), key=merit)
    one_metric = len({attempt.results.heading for attempt in attempts}) == 1
    one_branch = len({attempt.branch for attempt in attempts}) == 1
    rows = [["#", "when", "branch", "metric", "CV score", "change", "", "public", "private"]]
    for attempt in attempts:
        boards, results = attempt.leaderboard, attempt.results
        rows.append(
            [
                ("> " if attempt is base else "") + ledger.label(attempt),
                f"{datetime.fromisoformat(attempt.recorded).astimezone():%b %d %H:%M}",
                "" if one_branch else shortened(attempt.branch or "(none)", 16),
                "" if one_metric else shortened(results.metric, 20),
                style(results.with_error, bold=True) + "*"
                if attempt is best
                else results.with_error + " ",
                *against_previous(attempt),
                *(str(boards.get(board, "")) for board in ("public", "private")),
            ]
        )
    heading, *lines = aligned(rows, right={0, 4, 5})
    # On a narrow screen the message goes under its row.
    is_beside = screen_width() - width_of(heading) - 2 >= MIN_MESSAGE_WIDTH
    indent = " " * (2 + (width_of(heading) if is_beside else max(width_of(row[0]) for row in rows)))
    room = max(screen_width() - len(indent), MIN_MESSAGE_WIDTH)
    yield style(heading + "  what" if is_beside else heading.rstrip(), bold=True)
    for before, attempt, line in zip([None, *attempts], attempts, lines, strict=False):
        subject = shortened(attempt.subject, room)
        yield f"{line}  {subject}" if is_beside else f"{line.rstrip()}\n{indent}{subject}"
        for change in change_lines(attempt, before, ledger):
            yield indent + style(shortened(f"  {change}", room), dim=True)
    yield ""
    yield style(f"{latest.heading}.  * best CV score  > the workspace builds on it", dim=True)


def against_previous(attempt: Attempt) -> tuple[str, str]:
    if not attempt.previous:
        return "", ""
    difference, verdict = attempt.previous["difference"], attempt.previous["verdict"]
    if difference == 0:
        return "", "same"
    figure = "" if difference is None else f"{difference:+,.{attempt.results.places}f}"
    return figure, style(verdict, fg=COLOURS.get(verdict))


def change_lines(attempt: Attempt, before: Attempt | None, ledger: Ledger) -> list[str]:
    if not attempt.previous:
        return []
    parent = ledger.by_id.get(attempt.previous["id"])
    label = ledger.label(parent) if parent else attempt.previous["number"]
    lines = list(attempt.changes) or ["no change"]
    if len(lines) > MAX_CHANGES + 1:
        command = f"leadline compare {label} {ledger.label(attempt)}"
        lines[MAX_CHANGES:] = [f"and {len(lines) - MAX_CHANGES} more: {command}"]
    return lines if parent is before else [f"built on {label}", *lines]


def tracking_lines(tracking: Tracking, ledger: Ledger) -> Iterator[str]:
    finals = [attempt for attempt, _ in tracking.finals]
    order = [*finals, *(a for a in reversed(tracking.attempts) if a not in finals)]
    points = [(attempt.results.score, public(attempt), ledger.label(attempt)) for attempt in order]
    cv_scores = [x for x, _, _ in points]
    places = places_for(finals[0].results, max(cv_scores) - min(cv_scores))
    yield ""
    yield from scatter(points, places, bold=set(map(ledger.label, finals)))
    yield ""
    yield style(wrapped(TRACKS[tracking.verdict]), bold=True)
    if tracking.rank_correlation is not None:
        yield wrapped(
            f"Rank correlation {tracking.rank_correlation:.2f} (95% interval {tracking.low:.2f} to "
            f"{tracking.high:.2f}) over {len(tracking.attempts)} submissions.",
            "  ",
        )
    side = "above" if tracking.offset > 0 else "below"
    yield f"  Public scores average {abs(tracking.offset):,.{places}f} {side} their CV scores."
    if tracking.left_out:
        yield f"  Left out: {tracking.left_out} with other folds, labels or metric."
    yield ""
    yield style("Suggested final submissions", bold=True)
    for attempt, reason in tracking.finals:
        figures = f"CV score {attempt.results.score:,.{places}f}, public {public(attempt)}"
        yield wrapped(
            f"Attempt {ledger.label(attempt)}, {reason} ({figures}): {attempt.subject}", "  "
        )
    if tracking.untried:
        untried = ledger.label(tracking.untried)
        yield f"  Attempt {untried} has a better CV score, but no public score yet."
