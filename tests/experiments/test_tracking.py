import pytest
from click import unstyle
from experiments.driving import results_of
from scipy import stats

from leadline.api.history import AttemptHistory
from leadline.cli.history_view import history_lines
from leadline.experiments.attempt import Attempt, Score
from leadline.experiments.ledger import Ledger
from leadline.experiments.tracking import track

CV_SCORES = [0.70, 0.72, 0.74, 0.76, 0.78, 0.80, 0.82, 0.84]
PUBLIC = [0.68, 0.71, 0.71, 0.73, 0.75, 0.76, 0.80, 0.79]


def attempts_with(cv_scores, publics, **given):
    attempts = []
    for number, (cv_score, public) in enumerate(zip(cv_scores, publics, strict=True), 1):
        results, when = results_of([cv_score] * 2, **given), "2026-01-01T00:00:00+00:00"
        attempt = Attempt(
            *(f"a{number}", number, when, f"Idea \x1b[2J{number}", "main", results),
            *({"md5": str(number)}, None, [], [], {}, {}, ""),
        )
        attempt.commits = ["c"]
        attempt.scores = [Score(attempt.id, 1, when, "public", public, "s")] if public else []
        attempts.append(attempt)
    return attempts


def finals_of(tracking):
    return [attempt.number for attempt, _ in tracking.finals]


def test_tracking_and_the_two_finals():
    tracking = track(attempts_with([*CV_SCORES, 0.9], [*PUBLIC, None]))
    assert tracking.rank_correlation == pytest.approx(stats.spearmanr(CV_SCORES, PUBLIC).statistic)
    assert (tracking.verdict, finals_of(tracking), tracking.untried.number) == (
        "closely",
        [8, 7],
        9,
    )
    assert finals_of(track(attempts_with(CV_SCORES, PUBLIC, higher_is_better=False))) == [1, 2]
    assert track(attempts_with(CV_SCORES, PUBLIC[::-1])).verdict == "poorly"
    assert track(attempts_with(CV_SCORES, [0.7] * 8)).verdict == "too early to tell"


def test_repeated_files_and_other_folds_are_no_evidence():
    attempts = attempts_with(CV_SCORES[:6], PUBLIC[:6])
    attempts[0].results.basis["folds"] = "other"
    assert (len(track(attempts).attempts), track(attempts).left_out) == (5, 1)
    attempts[1].submission = attempts[2].submission
    assert track(attempts) is None


def test_the_plot_puts_each_attempt_in_its_place():
    history = AttemptHistory(Ledger(attempts_with(CV_SCORES, PUBLIC), 9), None)
    lines = [unstyle(line) for line in history_lines(history)]
    plot = [line[8:] for line in lines if "│" in line or "┤" in line]
    places = {c: (row, line.index(c)) for row, line in enumerate(plot) for c in line.split()}
    assert sorted(places, key=lambda mark: places[mark][1]) == list("12345678")
    assert (places["7"][0], places["1"][0]) == (0, len(plot) - 1)
    assert places["2"][0] == places["3"][0]
    assert "\x1b" not in "".join(lines)
    assert [final["number"] for final in history.as_json()["tracking"]["finals"]] == [8, 7]
