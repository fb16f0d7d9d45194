"""Numbers with more to them: `57.1 kg`, `2h 50m`, `2:30 PM`, `60+`.

Each cell is rewritten as a sum of terms, a number and a unit each, and read in the column's unit.
"""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leadline.config.data import DecimalMark
from leadline.data.reading import numbers, units
from leadline.data.reading.cells import Column, as_mask, as_text, blanked, probe

MAX_TERMS = 5
NUMBER = r"\d[\d.,]*(?: \d{3})*(?:[.,]\d+)?|\.\d+"
UNIT = r"""\pL{0,2}/10{0,2}\pL{0,2}|/5|[\pL°'"′″’”/][\pL°/²³. ]{0,20}"""
FIRST_TERM = rf"^(?P<n>{NUMBER}) ?(?P<u>{UNIT})?[, ]*"
LATER_TERMS = [rf"(?:(?P<n{at}>{NUMBER}) ?(?P<u{at}>{UNIT})[, ]*)?" for at in range(1, MAX_TERMS)]
TERMS = "".join([FIRST_TERM, *LATER_TERMS, "$"])
CURRENCY = rf"(?i)^(?P<name>rs\.?|inr|usd|eur|gbp|chf|rp|{numbers.CURRENCY}) ?"
# `>20` lies half of its last digit above 20, so that it stays apart from `20`.
BOUNDS = {
    r"^(?:>=|<=|[≥≤]|up to |at least |at most )": 0,
    r" (?:or|and) (?:more|less|older|over|above|under|below|up)$": 0,
    r"^(?:>|over |above |more than |greater than )": 0.5,
    r"^(?:<|under |below |less than )": -0.5,
}
REWRITING = {
    "[−–]": "-",
    r"[\xa0\x{202f}]": " ",
    r"(\d) ?\+( |$)": r"\1\2",
    " and ": " ",
    r"^\((\pL+)\) ?([\d.,]+)$": r"\2 \1",
    r"(:\d\d) ?(?:z|utc)$": r"\1",
    r"^(-?)p(\d+d)?t?((?:[\d.]+[hms])*)$": r"\1\2\3",
    r"\b(m|ft)2$": r"\1²",
    r"(\d) ?h ?(\d\d)$": r"\1:\2:00",
    r"['′’] ?(\d+)(?:'')?$": r"ft \1 in",
    r"\+?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$": r"\1h\2min\3s",
}
SHORT_CLOCK = r"^(-?\d+):([0-5]\d(?:\.\d+)?)(?: ?(?:h|hrs?|min|uhr))?$"
HALF_DAY = r"^(\d\d?)(?:[:.](\d\d))?(:\d\d)? ?[ap]\.?m\.?$"
# Rarer than this among bare numbers, letters are typos and not units.
MIN_SHARE_WITH_UNIT = 0.1


def find_unit(column: Column) -> str:
    """The unit that suits most cells. It is empty for bare numbers, which may still be bounds."""
    text = lowered(column).drop_null()
    short_clocks = text.filter(pc.match_substring_regex(text, SHORT_CLOCK))
    if len(short_clocks) and as_mask(pc.match_substring(text, ":")).mean() > 0.5:
        return "minutes" if are_minutes(short_clocks, text) else "hours"
    terms = pc.extract_regex(rewritten(text, "hours")[0], TERMS).flatten()
    written = [pc.utf8_trim(unit, ". ").drop_null().to_pylist() for unit in terms[1::2]]
    leading = Counter(filter(None, written[0]))
    if leading.total() <= MIN_SHARE_WITH_UNIT * len(text):
        return ""
    # Later terms tell the measure: the `m` of `5m 20s` is no metre.
    return units.main_unit(
        leading | Counter({unit: 1 for later in written for unit in later if unit})
    )


def find_only_unit(column: Column) -> str | None:
    """The unit, if every cell is one number and the same word: then a submission can follow it."""
    suffixes = pc.extract_regex(lowered(pc.unique(column)), rf"^-?(?:{NUMBER}) ?(?P<unit>{UNIT})$")
    written = pc.unique(suffixes.flatten()[0])
    return find_unit(probe(column)) if len(written) == 1 and not written.null_count else None


def are_minutes(short_clocks: Column, text: Column) -> bool:
    """Whether `59:30` is minutes and seconds, as it is beside `1:02:03` or with a fraction."""
    if pc.any(pc.match_substring(short_clocks, ".")).as_py():
        return True
    short = pc.extract_regex(short_clocks, r"(?P<first>\d+)").flatten()[0].cast(pa.float64())
    hours = pc.extract_regex(text, r"^(?P<first>\d+):\d\d:\d\d$").flatten()[0].cast(pa.float64())
    longest = pc.max(hours).as_py()
    return longest is not None and pc.mean(short).as_py() > longest and pc.max(short).as_py() < 60


def lowered(column: Column) -> Column:
    return pc.utf8_lower(numbers.without_missing(as_text(column)))


def rewritten(text: Column, unit: str) -> tuple[Column, np.ndarray]:
    """Cells as bare terms, and each one's sign."""
    for found in (*BOUNDS, CURRENCY):
        text = pc.utf8_trim_whitespace(pc.replace_substring_regex(text, found, ""))
    text = pc.replace_substring_regex(text, HALF_DAY, r"\1:\2\3")
    text = pc.replace_substring_regex(text, r"^(\d\d?):$", r"\1:00")
    text = pc.replace_substring_regex(
        text, SHORT_CLOCK, r"\1min\2s" if unit == "minutes" else r"\1h\2min"
    )
    for found, replacement in REWRITING.items():
        text = pc.replace_substring_regex(text, found, replacement)
    return pc.utf8_ltrim(text, "+-"), np.where(as_mask(pc.starts_with(text, "-")), -1, 1)


def parse_quantities(column: Column, unit: str, mark: DecimalMark | None) -> numbers.Parsed:
    """Cells that are plain numbers are taken to be in `unit` already."""
    distinct = pc.unique(column)
    text = lowered(distinct)
    bare, signs = rewritten(text, unit)
    if pc.any(pc.match_substring(text, ":")).as_py():
        mark = "point"
    terms = pc.extract_regex(bare, TERMS).flatten()
    is_sum = as_mask(terms[0].is_valid())
    # All the numbers are read together, so that they share one decimal mark.
    digits = pa.chunked_array([pc.coalesce(terms[0], text), *terms[2::2]])
    parsed = numbers.parse_numbers(digits, mark)
    amounts = parsed.values.reshape(MAX_TERMS, -1) * np.stack([sizes(u, unit) for u in terms[1::2]])
    amounts[1:][~as_mask(pc.not_equal(digits, "")).reshape(MAX_TERMS, -1)[1:]] = 0
    # In `-1 days +23:00:00`, which is how pandas writes minus an hour, only the days are negative.
    later_signs = np.where(as_mask(pc.match_substring_regex(text, r"day.*:")), 1, signs)
    values = amounts[0] * np.where(is_sum, signs, 1) + amounts[1:].sum(axis=0) * later_signs
    values += past_bound(text) * sizes(terms[1], unit)
    if (is_half_day := as_mask(pc.match_substring_regex(text, HALF_DAY))).any():
        half = 12 * (units.size_in(unit, "h") or np.nan)
        afternoon = half * as_mask(pc.match_substring(text, "p"))
        values = np.where(is_half_day, values % half + afternoon, values)
    # Amounts in two currencies are not on one scale.
    currencies = pc.utf8_rtrim(pc.extract_regex(text, CURRENCY).flatten()[0], ".")
    if len(used := pc.unique(currencies).drop_null()) > 1:
        values[as_mask(pc.not_equal(currencies, used[0]))] = np.nan
    rows = pc.index_in(column, distinct).to_numpy()
    unparsable = np.isnan(values) & as_mask(text.is_valid())
    ambiguous = parsed.ambiguous
    if ambiguous is not None:
        ambiguous = ambiguous.reshape(MAX_TERMS, -1)[:, rows].max(axis=0)
    return numbers.Parsed(values[rows], unparsable[rows], ambiguous)


def sizes(written: Column, unit: str) -> np.ndarray:
    """Each term's unit in the column's, or NaN where it measures something else."""
    encoded = pc.utf8_trim(written.fill_null(""), " ").dictionary_encode()
    known = [units.size_in(unit, name) if name else 1 for name in encoded.dictionary.to_pylist()]
    return np.array(known, dtype=float)[encoded.indices.to_numpy()]


def past_bound(text: Column) -> np.ndarray:
    steps = sum(
        step * as_mask(pc.match_substring_regex(text, found)) for found, step in BOUNDS.items()
    )
    bounds = blanked(text, pa.array(steps == 0))
    places = pc.utf8_length(pc.extract_regex(bounds, r"\d[.,](?P<places>\d+)").flatten()[0])
    return steps / 10.0 ** places.fill_null(0).to_numpy()
