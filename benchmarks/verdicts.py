"""How often `compare` calls equally good models different, and how often it finds a real gain.

    python benchmarks/verdicts.py [TRIALS]

Each trial draws a new table, cross-validates two models that each see one of two noisy readings
of a signal, and gives their predictions to the real jackknife and test. Equal noise makes them
equally good.
"""

import sys
from dataclasses import dataclass

import numpy as np

from leadline.ensemble.uncertainty import Jackknife, standard_error
from leadline.experiments.results import Results
from leadline.experiments.significance import leaderboard_noise, paired_test
from leadline.validation.folds import NEVER_SCORED, Folds

ROWS, TEST_ROWS, GROUP_SIZE = 900, 400, 10
NOISE = 0.8


@dataclass
class Design:
    folds: int  # 1 is a holdout of a quarter.
    repeats: int = 1
    grouped: bool = False
    metric: str = "accuracy"
    in_time: bool = False
    unstable: bool = False  # Nearest neighbours in place of a line.


DESIGNS = {
    "5 folds": Design(5),
    "10 folds, 3 repeats": Design(10, 3),
    "3 folds": Design(3),
    "5 folds, nearest neighbour": Design(5, unstable=True),
    "10 folds, 3 repeats, nearest neighbour": Design(10, 3, unstable=True),
    "5 folds of groups": Design(5, grouped=True),
    "5 folds, RMSE": Design(5, metric="rmse"),
    "5 folds in time, RMSE": Design(5, metric="rmse", in_time=True),
    "5 folds in time, in streaks": Design(5, grouped=True, in_time=True),
    "10 holdouts": Design(1, 10),
    "10 holdouts, nearest neighbour": Design(1, 10, unstable=True),
    "1 holdout": Design(1),
    "1 holdout, nearest neighbour": Design(1, unstable=True),
}


def draw(random, rows, design, noises):
    """Labels, and each model's feature. A group's rows share most of their luck."""

    def normal():
        shared = random.normal(size=rows // GROUP_SIZE).repeat(GROUP_SIZE)
        own = random.normal(size=rows)
        return 0.9 * shared + 0.436 * own if design.grouped else own

    signal = normal()
    labels = signal + 0.5 * normal()
    labels = np.sign(labels) if design.metric == "accuracy" else labels
    return labels, [signal + noise * normal() for noise in noises]


def make_folds(random, design):
    rows = np.arange(ROWS)
    if design.in_time:
        return Folds((rows * (design.folds + 1) // ROWS - 1)[None], times=rows)
    groups = rows // GROUP_SIZE if design.grouped else rows
    orders = np.array([random.permutation(groups[-1] + 1)[groups] for _ in range(design.repeats)])
    assignment = (
        orders % design.folds if design.folds > 1 else np.where(orders % 4, NEVER_SCORED, 0)
    )
    return Folds(assignment, groups if design.grouped else None)


def predict(design, x, y, new):
    if design.unstable:
        order = np.argsort(x)
        return y[order][np.searchsorted((x[order][1:] + x[order][:-1]) / 2, new)]
    centred = x - x.mean()
    line = y.mean() + (new - x.mean()) * (centred @ y) / (centred @ centred)
    return np.sign(line) if design.metric == "accuracy" else line


def score(design, y, answers):
    if design.metric == "accuracy":
        return np.count_nonzero(y == answers) / len(y)
    return float((y - answers) @ (y - answers) / len(y)) ** 0.5


def cross_validate(design, x, y, jackknife):
    folds = jackknife.folds
    splits = [(folds.training_rows(split), folds.scored_rows(split)) for split in folds.splits]
    answers = np.concatenate([predict(design, x[fit], y[fit], x[held]) for fit, held in splits])
    truth = y[folds.oof_rows]

    def score_at(positions):
        return score(design, truth[positions], answers[positions])

    scores = list(map(score_at, jackknife.splits))
    influences = jackknife.influences(score_at, scores)
    return Results(
        metric=design.metric,
        higher_is_better=design.metric == "accuracy",
        score=float(np.mean(scores)),
        error=standard_error(influences),
        submitted="model",
        kept=[],
        basis={},
        test_rows=TEST_ROWS,
        grouped=design.grouped,
        repeats=design.repeats,
        training_rows=[len(fit) for fit, _ in splits],
        scored_rows=[len(held) for _, held in splits],
        scores=scores,
        blocks=jackknife.describe(),
        influences=influences.tolist(),
    )


def simulate(design, noise, trials, seed=0):
    """Shares of trials, for a new model with this noise against an old one with NOISE."""
    random, outcomes = np.random.default_rng(seed), []
    # The rows are drawn afresh in every trial, so the folds need not be.
    jackknife = Jackknife.of(make_folds(random, design))
    for _ in range(trials):
        y, features = draw(random, ROWS, design, [NOISE, noise])
        old, new = (cross_validate(design, x, y, jackknife) for x in features)
        finding = paired_test(old, new)
        y_test, tests = draw(random, TEST_ROWS, design, [NOISE, noise])
        before, after = (predict(design, x, y, t) for x, t in zip(features, tests, strict=True))
        gap = score(design, y_test, after) - score(design, y_test, before)
        chance = leaderboard_noise(finding, new, int(np.sum(before != after)))
        outcomes.append(
            [finding.verdict == "better", finding.verdict == "worse", abs(gap) > chance, gap]
        )
    return dict(
        zip(["better", "worse", "beyond chance", "gain"], np.mean(outcomes, axis=0), strict=True)
    )


def main(trials=2000):
    print(
        "| Validation | Equal, called different | Gap beyond chance | Gain | Found | Gain | Found |"
    )
    print("|---|---|---|---|---|---|---|")
    for name, design in DESIGNS.items():
        equal = simulate(design, NOISE, trials)
        cells = [f"{equal['better'] + equal['worse']:.1%}", f"{equal['beyond chance']:.1%}"]
        for noise in (0.5, 0.1):
            real = simulate(design, noise, trials // 4)
            cells += [f"{real['gain']:+.3f}", f"{real['better']:.0%}"]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
