"""Whether the difference between two scores is more than noise."""

import math
import statistics
from dataclasses import dataclass
from typing import Literal

from leadline.experiments.results import Results

LEVEL = 0.95
NORMAL_REACH = statistics.NormalDist().inv_cdf((1 + LEVEL) / 2)
# A lone holdout's error comes from ten slices of its rows.
HOLDOUT_FREEDOM = 9

Verdict = Literal["better", "worse", "within noise"]


@dataclass
class Finding:
    verdict: Verdict  # Of the new against the old.
    difference: float  # New minus old, in the metric's own direction.
    low: float
    high: float
    p_value: float
    method: str
    wins: int
    ties: int
    losses: int
    # How far chance moves the difference on one row. It shrinks as 1/sqrt(rows).
    chance_per_row: float

    def figures(self, results: Results) -> tuple[str, str]:
        """The difference and its interval."""
        places = places_for(results, self.high - self.difference)
        low, high = f"{self.low:+,.{places}f}", f"{self.high:+,.{places}f}"
        return f"{self.difference:+,.{places}f}", f"{LEVEL:.0%} interval {low} to {high}"


def places_for(results: Results, reach: float) -> int:
    """Paired differences can be far finer than either score's error."""
    needed = 1 - math.floor(math.log10(reach)) if reach > 1e-9 else 0
    return max(results.places, needed)


def judge(old: Results, new: Results) -> Finding:
    """The two must be comparable: see `Results.obstacle`."""
    from scipy.special import stdtr, stdtrit

    pairs = zip(old.scores, new.scores, strict=True)
    gaps = [b - a for a, b in pairs if a is not None and b is not None]
    fold_rows = statistics.fmean(new.scored_rows)
    if len(gaps) > 1:
        difference, spread, freedom = statistics.fmean(gaps), statistics.stdev(gaps), len(gaps) - 1
        if spread <= 1e-3 * abs(difference):
            # A metric that counts rows can move by the same step in every fold, by chance.
            spread = max(spread, min(abs(difference), 1 / fold_rows))
        # Nadeau and Bengio's correction, for training rows that folds share. Beyond it, only folds
        # that score other rows count: with repeats, unstable models would seem to differ too often.
        overlap = fold_rows / statistics.fmean(new.training_rows)
        independent = len(gaps) if new.repeats == 1 else min(len(gaps), 1 + 1 / overlap)
        error = spread * math.sqrt(1 / independent + overlap)
        method = f"corrected resampled t-test on {splits_of(new, len(gaps))}"
    else:
        difference, freedom = new.score - old.score, HOLDOUT_FREEDOM
        error = spread = math.hypot(old.error, new.error)
        method = "unpaired t-test, as one holdout gives no pairs; it misses small gains"
    # Rounding can leave -0.0 or 1e-17 of two equal scores.
    difference = round(difference, 12) + 0.0
    quantile = float(stdtrit(freedom, (1 + LEVEL) / 2))
    p_value = 2 * float(stdtr(freedom, -abs(difference) / error)) if error else 1.0
    verdict: Verdict = "within noise"
    if p_value < 1 - LEVEL:
        verdict = "better" if difference * new.sign > 0 else "worse"
    wins, ties = sum(gap * new.sign > 0 for gap in gaps), gaps.count(0)
    return Finding(
        verdict,
        difference,
        difference - quantile * error,
        difference + quantile * error,
        p_value,
        method,
        wins,
        ties,
        len(gaps) - wins - ties,
        quantile * spread * math.sqrt(fold_rows),
    )


def splits_of(results: Results, count: int) -> str:
    kind = "holdouts" if len(results.scores) == results.repeats else "folds"
    repeats = f" in {results.repeats} repeats" * (kind == "folds" and results.repeats > 1)
    return f"{count} {kind}{' of whole groups' * results.grouped}{repeats}"


def leaderboard_noise(finding: Finding, results: Results, changed_rows: int | None) -> float:
    """How far apart chance puts the two scores on all the test rows, 19 times in 20."""
    by_folds = finding.chance_per_row / math.sqrt(results.test_rows)
    if changed_rows == 0:
        return 0.0
    if changed_rows is None or results.metric != "accuracy":
        return by_folds
    # Each changed answer is a coin toss between the two, unless a group's fall together.
    by_tosses = min(NORMAL_REACH * math.sqrt(changed_rows), changed_rows) / results.test_rows
    return max(by_tosses, by_folds) if results.grouped else by_tosses


def one_line(old: Results, new: Results, old_name: str) -> str:
    if obstacle := old.obstacle(new):
        return f"Not comparable with {old_name}: {obstacle}."
    finding = judge(old, new)
    if not finding.wins + finding.losses:
        return f"The same score as {old_name}{', in every fold' * (finding.ties > 1)}."
    difference, interval = finding.figures(new)
    link = "of" if finding.verdict == "within noise" else "than"
    return (
        f"{finding.verdict.capitalize()} {link} {old_name}: {difference} {new.metric} ({interval})."
    )


paired_test = judge
