"""Whether the difference between two scores is more than noise."""

import math
import statistics
from dataclasses import dataclass
from typing import Literal, NamedTuple

from leadline.core.text import decimal_places
from leadline.experiments.results import Results

LEVEL = 0.95
NORMAL_REACH = statistics.NormalDist().inv_cdf((1 + LEVEL) / 2)
# In the first release, a lone holdout's error came from ten slices of its rows.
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


class Noise(NamedTuple):
    """Of the difference between two CV scores."""

    error: float
    freedom: int
    per_row: float  # The deviation that one row would give.
    method: str


def places_for(results: Results, reach: float) -> int:
    """Paired differences can be far finer than either score's error."""
    return max(results.places, decimal_places(reach, 2)) if reach > 1e-9 else results.places


def paired_test(old: Results, new: Results) -> Finding:
    """The two must be comparable: see `Results.obstacle`."""
    from scipy.special import stdtr, stdtrit

    pairs = zip(old.scores, new.scores, strict=True)
    gaps = [b - a for a, b in pairs if a is not None and b is not None]
    # Rounding can leave -0.0 or 1e-17 of two equal scores.
    difference = round(statistics.fmean(gaps) if gaps else new.score - old.score, 12) + 0.0
    error, freedom, per_row, method = noise_of_rows(old, new) or noise_of_folds(old, new, gaps)
    if error <= 1e-3 * abs(difference):
        # A metric that counts rows can move by the same step in each of a few blocks, by chance.
        error = max(error, min(abs(difference), 1 / statistics.fmean(new.scored_rows)))
    # Nor is a difference in the last stored place any proof.
    error = max(error, 0.01 if abs(new.score) >= 100 else min(1e-5 * abs(new.score), 1e-6))
    quantile = float(stdtrit(freedom, (1 + LEVEL) / 2))
    p_value = 2 * float(stdtr(freedom, -abs(difference) / error)) if error else 1.0
    verdict: Verdict = "within noise"
    if p_value < 1 - LEVEL:
        verdict = "better" if difference * new.sign > 0 else "worse"
    wins, ties = sum(gap * new.sign > 0 for gap in gaps), gaps.count(0)
    low, high = difference - quantile * error, difference + quantile * error
    losses = len(gaps) - wins - ties
    return Finding(
        verdict, difference, low, high, p_value, method, wins, ties, losses, quantile * per_row
    )


def noise_of_rows(old: Results, new: Results) -> Noise | None:
    """From the two runs' influences on the same blocks of rows, where both have those."""
    if not (old.influences and new.influences and new.blocks and old.blocks == new.blocks):
        return None
    count, rows, unit = len(new.influences), new.blocks["rows"], new.blocks["unit"]
    if count < 2:
        return None
    error = math.dist(old.influences, new.influences) * math.sqrt(count / (count - 1))
    whole = "" if unit == "rows" else f" of whole {unit}"
    return Noise(
        # Scored rows also train the models that score other rows, so their errors go together.
        # At worst, as with a nearest neighbour, that adds this share of the variance again.
        error * math.sqrt(1 + new.blocks["overlap"]),
        count - 1,
        error * math.sqrt(rows),
        f"paired t-test on {rows:,} out-of-fold rows, in {count} blocks{whole}",
    )


def noise_of_folds(old: Results, new: Results, gaps: list[float]) -> Noise:
    """For a run that stored only its folds' scores."""
    fold_rows = statistics.fmean(new.scored_rows)
    if len(gaps) < 2:
        error = math.hypot(old.error, new.error)
        method = "unpaired t-test, as the runs' rows cannot be paired; it misses small gains"
        return Noise(error, HOLDOUT_FREEDOM, error * math.sqrt(fold_rows), method)
    # Nadeau and Bengio's correction, for training rows that folds share. Beyond it, only folds
    # that score other rows count: with repeats, unstable models would seem to differ too often.
    spread, overlap = statistics.stdev(gaps), fold_rows / statistics.fmean(new.training_rows)
    independent = len(gaps) if new.repeats == 1 else min(len(gaps), 1 + 1 / overlap)
    return Noise(
        spread * math.sqrt(1 / independent + overlap),
        len(gaps) - 1,
        spread * math.sqrt(fold_rows),
        f"corrected resampled t-test on {splits_of(new, len(gaps))}",
    )


def splits_of(results: Results, count: int) -> str:
    if len(results.scores) == results.repeats:
        return f"{count} holdouts"
    groups = " of whole groups" if results.grouped else ""
    repeats = f" in {results.repeats} repeats" if results.repeats > 1 else ""
    return f"{count} folds{groups}{repeats}"


def leaderboard_noise(finding: Finding, results: Results, changed_rows: int | None) -> float:
    """How far apart chance puts the two scores on all the test rows, 19 times in 20."""
    by_rows = finding.chance_per_row / math.sqrt(results.test_rows)
    if changed_rows == 0:
        return 0.0
    if changed_rows is None or results.metric != "accuracy":
        return by_rows
    # Each changed answer is a coin toss between the two, unless a group's fall together.
    by_tosses = min(NORMAL_REACH * math.sqrt(changed_rows), changed_rows) / results.test_rows
    return max(by_tosses, by_rows) if results.grouped else by_tosses


def one_line(old: Results, new: Results, old_name: str, obstacle: str | None = None) -> str:
    if obstacle := obstacle or old.obstacle(new):
        return f"Not comparable with {old_name}: {obstacle}."
    finding = paired_test(old, new)
    if not finding.wins + finding.losses:
        return f"The same score as {old_name}{', in every fold' if finding.ties > 1 else ''}."
    difference, interval = finding.figures(new)
    link = "of" if finding.verdict == "within noise" else "than"
    return (
        f"{finding.verdict.capitalize()} {link} {old_name}: {difference} {new.metric} ({interval})."
    )
